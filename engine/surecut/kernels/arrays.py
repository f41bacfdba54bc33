"""Arrays in the form that kernels like."""

import math

import numpy as np
from numpy.typing import DTypeLike

CACHE_LINE = 64


def aligned(shape: int | tuple[int, ...], dtype: DTypeLike = np.float32) -> np.ndarray:
    """An empty array that starts on a cache line: a vector that straddles two takes twice as long to load."""
    size = (shape if isinstance(shape, int) else math.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.empty(size + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, raw, -raw.ctypes.data % CACHE_LINE)


def frozen(array: np.ndarray, dtype: DTypeLike = np.float64) -> np.ndarray:
    """A read-only C-ordered view. Numba would compile twice for a caller's writable and read-only arrays."""
    view = np.require(array, dtype, ["C", "A", "E"]).view()
    view.flags.writeable = False
    return view
