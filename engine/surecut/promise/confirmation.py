"""What new labelled rows say of a goal: it is confirmed, it failed, or they are too few to tell."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from surecut.promise.answers import Tally
from surecut.promise.binomial import RISK, p_values
from surecut.promise.goal import Goal


class Standing(StrEnum):
    CONFIRMED = "confirmed"
    FAILED = "failed"
    TOO_FEW = "too few to tell"


@dataclass(frozen=True)
class Confirmation:
    standing: Standing
    short_classes: tuple[int, ...] = ()  # that failed a promise for each class


def confirm(goal: Goal, tally: Tally, rows_a_family: float = 1.0) -> Confirmation:
    """Either answer is wrong with a chance of at most RISK. A family of related rows counts as one row."""
    assert goal.target
    decided, right = tally.confusion.sum(axis=0), tally.confusion.diagonal()
    if not goal.per_class:
        decided, right = decided.sum(keepdims=True), right.sum(keepdims=True)
    if not (used := decided > 0).any():
        return Confirmation(Standing.TOO_FEW)
    decided, right = decided / rows_a_family, right / rows_a_family
    # Any one condition fails the goal, so they share the risk. To confirm it, all must pass.
    short = used & (p_values(decided, right, goal.target) <= RISK / used.sum())
    if short.any():
        return Confirmation(Standing.FAILED, tuple(np.flatnonzero(short).tolist()) if goal.per_class else ())
    met = p_values(decided, decided - right, 1 - goal.target)[used] <= RISK
    return Confirmation(Standing.CONFIRMED if met.all() else Standing.TOO_FEW)
