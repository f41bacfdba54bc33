"""Exact nearest neighbours and their votes, by whichever method suits the rows and the question."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from surecut.kernels.arrays import frozen
from surecut.kernels.tree.frame import Frame
from surecut.kernels.tree.listing import link_copies, list_nearest
from surecut.kernels.tree.vote import Ballot, VoteResults, vote_candidates
from surecut.runtime.batches import batches
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.threads import for_chunks
from surecut.search.candidates import Candidates
from surecut.search.direct import list_without_index
from surecut.search.duplicates import merge_duplicates
from surecut.search.planning import counting_pays_off, index_pays_off, tree_pays_off
from surecut.search.tree.build import BallTree, build_tree
from surecut.search.tree.frame import FEWEST_FOR_PRODUCTS, MOST_FULL_AXES, choose_frame, scanned_axes
from surecut.search.tree.kns1 import list_by_kns1, vote_by_kns1
from surecut.search.tree.kns23 import ClassTrees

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

    def votes(
        self,
        queries: Any,
        k: int,
        weighted: bool = False,
        job: Job | None = None,
        *,
        with_shares: bool = True,
        graded: bool = False,
        quotas: Sequence[int] | None = None,
    ) -> Votes:
        """With `quotas`, only the winners are sure, and which of those numbers the uniform votes of class 1 reach."""
        job, queries, ballot = job or Job(), self._checked(queries), self._ballot(k, weighted)
        count, spread = queries.shape[0], None
        picks = np.arange(count, dtype=np.int32)
        if len(self.merged.distinct) < 0.8 * self.count and count > 256:  # then the queries will repeat too
            merged = merge_duplicates(queries, frozen(np.zeros(count), np.int32), job)
            picks[merged.distinct] = np.arange(len(merged.distinct))
            picks, spread = merged.distinct, picks[merged.originals]
        asked = len(picks)
        shares = np.zeros((asked * with_shares, len(self.class_sizes)))
        results = VoteResults(np.empty(asked, np.int32), np.empty(asked), shares, quotas is not None)
        plan = self._plan(asked, ballot.k)
        if graded or plan in ("sparse", "direct"):
            wider = self._ballot(k + _GRADING_NEIGHBOURS, False) if graded else ballot
            listed = self._candidates(queries if spread is None else self._checked(queries[picks]), wider.k, job, plan)
            distances = sum(_vote_on_lists(first, found, ballot, wider, results, job) for first, found in listed)
        elif self._counts(plan, ballot, quotas):
            trees = self._once("classes", lambda: ClassTrees.build(self.rows, ballot, self.merged.distinct, job))
            distances = trees.vote(queries, picks, ballot, quotas, results, job)
        else:
            tree = self._tree(plan, job)
            distances = vote_by_kns1(tree, *tree.place(queries, picks, job, ballot.k), ballot, results, job)
        if spread is None:
            return Votes(results.winners, results.confidences, shares, distances)
        return Votes(
            results.winners[spread], results.confidences[spread], shares[spread] if with_shares else shares, distances
        )

    def neighbours(self, queries: Any, k: int, job: Job | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The rows (int32) and distances of the k nearest, or of all if there are fewer; nearest first."""
        job, queries, k = job or Job(), self._checked(queries), min(k, self.count)
        nearest, distances = np.empty((queries.shape[0], k), np.int32), np.empty((queries.shape[0], k))
        for first, found in self._candidates(queries, k, job, self._plan(queries.shape[0], k)):
            self._list(found, nearest[first:], distances[first:], job)
        return nearest, distances

    def voters(self, queries: Any, k: int, weighted: bool = False, job: Job | None = None) -> list[Voters]:
        job, queries, k, everyone = job or Job(), self._checked(queries), min(k, self.count), []
        for _, found in self._candidates(queries, k, job, self._plan(queries.shape[0], k)):
            for start, size in zip(found.starts, found.sizes, strict=True):
                job.check()
                everyone.append(self._voters(found, int(start), int(size), k, weighted, job))
        return everyone

    def _voters(self, found: Candidates, start: int, size: int, k: int, weighted: bool, job: Job) -> Voters:
        rows, squared = found.rows[start : start + size], found.squared[start : start + size]
        listed = Candidates(np.array([0]), np.array([size]), rows, squared, 0)
        total = int(self.merged.counts[rows].sum())
        nearest, distances = np.empty((1, total), np.int32), np.empty((1, total))
        self._list(listed, nearest, distances, job)  # which also sorts `rows` and `squared`
        # With each candidate as a class of its own, the classes' shares of the vote are the rows' shares.
        own, copies = np.arange(size, dtype=np.int32), self.merged.counts[rows]
        ballot = Ballot(frozen(own, np.int32), copies, np.ones(size, np.int64), int(k), bool(weighted))
        results = VoteResults(np.empty(1, np.int32), np.empty(1), np.zeros((1, size)), False)
        _vote_on_lists(0, replace(listed, rows=own), ballot, ballot, results, job)
        weights = np.repeat(results.shares[0] / copies, copies)
        voting = weights > 0
        return Voters(nearest[0, voting], distances[0, voting], weights[voting])

    def _checked(self, queries: Any) -> Any:
        if queries.ndim != 2 or queries.shape[1] != self.rows.shape[1]:
            raise SurecutError(f"The rows to classify must have {self.rows.shape[1]} columns, as the training rows do.")
        if self.is_sparse:
            return type(self.rows)(queries)
        return frozen(queries if isinstance(queries, np.ndarray) else queries.toarray())

    def _ballot(self, k: int, weighted: bool) -> Ballot:
        return Ballot(self.labels, self.merged.counts, self.class_sizes, int(min(k, self.count)), bool(weighted))

    def _plan(self, query_count: int, k: int) -> str:
        """Earlier queries count too, so that many small calls end up on the index that one large call would."""
        self._asked += query_count
        if self.is_sparse:
            return "sparse"
        if self.method != "auto":
            return "scan" if self.method == "scan" else "tree"
        points, columns = len(self.merged.distinct), self.rows.shape[1]
        if not index_pays_off(points, columns, self._asked, k):
            return "direct"
        if not tree_pays_off(points, columns, columns, self._asked):
            return "scan"
        if columns > FEWEST_FOR_PRODUCTS and not tree_pays_off(points, columns, self._scanned_axes, self._asked):
            return "scan"
        return "tree" if columns <= MOST_FULL_AXES or self._tree_frame.partial else "scan"

    @cached_property
    def _scanned_axes(self) -> float:
        return scanned_axes(self.rows, self.merged.distinct)

    @cached_property
    def _tree_frame(self) -> Frame:
        return choose_frame(self.rows, self.merged.distinct, bounded=True)

    def _tree(self, plan: str, job: Job) -> BallTree:
        def build() -> BallTree:
            frame = self._tree_frame if plan == "tree" else choose_frame(self.rows, self.merged.distinct, bounded=False)
            return build_tree(self.rows, self.merged.distinct, self.merged.counts, job, frame=frame)

        return self._once(plan, build)

    def _counts(self, plan: str, ballot: Ballot, quotas: Sequence[int] | None) -> bool:
        if self.method in ("scan", "kns1") or len(self.class_sizes) != 2 or not self.class_sizes.all():
            return False
        return self.method != "auto" or counting_pays_off(plan, ballot, quotas, self.rows.shape[1])

    def _once(self, name: object, build: Callable[[], Any]) -> Any:
        with self._lock:
            if name not in self._built:
                self._built[name] = build()
            return self._built[name]

    def _candidates(self, queries: Any, k: int, job: Job, plan: str) -> Iterator[tuple[int, Candidates]]:
        if plan == "sparse":
            from surecut.search.sparse.index import SparseSearch

            yield from self._once(plan, lambda: SparseSearch(self.rows, job, self.merged.distinct)).batches(
                queries, k, job
            )
        elif plan == "direct":
            yield 0, list_without_index(self.rows, self.merged.distinct, queries, self._ballot(k, False), job)
        else:
            step, tree = 1 + _MOST_LISTED // (k + 8), self._tree(plan, job)
            for batch in batches(len(queries), step):
                yield batch.start, list_by_kns1(tree, queries[batch], self._ballot(k, False), job)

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


def _vote_on_lists(first: int, found: Candidates, ballot: Ballot, wider: Ballot, results: VoteResults, job: Job) -> int:
    def work(start: int, stop: int) -> None:
        lists = found.starts[start:stop], found.sizes[start:stop], found.rows, found.squared
        vote_candidates(ballot, wider, *lists, np.empty(2 * len(ballot.class_sizes)), results, first + start)

    for_chunks(work, len(found.starts), job, 256)
    return found.distances
