"""The float32 coordinates in which the tree filters, and how far they can be from the truth.

Rows are centred, scaled by a power of two and turned to principal axes in float64, then rounded once. With
u = 2^-24, a point x moves by at most u|x|, and |x| <= |q| + t for a query q at distance t, so the distance between
the rounded points is off by at most u(2|q| + t). Summing its squares in float32 adds (axes + 2)u/2 of t. The margin
allows more than twice that: once from a float32 distance to the true one, and once back. It depends on the query
alone, so an outlier among the training rows costs nothing.
"""

from typing import NamedTuple

import numpy as np

from surecut.kernels.bundle import bundle
from surecut.kernels.jit import inline, kernel
from surecut.kernels.lanes import LANES, lane_sum, larger, load, multiply_add, smaller, splat_doubles, store, to_float32
from surecut.kernels.memory import load_first, peek, poke, store_first

ROUNDING = 2.0**-24
# Coordinates are cut off here so that their squares fit float32. That only shrinks distances, so lower bounds hold;
# an upper bound past TRUSTED may come from such a point, and becomes UNBOUNDED.
CUT_OFF = 1e15
TRUSTED = np.float32(1e14)
UNBOUNDED = np.float32(3e38)
UNDERFLOW = 1e-15  # covers squares that vanish in float32
ROWS_AT_ONCE = 4


@bundle
class Frame(NamedTuple):
    centre: np.ndarray  # float64, padded with zeros to whole vectors
    scale: float
    rotation: np.ndarray  # float64 [axes / 16, columns, 16]; empty to keep the columns as they are
    axes: int
    # With fewer axes than columns, the last holds the length of what the others leave out. Distances in such a
    # frame are only lower bounds.
    partial: bool
    error: float  # how far a point moves, as a share of its length
    stretch: np.float32  # 1 + the relative margin on a distance


@inline
def widened(squared: float, stretch: float, slack: float) -> float:
    """Any row that may truly be as near as one measured at `squared` is measured at no more than this."""
    reach = np.sqrt(squared) * stretch + slack
    return reach * reach if reach < TRUSTED else UNBOUNDED


@inline
def narrowed(squared: float, stretch: float, slack: float) -> float:
    """Any row measured at no more than this is truly nearer than one measured at `squared`."""
    reach = (min(np.sqrt(squared), TRUSTED) - slack) / stretch
    return reach * reach if reach > 0 else np.float32(-1)


@kernel
def project(
    frame: Frame, rows: np.ndarray, picks: np.ndarray, points: np.ndarray, slacks: np.ndarray, scratch: np.ndarray
) -> bool:
    """Fill `points` with the picked rows in the frame, and `slacks` with the absolute margin of each as a query.

    False if a row may hold a value that is not finite or is too large.
    """
    columns, axes, width = rows.shape[1], frame.axes, len(frame.centre)
    turned = axes - frame.partial
    usable = True
    for first in range(0, len(picks), ROWS_AT_ONCE):
        count = min(ROWS_AT_ONCE, len(picks) - first)
        for i in range(count):
            at, squares = peek(picks, first + i) * columns, splat_doubles(0)
            for j in range(0, columns, LANES):
                x = (load_first(rows, at + j, columns - j) - load(frame.centre, j)) * frame.scale
                x = smaller(larger(x, -CUT_OFF), CUT_OFF)
                store(scratch, i * width + j, x)
                squares = multiply_add(x, x, squares)
                if not len(frame.rotation):
                    store_first(points, (first + i) * axes + j, axes - j, to_float32(x))
            squared_length = lane_sum(squares)
            poke(scratch, ROWS_AT_ONCE * width + i, squared_length)
            length = np.sqrt(squared_length)
            poke(slacks, first + i, 5 * frame.error * length + UNDERFLOW if length < TRUSTED else np.inf)
            usable &= length < TRUSTED
        for group in range(len(frame.rotation)):
            a = b = c = d = splat_doubles(0)
            for j in range(columns):
                directions = load(frame.rotation, (group * columns + j) * LANES)
                a = multiply_add(directions, peek(scratch, j), a)
                b = multiply_add(directions, peek(scratch, width + j), b)
                c = multiply_add(directions, peek(scratch, 2 * width + j), c)
                d = multiply_add(directions, peek(scratch, 3 * width + j), d)
            for i in range(count):
                store_first(points, (first + i) * axes + group * LANES, turned - group * LANES, to_float32(a))
                if frame.partial:
                    left_out = peek(scratch, ROWS_AT_ONCE * width + i) - lane_sum(a * a)
                    poke(scratch, ROWS_AT_ONCE * width + i, left_out)
                    poke(points, (first + i) * axes + turned, np.sqrt(max(left_out, 0.0)))
                a, b, c = b, c, d
    return usable
