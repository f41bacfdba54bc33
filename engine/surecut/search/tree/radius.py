"""Exact questions about balls around queries, answered on the shared tree. A bound is a squared radius, included."""

import threading
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from surecut.kernels.arrays import aligned, frozen
from surecut.kernels.simd.lanes import LEAF
from surecut.kernels.tree.radius import Walker, label_nodes, nearest_other_class
from surecut.kernels.tree.tallies import (
    UNTAGGED,
    RadiusVotes,
    count_by_steps,
    count_within,
    grow_clusters,
    list_within,
    vote_within,
)
from surecut.kernels.tree.vote import Ballot
from surecut.kernels.tree.walk import Queries
from surecut.runtime.jobs import Job
from surecut.runtime.threads import for_chunks
from surecut.search.duplicates import merge_duplicates
from surecut.search.tree.build import build_tree
from surecut.search.tree.kns1 import list_by_kns1

MOST_BLOCK_WORK = 3_000_000_000  # multiply-adds, were nothing pruned, so that Cancel is seen soon
FEWEST_LANES = 8
FIRST_TURNS, MOST_TURNS, MOST_LISTED = 16, 200_000, 2_000_000


class RadiusIndex:
    """Equal rows of one label are stored once, and the first of them stands for all."""

    def __init__(self, rows: np.ndarray, labels: np.ndarray, job: Job) -> None:
        self.rows, self.labels = frozen(rows), frozen(labels, np.int32)
        self.class_sizes = np.bincount(self.labels)
        self.merged = merge_duplicates(self.rows, self.labels, job)
        self._tree = build_tree(self.rows, self.merged.distinct, self.merged.counts, job)
        self._lanes = min(LEAF, max(FEWEST_LANES, MOST_BLOCK_WORK // self._tree.arrays.points.size))
        self._lock = threading.Lock()
        self._distances = 0

    def take_distances(self) -> int:
        """How many distances have been computed since the last call."""
        with self._lock:
            taken, self._distances = self._distances, 0
        return taken

    def nearest(self, queries: np.ndarray, job: Job) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Every pair of a query and a row at its least distance, by query: the query, the row, the squared distance."""
        ballot = Ballot(self.labels, self.merged.counts, self.class_sizes, 1, False)
        found = list_by_kns1(self._tree, frozen(queries), ballot, job)
        self._record(found.distances)
        places, firsts = _ranges(found.starts, found.sizes)
        squared, owners = found.squared[places], np.repeat(np.arange(len(queries)), found.sizes)
        kept = np.flatnonzero(squared == np.minimum.reduceat(squared, firsts)[owners])
        return owners[kept], found.rows[places[kept]], squared[kept]

    def deltas(self, picks: np.ndarray, job: Job) -> np.ndarray:
        """Each picked row's squared distance to the nearest row of another class."""
        queries, order = self._tree.place(self.rows, picks, job)
        deltas, labels, known = np.full(len(picks), np.inf), self.labels[picks], self._tree_labels
        self._share(queries, order, deltas, job, lambda walker, part: nearest_other_class(walker, part, labels, *known))
        return deltas

    def vote(self, rows: np.ndarray, bound: float, tags: np.ndarray, tag_sizes: np.ndarray, job: Job) -> RadiusVotes:
        count = len(rows)
        sizes, votes = np.empty((2, count), np.int64)
        voted = RadiusVotes(frozen(tags, np.int32), tag_sizes, np.empty(count, np.int32), sizes, votes, np.empty(count))

        def step(walker: Walker, part: np.ndarray) -> None:
            vote_within(
                walker, part, voted, np.zeros(len(tag_sizes), np.int64), np.empty(len(self._tree.order), np.int32)
            )

        self._share(*self._place(rows, job), np.full(count, bound), job, step)
        return voted

    def sizes(self, picks: np.ndarray, bounds: np.ndarray, job: Job) -> np.ndarray:
        """For each picked row, the rows within its bound."""
        sizes = np.zeros(len(picks), np.int64)
        queries, order = self._tree.place(self.rows, picks, job)
        self._share(queries, order, bounds, job, lambda walker, part: count_within(walker, part, sizes))
        return sizes

    def sizes_by_step(self, picks: np.ndarray, step: float, steps: int, job: Job) -> np.ndarray:
        """For each picked row, the rows within 0, 1, ... `steps` steps of it."""
        counts, bounds = np.zeros((len(picks), steps + 1), np.int64), np.full(len(picks), np.square(step * steps))
        queries, order = self._tree.place(self.rows, picks, job)
        self._share(queries, order, bounds, job, lambda walker, part: count_by_steps(walker, part, step, counts))
        return counts.cumsum(axis=1)

    def members(self, rows: np.ndarray, bounds: np.ndarray, job: Job) -> Iterator[np.ndarray]:
        """All the training rows in each ball."""
        queries, (by_original, starts) = self._place(rows, job)[0], self._copies
        for query in np.arange(len(rows), dtype=np.int32):
            distinct = self._list(queries, np.array([query]), bounds, np.empty(0, np.int32), job)[2]
            yield by_original[_ranges(starts[distinct], self.merged.counts[distinct])[0]]

    def class_counts(self, rows: np.ndarray, bound: float, sizes: np.ndarray, job: Job) -> np.ndarray:
        """Balls by classes. Their `sizes`, from `vote`, say how many can be listed at once."""
        counts, queries = np.zeros((len(rows), len(self.class_sizes))), self._place(rows, job)[0]
        cuts = np.flatnonzero(np.diff(sizes.cumsum() // MOST_LISTED)) + 1
        for part in np.split(np.arange(len(rows), dtype=np.int32), cuts):
            starts, lengths, found = self._list(queries, part, np.full(len(rows), bound), np.empty(0, np.int32), job)
            distinct = found[_ranges(starts[part], lengths[part])[0]]
            cells = np.repeat(np.arange(len(part)), lengths[part]) * counts.shape[1] + self.labels[distinct]
            counts[part] = np.bincount(cells, self.merged.counts[distinct], counts[part].size).reshape(len(part), -1)
        return counts

    def seeds(self, turns: np.ndarray, bound: float, job: Job) -> np.ndarray:
        """Every row's seed. Taking `turns`, a row without one is the seed of all in its ball that have none.

        The balls of a batch of turns are found together. Batches grow until their balls begin to overlap.
        """
        seeds, start, batch = np.full(len(self.rows), UNTAGGED, np.int32), 0, FIRST_TURNS
        while start < len(turns):
            job.check()
            picks = self.merged.originals[turns[start : start + batch]]
            picks, start, listed = picks[seeds[picks] == UNTAGGED], start + batch, 0
            if len(picks):
                queries, order = self._tree.place(self.rows, picks, job)
                starts, sizes, rows = self._list(queries, order, np.full(len(picks), bound), seeds, job)
                grow_clusters(picks, starts, sizes, rows, seeds)
                listed = len(rows)
            if listed < min(len(turns) // 4, MOST_LISTED):
                batch = min(4 * batch if listed < len(turns) // 32 else 2 * batch, MOST_TURNS)
        return seeds[self.merged.originals]

    def _list(
        self, queries: Queries, order: np.ndarray, bounds: np.ndarray, seeds: np.ndarray, job: Job
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where each query's list starts, its size, and all the lists. See `list_within`."""
        parts: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []

        def step(walker: Walker, part: np.ndarray) -> None:
            room = np.empty(2 * len(self._tree.order), np.int32)
            while len(part):
                sizes = np.empty(len(part), np.int64)
                done = list_within(walker, part, seeds, room, sizes)
                parts.append((part[:done], sizes[:done], room[: sizes[:done].sum()].copy()))
                part = part[done:]

        self._share(queries, order, bounds, job, step)
        asked, lengths, rows = map(np.concatenate, zip(*parts, strict=True))
        starts, sizes = np.empty((2, len(bounds)), np.int64)
        starts[asked], sizes[asked] = np.cumsum(lengths) - lengths, lengths
        return starts, sizes, rows

    @cached_property
    def _tree_labels(self) -> tuple[np.ndarray, np.ndarray]:
        tree = self._tree.arrays
        point_labels, node_labels = self.labels.take(tree.rows), np.empty(len(tree.nodes), np.int32)
        label_nodes(tree, point_labels, node_labels)
        return point_labels, node_labels

    @cached_property
    def _copies(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows, grouped by the one that stands for them, and where each one's group starts."""
        return np.argsort(self.merged.originals, kind="stable"), np.cumsum(self.merged.counts) - self.merged.counts

    def _place(self, rows: np.ndarray, job: Job) -> tuple[Queries, np.ndarray]:
        return self._tree.place(frozen(rows), np.arange(len(rows), dtype=np.int32), job)

    def _record(self, distances: int) -> None:
        with self._lock:
            self._distances += distances

    def _walker(self, queries: Queries, bounds: np.ndarray) -> Walker:
        tree, (sures, lane_labels, picked) = self._tree, aligned((3, LEAF), np.int32)
        sures[:] = lane_labels[:] = 0
        finds = np.empty((self._lanes, len(tree.arrays.points), 2), np.int64)
        scratch = sures.view(np.float32), lane_labels, finds, np.empty(LEAF, np.int64), picked, np.empty(LEAF)
        return Walker(
            tree.arrays, tree.frame, self.rows, self.merged.counts, queries, bounds, tree.new_block(), *scratch
        )

    def _share(
        self,
        queries: Queries,
        order: np.ndarray,
        bounds: np.ndarray,
        job: Job,
        step: Callable[[Walker, np.ndarray], None],
    ) -> None:
        def work(start: int, stop: int) -> None:
            walker = self._walker(queries, bounds)
            step(walker, order[start:stop])
            self._record(int(walker.block.work[0]))

        for_chunks(work, len(order), job, self._lanes)


def _ranges(starts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ranges one after another, and where each begins among them."""
    firsts = np.cumsum(sizes) - sizes
    return np.repeat(starts - firsts, sizes) + np.arange(sizes.sum()), firsts
