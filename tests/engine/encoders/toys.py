"""A toy encoder, whose state for each token is a row of a known table, and a hub on this computer that serves it."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import onnx
from huggingface_hub import close_session, constants
from onnx import helper, numpy_helper

from surecut.encoders import download, installed, record
from surecut.encoders.files import read_files

WORDS = ["[UNK]", "card", "late", "fee", "naïve"]
WIDTH = 6


def token_states(seed=0):
    return np.random.default_rng(seed).normal(size=(len(WORDS), WIDTH)).astype(np.float32)


def write_encoder(
    folder, seed=0, settings=None, inputs=("input_ids",), integer=onnx.TensorProto.INT64, output="states", **saving
):
    (folder / "onnx").mkdir(parents=True)
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", inputs[0]], [output])],
        "toy",
        [helper.make_tensor_value_info(name, integer, ["texts", "tokens"]) for name in inputs],
        [helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, ["texts", "tokens", WIDTH])],
        [numpy_helper.from_array(token_states(seed), "table")],
    )
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])
    onnx.save(model, folder / "onnx" / "model.onnx", **saving)
    for name, content in ({"tokenizer.json": tokenizer(WORDS)} | (settings or {})).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    return folder


def tokenizer(words):
    vocabulary = {word: code for code, word in enumerate(words)}
    return {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }


class Hub(BaseHTTPRequestHandler):
    """Like the real one, it redirects to where the file is."""

    def do_GET(self):
        self.server.requests.append(self)
        name = self.path.rpartition("/")[2]
        if "/resolve/" in self.path:
            self.send_response(302)
            self.send_header("Location", f"/files/{name}")
            self.end_headers()
            return
        content = self.server.files[name]
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(content) + self.server.withheld_bytes))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def toy_hub(folder, monkeypatch):
    """For its duration, the toy is the standard encoder."""
    files = read_files(write_encoder(folder))
    standard = record.EncoderRecord("toy", files.digest(), WIDTH)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files = {"model_quantized.onnx": files.model.read_bytes()}
        server.files["tokenizer.json"] = (folder / "tokenizer.json").read_bytes()
        server.status, server.withheld_bytes, server.requests = 200, 0, []
        for module in (download, installed, record):
            monkeypatch.setattr(module, "STANDARD", standard)
        monkeypatch.setattr(download, "BYTES", sum(map(len, server.files.values())))
        address = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        close_session()  # it reads the proxies once
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
            close_session()
