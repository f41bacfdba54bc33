"""Build the tree on all cores, and prepare queries to walk it."""

from dataclasses import dataclass

import numpy as np

from surecut.kernels.arrays import aligned
from surecut.kernels.simd.lanes import LANES, LEAF
from surecut.kernels.tree.build import (
    CHILD,
    FIELDS,
    MOST_DEPTH,
    START,
    STOP,
    Tree,
    fill_branches,
    fill_leaves,
    find_homes,
    grow,
)
from surecut.kernels.tree.frame import Frame
from surecut.kernels.tree.walk import Block, Queries
from surecut.runtime.jobs import Job
from surecut.runtime.threads import for_chunks, thread_count
from surecut.search.duplicates import least_rows
from surecut.search.tree.frame import choose_frame, project_into, project_rows, rows_for_a_thread

BOX_AXES = 12
_LARGEST_TASK = 100_000  # points in a subtree that one call builds
_SMALLEST_TASK = 4_000


@dataclass(frozen=True)
class BallTree:
    frame: Frame
    arrays: Tree
    rows: np.ndarray  # float64: all the training rows
    order: np.ndarray  # int32: the training row at each position; a node covers positions START to STOP

    def new_block(self) -> Block:
        floats = aligned((self.frame.axes + LEAF + 2, LEAF))
        squares, limits, slacks, points = floats[:LEAF], floats[LEAF], floats[LEAF + 1], floats[LEAF + 2 :]
        limits[:] = slacks[:] = 0
        stack, (homes, queries) = np.empty((LEAF + MOST_DEPTH + 2, 2), np.int64), np.zeros((2, LEAF), np.int32)
        shape = LEAF, (self.frame.axes + LANES) * self.frame.mostly_zero
        terms = np.empty(shape, np.int32), np.empty(shape, np.float32), np.empty(LEAF, np.int64)
        return Block(points, limits, slacks, homes, queries, squares, stack, np.zeros(1, np.int64), *terms)

    def place(
        self, rows: np.ndarray, picks: np.ndarray, job: Job, home_weight: int = 1, root: int = 0
    ) -> tuple[Queries, np.ndarray]:
        """The picked rows as queries, and the order in which to search for them."""
        count = len(picks)
        points, slacks = np.empty((count, self.frame.axes), np.float32), np.empty(count, np.float32)
        homes, places = np.empty(count, np.int32), np.empty(count, np.int64)

        def work(start: int, stop: int) -> None:
            project_into(self.frame, rows, picks[start:stop], points[start:stop], slacks[start:stop])
            find_homes(self.arrays, root, home_weight, points[start:stop], homes[start:stop], places[start:stop])

        for_chunks(work, count, job, rows_for_a_thread(self.frame))
        return Queries(rows, picks, points, slacks, homes), order_by_place(places)


def order_by_place(places: np.ndarray) -> np.ndarray:
    """Sorting keys with their positions in the low bits is several times quicker than argsort."""
    return np.sort(places << 32 | np.arange(len(places))).astype(np.int32)


def _grow(points: np.ndarray, split_axes: int, first_part: int, job: Job) -> tuple[np.ndarray, np.ndarray, int]:
    count = len(points)
    nodes = np.zeros((4 * (count // LEAF) + 8, FIELDS), np.int32)
    cuts, tallies = nodes.view(np.float32), np.array([1, 0])
    order, keys = np.arange(count, dtype=np.int32), np.empty(count, np.float32)
    nodes[0, STOP] = count
    waiting = [0]
    if first_part:
        nodes[0, CHILD], nodes[1, STOP], nodes[2, START], nodes[2, STOP] = 1, first_part, first_part, count
        tallies[0], waiting = 3, [1, 2]

    def size(node: int) -> int:
        return int(nodes[node, STOP] - nodes[node, START])

    def split(roots: list[int], whole: bool) -> None:
        def work(start: int, stop: int) -> None:
            stack = np.empty(MOST_DEPTH + 2, np.int64)
            for root in roots[start:stop]:
                job.check()
                grow(nodes, cuts, tallies, points, order, keys, stack, root, split_axes, whole)

        shared = split_axes and sum(map(size, roots)) > (_SMALLEST_TASK if whole else _LARGEST_TASK // 2)
        for_chunks(work, len(roots), job, 1 if shared else len(roots))

    task = min(_LARGEST_TASK, max(_SMALLEST_TASK, count // (2 * thread_count() - 1))) if split_axes else count
    while large := [node for node in waiting if size(node) > task]:
        split(large, whole=False)
        waiting = [node for node in waiting if size(node) <= task]
        waiting += [int(nodes[node, CHILD]) + side for node in large for side in (0, 1)]
    split(sorted(waiting, key=size, reverse=True), whole=True)
    return nodes[: tallies[0]], order, int(tallies[1])


def unfilled_tree(frame: Frame, nodes: np.ndarray, leaf_count: int, box_axes: int) -> Tree:
    return Tree(
        nodes=nodes,
        cuts=nodes.view(np.float32),
        boxes=np.empty((len(nodes), box_axes, 2), np.float32),
        balls=np.empty((len(nodes) * frame.bounded, frame.axes + 1), np.float32),
        points=aligned((leaf_count, frame.axes, LEAF)),
        rows=aligned((leaf_count, LEAF), np.int32),
        weights=aligned((leaf_count, LEAF)),
    )


def build_tree(
    rows: np.ndarray,
    picks: np.ndarray,
    counts: np.ndarray,
    job: Job,
    *,
    frame: Frame | None = None,
    first_part: int = 0,
) -> BallTree:
    """A tree of rows[picks], where row i stands for counts[i] rows. `rows` is `frozen`, and the others are int32.

    In a frame without bounds it is only a list of leaves to scan. With a `first_part`, nodes 1 and 2 are the roots of
    two trees: that many of the picks, and the rest.
    """
    frame = frame or choose_frame(rows, picks, bounded=True)
    points = project_rows(frame, rows, picks, job)
    box_axes = min(BOX_AXES, frame.axes) if frame.bounded else 0
    nodes, order, leaf_count = _grow(points, box_axes, first_part, job)
    tree = unfilled_tree(frame, nodes, leaf_count, box_axes)
    leaves = np.flatnonzero(nodes[:, CHILD] == 0)
    least = 1 + least_rows(2 * frame.axes) // LEAF
    for_chunks(lambda a, b: fill_leaves(tree, leaves[a:b], points, order, picks, counts), leaf_count, job, least)
    fill_branches(tree)
    return BallTree(frame, tree, rows, picks[order])
