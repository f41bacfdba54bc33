"""Which files of a folder make an encoder, and what they say about using it.

The folder is laid out as on Hugging Face: an ONNX model, tokenizer.json and, if any, sentence-transformers' settings.
"""

import glob
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from surecut.runtime.errors import SurecutError
from surecut.runtime.state import State

TOKENIZER = "tokenizer.json"
POOLING_SETTINGS = "1_Pooling/config.json"
LENGTH_SETTINGS = "sentence_bert_config.json"
MODEL_NAMES = ("model_quantized.onnx", "model.onnx")  # the faster first
POOLING_FLAG = "pooling_mode_"
POOLINGS = {"mean_tokens": "mean", "cls_token": "cls", "max_tokens": "max", "lasttoken": "lasttoken"}
USUAL_TOKENS = 128
MOST_TOKENS = 512  # time grows with the square of the length


class NoEncoder(SurecutError):
    def __init__(self, folder: Path, cause: str) -> None:
        super().__init__(f"{folder} is not a sentence encoder that Surecut can use: {cause}.")


@dataclass(frozen=True)
class EncoderFiles:
    folder: Path
    model: Path
    pooling: str
    most_tokens: int

    @property
    def _content(self) -> list[Path]:
        """A large model keeps its weights in files beside it, such as model.onnx_data."""
        weights = self.model.parent.glob(f"{glob.escape(self.model.name)}?data*")
        return [self.model, *sorted(weights), self.folder / TOKENIZER]

    @property
    def paths(self) -> list[Path]:
        settings = [self.folder / POOLING_SETTINGS, self.folder / LENGTH_SETTINGS]
        return [*self._content, *filter(Path.is_file, settings)]

    def digest(self) -> str:
        whole = hashlib.sha256(f"{self.pooling} {self.most_tokens}".encode())
        for path in self._content:
            with path.open("rb") as stream:
                whole.update(hashlib.file_digest(stream, "sha256").digest())
        return whole.hexdigest()


def read_files(folder: Path) -> EncoderFiles:
    if not folder.is_dir():
        raise NoEncoder(folder, "it is not a folder" if folder.exists() else "there is no such folder")
    model = _model_file(folder)
    if not (folder / TOKENIZER).is_file():
        raise NoEncoder(folder, f"it has no {TOKENIZER}")
    return EncoderFiles(folder, model, _pooling(folder), _most_tokens(folder))


def _model_file(folder: Path) -> Path:
    models = sorted([*folder.glob("*.onnx"), *folder.glob("onnx/*.onnx")])
    usual = [model for name in MODEL_NAMES for model in models if model.name == name]
    if usual or len(models) == 1:
        return (usual or models)[0]
    if models:
        raise NoEncoder(folder, "it has several .onnx files, and none is named model.onnx")
    raise NoEncoder(folder, "it has no .onnx file, at the top or in a folder named onnx")


def _settings(folder: Path, name: str) -> State:
    if not (folder / name).is_file():
        return {}
    try:
        return dict(json.loads((folder / name).read_bytes()))
    except (OSError, ValueError, TypeError, RecursionError) as error:
        raise NoEncoder(folder, f"its {name} cannot be read") from error


def _pooling(folder: Path) -> str:
    """Older settings have a flag for each way of pooling, and newer ones name it."""
    settings = _settings(folder, POOLING_SETTINGS)
    flags = [key.removeprefix(POOLING_FLAG) for key, on in settings.items() if on and key.startswith(POOLING_FLAG)]
    pooling = settings.get("pooling_mode") or " and ".join(POOLINGS.get(flag, flag) for flag in flags) or "mean"
    if pooling not in POOLINGS.values():
        raise NoEncoder(folder, f"its {POOLING_SETTINGS} asks for pooling by {pooling}")
    return pooling


def _most_tokens(folder: Path) -> int:
    """The length that the tokenizer cuts at comes first, as an encoder is trained on no more than that."""
    truncation = _settings(folder, TOKENIZER).get("truncation")
    lengths = (
        truncation.get("max_length") if isinstance(truncation, dict) else None,
        _settings(folder, LENGTH_SETTINGS).get("max_seq_length"),
    )
    stated = [length for length in lengths if isinstance(length, int) and length > 0]
    return min(stated[0], MOST_TOKENS) if stated else USUAL_TOKENS
