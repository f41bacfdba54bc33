"""Which of a model's answers are decided automatically, and what is promised of them."""

import math
from dataclasses import dataclass
from typing import Literal

from surecut.promise.promise import Promise
from surecut.runtime.records import restore_record
from surecut.runtime.state import Damaged, State

NO_THRESHOLD = "Not promised: this model has no target and no threshold, so it decides every ordinary row it answers."


@dataclass(frozen=True)
class Policy:
    status: Literal["promised", "refused", "hand-set", "none"]
    confidence: str
    thresholds: tuple[float, ...]  # for each predicted class; infinite where all its rows go to review
    headline: str
    details: tuple[str, ...] = ()
    target: float | None = None
    per_class: bool = False

    @classmethod
    def of(cls, promise: Promise, classes: int) -> "Policy":
        words = promise.headline, promise.details
        thresholds = promise.thresholds[:classes]
        return cls(promise.status, promise.confidence, thresholds, *words, promise.target, promise.per_class)

    @classmethod
    def without_threshold(cls, confidence: str, classes: int) -> "Policy":
        return cls("none", confidence, (-math.inf,) * classes, NO_THRESHOLD)

    @classmethod
    def hand_set(cls, threshold: float, confidence: str, classes: int) -> "Policy":
        headline = f"Not promised: the threshold of {threshold:.4g} was set by hand."
        return cls("hand-set", confidence, (float(threshold),) * classes, headline)

    @classmethod
    def restore(cls, state: State, confidences: list[str], classes: int) -> "Policy":
        policy = restore_record(cls, state)
        if len(policy.thresholds) != classes or any(map(math.isnan, policy.thresholds)):
            raise Damaged("thresholds")
        if policy.confidence not in confidences or (policy.status == "promised" and not 0 < (policy.target or 0) < 1):
            raise Damaged("policy")
        return policy

    def reason_for_review(self, predicted: int) -> str:
        if self.thresholds[predicted] < math.inf:
            return "confidence below the threshold"
        return "no promise could be made" + " for this class" * (self.status == "promised")

    @property
    def reason_for_deciding(self) -> str:
        return "no threshold is set" if self.status == "none" else "confidence meets the threshold"
