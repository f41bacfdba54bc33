"""Which of a model's answers are decided automatically, and whether a goal is promised of them."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from surecut.promise.goal import NO_GOAL, Goal
from surecut.runtime.state import Damaged, State, checked, checked_items

Status = Literal["promised", "refused", "hand-set", "none"]


@dataclass(frozen=True)
class Policy:
    status: Status
    confidence: str
    thresholds: tuple[float, ...]  # for each predicted class; infinite where all its rows go to review
    goal: Goal = NO_GOAL

    @classmethod
    def without_threshold(cls, confidence: str, classes: int) -> "Policy":
        return cls("none", confidence, (-math.inf,) * classes)

    @classmethod
    def hand_set(cls, threshold: float, confidence: str, classes: int) -> "Policy":
        return cls("hand-set", confidence, (float(threshold),) * classes)

    @property
    def promised(self) -> bool:
        return self.status == "promised"

    @property
    def threshold(self) -> float | None:
        """The loosest of the thresholds; None if no row is decided."""
        return min(self.thresholds) if min(self.thresholds) < math.inf else None

    @property
    def differs_by_class(self) -> bool:
        return len(set(self.thresholds)) > 1

    def state(self) -> State:
        return {
            "status": self.status,
            "confidence": self.confidence,
            "thresholds": list(self.thresholds),
            "goal": self.goal.state(),
        }

    @classmethod
    def restore(cls, state: State, confidences: list[str], classes: int) -> "Policy":
        thresholds, goal = checked_items(state, "thresholds", float), Goal.restore(checked(state, "goal", dict))
        policy = cls(state["status"], state["confidence"], thresholds, goal)
        if len(thresholds) != classes or any(map(math.isnan, thresholds)):
            raise Damaged("thresholds")
        if policy.status not in get_args(Status) or policy.confidence not in confidences:
            raise Damaged("policy")
        if policy.promised and not goal:
            raise Damaged("goal")
        return policy
