"""One number for some rows, by which a model knows its own training table in any format and any row order."""

import numpy as np

from surecut.table.features import Features

MODULUS = 2**64
CELLS_AT_ONCE = 100_000
_ODD = np.uint64(0x9E3779B97F4A7C15)


def fingerprint(features: Features) -> int:
    """The fingerprints of a table's parts add up to its own, modulo MODULUS. An empty row adds nothing."""
    weights = _stirred(np.arange(1, len(features.levels) + 1, dtype=np.uint64)) | np.uint64(1)
    total, step = 0, 4096 if features.is_sparse else max(1, CELLS_AT_ONCE // len(weights))
    for start in range(0, len(features), step):
        values = features.take(slice(start, start + step)).values()
        cells = values.data if features.is_sparse else values
        cells[np.isnan(cells)] = 0
        bits = cells.view(np.uint64)
        bits ^= bits >> np.uint64(32)
        total += int(_stirred(bits * weights[values.indices] if features.is_sparse else bits @ weights).sum())
    return total % MODULUS


def _stirred(bits: np.ndarray) -> np.ndarray:
    bits = bits * _ODD
    return (bits ^ (bits >> np.uint64(29))) * _ODD
