"""Lay a machine out for the float32 scan, and bound what float32 can do to its margins.

With u = 2 ** -24, and Q and X the squared norms of a row and of a support vector, whose non-zero coordinates are
summed in s stretches of at most n:

- The exponent 2 q.x - Q - X is off by at most (n + 2 s + 5) u (Q + X), as the products' sizes add up to at most Q + X:
  n + 1 roundings in the dot products, 2 in their inputs, 2 in the norms and their sum, and 2 to add in each stretch.
- An exponent off by e <= 1/4 changes its power of two by at most 0.76 e. A row for which e could be larger, on any
  support vector near enough to matter (X <= 2 Q + 72), is left to float64.
- A term is also rounded in the polynomial, in its weight, in the product, and once for each later term of its run.
  Runs are added in float64.
- A term under the cutoff is left out, and is truly under twice the cutoff.

So a term's error is at most |weight| K (A + B X + B Q). The scan adds up |weight| K (A + B X) beside the margin, and
multiplies by 1 + Q max(B / (A + B X)).
"""

import math

import numpy as np

from surecut.kernels.svm.lanes import CUTOFF, POWER_ROUNDINGS
from surecut.kernels.svm.svp1 import BLOCK, STRETCH, TILE, ScanLayout
from surecut.search.svm.machine import Machine

ROUNDING = 2.0**-24
OUT_OF_REACH = 1e12  # a support vector with a larger squared norm adds 0 to every row that float32 may decide


def lay_out_machine(machine: Machine) -> ScanLayout:
    count = machine.vectors.shape[0]
    scale = math.sqrt(machine.gamma) * math.sqrt(math.log2(math.e))
    with np.errstate(over="ignore", invalid="ignore"):
        centre, values, columns, lengths = _entries(machine)
        values, starts = values * scale, np.append(0, np.cumsum(lengths)).astype(np.int64)
        norms = np.zeros(count)
        norms[lengths > 0] = np.fmin(np.add.reduceat(values * values, starts[:-1][lengths > 0]), OUT_OF_REACH)
    values[np.repeat(norms == OUT_OF_REACH, lengths)] = 0
    roundings = np.minimum(lengths, STRETCH) + 2 * (lengths // STRETCH + 1) + 5

    vectors, pairs, weights = machine.terms()
    keys = vectors // BLOCK * len(machine.offsets) + pairs
    order = np.argsort(keys, kind="stable")
    vectors, pairs, weights, keys = vectors[order], pairs[order], weights[order], keys[order]
    run_starts = np.flatnonzero(np.diff(keys, prepend=-1))
    run_terms = np.append(run_starts, len(keys))
    later_terms = np.repeat(run_terms[1:], np.diff(run_terms)) - np.arange(len(keys))

    per_norm = 0.76 * roundings[vectors] * ROUNDING
    relative = (POWER_ROUNDINGS + 2 + later_terms) * ROUNDING + per_norm * norms[vectors]
    exponent_error = (int(roundings.max(initial=7)) + 2) * ROUNDING  # two more for a ball's use of it
    total_weights = np.bincount(pairs, np.abs(weights), len(machine.offsets))
    floors = total_weights * 2 ** (1 - CUTOFF) + np.abs(machine.offsets) * 1e-12 + 1e-30
    return ScanLayout(
        centre=centre,
        scale=scale,
        values=2 * values.astype(np.float32),
        columns=columns.astype(np.int32, copy=False),
        starts=starts,
        norms=norms.astype(np.float32),
        block_runs=np.searchsorted(vectors[run_starts] // BLOCK, np.arange(-(-count // BLOCK) + 1)).astype(np.int64),
        run_pairs=pairs[run_starts].astype(np.int64),
        run_terms=run_terms.astype(np.int64),
        term_places=(vectors % BLOCK * TILE).astype(np.int32),
        term_weights=weights.astype(np.float32),
        term_sizes=np.abs(weights).astype(np.float32),
        term_errors=np.minimum(np.abs(weights) * relative, 1e38).astype(np.float32),
        offsets=np.array(machine.offsets),
        floors=floors.astype(np.float32),
        classes=len(machine.counts),
        exponent_error=exponent_error,
        error_growth=float((per_norm / relative).max(initial=0)),
        largest_norm=(0.25 / exponent_error - 72) / 3,
    )


def _entries(machine: Machine) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """A centre, and the values, columns and number for each vector of the entries that differ from it."""
    vectors = machine.vectors
    if machine.is_sparse:
        return np.zeros(vectors.shape[1]), vectors.data, vectors.indices, np.diff(vectors.indptr)
    # The median keeps the norms small, and leaves most of a one-hot column at zero.
    sample = np.sort(vectors[:: len(vectors) // 256 + 1], axis=0)
    centre = sample[len(sample) // 2].copy() if len(sample) else np.zeros(vectors.shape[1])
    gaps = vectors - centre
    differs, columns = gaps != 0, np.broadcast_to(np.arange(vectors.shape[1], dtype=np.int32), vectors.shape)
    return centre, gaps[differs], columns[differs], np.count_nonzero(differs, axis=1)
