"""Rows in lexicographic order, under any ranking of their columns."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from surecut.kernels.arrays import frozen
from surecut.kernels.sort.order import RADIX_BITS, Sorter, open_runs, sort_runs
from surecut.runtime.jobs import Job

VALUES_BETWEEN_CHECKS = 1_000_000
MOST_KEPT_ORDERS = 24
MOST_KEPT_BYTES = 128_000_000


@dataclass(frozen=True)
class Order:
    ranking: np.ndarray  # int64 columns, the most significant first
    rows: np.ndarray  # int32
    tied: np.ndarray  # int32: on how many ranked columns each row equals the one before it

    def columns_in_common(self, ranking: np.ndarray) -> int:
        differing = np.flatnonzero(self.ranking != ranking)
        return int(differing[0]) if len(differing) else len(ranking)


def sort_rows(rows: np.ndarray, ranking: np.ndarray, job: Job, start_from: Order | None = None) -> Order:
    """`start_from`, an order of the same rows, saves sorting on the columns that both rankings begin with."""
    rows, count = frozen(rows), len(rows)
    start_from = start_from or Order(ranking[:0], np.arange(count, dtype=np.int32), np.zeros(count, np.int32))
    depth = start_from.columns_in_common(ranking) if len(start_from.ranking) else 0
    sorter = Sorter(
        start_from.rows.copy(),
        start_from.tied.copy(),
        np.empty(count, np.int64),
        np.empty(count, np.int32),
        np.empty(count, np.int64),
        np.empty(1 << RADIX_BITS, np.int32),
        np.empty((count // 2 + 1, 4), np.int32),
    )
    left = open_runs(sorter, depth, len(ranking))
    while left:
        job.check()
        left = sort_runs(rows, ranking, sorter, left, VALUES_BETWEEN_CHECKS)
    return Order(ranking, sorter.order, sorter.tied)


def canonical_order(rows: np.ndarray, labels: np.ndarray, job: Job) -> np.ndarray:
    """By values, then label: the same sequence however the rows came, for whatever must sample them or take turns."""
    order = sort_rows(rows, np.arange(rows.shape[1]), job)
    blocks = np.cumsum(order.tied < rows.shape[1])
    return order.rows[np.argsort(blocks << 32 | labels[order.rows], kind="stable")]


def evenly_spaced(count: int, most: int) -> np.ndarray:
    taken = min(count, most)
    return np.arange(taken) * count // taken


class RecentOrders:
    """Sorts one matrix again and again, each time from the most alike of a few earlier orders."""

    def __init__(self, rows: np.ndarray) -> None:
        self.rows = rows
        self._orders: deque[Order] = deque(maxlen=max(1, min(MOST_KEPT_ORDERS, MOST_KEPT_BYTES // (8 * len(rows)))))

    def under(self, ranking: np.ndarray, job: Job) -> Order:
        orders, closest = list(self._orders), None
        if orders:
            common = np.cumprod([order.ranking == ranking for order in orders], axis=1).sum(axis=1)
            closest = orders[common.argmax()]
            if common.max() == len(ranking):
                return closest
        order = sort_rows(self.rows, ranking, job, closest)
        self._orders.append(order)
        return order
