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
from surecut.kernels.simd.lanes import (
    HAS_AVX512,
    LANES,
    count_bits,
    equal,
    lane_numbers,
    lane_sum,
    larger,
    load,
    multiply_add,
    smaller,
    splat_doubles,
    store,
    to_float32,
)
from surecut.kernels.simd.memory import load_first, pack_lanes, peek, poke, store_first
from surecut.kernels.tree.build import first_lanes

ROUNDING = 2.0**-24
# Coordinates are cut off here so that their squares fit float32. That only shrinks distances, so lower bounds hold;
# an upper bound past TRUSTED may come from such a point, and becomes UNBOUNDED.
CUT_OFF = 1e15
TRUSTED = np.float32(1e14)
UNBOUNDED = np.float32(3e38)
UNDERFLOW = 1e-15  # covers squares that vanish in float32
ROWS_AT_ONCE = 4 if HAS_AVX512 else 2  # as many as there are registers for


@bundle
class Frame(NamedTuple):
    centre: np.ndarray  # float64, padded with zeros to whole vectors
    scale: float
    rotation: np.ndarray  # float64 [axes / 16, columns, 16]; empty to keep the columns as they are
    axes: int
    bounded: bool  # or else the leaves are only scanned
    # With fewer axes than columns, the last holds the length of what the others leave out. Distances in such a
    # frame are only lower bounds.
    partial: bool
    # Most coordinates are zero, and one more axis holds the squared length: see `kernels.products`.
    mostly_zero: bool
    error: float  # how far a point moves, as a share of its length
    stretch: np.float32  # 1 + the relative margin on a distance


@inline
def widened(squared: float, stretch: float, slack: float) -> np.float32:
    """Any row that may truly be as near as one measured at `squared` is measured at no more than this."""
    reach = np.sqrt(squared) * stretch + slack
    return reach * reach if reach < TRUSTED else UNBOUNDED


@inline
def narrowed(squared: float, stretch: float, slack: float) -> np.float32:
    """Any row measured at no more than this is truly nearer than one measured at `squared`."""
    reach = (min(np.sqrt(squared), TRUSTED) - slack) / stretch
    return reach * reach if reach > 0 else np.float32(-1)


@inline
def _put(points: np.ndarray, at: int, count: int, values: np.ndarray) -> None:
    """Store `count` values, and spoil what follows if there is room: a partial store is very slow on some CPUs."""
    if at + LANES <= points.size:
        store(points, at, to_float32(values))
    else:
        store_first(points, at, count, to_float32(values))


@kernel
def project(
    frame: Frame,
    rows: np.ndarray,
    picks: np.ndarray,
    points: np.ndarray,
    slacks: np.ndarray,
    scratch: np.ndarray,
    used: np.ndarray,
) -> bool:
    """Fill `points` with the picked rows in the frame, and `slacks` with the absolute margin of each as a query.

    False if a row may hold a value that is not finite or is too large.
    """
    centre, rotation, scale, axes, partial = frame.centre, frame.rotation, frame.scale, frame.axes, frame.partial
    columns, width, turned, usable = rows.shape[1], len(centre), axes - partial, True
    for first in range(0, len(picks), ROWS_AT_ONCE):
        count = min(ROWS_AT_ONCE, len(picks) - first)
        for i in range(count):
            at, squares = peek(picks, first + i) * columns, splat_doubles(0)
            for j in range(0, columns, LANES):
                x = (load_first(rows, at + j, columns - j) - load(centre, j)) * scale
                x = smaller(larger(x, -CUT_OFF), CUT_OFF)
                store(scratch, i * width + j, x)
                squares = multiply_add(x, x, squares)
                if not len(rotation):
                    _put(points, (first + i) * axes + j, axes - j, x)
            squared_length = lane_sum(squares)
            poke(scratch, ROWS_AT_ONCE * width + i, squared_length)
            if frame.mostly_zero:
                poke(points, (first + i) * axes + columns, squared_length)
            length = np.sqrt(squared_length)
            poke(slacks, first + i, 5 * frame.error * length + UNDERFLOW if length < TRUSTED else np.inf)
            usable &= length < TRUSTED
        # Most values of a one-hot column are its median, and need no turning.
        moved = 0
        for j in range(0, columns if len(rotation) else 0, LANES):
            still = -np.int64(columns > LANES)  # with fewer, a loop of steady length is quicker
            for i in range(ROWS_AT_ONCE):
                still &= equal(load(scratch, i * width + j), 0)
            moving = ~still & first_lanes(min(LANES, columns - j))
            pack_lanes(used, moved, moving, lane_numbers(j))
            moved += count_bits(moving)
        for group in range(len(rotation) - 1, -1, -1):  # last first, as it spoils the start of the next row
            a = b = c = d = splat_doubles(0)
            for place in range(moved):
                j = peek(used, place)
                directions = load(rotation, (group * columns + j) * LANES)
                a = multiply_add(directions, peek(scratch, j), a)
                b = multiply_add(directions, peek(scratch, width + j), b)
                if HAS_AVX512:
                    c = multiply_add(directions, peek(scratch, 2 * width + j), c)
                    d = multiply_add(directions, peek(scratch, 3 * width + j), d)
            for i in range(count):
                _put(points, (first + i) * axes + group * LANES, turned - group * LANES, a)
                if partial:
                    left_out = peek(scratch, ROWS_AT_ONCE * width + i) - lane_sum(a * a)
                    poke(scratch, ROWS_AT_ONCE * width + i, left_out)
                    poke(points, (first + i) * axes + turned, np.sqrt(max(left_out, 0.0)))
                a, b, c = b, c, d
    return usable
