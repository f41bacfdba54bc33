"""A policy with the figures behind it: what it decided of the rows that checked it, or why it was refused."""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from surecut.classifiers.base import REJECTED
from surecut.promise import certify
from surecut.promise.answers import Answers, Tally
from surecut.promise.goal import Goal
from surecut.promise.policy import Policy


@dataclass(frozen=True)
class Calibration:
    """All that a promise for any goal is made from."""

    planning: Answers  # out-of-fold answers on the other rows
    answers: Answers  # the final model's, on the locked-away rows; one row of each group
    grouped: bool


class Cause(Enum):
    """Of a refusal."""

    CANCELLED = auto()
    NOT_CALIBRATED = auto()  # the run had no goal
    TOO_FEW_ROWS = auto()  # even without an error
    NONE_SURE = auto()
    COULD_BE_LUCK = auto()
    FALLS_SHORT = auto()


@dataclass(frozen=True)
class Refusal:
    cause: Cause
    available: int = 0  # calibration rows, or groups
    needed: int = 0  # of those, without an error
    decided: int = 0  # in the test that failed
    right: int = 0
    times_more: float | None = None  # labelled rows that would probably be enough
    provable: float = 0.0  # the highest target that the same test would have passed


@dataclass(frozen=True)
class Promise:
    policy: Policy
    decided: float  # the share of rows
    accuracy: float | None  # as measured on them
    tally: Tally  # of the calibration rows if it is promised, and of the tested rows if not
    refusal: Refusal | None = None

    @property
    def promised(self) -> bool:
        return self.policy.promised

    def policy_for(self, classes: int) -> Policy:
        """Without the class that only a test file has."""
        return replace(self.policy, thresholds=self.policy.thresholds[:classes])


def refused(goal: Goal, confidence: str, tested: Answers, refusal: Refusal) -> Promise:
    policy = Policy("refused", confidence, (math.inf,) * len(tested.classes), goal)
    return Promise(policy, 0, None, tested.tally(math.inf, confidence), refusal)


def _ranked(answers: Answers, confidence: str, predicted: int | None) -> certify.Ranked:
    chosen = answers.decided(-math.inf, confidence) & (predicted is None or answers.labels == predicted)
    wrong = answers.labels[chosen] != answers.truth[chosen]
    return certify.Ranked.of(answers.confidences[confidence][chosen], wrong, len(answers))


def certify_classes(
    calibration: Calibration, goal: Goal, confidence: str
) -> tuple[tuple[float, ...], list[certify.Verdict], float]:
    """A threshold for each class, the verdicts behind them, and the risk that each verdict was allowed.

    A promise for each class shares the risk among the classes that the planning rows were ever given.
    """
    assert goal.target
    planning, answers = calibration.planning, calibration.answers
    parts = [None]
    if goal.per_class:
        parts = np.unique(planning.labels[planning.labels != REJECTED]).tolist() or parts
    risk = certify.RISK / len(parts)
    thresholds, verdicts = np.full(len(answers.classes), math.inf), []
    for part in parts:
        ranked = _ranked(planning, confidence, part), _ranked(answers, confidence, part)
        verdicts.append(certify.certify(*ranked, goal.target, risk))
        thresholds[slice(None) if part is None else part] = verdicts[-1].threshold
    return tuple(thresholds.tolist()), verdicts, risk


def make_promise(calibration: Calibration, goal: Goal, confidence: str, tested: Answers) -> Promise:
    assert goal.target
    thresholds, verdicts, risk = certify_classes(calibration, goal, confidence)
    if min(thresholds) == math.inf:
        nearest = max(verdicts, key=certify.best_provable_target)
        return refused(goal, confidence, tested, _why_not(len(calibration.answers), nearest, goal.target, risk))
    tally = calibration.answers.tally(thresholds, confidence)
    return Promise(Policy("promised", confidence, thresholds, goal), tally.decided, tally.accuracy, tally)


def _why_not(available: int, verdict: certify.Verdict, target: float, risk: float) -> Refusal:
    needed, right = certify.error_free_rows_needed(target, risk), verdict.decided - verdict.errors
    above_target = right > target * verdict.decided
    times = certify.times_more_rows_needed(verdict, target, risk)
    if available < needed:
        cause, times = Cause.TOO_FEW_ROWS, max(times or 0, needed / available)
    elif not verdict.decided:
        cause = Cause.NONE_SURE
    else:
        cause = Cause.COULD_BE_LUCK if above_target else Cause.FALLS_SHORT
    provable = certify.best_provable_target(verdict, risk)
    return Refusal(cause, available, needed, verdict.decided, right, times if above_target else None, provable)
