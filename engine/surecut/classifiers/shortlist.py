"""The few classes that are likeliest for each of some rows, for the person who reviews them."""

from dataclasses import dataclass

import numpy as np

LISTED = 3
NO_CLASS = -1


@dataclass(frozen=True)
class Shortlist:
    labels: np.ndarray  # int32 [row, place], the likeliest first; NO_CLASS where no other class has any share
    shares: np.ndarray

    @classmethod
    def blank(cls, rows: int) -> "Shortlist":
        return cls(np.full((rows, LISTED), NO_CLASS, np.int32), np.zeros((rows, LISTED)))

    @classmethod
    def of(cls, weights: np.ndarray) -> "Shortlist":
        """From rows by classes, in proportion to the shares. Of equals, the earlier class leads."""
        listed, rows = cls.blank(len(weights)), np.arange(len(weights))
        left = weights / np.maximum(weights.sum(axis=1, keepdims=True), np.finfo(float).tiny)
        for place in range(min(LISTED, weights.shape[1])):
            best = left.argmax(axis=1)
            listed.shares[:, place] = left[rows, best]
            listed.labels[:, place] = np.where(left[rows, best] > 0, best, NO_CLASS)
            left[rows, best] = 0
        return listed

    def put(self, rows: np.ndarray | slice, part: "Shortlist") -> None:
        self.labels[rows], self.shares[rows] = part.labels, part.shares


def favouring(weights: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """So that a row's answer leads any class that it ties with. A rejected row has no answer to favour."""
    weights, answered = weights.astype(np.float64), np.flatnonzero(answers >= 0)
    weights[answered, answers[answered]] *= 1 + 1e-9
    return weights
