"""Drive KNS1 over all cores, and try again with more room where ties overflow a pile."""

import threading
from collections.abc import Callable

import numpy as np
import os

from surecut.jobs import Job
from surecut.kernels.arrays import aligned
from surecut.kernels.kns1 import Lists, Search, kns1
from surecut.kernels.lanes import LANES, LEAF
from surecut.kernels.pile import HEADROOM, Piles
from surecut.kernels.pool import for_chunks
from surecut.kernels.vote import Ballot, Outcome
from surecut.kernels.walk import Queries
from surecut.search.candidates import Candidates
from surecut.search.tree import BallTree

_MOST_PILED = 1 << 20  # candidates in one thread's piles; larger piles mean fewer queries in a block
_MOST_BLOCK_WORK = 2_000_000_000  # multiply-adds, were nothing pruned, so that Cancel is seen soon
_NO_COUNTS = np.empty(0, np.int64)
NO_LISTS = Lists(_NO_COUNTS, _NO_COUNTS, np.empty(0, np.int32), np.empty(0), _NO_COUNTS)
NO_OUTCOME = Outcome(np.empty(0, np.int32), np.empty(0), np.empty((0, 0)))
HOME = float(os.environ.get("HOME_W", 1))


def _new_search(tree: BallTree, queries: Queries, ballot: Ballot, lanes: int, capacity: int) -> Search:
    memory, (sizes, due, settled) = aligned((3, lanes, capacity)), np.zeros((3, LEAF), np.int64)
    piles = Piles(memory[0], memory[1], memory[2].view(np.int32), sizes, due, settled, np.empty(LEAF, np.float32))
    scratch = np.empty(capacity, np.int32), np.empty(capacity), np.empty(2 * len(ballot.class_sizes))
    return Search(tree.arrays, tree.frame, tree.rows, queries, ballot, tree.new_block(), piles, *scratch)


def search_until_done(
    tree: BallTree,
    queries: Queries,
    order: np.ndarray,
    ballot: Ballot,
    job: Job,
    step: Callable[[Search, np.ndarray, np.ndarray], None],
    before_retry: Callable[[int, int], None] | None = None,
) -> int:
    """Call `step(search, some of the order, done)` until every query is done. Returns the distances computed."""
    done, points = np.zeros(len(queries.picks), np.bool_), len(tree.order)
    room, distances = 2 * ballot.k + 48, 0
    while len(order):
        room = min(room, points + points // 8 + LANES)
        capacity = (room + HEADROOM + LANES) // (2 * LANES) * 2 * LANES + LANES  # odd, to spread over the cache's sets
        flat = not tree.arrays.boxes.shape[1]
        most_lanes = _MOST_BLOCK_WORK // (points * tree.frame.axes) if flat else LEAF
        lanes = max(1, min(LEAF, len(order), _MOST_PILED // capacity, max(4, most_lanes)))
        searches: dict[int, Search] = {}

        def work(start: int, stop: int) -> None:
            thread = threading.get_ident()
            if thread not in searches:  # noqa: B023
                searches[thread] = _new_search(tree, queries, ballot, lanes, capacity)  # noqa: B023
            step(searches[thread], order[start:stop], done)  # noqa: B023

        for_chunks(work, len(order), job, lanes)
        distances += sum(int(search.block.work[0]) for search in searches.values())
        order, room = order[~done[order]], room * 8
        if before_retry and len(order):
            before_retry(len(order), capacity)
    return distances


def vote_by_kns1(
    tree: BallTree, rows: np.ndarray, picks: np.ndarray, ballot: Ballot, outcome: Outcome, job: Job
) -> int:
    queries, order = tree.place(rows, picks, job, int(HOME * ballot.k))
    return search_until_done(
        tree, queries, order, ballot, job, lambda search, part, done: kns1(search, part, outcome, NO_LISTS, done)
    )


def list_by_kns1(tree: BallTree, rows: np.ndarray, ballot: Ballot, job: Job) -> Candidates:
    count = len(rows)
    queries, order = tree.place(rows, np.arange(count, dtype=np.int32), job, ballot.k)
    room = count * (min(ballot.k, len(tree.order)) + 8)
    starts, sizes = np.zeros((2, count), np.int64)
    lists = Lists(starts, sizes, np.empty(room, np.int32), np.empty(room), np.zeros(1, np.int64))

    def make_room(left: int, capacity: int) -> None:
        nonlocal lists
        used = int((starts + sizes).max())
        total = max(int(lists.used[0]), used + left * min(capacity, len(tree.order)))
        lists = Lists(starts, sizes, np.resize(lists.rows, total), np.resize(lists.squared, total), np.array([used]))

    distances = search_until_done(
        tree, queries, order, ballot, job, lambda s, part, done: kns1(s, part, NO_OUTCOME, lists, done), make_room
    )
    return Candidates(starts, sizes, lists.rows, lists.squared, distances)
