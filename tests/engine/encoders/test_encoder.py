import os
import subprocess
import sys

import numpy as np
import onnx
import pytest

from surecut.encoders.installed import install_folder
from surecut.encoders.network import Network
from surecut.runtime.errors import Cancelled
from surecut.runtime.jobs import Job
from tests.engine.encoders.toys import WIDTH, WORDS, token_states, tokenizer, write_encoder

CARD, LATE, FEE, NAIVE = token_states()[1:]
POOLING = "1_Pooling/config.json"
ALL_INPUTS = ("input_ids", "attention_mask", "token_type_ids", "position_ids")


@pytest.fixture
def encoder(tmp_path):
    return install_folder(write_encoder(tmp_path / "toy"))


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ({}, LATE + NAIVE + FEE),
        ({"inputs": ALL_INPUTS, "integer": onnx.TensorProto.INT32}, LATE + NAIVE + FEE),
        ({"save_as_external_data": True, "location": "model.onnx_data", "size_threshold": 0}, LATE + NAIVE + FEE),
        ({"settings": {POOLING: {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}}}, LATE),
        ({"settings": {POOLING: {"pooling_mode_max_tokens": True}}}, np.max([LATE, NAIVE, FEE], axis=0)),
        ({"settings": {POOLING: {"pooling_mode": "lasttoken"}}}, FEE),
        ({"settings": {"sentence_bert_config.json": {"max_seq_length": 2}}}, LATE + NAIVE),
    ],
)
def test_a_folder_is_used_as_its_files_say(how, expected, tmp_path):
    vectors = install_folder(write_encoder(tmp_path / "toy", **how)).encode(["late naïve fee"])
    assert np.allclose(vectors, [expected / np.linalg.norm(expected)], atol=1e-6)


def test_the_tokenizers_padding_is_not_averaged_in(tmp_path):
    padding = {"strategy": {"Fixed": 9}, "direction": "Right", "pad_id": 0, "pad_type_id": 0, "pad_token": "[UNK]"}
    folder = write_encoder(tmp_path / "toy", settings={"tokenizer.json": tokenizer(WORDS) | {"padding": padding}})
    assert np.allclose(install_folder(folder).encode(["card"]), [CARD / np.linalg.norm(CARD)], atol=1e-6)


def test_each_distinct_text_is_encoded_once(encoder, monkeypatch):
    alone = {text: encoder.encode([text])[0] for text in ("fee", "card", "")}
    calls, vector = [], Network.vector
    monkeypatch.setattr(Network, "vector", lambda *given: calls.append(given) or vector(*given))
    texts = np.array(["fee", "card", "fee", "", "card"] * 20, object)
    assert np.array_equal(encoder.encode(texts), [alone[text] for text in texts])
    assert len(calls) == 3
    assert encoder.encode([]).shape == (0, WIDTH)


def test_progress_is_reported_and_cancel_stops_it(encoder):
    fractions = []

    def listen(_, fraction):
        fractions.append(fraction)
        if fraction > 0:
            job.cancel()

    job = Job(listen)
    with pytest.raises(Cancelled):
        encoder.encode([f"card {number}" for number in range(5000)], job)
    assert 0 < max(fractions) < 0.5


def test_the_libraries_load_only_to_encode_and_without_telemetry(encoder):
    script = """
import os, sys
import surecut.encoders.download
from surecut.encoders.installed import encoder_in_use

def loaded():
    return {"httpx2", "huggingface_hub", "onnxruntime", "tokenizers"} & set(sys.modules)

class Watch:
    def find_spec(name, *_):
        assert name != "onnxruntime" or os.environ["ORT_DISABLE_TELEMETRY"] == "1"

sys.meta_path.insert(0, Watch)
encoder = encoder_in_use()
assert not loaded()
encoder.encode(["card"])
assert loaded() == {"onnxruntime", "tokenizers"}
"""
    variables = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    subprocess.run([sys.executable, "-c", script], env=variables, check=True)
