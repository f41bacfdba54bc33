"""From a classifier's answers to decisions."""

from dataclasses import dataclass, replace

import numpy as np

from surecut.classifiers.base import REJECTED


@dataclass(frozen=True)
class Rule:
    """The last axis of each array is the predicted class. With one more axis before it, this is a path of rules.

    Where errors differ in cost, an unsure answer may be cheapest to give as the costly class: it is *switched*.
    """

    thresholds: np.ndarray  # an answer stands from this confidence up
    switch_below: np.ndarray
    switch_to: np.ndarray  # the same along a path

    @classmethod
    def of(cls, thresholds: np.ndarray) -> "Rule":
        return cls(thresholds, np.full(thresholds.shape, -np.inf), np.arange(thresholds.shape[-1]))

    def __len__(self) -> int:
        return len(self.thresholds)

    def __getitem__(self, steps: int | slice) -> "Rule":
        return replace(self, thresholds=self.thresholds[steps], switch_below=self.switch_below[steps])

    def decide(self, labels: np.ndarray, confidence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's answer, and whether it is decided."""
        answered = labels != REJECTED
        stands = answered & (confidence >= self.thresholds[..., labels])
        if np.isneginf(self.switch_below).all():
            return np.broadcast_to(labels, stands.shape), stands
        switched = answered & ~stands & (confidence < self.switch_below[..., labels])
        return np.where(switched, self.switch_to[labels], labels).astype(labels.dtype), stands | switched
