"""The first search on a computer waits for the compiler. A second process takes half of that work."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from surecut.kernels.arrays import frozen
from surecut.kernels.jit import COMPILING_ELSEWHERE, needs_compiling
from surecut.kernels.simd.lanes import LEAF
from surecut.kernels.tree.build import FIELDS
from surecut.kernels.tree.kns1 import Lists, kns1_list
from surecut.kernels.tree.vote import Ballot
from surecut.kernels.tree.walk import Queries
from surecut.runtime.jobs import Job
from surecut.runtime.threads import background, thread_count
from surecut.runtime.worker import in_process
from surecut.search.tree.build import BallTree, unfilled_tree
from surecut.search.tree.frame import choose_frame
from surecut.search.tree.searching import new_search

FEWEST_FOR_TREE = 1000  # rows; smaller tables are mostly searched without it


def compile_listing() -> None:
    """Search a tree without nodes for no queries. Only the types matter."""
    rows, one, longs = frozen(np.zeros((1, 1))), np.zeros(1, np.int32), np.zeros(1, np.int64)
    frame = choose_frame(rows, one, bounded=False)
    tree = BallTree(frame, unfilled_tree(frame, np.zeros((0, FIELDS), np.int32), 0, 0), rows, one)
    queries = Queries(rows, one, np.zeros((1, 1), np.float32), np.zeros(1, np.float32), one)
    search = new_search(tree, queries, Ballot(frozen(one, np.int32), one, longs, 1, False), 1, LEAF)
    kns1_list(search, one[:0], Lists(longs, longs, one, np.zeros(1), longs), np.zeros(1, np.bool_))


@contextmanager
def compiling_ahead(wanted: bool) -> Iterator[None]:
    """The other process leaves the kernel in the cache. If it cannot, this one compiles it when it is called."""
    if not wanted or thread_count() == 1 or not needs_compiling(kns1_list):
        yield
        return
    job = Job()
    with background() as thread:
        COMPILING_ELSEWHERE[kns1_list] = thread.submit(in_process, compile_listing, job.check)
        try:
            yield
        finally:
            job.cancel()
