"""What a sorted line or a radius search says about each query."""

from typing import NamedTuple

import numpy as np


class Clusters(NamedTuple):
    """For each query. Only the label means anything for a rejected one."""

    labels: np.ndarray  # int32, or -1 for a rejection
    sizes: np.ndarray  # training rows in its cluster
    agreeing: np.ndarray  # those of them with that label
    entropy: np.ndarray  # of their labels, in bits

    @classmethod
    def pure(cls, labels: np.ndarray, sizes: np.ndarray) -> "Clusters":
        return cls(labels, sizes, sizes, np.zeros(len(labels)))
