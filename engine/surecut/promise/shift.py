"""Whether new rows' confidences have clearly moved away from those of the calibration rows.

The test is Kolmogorov and Smirnov's, on fixed steps so that a file of any length takes the same memory. In a long file
the slightest gap is significant, so a gap must also be wide enough to matter.
"""

import math
from dataclasses import dataclass

import numpy as np

from surecut.classifiers.base import REJECTED
from surecut.promise.answers import Answers
from surecut.runtime.state import Damaged, State, checked, checked_array

STEPS = 50
FALSE_ALARMS = 0.001
LEAST_GAP = 0.1


@dataclass(frozen=True)
class Gap:
    """The shares of rows that have at least this confidence, where they differ most."""

    confidence: float
    calibration: float
    new: float


@dataclass(frozen=True)
class Baseline:
    edges: np.ndarray  # rising confidences
    counts: np.ndarray  # int64: calibration rows below the first edge, and from each edge to the next
    rows_a_group: float  # rows of one group are alike, so a new file holds less evidence than it has rows

    @classmethod
    def of(cls, answers: Answers, confidence: str, rows_a_group: float) -> "Baseline":
        values, usable = answers.confidences[confidence], answers.labels != REJECTED
        if answers.screened is not None:
            usable &= ~answers.screened
        ordered = np.sort(values[usable])
        edges = np.unique(ordered[np.arange(STEPS) * len(ordered) // STEPS]) if len(ordered) else ordered
        return cls(edges, _count(edges, values, usable), rows_a_group)

    @classmethod
    def restore(cls, state: State) -> "Baseline":
        edges = checked_array(state, "edges", np.float64, (None,))
        counts = checked_array(state, "counts", np.int64, (len(edges) + 1,), within=(0, 2**40))
        if not counts.any() or not 1 <= checked(state, "rows_a_group", float) < math.inf:
            raise Damaged("baseline")
        return cls(edges, counts, state["rows_a_group"])

    def state(self) -> State:
        return {"edges": self.edges, "counts": self.counts, "rows_a_group": self.rows_a_group}

    def count(self, confidence: np.ndarray, usable: np.ndarray) -> np.ndarray:
        """Rejected and screened rows are not usable, and count as less sure than any other."""
        return _count(self.edges, confidence, usable)

    def clear_gap(self, counts: np.ndarray) -> Gap | None:
        if not counts.any() or not len(self.edges):
            return None
        old, new = (1 - np.cumsum(side)[:-1] / side.sum() for side in (self.counts, counts))
        widest = np.abs(old - new).argmax()
        by_chance = math.sqrt(
            math.log(2 / FALSE_ALARMS) / 2 * (1 / self.counts.sum() + self.rows_a_group / counts.sum())
        )
        if abs(old[widest] - new[widest]) <= max(LEAST_GAP, by_chance):
            return None
        return Gap(float(self.edges[widest]), float(old[widest]), float(new[widest]))


def _count(edges: np.ndarray, confidence: np.ndarray, usable: np.ndarray) -> np.ndarray:
    return np.bincount(np.searchsorted(edges, confidence, side="right") * usable, minlength=len(edges) + 1)
