"""Training rows along their sorted order, and the clusters that a place on that line belongs to.

Equal rows form one block. Place 2b is the gap before block b, and place 2b + 1 is that block itself.
"""

import math
from functools import cached_property

import numpy as np

from surecut.kernels.arrays import frozen
from surecut.kernels.sort.blocks import (
    Blocks,
    PrefixCounts,
    Windows,
    gather_blocks,
    mark_runs,
    open_windows,
    run_up_totals,
)
from surecut.kernels.sort.order import find_places
from surecut.runtime.jobs import Job
from surecut.runtime.threads import for_chunks
from surecut.search.clusters import Clusters
from surecut.search.sort.order import Order, evenly_spaced, sort_rows

ROWS_BETWEEN_CHECKS = 500_000
WIDTH_STEPS = 25
WIDTH_TRIAL_ROWS = 256
STEPS_WORTH_A_THREAD = 500_000

Spans = tuple[np.ndarray, np.ndarray]  # for each place, its cluster's first block and the one after its last


class SortedLine:
    """Of the sorted rows, those with the label -1 are no part of the line; they only get a place on it."""

    def __init__(self, rows: np.ndarray, order: Order, labels: np.ndarray, class_count: int, job: Job) -> None:
        self._rows, self._ranking, self._class_count = rows, order.ranking, class_count
        self._labels = labels
        self.places = np.empty(len(rows), np.int32)
        room = Blocks(*(np.empty(len(rows) + 1, np.int32) for _ in Blocks._fields))
        room.first_member[0] = room.first_entry[0] = 0
        scratch = np.full(class_count + 1, -1, np.int32)
        given = order.rows, order.tied, len(order.ranking), frozen(labels, np.int32), scratch, room, self.places
        done = count = 0
        while done < len(rows):
            job.check()
            done, count = gather_blocks(*given, done, min(done + ROWS_BETWEEN_CHECKS, len(rows)), count)
        ends = count + 1
        self._blocks = room._replace(first_member=room.first_member[:ends], first_entry=room.first_entry[:ends])
        self.classes_present = int(np.count_nonzero(scratch[:-1] >= 0))
        self._block_count, self.row_count = ends - 1, int(room.first_member[ends - 1])

    @cached_property
    def _heads(self) -> tuple[np.ndarray, np.ndarray]:
        """The first row of each block, and its value in the first ranked column."""
        heads = self._blocks.members.take(self._blocks.first_member[:-1])
        return heads, self._rows[:, self._ranking[0]][heads]

    def locate(self, queries: np.ndarray, job: Job) -> np.ndarray:
        """In sorted order, so that each search finds most of its path in the cache."""
        places, heads = np.empty(len(queries), np.int32), self._heads
        order = sort_rows(queries, self._ranking, job).rows

        def work(start: int, stop: int) -> None:
            find_places(self._rows, self._ranking, *heads, queries, order[start:stop], places)

        for_chunks(work, len(queries), job, least=1024)
        return places

    def members(self, first: int, stop: int) -> np.ndarray:
        edges = self._blocks.first_member
        return self._blocks.members[edges[first] : edges[stop]]

    def class_counts(self, spans: Spans) -> np.ndarray:
        """Spans by classes."""
        first, stop = (self._blocks.first_member.take(ends) for ends in spans)
        return np.column_stack([np.searchsorted(own, stop) - np.searchsorted(own, first) for own in self._by_class])

    @cached_property
    def _by_class(self) -> list[np.ndarray]:
        """Where on the line each class's rows lie."""
        labels = self._labels.take(self.members(0, self._block_count))
        ends = np.bincount(labels, minlength=self._class_count).cumsum()
        return np.split(np.argsort(labels, kind="stable"), ends[:-1])

    @cached_property
    def _runs(self) -> np.ndarray:
        """Rows: the run of each block, the label of each run, and the first block of each run."""
        runs = np.empty((3, self._block_count + 1), np.int32)
        mark_runs(self._blocks, runs[0, :-1], runs[1], runs[2])
        return runs

    def runs_at(self, places: np.ndarray) -> tuple[Clusters, Spans]:
        """The run of one label around each place. Where there is none, the span is the blocks that disagree."""
        run_of_block, run_labels, first_block = self._runs
        left, right = np.maximum((places - 1) >> 1, 0), np.minimum(places >> 1, self._block_count - 1)
        run = run_of_block.take(left)
        labels = np.where(run == run_of_block.take(right), run_labels.take(run), np.int32(-1))
        first = np.where(labels >= 0, first_block.take(run), left)
        stop = np.where(labels >= 0, first_block.take(run + 1), right + 1)
        edges = self._blocks.first_member
        return Clusters.pure(labels, edges.take(stop) - edges.take(first)), (first, stop)

    def windows_at(self, places: np.ndarray, width: int, job: Job) -> tuple[Clusters, Spans]:
        first, stop, labels, commonest, entropy = self._windows(places, np.full(len(places), width), job)
        edges = self._blocks.first_member
        return Clusters(labels, edges.take(stop) - edges.take(first), commonest, entropy), (first, stop)

    def choose_width(self, job: Job) -> int:
        """The end of the step over which the mean entropy of windows around the line's own rows changes most."""
        widths = max(1, math.isqrt(self.row_count) // WIDTH_STEPS) * np.arange(1, WIDTH_STEPS + 1)
        positions = evenly_spaced(self.row_count, WIDTH_TRIAL_ROWS).astype(np.int32)
        blocks = np.searchsorted(self._blocks.first_member, positions, side="right") - 1
        places = np.repeat(2 * blocks + 1, WIDTH_STEPS).astype(np.int32)
        entropy = self._windows(places, np.tile(widths, len(blocks)), job).entropy.reshape(-1, WIDTH_STEPS).mean(axis=0)
        return int(widths[1 + np.abs(np.diff(entropy)).round(9).argmax()])

    @cached_property
    def _totals(self) -> PrefixCounts:
        shift = max(0, self._class_count.bit_length() - 2)  # so that many classes take no more memory than four
        before = np.zeros(((self._block_count >> shift) + 1, self._class_count), np.int32)
        totals = PrefixCounts(np.zeros(self.row_count, np.int32), before, shift)
        run_up_totals(self._blocks, totals)
        return totals

    def _windows(self, places: np.ndarray, widths: np.ndarray, job: Job) -> Windows:
        first, stop, labels, commonest = np.empty((4, len(places)), np.int32)
        windows, totals = Windows(first, stop, labels, commonest, np.empty(len(places))), self._totals

        def work(start: int, end: int) -> None:
            part, counts = Windows(*(array[start:end] for array in windows)), np.empty(self._class_count, np.int32)
            open_windows(self._blocks, totals, places[start:end], widths[start:end], counts, part)

        for_chunks(work, len(places), job, least=STEPS_WORTH_A_THREAD // (16 + self._class_count) + 1)
        return windows
