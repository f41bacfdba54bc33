"""Certifying a threshold by fixed-sequence testing.

The candidates, and the one to start from, are planned on rows other than the calibration rows. Each is then tested on
the calibration rows in that order, and the walk ends at the first failure. To certify a bad threshold, the walk must
pass the first bad one in the sequence, which happens with a chance of at most `risk` however many there are.
"""

import math
from dataclasses import dataclass

import numpy as np

RISK = 0.05
CANDIDATES = 100


@dataclass(frozen=True)
class Ranked:
    """Answers by rising confidence."""

    confidence: np.ndarray
    errors_from: np.ndarray  # how many are wrong from each place on, and a last 0
    rows: int  # all that were asked, answered or not

    @classmethod
    def of(cls, confidence: np.ndarray, wrong: np.ndarray, rows: int) -> "Ranked":
        order = np.argsort(confidence)
        return cls(confidence[order], np.append(np.cumsum(wrong[order][::-1])[::-1], 0), rows)

    def counts(self, thresholds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows decided at each threshold, and the wrong ones among them."""
        first = np.searchsorted(self.confidence, thresholds)
        return len(self.confidence) - first, self.errors_from[first]


@dataclass(frozen=True)
class Verdict:
    """The certified threshold, infinite if there is none, and how the first test went on the calibration rows."""

    threshold: float
    decided: int = 0
    errors: int = 0


def p_values(decided: np.ndarray, errors: np.ndarray, target: float) -> np.ndarray:
    """BinomCDF(errors; decided, 1 - target), in a form that takes expected counts as well as whole ones."""
    from scipy.special import betainc

    right = decided - errors
    return np.where(right > 0, betainc(np.maximum(right, 1e-300), errors + 1, target), 1.0)


def error_free_rows_needed(target: float, risk: float = RISK) -> int:
    return math.ceil(math.log(risk) / math.log(target))


def plan(planning: Ranked, calibration_rows: int, target: float) -> np.ndarray:
    """Ever looser thresholds, from the one that is likeliest to pass on that many calibration rows."""
    answered = len(planning.confidence)
    if not answered:
        return np.empty(0)
    candidates = np.unique(planning.confidence[np.arange(CANDIDATES) * answered // CANDIDATES])[::-1]
    decided, errors = planning.counts(candidates)
    scale = calibration_rows / planning.rows
    expected = p_values(decided * scale, errors * scale, target)
    sequence = candidates[np.flatnonzero(expected == expected.min())[-1] :]
    # New rows may be less sure than any planning row, so the last candidate lets every answer through.
    return np.append(sequence, 0.0) if sequence[-1] > 0 else sequence


def certify(planning: Ranked, calibration: Ranked, target: float, risk: float = RISK) -> Verdict:
    sequence = plan(planning, calibration.rows, target)
    if not len(sequence):
        return Verdict(math.inf)
    decided, errors = calibration.counts(sequence)
    passed = int(np.logical_and.accumulate(p_values(decided, errors, target) <= risk).sum())
    return Verdict(float(sequence[passed - 1]) if passed else math.inf, int(decided[0]), int(errors[0]))


def times_more_rows_needed(verdict: Verdict, target: float, risk: float = RISK) -> float | None:
    """How many times the rows would pass the first test at the same error rate; None if no sane number would."""
    times = np.geomspace(1.1, 1000, 200)
    enough = p_values(verdict.decided * times, verdict.errors * times, target) <= risk
    return float(times[enough.argmax()]) if enough.any() else None


def best_provable_target(verdict: Verdict, risk: float = RISK) -> float:
    """The lower confidence bound (Clopper and Pearson) on the accuracy of the rows in the first test."""
    from scipy.special import betaincinv

    right = verdict.decided - verdict.errors
    return float(betaincinv(right, verdict.errors + 1, risk)) if right else 0.0
