"""A promise, its refusal or a hand-set threshold, in sentences."""

import math
from dataclasses import dataclass

from surecut.evaluation.result import RunResult
from surecut.presentation.run_words import guessing_text, raw_accuracy_text
from surecut.presentation.wording import named, neglected_classes, percent, target_percent
from surecut.promise.certify import RISK
from surecut.promise.goal import Goal
from surecut.promise.promise import Cause, Promise, Refusal
from surecut.runtime.phrases import counted

SURENESS = target_percent(1 - RISK)


@dataclass(frozen=True)
class Statement:
    lead: str  # the one sentence that is set large
    news: str = ""
    details: tuple[str, ...] = ()  # the evidence and assumptions, or what would help

    @property
    def headline(self) -> str:
        return f"{self.lead} {self.news}".strip()


def statement(result: RunResult, promise: Promise | None) -> Statement:
    """Without a promise, it gives the raw accuracy."""
    if promise is None:
        return Statement(raw_accuracy_text(result), guessing_text(result))
    if promise.refusal:
        return _refused(result, promise, promise.refusal)
    return _promised(result, promise) if promise.promised else _hand_set(result, promise)


def decided_and_left(share: float) -> tuple[str, str]:
    """The share decided and the share left for review, rounded so that they add up."""
    decimals = next(n for n in range(10) if share in (0, 1) or round(100 * share, n) not in (0, 100) or n == 9)
    decided = round(100 * share, decimals)
    return f"{decided:.{decimals}f}%", f"{100 - decided:.{decimals}f}%"


def _guessing(result: RunResult) -> str:
    return (
        f"always guessing '{result.majority_class}' would be right {percent(result.majority_accuracy, 0)} of the time"
    )


def _unit(result: RunResult) -> str:
    return "group" if result.calibration and result.calibration.grouped else "row"


def _hand_set(result: RunResult, promise: Promise) -> Statement:
    decided, left = decided_and_left(promise.decided)
    right = "" if promise.accuracy is None else f", an estimated {percent(promise.accuracy)} right"
    news = f"{left} go to review, and {_guessing(result)}. {neglected_classes(promise.tally, 'tested row')}"
    caution = (
        f"The threshold of {promise.policy.thresholds[0]:.4g} was set by hand. One that is picked by looking at the "
        "test rows tends to do worse on new ones."
    )
    return Statement(f"Not promised: decides {decided} of rows automatically{right}.", news.strip(), (caution,))


def _promised(result: RunResult, promise: Promise) -> Statement:
    goal, tally = promise.policy.goal, promise.tally
    assert goal.target
    decided, left = decided_and_left(tally.decided)
    each = " in each predicted class" if goal.per_class else ""
    terms = f"at least {target_percent(goal.target)} right{each} ({SURENESS} confidence)"
    news = f"{left} go to review, and {_guessing(result)}. {neglected_classes(tally, 'calibration row')}"
    details = [
        f"Checked on {counted(tally.rows, 'calibration row')} that no model had seen: {tally.decided_rows:,} decided, "
        f"{percent(tally.accuracy)} of them right.",
        "It holds for new rows from the same source as this table. If the source changes, it may not.",
    ]
    if _unit(result) == "group":
        details.append("Each calibration row is from a different group, so it is a promise about a row of a new group.")
    if not goal.per_class:
        details.append("It covers the decided rows as a whole. A single class may do worse.")
    elif unmet := [line.name for line in tally.by_class() if line.rows and not line.decided_as]:
        details.append(f"The target could not be proved for {named(unmet)}, so those answers all go to review.")
    return Statement(f"Decides {decided} of rows automatically, {terms}.", news.strip(), tuple(details))


def _refused(result: RunResult, promise: Promise, refusal: Refusal) -> Statement:
    goal, unit = promise.policy.goal, _unit(result)
    assert goal.target
    advice = _advice(refusal, goal, unit)
    if estimate := result.estimate(promise.policy):
        advice.append(
            f"Estimate, not promised: on the tested rows a hand-set threshold of {estimate.threshold:.4g} decided "
            f"{percent(estimate.surviving)}, and {percent(estimate.accuracy)} of those were right."
        )
    each = " for each class" if goal.per_class else ""
    news = f"{_why_not(refusal, goal, unit)}. Every row goes to review; {_guessing(result)}."
    return Statement(f"No promise at {target_percent(goal.target)}{each}.", news, tuple(advice))


def _why_not(refusal: Refusal, goal: Goal, unit: str) -> str:
    surest = f"{refusal.right:,} of the {counted(refusal.decided, 'surest calibration row')}"
    if goal.per_class:
        surest += " of a class"
    match refusal.cause:
        case Cause.CANCELLED:
            return "The run was cancelled"
        case Cause.NOT_CALIBRATED:
            return "No rows were set aside to check it"
        case Cause.TOO_FEW_ROWS:
            needed = f"{refusal.needed:,} calibration {unit}s without an error"
            return f"It takes at least {needed}, and there are only {refusal.available:,}"
        case Cause.NONE_SURE:
            return "No calibration row was answered surely enough"
        case Cause.COULD_BE_LUCK:
            return f"{surest} were right, which is too few rows to rule out luck"
        case Cause.FALLS_SHORT:
            return f"Only {surest} were right ({percent(refusal.right / refusal.decided)})"


def _advice(refusal: Refusal, goal: Goal, unit: str) -> list[str]:
    if refusal.cause is Cause.CANCELLED:
        return ["Let a run finish."]
    if refusal.cause is Cause.NOT_CALIBRATED:
        return ["Run again with the target."]
    advice = [f"Another algorithm, more telling columns or more labelled {unit}s may help."]
    if refusal.times_more:
        times = math.ceil(10 * refusal.times_more) / 10
        advice = [f"About {times:g} times as many labelled {unit}s would probably be enough."]
    if (provable := math.floor(100 * refusal.provable)) >= 50:
        advice.append(f"A target of about {provable}% may be within reach of these rows.")
    if goal.per_class:
        advice.append("A promise for the decided rows as a whole needs fewer rows than one for each class.")
    return advice
