"""From text columns to sentence vectors. They learn from no row, so each wording is encoded once, for all splits."""

import threading

import numpy as np

from surecut.encoders.encoder import SentenceEncoder
from surecut.runtime.jobs import Job
from surecut.table.features import Features
from surecut.table.messages import Wordings, masked

# Vectors are whole numbers of about this length, whose products float32 adds exactly, in any order.
LENGTH = 1024


class _Encoded:
    def __init__(self, count: int, width: int) -> None:
        self.vectors, self.done = np.zeros((count, width), np.int16), np.zeros(count, bool)
        self.lock = threading.Lock()


def _vectors(wordings: Wordings, codes: np.ndarray, encoder: SentenceEncoder, job: Job) -> np.ndarray:
    known = wordings.encoded.setdefault(encoder.record, _Encoded(len(wordings), encoder.record.width))
    with known.lock:
        if len(new := np.unique(codes[~known.done[codes]])):
            known.vectors[new] = np.rint(LENGTH * encoder.encode(masked(wordings.typed.take(new)).to_pylist(), job))
            known.done[new] = True
    return known.vectors[codes]


def sentence_vectors(features: Features, encoder: SentenceEncoder, job: Job) -> np.ndarray:
    """int16: those of the columns of prose side by side, and shortened to the LENGTH of one."""
    parts = [_vectors(each.wordings, each.codes[features.rows], encoder, job) for each in features.prose]
    return parts[0] if len(parts) == 1 else np.rint(np.hstack(parts) / len(parts) ** 0.5).astype(np.int16)
