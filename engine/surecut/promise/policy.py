"""Which of a model's answers are decided automatically, and whether a goal is promised of them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from surecut.promise.goal import NO_GOAL, Goal
from surecut.promise.rules import Rule
from surecut.runtime.state import Damaged, State, checked, checked_items, optional

Status = Literal["promised", "refused", "hand-set", "none"]


@dataclass(frozen=True)
class Horizon:
    """Where accuracy was seen to decay, rows that are dated after this day go to review."""

    column: str
    day: int  # since 1970


@dataclass(frozen=True)
class Policy:
    status: Status
    confidence: str
    thresholds: tuple[float, ...]  # for each predicted class; infinite where all its rows go to review
    goal: Goal = NO_GOAL
    # From a predicted class to the costlier class that it is answered as, below a confidence.
    switches: tuple[tuple[int, int, float], ...] = ()
    horizon: Horizon | None = None

    @classmethod
    def of_rule(cls, rule: Rule, confidence: str, goal: Goal, horizon: Horizon | None) -> "Policy":
        switched = np.flatnonzero(rule.switch_below > -np.inf).tolist()
        switches = tuple((label, int(rule.switch_to[label]), float(rule.switch_below[label])) for label in switched)
        return cls("promised", confidence, tuple(rule.thresholds.tolist()), goal, switches, horizon)

    @classmethod
    def without_threshold(cls, confidence: str, classes: int) -> "Policy":
        return cls("none", confidence, (-math.inf,) * classes)

    @classmethod
    def hand_set(cls, threshold: float, confidence: str, classes: int) -> "Policy":
        return cls("hand-set", confidence, (float(threshold),) * classes)

    @cached_property
    def rule(self) -> Rule:
        rule = Rule.of(np.array(self.thresholds))
        for label, instead, below in self.switches:
            rule.switch_to[label], rule.switch_below[label] = instead, below
        return rule

    @property
    def promised(self) -> bool:
        return self.status == "promised"

    @property
    def threshold(self) -> float | None:
        """The loosest of the thresholds; None if no row is decided."""
        return min(self.thresholds) if min(self.thresholds) < math.inf else None

    @property
    def differs_by_class(self) -> bool:
        return len(set(self.thresholds)) > 1 or bool(self.switches)

    def state(self) -> State:
        return {
            "status": self.status,
            "confidence": self.confidence,
            "thresholds": list(self.thresholds),
            "goal": self.goal.state(),
            "switches": self.switches,
            "horizon": self.horizon and {"column": self.horizon.column, "day": self.horizon.day},
        }

    @classmethod
    def restore(cls, state: State, confidences: list[str], classes: int) -> "Policy":
        thresholds, goal = checked_items(state, "thresholds", float), Goal.restore(checked(state, "goal", dict))
        switches = tuple((int(label), int(to), float(below)) for label, to, below in state["switches"])
        saved = optional(state, "horizon", dict)
        horizon = None if saved is None else Horizon(checked(saved, "column", str), checked(saved, "day", int))
        policy = cls(state["status"], state["confidence"], thresholds, goal, switches, horizon)
        if not all(0 <= label < classes and 0 <= to < classes for label, to, _ in switches):
            raise Damaged("switches")
        if len(thresholds) != classes or any(map(math.isnan, thresholds)):
            raise Damaged("thresholds")
        if policy.status not in get_args(Status) or policy.confidence not in confidences:
            raise Damaged("policy")
        if policy.promised and not goal:
            raise Damaged("goal")
        return policy
