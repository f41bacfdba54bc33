"""Drive KNS1, and try again with more room where ties overflow a buffer."""

from collections.abc import Callable
from itertools import count

import numpy as np

from surecut.kernels.jit import wait_if_compiling_elsewhere
from surecut.kernels.tree.collect import Search
from surecut.kernels.tree.kns1 import Lists, kns1_list, kns1_vote
from surecut.kernels.tree.vote import Ballot, VoteResults
from surecut.kernels.tree.walk import Queries
from surecut.runtime.jobs import Job
from surecut.search.candidates import Candidates
from surecut.search.tree.build import BallTree
from surecut.search.tree.searching import buffer_capacity, search_all


def _search_until_done(
    tree: BallTree,
    queries: Queries,
    order: np.ndarray,
    ballot: Ballot,
    job: Job,
    step: Callable[[Search, np.ndarray, np.ndarray], None],
    before_retry: Callable[[int, int], None] | None = None,
) -> int:
    """Call `step(search, some of the order, done)` until every query is done. Returns the distances computed."""
    done, distances = np.zeros(len(queries.picks), np.bool_), 0
    for attempt in count():
        capacity = buffer_capacity(tree, ballot.k, attempt)
        distances += search_all(tree, queries, order, ballot, capacity, job, lambda s, part: step(s, part, done))
        order = order[~done[order]]
        if not len(order):
            break
        if before_retry:
            before_retry(len(order), capacity)
    return distances


def vote_by_kns1(
    tree: BallTree, queries: Queries, order: np.ndarray, ballot: Ballot, results: VoteResults, job: Job
) -> int:
    return _search_until_done(
        tree, queries, order, ballot, job, lambda search, part, done: kns1_vote(search, part, results, done)
    )


def list_by_kns1(tree: BallTree, rows: np.ndarray, ballot: Ballot, job: Job) -> Candidates:
    queries, order = tree.place(rows, np.arange(len(rows), dtype=np.int32), job, ballot.k)
    wait_if_compiling_elsewhere(kns1_list, job)
    room = len(rows) * (min(ballot.k, len(tree.order)) + 8)
    starts, sizes = np.zeros((2, len(rows)), np.int64)
    lists = Lists(starts, sizes, np.empty(room, np.int32), np.empty(room), np.zeros(1, np.int64))

    def make_room(left: int, capacity: int) -> None:
        nonlocal lists
        used = int((starts + sizes).max())
        total = max(int(lists.used[0]), used + left * min(capacity, len(tree.order)))
        lists = Lists(starts, sizes, np.resize(lists.rows, total), np.resize(lists.squared, total), np.array([used]))

    distances = _search_until_done(
        tree, queries, order, ballot, job, lambda search, part, done: kns1_list(search, part, lists, done), make_room
    )
    return Candidates(starts, sizes, lists.rows, lists.squared, distances)
