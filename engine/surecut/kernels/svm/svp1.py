"""The SVM's vector scan: 64 rows at a time against every support vector, in float32, with a bound on the error.

The rows lie in the lanes of one long vector, so each row's sums are formed in one fixed order whatever shares its tile.
A support vector is a list of its non-zero entries, which serves dense, one-hot and sparse data alike. Coordinates are
scaled so that the kernel is 2 ** -(squared distance). Given radii, the same pass bounds whole balls of rows (SVP1).
"""

from typing import Any, NamedTuple

import numpy as np

from surecut.kernels.jit import helper, inline, kernel
from surecut.kernels.rows import FlatRows, span
from surecut.kernels.simd.lanes import (
    LANES,
    LEAF,
    at_most,
    count_bits,
    larger,
    load,
    load_leaf,
    lowest_bit,
    multiply_add,
    smaller,
    splat_leaf,
    square_root,
    store,
    to_float32,
)
from surecut.kernels.simd.memory import peek
from surecut.kernels.svm.lanes import CUTOFF, power_of_two, to_float64

TILE = LEAF  # rows
BLOCK = 64  # support vectors whose kernel values are kept at once
STRETCH = 64  # entries of a support vector that are summed at once
UNSURE = -1
FARTHEST = 1e4  # coordinates and radii are cut off here, far beyond any row that float32 may decide
# Rounding in a ball's bounds, relative to the upper one: about 150 units of 2 ** -24 from an exponent of up to CUTOFF,
# and 64 from the sum of a run.
BALL_ROUNDING = 2.0**-15


class ScanLayout(NamedTuple):
    """A machine laid out for the scan; `search.svm.layout` derives the error terms."""

    centre: np.ndarray
    scale: float
    values: np.ndarray  # float32: twice each non-zero coordinate of the support vectors
    columns: np.ndarray
    starts: np.ndarray
    norms: np.ndarray  # float32, squared
    # A run is the terms that one block adds to the margin of one pair of classes.
    block_runs: np.ndarray
    run_pairs: np.ndarray
    run_terms: np.ndarray
    term_places: np.ndarray  # where its kernel values are in TileScratch.middles
    term_weights: np.ndarray
    term_sizes: np.ndarray  # the weights without their signs
    term_errors: np.ndarray
    offsets: np.ndarray
    floors: np.ndarray  # for each pair, the most that the terms under the cutoff can add up to
    classes: int
    exponent_error: float  # for each unit of the two squared norms
    error_growth: float  # of a row's error bound, for each unit of its squared norm
    largest_norm: float


class TileScratch(NamedTuple):
    """Float32 and TILE wide, unless noted."""

    slots: np.ndarray  # int32: where each column is in `tile`; 0, a row of zeros, if no row has it
    filled: np.ndarray  # int32: the column in each row of `tile`
    tile: np.ndarray
    norms: np.ndarray
    radii: np.ndarray
    gains: np.ndarray
    vetoes: np.ndarray  # infinite for a row too far out for float32, else 0
    middles: np.ndarray
    spreads: np.ndarray
    margins: np.ndarray  # float64, for each pair
    errors: np.ndarray  # for each pair
    weakest: np.ndarray  # for each class: its lowest margin
    clearances: np.ndarray  # for each class: its lowest (margin - error) / steepness
    doubts: np.ndarray  # the lowest |margin| - error
    votes: np.ndarray  # int64, for each class


class ScanResults(NamedTuple):
    labels: np.ndarray  # int32, or UNSURE
    clearances: np.ndarray  # the winner's, where it surely wins every pair; otherwise not positive
    margins: np.ndarray  # rows x classes: the weakest margin of each class; no rows if not wanted


@helper
def _fill_tile(rows: FlatRows, chosen: np.ndarray, radii: np.ndarray, layout: ScanLayout, scratch: TileScratch) -> int:
    """Returns how many rows of the tile it used."""
    used = 1
    for lane in range(TILE):
        norm = 0.0
        first, end = span(rows, chosen[lane]) if lane < len(chosen) else (0, 0)
        for at in range(first, end):
            column = rows.columns[at] if len(rows.starts) else at - first
            known = column < len(layout.centre)
            value = (rows.values[at] - (layout.centre[column] if known else 0.0)) * layout.scale
            value = min(max(value, -FARTHEST), FARTHEST)
            norm += value * value
            if known:
                if not scratch.slots[column]:
                    store(scratch.tile, used * TILE, splat_leaf(0))
                    scratch.slots[column], scratch.filled[used] = used * TILE, column
                    used += 1
                scratch.tile[scratch.slots[column] + lane] = value
        far = norm > layout.largest_norm
        radius = radii[lane] * layout.scale if lane < len(radii) else 0.0
        scratch.norms[lane] = norm
        scratch.radii[lane] = radius if radius < FARTHEST and not far else np.inf
        scratch.gains[lane] = 1.05 if len(radii) else 1.05 * (1 + norm * layout.error_growth)  # 5% for its own rounding
        scratch.vetoes[lane] = np.inf if far else 0.0
    return used


