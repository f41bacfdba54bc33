"""An encoder's tokenizer and neural network, loaded and ready to run. This is the module that is slow to import."""

import os
from collections.abc import Callable

# Unless told so before it loads, ONNX Runtime reports its use to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
import tokenizers

from surecut.encoders.files import TOKENIZER, EncoderFiles, NoEncoder

CHARACTERS_A_TOKEN = 32  # more than any language needs, so a huge text is cut before it is split
INTEGERS = {"tensor(int64)": np.int64, "tensor(int32)": np.int32}
INPUTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "input_ids": lambda tokens: tokens,
    "attention_mask": np.ones_like,
    "token_type_ids": np.zeros_like,
    "position_ids": lambda tokens: np.arange(len(tokens)),
}
POOLS = {
    "mean": lambda states: states.mean(axis=0, dtype=np.float32),
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
    "lasttoken": lambda states: states[-1],
}


class Network:
    """Safe to share between threads."""

    def __init__(self, files: EncoderFiles) -> None:
        self._files = files
        self._tokenizer = _load_tokenizer(files)
        self._session = _load_session(files)
        self._inputs = {given.name: INTEGERS.get(given.type) for given in self._session.get_inputs()}
        for name, integer in self._inputs.items():
            if name not in INPUTS or integer is None:
                raise NoEncoder(files.folder, f"its model wants '{name}', not the tokens of a text")
        outputs = [output.name for output in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        if self._output == "logits":
            raise NoEncoder(files.folder, "its model gives the scores of classes or words, not vectors")
        self.width = self._try_out()

    def tokens(self, text: str) -> np.ndarray:
        start = text.strip()[: self._files.most_tokens * CHARACTERS_A_TOKEN]
        valid = start.encode(errors="replace").decode()  # the tokenizer refuses half of a surrogate pair
        return np.array(self._tokenizer.encode(valid).ids or [0], np.int32)

    def vector(self, tokens: np.ndarray) -> np.ndarray:
        """One text at a time: a quantised model scales by its whole batch, which would move each row's vector."""
        feed = {name: INPUTS[name](tokens).astype(integer)[None] for name, integer in self._inputs.items()}
        states = self._session.run([self._output], feed)[0][0]
        pooled = (POOLS[self._files.pooling](states) if states.ndim == 2 else states).astype(np.float32)
        return pooled / max(float(np.linalg.norm(pooled)), 1e-12)

    def _try_out(self) -> int:
        """The width, after trying the shortest text, the longest, and the last word of the vocabulary."""
        longest = np.full(self._files.most_tokens, self._tokenizer.get_vocab_size() - 1)
        try:
            short, long = self.vector(self.tokens("")), self.vector(longest)
        except Exception as error:  # ONNX Runtime's errors have no base of their own
            raise NoEncoder(self._files.folder, f"its model fails on the tokens of its {TOKENIZER}") from error
        if short.ndim != 1 or short.shape != long.shape or not np.isfinite([short, long]).all():
            raise NoEncoder(self._files.folder, "its model does not give one vector for a text")
        return len(short)


def _load_tokenizer(files: EncoderFiles) -> tokenizers.CompiledTokenizer:
    try:
        tokenizer = tokenizers.Tokenizer.from_file(files.folder / TOKENIZER)
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(files.most_tokens)
        return tokenizer.compile()
    except (OSError, ValueError) as error:
        raise NoEncoder(files.folder, f"its {TOKENIZER} is not a tokenizer") from error


def _load_session(files: EncoderFiles) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the engine's own threads take a text each
    options.log_severity_level = 4  # failures are raised, and need not be printed too
    try:
        return onnxruntime.InferenceSession(files.model, options, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise NoEncoder(files.folder, f"its {files.model.name} is damaged, or not an ONNX model") from error
