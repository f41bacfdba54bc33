"""What `method="auto"` picks, from rough costs in nanoseconds. Every choice gives the same answers."""

from collections.abc import Sequence

import numpy as np

from surecut.kernels.simd.lanes import LEAF
from surecut.kernels.tree.vote import Ballot
from surecut.search.tree.frame import MOST_FULL_AXES, PARTIAL_AXES

_TREE_SAVING = 0.6  # of a scan; most tables give more, and noise gives nothing


def index_pays_off(points: int, columns: int, queries: int, k: int) -> bool:
    """Whether even the flat scan's float32 copy is worth making."""
    direct = queries * (points * (3 + 0.35 * columns) + 10 * min(points, 256 + 8 * k))
    return direct > 300_000 + points * (20 + 2 * columns)


def tree_pays_off(points: int, columns: int, scanned_axes: float, queries: int) -> bool:
    turned = min(columns, MOST_FULL_AXES if columns <= MOST_FULL_AXES else PARTIAL_AXES)
    finding_axes = 500_000 + 400 * columns * turned + 400 * turned**2
    building = finding_axes + points * (50 + 0.07 * columns * turned)
    return _TREE_SAVING * queries * points / LEAF * (20 + 2 * scanned_axes) > building


def counting_pays_off(plan: str, ballot: Ballot, quotas: Sequence[int] | None, columns: int) -> bool:
    """Whether KNS2 or KNS3 beats the plan. KNS3 mostly does; the rest gain where few queries meet the rarer class."""
    rare = float(np.min(ballot.class_sizes) / np.sum(ballot.class_sizes))
    deciding = quotas is not None and not ballot.weighted
    if columns > MOST_FULL_AXES:  # counting cannot use a partial frame
        return plan == "scan" and deciding and rare < 0.05
    return plan == "tree" and (deciding or rare < (0.01 if ballot.weighted else 0.05))
