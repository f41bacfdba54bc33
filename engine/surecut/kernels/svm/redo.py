"""The SVM in float64, term by term as LIBSVM adds it, for the rows that the float32 scan cannot vouch for."""

import math

import numpy as np

from surecut.kernels.jit import helper, inline, kernel
from surecut.kernels.rows import FlatRows, sparse_distance
from surecut.kernels.simd.lanes import LANES, lane_sum, splat_doubles
from surecut.kernels.simd.memory import load_first
from surecut.kernels.svm.svp1 import ScanResults, most_voted


@inline
def _dense_distance(a: FlatRows, row_a: int, b: FlatRows, row_b: int) -> float:
    """In sixteen sums at once. LIBSVM leaves the order of these additions to BLAS."""
    total = splat_doubles(0)
    for at in range(0, a.width, LANES):
        gap = load_first(a.values, row_a * a.width + at, a.width - at)
        gap = gap - load_first(b.values, row_b * a.width + at, a.width - at)
        total = total + gap * gap
    return lane_sum(total)


@helper
def _measure(rows: FlatRows, row: int, vectors: FlatRows, squared: np.ndarray) -> None:
    for vector in range(len(squared)):
        if len(rows.starts):
            squared[vector] = sparse_distance(rows, row, vectors, vector)
        else:
            squared[vector] = _dense_distance(rows, row, vectors, vector)


@kernel
def measure(rows: FlatRows, row: int, vectors: FlatRows, squared: np.ndarray) -> None:
    _measure(rows, row, vectors, squared)


@kernel
def redo(
    rows: FlatRows,
    chosen: np.ndarray,
    vectors: FlatRows,
    class_starts: np.ndarray,
    weights: np.ndarray,
    offsets: np.ndarray,
    gamma: float,
    kernels: np.ndarray,
    margins: np.ndarray,
    votes: np.ndarray,
    answers: ScanResults,
) -> None:
    for row in chosen:
        _measure(rows, row, vectors, kernels)
        for vector in range(len(kernels)):
            kernels[vector] = math.exp(-gamma * kernels[vector])
        wanted, pair = len(answers.margins) > 0, 0
        if wanted:
            answers.margins[row, :] = np.inf
        for first in range(len(votes)):
            for second in range(first + 1, len(votes)):
                total = 0.0
                for vector in range(class_starts[first], class_starts[first + 1]):
                    total += weights[second - 1, vector] * kernels[vector]
                for vector in range(class_starts[second], class_starts[second + 1]):
                    total += weights[first, vector] * kernels[vector]
                margins[pair] = total + offsets[pair]
                if wanted:
                    answers.margins[row, first] = min(answers.margins[row, first], margins[pair])
                    answers.margins[row, second] = min(answers.margins[row, second], -margins[pair])
                pair += 1
        answers.labels[row] = most_voted(margins, 0, 1, votes)
