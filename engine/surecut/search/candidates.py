"""What a search hands back."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Candidates:
    """For each query, in any order, some training rows that include all those within its k-th distance."""

    starts: np.ndarray  # int64 for each query: where its part of `rows` and `squared` starts
    sizes: np.ndarray  # int64
    rows: np.ndarray  # int32
    squared: np.ndarray  # float64 exact squared distances
    distances: int  # how many were computed to find them
