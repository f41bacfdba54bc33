"""Find equal sparse rows: equal fingerprints propose, and the entries decide."""

import numpy as np

from surecut.kernels.jit import kernel
from surecut.kernels.rows import FlatRows

_MIXER = np.uint64(0x9E3779B97F4A7C15)


@kernel
def take_fingerprints(rows: FlatRows, start: int, stop: int, fingerprints: np.ndarray) -> None:
    """Each is a whole number that float64 holds."""
    for row in range(start, stop):
        total = np.uint64(0)
        for at in range(np.uint64(rows.starts[row]), np.uint64(rows.starts[row + 1])):
            bits = np.float64(rows.values[at]).view(np.uint64)
            mixed = ((bits ^ bits >> np.uint64(32)) + np.uint64(rows.columns[at]) * _MIXER) * _MIXER
            total += (mixed ^ mixed >> np.uint64(32)) * _MIXER
        fingerprints[row] = total >> np.uint64(12)


@kernel
def split_hash_collisions(rows: FlatRows, start: int, stop: int, originals: np.ndarray) -> None:
    """A row that differs from its supposed original becomes its own."""
    for row in range(start, stop):
        if originals[row] != row:
            ours, theirs = rows.starts[row], rows.starts[originals[row]]
            length = rows.starts[row + 1] - ours
            same = length == rows.starts[originals[row] + 1] - theirs
            for at in range(length * same):
                same &= rows.columns[ours + at] == rows.columns[theirs + at]
                same &= rows.values[ours + at] == rows.values[theirs + at]
            if not same:
                originals[row] = row
