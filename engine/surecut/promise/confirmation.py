"""What new labelled rows say of a goal: it is confirmed, it failed, or they are too few to tell."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from surecut.promise.answers import Tally
from surecut.promise.conditions import Accuracy, conditions_of
from surecut.promise.evidence.binomial import RISK, p_values
from surecut.promise.goal import Goal


class Standing(StrEnum):
    CONFIRMED = "confirmed"
    FAILED = "failed"
    TOO_FEW = "too few to tell"


@dataclass(frozen=True)
class Confirmation:
    standing: Standing
    rows_a_family: float
    short_classes: tuple[int, ...] = ()  # that failed a promise for each class


def confirm(goal: Goal, classes: Sequence[str], tally: Tally, rows_a_family: float = 1.0) -> Confirmation:
    """Either answer is wrong with a chance of at most RISK. A family of related rows counts as one row."""
    met, broken, short = [], [], []
    counts = [(condition, *condition.rows_of(tally)) for condition in conditions_of(goal, classes)]
    # A class that no row was decided as breaks nothing; one that has no rows cannot show its miss limit to be kept.
    counts = [
        (condition, rows, failed) for condition, rows, failed in counts if rows or not isinstance(condition, Accuracy)
    ]
    for condition, *whole in counts:
        rows, failures = np.array(whole) / rows_a_family
        met.append(p_values(rows, failures, condition.limit) <= RISK)
        # Any one condition fails the goal, so they share that risk. To confirm it, all must pass.
        broken.append(p_values(rows, rows - failures, 1 - condition.limit) <= RISK / len(counts))
        if broken[-1] and isinstance(condition, Accuracy) and condition.answer is not None:
            short.append(condition.answer)
    if any(broken):
        return Confirmation(Standing.FAILED, rows_a_family, tuple(short))
    return Confirmation(Standing.CONFIRMED if tally.decided_rows and all(met) else Standing.TOO_FEW, rows_a_family)