@inline
def _dot_products(layout: ScanLayout, vector: int, stretch: int, scratch: TileScratch) -> Any:
    total, first = splat_leaf(0), peek(layout.starts, vector) + stretch * STRETCH
    for at in range(first, min(first + STRETCH, peek(layout.starts, vector + 1))):
        column = load_leaf(scratch.tile, peek(scratch.slots, peek(layout.columns, at)))
        total = multiply_add(peek(layout.values, at), column, total)
    return total


@inline
def _fill_exponents(layout: ScanLayout, first: int, wanted: int, scratch: TileScratch) -> None:
    """For the block's wanted vectors, a stretch of each in turn.

    Short sums round less, so fewer wide rows are left to float64, and a stretch's columns stay in the cache.
    """
    stretch = 0
    while wanted:
        waiting = wanted
        while waiting:
            place = lowest_bit(waiting)
            waiting &= waiting - 1
            vector = first + place
            products = _dot_products(layout, vector, stretch, scratch)
            if stretch:
                store(scratch.middles, place * TILE, products + load_leaf(scratch.middles, place * TILE))
            else:
                store(
                    scratch.middles, place * TILE, products - (load_leaf(scratch.norms, 0) + peek(layout.norms, vector))
                )
            wanted ^= (
                peek(layout.starts, vector + 1) - peek(layout.starts, vector) <= (stretch + 1) * STRETCH
            ) << place
        stretch += 1


@helper
def _bound_balls(layout: ScanLayout, vector: int, scratch: TileScratch) -> int:
    """Turn the exponents at the pivots into the middle and the half-width of [K(d + r), K(d - r)].

    Returns a bit for each ball in which the scan could find a kernel value above the cutoff.
    """
    reached = 0
    for lane in range(0, TILE, LANES):
        at, radii = vector % BLOCK * TILE + lane, load(scratch.radii, lane)
        squared = 0 - load(scratch.middles, at)
        error = (load(scratch.norms, lane) + peek(layout.norms, vector)) * layout.exponent_error
        near = larger(square_root(larger(squared - error, 0)) * (1 - 2.0**-21) - radii, 0)
        far = square_root(larger(squared + error, 0)) + radii
        upper, lower = power_of_two(0 - near * near), power_of_two(0 - far * far)
        store(scratch.middles, at, (upper + lower) * 0.5)
        store(scratch.spreads, at, (upper - lower) * 0.5 + upper * BALL_ROUNDING)
        reached |= at_most(near * near, CUTOFF + 1) << lane
    return reached


@inline
def _sum_run(layout: ScanLayout, run: int, factors: np.ndarray, values: np.ndarray) -> Any:
    total = splat_leaf(0)
    for term in range(peek(layout.run_terms, run), peek(layout.run_terms, run + 1)):
        total = multiply_add(peek(factors, term), load_leaf(values, peek(layout.term_places, term)), total)
    return total


