"""Why a goal could not be promised, and what would help."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from surecut.promise.certify import Walk
from surecut.promise.conditions import Condition
from surecut.promise.evidence.binomial import faultless_rows_needed, p_values

# Advice on how many more rows to label needs rows that are on the right side of the limit, and not by a hair.
FEWEST_FOR_ADVICE, PROMISING_P_VALUE, MOST_TIMES = 30, 0.35, 20


class Obstacle(Enum):
    CANCELLED = auto()
    NOT_CALIBRATED = auto()  # the run had no goal
    TOO_FEW_ROWS = auto()  # even without a failure
    NONE_SURE = auto()
    COULD_BE_LUCK = auto()
    SHARED_LUCK = auto()  # enough rows, but too few groups or periods
    DECAYS = auto()
    FALLS_SHORT = auto()


@dataclass(frozen=True)
class Refusal:
    cause: Obstacle
    condition: Condition | None = None  # the one that did worst
    available: int = 0  # rows that it could have counted
    needed: int = 0  # of those, without a failure
    rows: int = 0  # that it counted under the rule that was tried first
    failures: int = 0
    times_more: float | None = None  # labelled rows that would probably be enough


def refusal_of(walk: Walk, available: int, risk: float) -> Refusal:
    limit, counts = walk.weakest.limit, walk.counts
    rows, failures, needed = int(counts.rows[0]), int(counts.failures[0]), faultless_rows_needed(limit, risk)
    if available < needed:
        cause = Obstacle.TOO_FEW_ROWS
    elif not rows:
        cause = Obstacle.NONE_SURE
    elif failures >= limit * rows:
        cause = Obstacle.FALLS_SHORT
    elif counts.decays[0] or counts.share[0] >= limit:
        cause = Obstacle.DECAYS
    elif counts.worth[0] < rows and p_values(counts.rows[0], counts.failures[0], limit) <= risk:
        cause = Obstacle.SHARED_LUCK
    else:
        cause = Obstacle.COULD_BE_LUCK
    times = None
    is_promising = counts.worth[0] >= FEWEST_FOR_ADVICE and counts.p_values(limit)[0] <= PROMISING_P_VALUE
    if is_promising and cause in (Obstacle.TOO_FEW_ROWS, Obstacle.COULD_BE_LUCK, Obstacle.SHARED_LUCK):
        tried = np.arange(1.5, MOST_TIMES, 0.5)
        enough = counts.p_values(limit, tried[:, None])[:, 0] <= risk
        times = float(tried[enough.argmax()]) if enough.any() else None
    return Refusal(cause, walk.weakest, available, needed, rows, failures, times)
