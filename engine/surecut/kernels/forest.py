"""Rows walk down decision trees. A few walk each tree in step, so that the CPU overlaps their loads."""

from typing import NamedTuple

import numpy as np

from surecut.kernels.jit import kernel

WALKERS = 16


class Nodes(NamedTuple):
    """Every tree, one after another. A child comes after its parent, and a leaf is its own two children."""

    roots: np.ndarray  # int32; the trees take turns at the outputs
    column: np.ndarray  # int32
    threshold: np.ndarray  # a larger number goes right
    blank_side: np.ndarray  # int32: 1 where a blank number goes right
    children: np.ndarray  # int32 (nodes, 2)
    value: np.ndarray
    set_bounds: np.ndarray  # int32 (nodes + 1): each node's part of `set_words`, empty unless it tests a category
    set_words: np.ndarray  # int64, 32 bits to a word: the codes that go left


@kernel
def add_leaf_values(nodes: Nodes, rows: np.ndarray, at: np.ndarray, sums: np.ndarray) -> None:
    """Add to `sums` (rows, outputs), in tree order. `at` is room for WALKERS node numbers."""
    for first in range(0, len(rows), WALKERS):
        walkers = min(WALKERS, len(rows) - first)
        for tree in range(len(nodes.roots)):
            for walker in range(walkers):
                at[walker] = nodes.roots[tree]
            moved = True
            while moved:
                moved = False
                for walker in range(walkers):
                    node = np.uint32(at[walker])
                    x = rows[np.uint64(first + walker), np.uint32(nodes.column[node])]
                    right = (x > nodes.threshold[node]) | ((x != x) & (nodes.blank_side[node] != 0))
                    start = nodes.set_bounds[node]
                    words = nodes.set_bounds[node + np.uint32(1)] - start
                    if words:
                        right = True
                        if 0 <= x < 32.0 * words:
                            code = int(x)
                            right = (nodes.set_words[start + (code >> 5)] >> (code & 31)) & 1 == 0
                    child = nodes.children[node, np.uint32(right)]
                    moved |= child != at[walker]
                    at[walker] = child
            output = tree % sums.shape[1]
            for walker in range(walkers):
                sums[first + walker, output] += nodes.value[at[walker]]
