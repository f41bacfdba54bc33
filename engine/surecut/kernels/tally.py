"""Counting answers between the points of a curve."""

import numpy as np

from surecut.kernels.jit import kernel


@kernel
def count_steps(edges: np.ndarray, confidence: np.ndarray, wrong: np.ndarray, counts: np.ndarray) -> None:
    """Add each answer to counts[step, wrong], for the last edge that it reaches, or the first if it reaches none."""
    for i in range(len(confidence)):
        step, size = 0, len(edges)
        while size > 1:
            half = size >> 1
            step += half * (edges[np.uint64(step + half)] <= confidence[i])
            size -= half
        counts[step, np.intp(wrong[i])] += 1
