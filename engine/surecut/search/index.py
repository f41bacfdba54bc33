"""Exact nearest neighbours and their votes, by whichever method suits the rows and the question."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from surecut.errors import SurecutError
from surecut.jobs import Job
from surecut.kernels.arrays import frozen
from surecut.kernels.listing import link_copies, list_nearest
from surecut.kernels.pool import for_chunks
from surecut.kernels.vote import Ballot, Outcome, vote_candidates
from surecut.search.candidates import Candidates
from surecut.search.duplicates import merge_duplicates
from surecut.search.kns1 import list_by_kns1, vote_by_kns1
from surecut.search.planning import tree_pays_off
from surecut.search.tree import BallTree, build_tree

_MOST_LISTED = 4_000_000  # candidates held at once
_GRADING_NEIGHBOURS = 9  # beyond k


@dataclass(frozen=True)
class Votes:
    winners: np.ndarray  # int32 class of each query
    confidences: np.ndarray  # the winner's share of the vote, unless graded
    shares: np.ndarray  # [queries, classes]; no rows unless asked for
    distances: int  # how many were computed


@dataclass(frozen=True)
class Voters:
    """All the rows that vote for one query, nearest first. Ties at the k-th distance make them more than k."""

    rows: np.ndarray
    distances: np.ndarray
    weights: np.ndarray  # each one's share of the vote


class NeighbourIndex:
    """Keeps the rows that it is given, without copying them. Trees are built when a question first needs them."""

    def __init__(
        self,
        rows: Any,
        labels: np.ndarray | None = None,
        class_count: int = 1,
        method: str = "auto",
        job: Job | None = None,
    ) -> None:
        self.method = method
        self.is_sparse = not isinstance(rows, np.ndarray)
        self.rows = rows if self.is_sparse else frozen(rows)
        self.count = count = rows.shape[0]
        self.labels = frozen(np.zeros(count) if labels is None else labels, np.int32)
        self.class_sizes = np.bincount(self.labels, minlength=class_count)
        self._built: dict[object, Any] = {}
        self._lock = threading.Lock()
        self._asked = 0
        self.merged = merge_duplicates(self.rows, self.labels, job or Job())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.rows, self.labels, len(self.class_sizes), self.method)

    def tree(self, job: Job, bounded: bool = True) -> BallTree:
        with self._lock:
            if bounded not in self._built:
                self._built[bounded] = build_tree(
                    self.rows, self.merged.distinct, self.merged.counts, job, bounded=bounded
                )
            return self._built[bounded]

    def votes(
        self,
        queries: Any,
        k: int,
        weighted: bool = False,
        job: Job | None = None,
        *,
        with_shares: bool = True,
        graded: bool = False,
    ) -> Votes:
        job, queries, ballot = job or Job(), self._checked(queries), self._ballot(k, weighted)
        count, spread = queries.shape[0], None
        picks = np.arange(count, dtype=np.int32)
        if len(self.merged.distinct) < 0.8 * self.count and count > 256:  # then the queries will repeat too
            merged = merge_duplicates(queries, frozen(np.zeros(count), np.int32), job)
            picks[merged.distinct] = np.arange(len(merged.distinct))
            picks, spread = merged.distinct, picks[merged.originals]
        asked = len(picks)
        shares = np.zeros((asked * with_shares, len(self.class_sizes)))
        outcome = Outcome(np.empty(asked, np.int32), np.empty(asked), shares)
        if self.is_sparse or graded:
            wider = self._ballot(k + _GRADING_NEIGHBOURS * graded, False)
            distances = self._vote_on_lists(
                queries if spread is None else self._checked(queries[picks]), ballot, wider, outcome, job
            )
        else:
            distances = vote_by_kns1(self._tree_for(asked, job), queries, picks, ballot, outcome, job)
        if spread is None:
            return Votes(*outcome, distances)
        return Votes(
            outcome.winners[spread], outcome.confidences[spread], shares[spread] if with_shares else shares, distances
        )

    def neighbours(self, queries: Any, k: int, job: Job | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The rows (int32) and distances of the k nearest, or of all if there are fewer; nearest first."""
        job, queries, k = job or Job(), self._checked(queries), min(k, self.count)
        nearest, distances = np.empty((queries.shape[0], k), np.int32), np.empty((queries.shape[0], k))
        for first, found in self._candidates(queries, k, job):
            self._list(found, nearest[first:], distances[first:], job)
        return nearest, distances

    def voters(self, queries: Any, k: int, weighted: bool = False, job: Job | None = None) -> list[Voters]:
        job, k, everyone = job or Job(), min(k, self.count), []
        for _, found in self._candidates(self._checked(queries), k, job):
            for start, size in zip(found.starts, found.sizes, strict=True):
                job.check()
                everyone.append(self._voters(found, int(start), int(size), k, weighted, job))
        return everyone

    def _voters(self, found: Candidates, start: int, size: int, k: int, weighted: bool, job: Job) -> Voters:
        rows, squared = found.rows[start : start + size], found.squared[start : start + size]
        total = int(self.merged.counts[rows].sum())
        nearest, distances = np.empty((1, total), np.int32), np.empty((1, total))
        self._list(Candidates(np.array([0]), np.array([size]), rows, squared, 0), nearest, distances, job)
        squared = np.repeat(squared, self.merged.counts[rows])  # listing has sorted both
        nearer, within = np.searchsorted(squared, squared[k - 1]), np.searchsorted(squared, squared[k - 1], "right")
        weights, reach = np.ones(within), distances[0, :within]
        weights[nearer:] = (k - nearer) / (within - nearer)
        if weighted:
            weights *= reach[0] / reach if reach[0] else reach == 0
        voting = weights > 0
        return Voters(nearest[0, :within][voting], reach[voting], weights[voting] / weights.sum())

    def _checked(self, queries: Any) -> Any:
        if queries.ndim != 2 or queries.shape[1] != self.rows.shape[1]:
            raise SurecutError(f"The rows to classify must have {self.rows.shape[1]} columns, as the training rows do.")
        if self.is_sparse:
            return type(self.rows)(queries)
        return frozen(queries if isinstance(queries, np.ndarray) else queries.toarray())

    def _ballot(self, k: int, weighted: bool) -> Ballot:
        return Ballot(self.labels, self.merged.counts, self.class_sizes, int(min(k, self.count)), bool(weighted))

    def _tree_for(self, query_count: int, job: Job) -> BallTree:
        self._asked += max(query_count, 8)
        if self.method != "auto":
            return self.tree(job, bounded=self.method != "scan")
        return self.tree(job, tree_pays_off(len(self.merged.distinct), self.rows.shape[1], self._asked))

    def _candidates(self, queries: Any, k: int, job: Job) -> Iterator[tuple[int, Candidates]]:
        if self.is_sparse:
            yield from self._sparse_search(job).batches(queries, k, job)
            return
        step, tree = 1 + _MOST_LISTED // (k + 8), self._tree_for(len(queries), job)
        for first in range(0, len(queries), step):
            yield first, list_by_kns1(tree, queries[first : first + step], self._ballot(k, False), job)

    def _sparse_search(self, job: Job) -> Any:
        from surecut.search.sparse import SparseSearch

        with self._lock:
            if "sparse" not in self._built:
                self._built["sparse"] = SparseSearch(self.rows, job, self.merged.distinct)
            return self._built["sparse"]

    def _vote_on_lists(self, queries: Any, ballot: Ballot, wider: Ballot, outcome: Outcome, job: Job) -> int:
        def vote_on(first: int, found: Candidates) -> int:
            def work(start: int, stop: int) -> None:
                lists = found.starts[start:stop], found.sizes[start:stop], found.rows, found.squared
                vote_candidates(ballot, wider, *lists, np.empty(2 * len(self.class_sizes)), outcome, first + start)

            for_chunks(work, len(found.starts), job, 256)
            return found.distances

        return sum(vote_on(*batch) for batch in self._candidates(queries, wider.k, job))

    @cached_property
    def _next_copy(self) -> np.ndarray:
        next_copy = np.full(self.count, -1, np.int32)
        link_copies(self.merged.originals, next_copy)
        return next_copy

    def _list(self, found: Candidates, nearest: np.ndarray, distances: np.ndarray, job: Job) -> None:
        next_copy = self._next_copy

        def work(start: int, stop: int) -> None:
            lists = found.starts[start:stop], found.sizes[start:stop], found.rows, found.squared
            list_nearest(*lists, next_copy, nearest[start:stop], distances[start:stop])

        for_chunks(work, len(found.starts), job, 1 + 4096 // nearest.shape[1])
