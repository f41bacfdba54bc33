"""Run a search kernel over all cores, each with working memory of its own."""

import threading
from collections.abc import Callable

import numpy as np

from surecut.kernels.arrays import aligned
from surecut.kernels.simd.lanes import LANES, LEAF
from surecut.kernels.tree.buffers import HEADROOM, Buffers
from surecut.kernels.tree.collect import Search
from surecut.kernels.tree.vote import Ballot
from surecut.kernels.tree.walk import Queries
from surecut.runtime.jobs import Job
from surecut.runtime.threads import for_chunks
from surecut.search.tree.build import BallTree

_MOST_BUFFERED = 1 << 20  # candidates in one thread's buffers; larger buffers mean fewer queries in a block
_MOST_BLOCK_WORK = 2_000_000_000  # multiply-adds, were nothing pruned, so that Cancel is seen soon

Step = Callable[[Search, np.ndarray], None]


def new_search(tree: BallTree, queries: Queries, ballot: Ballot, lanes: int, capacity: int) -> Search:
    memory, (sizes, due, settled) = aligned((3, lanes, capacity)), np.zeros((3, LEAF), np.int64)
    buffers = Buffers(memory[0], memory[1], memory[2].view(np.int32), sizes, due, settled, np.empty(LEAF, np.float32))
    scratch = np.empty(capacity, np.int32), np.empty(capacity), np.empty(2 * len(ballot.class_sizes))
    return Search(tree.arrays, tree.frame, tree.rows, queries, ballot, tree.new_block(), buffers, *scratch)


def buffer_capacity(tree: BallTree, k: int, attempt: int = 0) -> int:
    """Each further attempt has room for eight times the ties, until a buffer can hold every point."""
    points = len(tree.order)
    room = min((2 * k + 48) * 8**attempt, points + points // 8 + LANES)
    return (room + HEADROOM + LANES) // (2 * LANES) * 2 * LANES + LANES  # odd, to spread over the cache's sets


def search_all(
    tree: BallTree, queries: Queries, order: np.ndarray, ballot: Ballot, capacity: int, job: Job, step: Step
) -> int:
    """Call `step(search, some of the order)` for all of the order. Returns the distances computed."""
    lanes = max(
        1, min(LEAF, len(order), _MOST_BUFFERED // capacity, max(8, _MOST_BLOCK_WORK // tree.arrays.points.size))
    )
    searches: dict[int, Search] = {}

    def work(start: int, stop: int) -> None:
        thread = threading.get_ident()
        if thread not in searches:
            searches[thread] = new_search(tree, queries, ballot, lanes, capacity)
        step(searches[thread], order[start:stop])

    for_chunks(work, len(order), job, lanes)
    return sum(int(search.block.work[0]) for search in searches.values())