@helper
def _sum_tile(layout: ScanLayout, bounding: bool, alive: np.ndarray, bit: int, scratch: TileScratch) -> int:
    """Fill in the margins and errors. Bounding writes `alive`; scanning skips a vector whose `bit` there is off.

    Each pass over a block keeps one tile of sums, which is all that 16 registers hold. Returns the vectors measured.
    """
    for pair in range(len(layout.offsets)):
        store(scratch.margins, pair * TILE, to_float64(splat_leaf(0)) + layout.offsets[pair])
        store(scratch.errors, pair * TILE, splat_leaf(layout.floors[pair]))
    measured, skipping = 0, len(alive) > 0 and not bounding
    error_factors, error_values = layout.term_errors, scratch.middles
    if bounding:
        error_factors, error_values = layout.term_sizes, scratch.spreads
    for block in range(len(layout.block_runs) - 1):
        first, stop = block * BLOCK, min((block + 1) * BLOCK, len(layout.norms))
        wanted = 0
        for vector in range(first, stop):
            if skipping and not peek(alive, vector) >> bit & 1:
                store(scratch.middles, (vector - first) * TILE, splat_leaf(-2 * CUTOFF))
            else:
                wanted |= 1 << (vector - first)
        measured += count_bits(wanted)
        _fill_exponents(layout, first, wanted, scratch)
        if not wanted:
            continue
        if bounding:
            for vector in range(first, stop):
                reached = _bound_balls(layout, vector, scratch)
                if len(alive):
                    alive[vector] = reached
        else:
            for at in range(0, (stop - first) * TILE, LANES):
                store(scratch.middles, at, power_of_two(load(scratch.middles, at)))
        for run in range(layout.block_runs[block], layout.block_runs[block + 1]):
            at = peek(layout.run_pairs, run) * TILE
            total = _sum_run(layout, run, layout.term_weights, scratch.middles)
            store(scratch.margins, at, load_leaf(scratch.margins, at) + to_float64(total))
            store(
                scratch.errors, at, _sum_run(layout, run, error_factors, error_values) + load_leaf(scratch.errors, at)
            )
    return measured


@inline
def _lower(array: np.ndarray, row: int, value: Any) -> None:
    store(array, row * TILE, smaller(load_leaf(array, row * TILE), value))


@helper
def _weigh_pairs(classes: int, flatness: np.ndarray, scratch: TileScratch) -> None:
    doubts, pair = splat_leaf(np.inf), 0
    for row in range(classes):
        store(scratch.weakest, row * TILE, doubts)
        store(scratch.clearances, row * TILE, doubts)
    for first in range(classes):
        for second in range(first + 1, classes):
            margin = to_float32(load_leaf(scratch.margins, pair * TILE))
            error = load_leaf(scratch.errors, pair * TILE) * load_leaf(scratch.gains, 0) + load_leaf(scratch.vetoes, 0)
            store(scratch.errors, pair * TILE, error)
            doubts = smaller(doubts, larger(margin, 0 - margin) - error)
            for side, lead in ((first, margin), (second, 0 - margin)):
                _lower(scratch.weakest, side, lead)
                _lower(scratch.clearances, side, (lead - error) * flatness[pair])
            pair += 1
    store(scratch.doubts, 0, doubts)


@helper
def most_voted(margins: np.ndarray, place: int, step: int, votes: np.ndarray) -> int:
    """LIBSVM's rule: a margin of 0 goes to the later class, and a tied vote to the earlier."""
    votes[:] = 0
    winner = 0
    for first in range(len(votes)):
        for second in range(first + 1, len(votes)):
            votes[first if margins[place] > 0 else second] += 1
            place += step
        if votes[first] > votes[winner]:
            winner = first
    return winner


@kernel
def scan(
    rows: FlatRows,
    chosen: np.ndarray,
    radii: np.ndarray,
    start: int,
    stop: int,
    layout: ScanLayout,
    flatness: np.ndarray,
    alive: np.ndarray,
    scratch: TileScratch,
    answers: ScanResults,
) -> int:
    """Answer for the rows chosen[start:stop] or, given radii, for the balls about them. Returns distances computed.

    `alive`, unless empty, has a bit for each ball and support vector; a scan takes its tiles to be those balls.
    """
    bounding, distances = len(radii) > 0, 0
    for first in range(start, stop, TILE):
        end, tile = min(first + TILE, stop), first // TILE
        used = _fill_tile(rows, chosen[first:end], radii[first:end], layout, scratch)
        word = (tile if bounding else tile // 64) * len(layout.norms)
        distances += (end - first) * _sum_tile(
            layout, bounding, alive[word : word + len(layout.norms)], tile % 64, scratch
        )
        _weigh_pairs(layout.classes, flatness, scratch)
        for column in scratch.filled[1:used]:
            scratch.slots[column] = 0
        for lane in range(end - first):
            row, label, clearance = chosen[first + lane], UNSURE, 0.0
            for candidate in range(layout.classes):
                if scratch.clearances[candidate * TILE + lane] > 0:
                    label, clearance = candidate, scratch.clearances[candidate * TILE + lane]
                if len(answers.margins):
                    answers.margins[row, candidate] = scratch.weakest[candidate * TILE + lane]
            if label == UNSURE and scratch.doubts[lane] > 0:
                label = most_voted(scratch.margins, lane, TILE, scratch.votes)
            answers.labels[row], answers.clearances[row] = label, clearance
    return distances
