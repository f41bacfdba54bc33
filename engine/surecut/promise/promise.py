"""Which rows to decide automatically, what is promised of them, and the sentences that say so."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from surecut.classifiers.base import REJECTED
from surecut.evaluation.curves import Curve, Reading
from surecut.presentation.wording import named, neglected_classes, percent, target_percent
from surecut.promise import certify
from surecut.promise.answers import Answers, Tally
from surecut.runtime.phrases import counted

SURENESS = target_percent(1 - certify.RISK)


@dataclass(frozen=True)
class Calibration:
    """All that a promise for any target is made from."""

    planning: Answers  # out-of-fold answers on the other rows
    answers: Answers  # the final model's, on the locked-away rows; one row of each group
    grouped: bool


@dataclass(frozen=True)
class Promise:
    status: Literal["promised", "refused", "hand-set"]
    target: float | None
    per_class: bool
    confidence: str
    thresholds: tuple[float, ...]  # for each predicted class; infinite where all its rows go to review
    decided: float  # the share of rows
    accuracy: float | None  # as measured on them
    tally: Tally  # of the calibration rows if it is promised, and of the tested rows if not
    headline: str
    details: tuple[str, ...]  # the evidence and assumptions, or why there is no promise and what would help
    estimate: Reading | None = None  # if it is refused: the threshold that hindsight would pick

    @property
    def promised(self) -> bool:
        return self.status == "promised"

    @property
    def threshold(self) -> float | None:
        """The loosest of the thresholds, which are all the same unless the promise is for each class."""
        return min(self.thresholds) if min(self.thresholds) < math.inf else None


@dataclass(frozen=True)
class Outlook:
    """What the splits showed, by one confidence."""

    confidence: str
    curve: Curve
    tested: Answers
    majority_class: str
    majority_accuracy: float

    @property
    def guessing(self) -> str:
        return (
            f"always guessing '{self.majority_class}' would be right {percent(self.majority_accuracy, 0)} of the time"
        )


def _decides(share: float) -> tuple[str, str]:
    """The share decided and the share left, rounded so that they add up."""
    decided = percent(share, 0)
    decimals = len(decided[:-1].partition(".")[2])
    return f"{decided} of rows automatically", f"{100 - float(decided[:-1]):.{decimals}f}% go to review"


def hand_set(outlook: Outlook, threshold: float) -> Promise:
    reading, tally = outlook.curve.at(threshold), outlook.tested.tally(threshold, outlook.confidence)
    decided, review = _decides(reading.surviving)
    right = "" if reading.accuracy is None else f", an estimated {percent(reading.accuracy)} right"
    headline = f"Not promised: a hand-set threshold of {threshold:.4g} decides {decided}{right}; {review}, and "
    headline = f"{headline}{outlook.guessing}. {neglected_classes(tally, 'tested row')}".strip()
    details = ("A threshold that is picked by looking at the test rows tends to do worse on new ones.",)
    thresholds = (float(threshold),) * len(tally.classes)
    figures = reading.surviving, reading.accuracy, tally
    return Promise("hand-set", None, False, outlook.confidence, thresholds, *figures, headline, details)


def refusal(outlook: Outlook, target: float, per_class: bool, why: str, *advice: str) -> Promise:
    estimate = outlook.curve.loosest_at(target)
    if estimate:
        advice += (
            f"Estimate, not promised: on the tested rows a hand-set threshold of {estimate.threshold:.4g} decided "
            f"{percent(estimate.surviving)}, and {percent(estimate.accuracy)} of those were right.",
        )
    each = " for each class" if per_class else ""
    headline = f"No promise at {target_percent(target)}{each}: {why}. Every row goes to review; {outlook.guessing}."
    tally = outlook.tested.tally(math.inf, outlook.confidence)
    thresholds = (math.inf,) * len(tally.classes)
    return Promise(
        "refused", target, per_class, outlook.confidence, thresholds, 0, None, tally, headline, advice, estimate
    )


def _ranked(answers: Answers, confidence: str, predicted: int | None) -> certify.Ranked:
    chosen = answers.decided(-math.inf, confidence) & (predicted is None or answers.labels == predicted)
    wrong = answers.labels[chosen] != answers.truth[chosen]
    return certify.Ranked.of(answers.confidences[confidence][chosen], wrong, len(answers))


def certify_classes(
    calibration: Calibration, target: float, per_class: bool, confidence: str
) -> tuple[tuple[float, ...], list[certify.Verdict], float]:
    """A threshold for each class, the verdicts behind them, and the risk that each verdict was allowed.

    A promise for each class shares the risk among the classes that the planning rows were ever given.
    """
    planning, answers = calibration.planning, calibration.answers
    parts = [None]
    if per_class:
        parts = np.unique(planning.labels[planning.labels != REJECTED]).tolist() or parts
    risk = certify.RISK / len(parts)
    thresholds, verdicts = np.full(len(answers.classes), math.inf), []
    for part in parts:
        ranked = _ranked(planning, confidence, part), _ranked(answers, confidence, part)
        verdicts.append(certify.certify(*ranked, target, risk))
        thresholds[slice(None) if part is None else part] = verdicts[-1].threshold
    return tuple(thresholds.tolist()), verdicts, risk


def make_promise(outlook: Outlook, calibration: Calibration, target: float, per_class: bool) -> Promise:
    thresholds, verdicts, risk = certify_classes(calibration, target, per_class, outlook.confidence)
    if min(thresholds) == math.inf:
        nearest = max(verdicts, key=certify.best_provable_target)
        return refusal(outlook, target, per_class, *_why_not(calibration, nearest, target, risk, per_class))
    tally = calibration.answers.tally(thresholds, outlook.confidence)
    decided, review = _decides(tally.decided)
    each = " in each predicted class" if per_class else ""
    headline = (
        f"Decides {decided}, at least {target_percent(target)} right{each} ({SURENESS} confidence); {review}, and "
        f"{outlook.guessing}. {neglected_classes(tally, 'calibration row')}"
    ).strip()
    details = [
        f"Checked on {counted(tally.rows, 'calibration row')} that no model had seen: {tally.decided_rows:,} decided, "
        f"{percent(tally.accuracy)} of them right.",
        "It holds for new rows from the same source as this table. If the source changes, it may not.",
    ]
    if calibration.grouped:
        details.append("Each calibration row is from a different group, so it is a promise about a row of a new group.")
    promise = Promise(
        "promised",
        target,
        per_class,
        outlook.confidence,
        thresholds,
        tally.decided,
        tally.accuracy,
        tally,
        headline,
        (),
    )
    if not per_class:
        details.append("It covers the decided rows as a whole. A single class may do worse.")
    elif unmet := [line.name for line in tally.by_class() if line.rows and not line.decided_as]:
        details.append(f"The target could not be proved for {named(unmet)}, so those answers all go to review.")
    return replace(promise, details=tuple(details))


def _why_not(
    calibration: Calibration, verdict: certify.Verdict, target: float, risk: float, per_class: bool
) -> tuple[str, ...]:
    """The cause, then what would help."""
    noun = "group" if calibration.grouped else "row"
    rows, needed = len(calibration.answers), certify.error_free_rows_needed(target, risk)
    right = verdict.decided - verdict.errors
    surest = f"{right:,} of the {counted(verdict.decided, 'surest calibration row')}{' of a class' * per_class}"
    times = certify.times_more_rows_needed(verdict, target, risk)
    if rows < needed:
        why = f"it takes at least {needed:,} calibration {noun}s without an error, and there are only {rows:,}"
        times = max(times or 0, needed / rows)
    elif not verdict.decided:
        why = "no calibration row was answered surely enough"
    elif right > target * verdict.decided:
        why = f"{surest} were right, which is too few rows to rule out luck"
    else:
        why = f"only {surest} were right ({percent(right / verdict.decided)})"
    advice = []
    if times and right > target * verdict.decided:
        advice.append(f"About {math.ceil(10 * times) / 10:g} times as many labelled {noun}s would probably be enough.")
    else:
        advice.append(f"Another algorithm, more telling columns or more labelled {noun}s may help.")
    if (provable := math.floor(100 * certify.best_provable_target(verdict, risk))) >= 50:
        advice.append(f"A target of about {provable}% may be within reach of these rows.")
    if per_class:
        advice.append("A promise for the decided rows as a whole needs fewer rows than one for each class.")
    return why, *advice
