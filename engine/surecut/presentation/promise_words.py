"""A promise, its refusal or a hand-set threshold, in sentences."""

from dataclasses import dataclass

import numpy as np

from surecut.evaluation.result import RunResult
from surecut.presentation.run_words import guessing_text, raw_accuracy_text
from surecut.presentation.wording import NAMED_CLASSES, named, neglected_classes, percent, target_percent
from surecut.promise.binomial import RISK
from surecut.promise.conditions import Misses
from surecut.promise.costs import Costs, Estimate
from surecut.promise.goal import Goal
from surecut.promise.promise import Promise
from surecut.promise.refusal import Cause, Refusal
from surecut.runtime.phrases import counted, listed, quoted

COSTED_ROWS = 1000  # costs are told for this many rows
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


def _hand_set(result: RunResult, promise: Promise) -> Statement:
    decided, left = decided_and_left(promise.decided)
    right = "" if promise.accuracy is None else f", an estimated {percent(promise.accuracy)} right"
    news = f"{left} go to review, and {_guessing(result)}. {neglected_classes(promise.tally, 'tested row')}"
    caution = (
        f"The threshold of {promise.policy.thresholds[0]:.4g} was set by hand. One that is picked by looking at the "
        "test rows tends to do worse on new ones."
    )
    return Statement(f"Not promised: decides {decided} of rows automatically{right}.", news.strip(), (caution,))


def amount(value: float, goal: Goal) -> str:
    """A cost, in the goal's unit: `€1,368` or `1,368 minutes`."""
    number, unit = f"{abs(value):,.0f}" if abs(value) >= 100 else f"{abs(value):.3g}", goal.cost_unit
    sign = "-" if value < 0 else ""
    is_symbol = len(unit) == 1 and not unit.isalpha()
    return f"{sign}{unit}{number}" if is_symbol else f"{sign}{number} {unit}".strip()


def terms_of(goal: Goal) -> str:
    """What is guaranteed of the decided rows, such as `at least 90% right and missing at most 5% of 'late'`."""
    terms = []
    if goal.target:
        terms.append(
            f"at least {target_percent(goal.target)} right{' in each predicted class' if goal.per_class else ''}"
        )
    if goal.max_miss:
        limits = [f"{target_percent(share)} of {quoted(label)}" for label, share in goal.max_miss]
        terms.append(f"missing at most {listed(limits, NAMED_CLASSES)}")
    return " and ".join(terms)


def cost_text(costs: Costs, goal: Goal) -> str:
    def against(saving: Estimate, what: str) -> str:
        mean, low, high = (amount(COSTED_ROWS * value, goal) for value in (saving.mean, saving.low, saving.high))
        return f"{mean} ({low} to {high}) against {what}"

    reviewing = against(costs.saved_on_reviewing, "reviewing every row")
    constant = against(costs.saved_on_constant, f"always answering {quoted(costs.constant_class)}")
    total = amount(COSTED_ROWS * costs.policy.mean, goal)
    return f"It costs about {total} for every {COSTED_ROWS:,} rows, which saves {reviewing}, and {constant}."


def _promised(result: RunResult, promise: Promise) -> Statement:
    policy, goal, tally = promise.policy, promise.policy.goal, promise.tally
    decided, left = decided_and_left(tally.decided)
    terms = f"{terms_of(goal)} ({SURENESS} confidence)" if goal.has_conditions else "at the least cost"
    if policy.horizon:
        terms += f", for rows dated up to {_day(policy.horizon.day)}"
    news = [f"{left} go to review, and {_guessing(result)}.", neglected_classes(tally, "calibration row")]
    if promise.costs:
        news[0] = f"{left} go to review. {cost_text(promise.costs, goal)}"
    details = _evidence(result, promise)
    if policy.switches:
        costly = named(sorted({tally.classes[to] for _, to, _ in policy.switches}))
        details.append(f"Where that is cheaper than a review, an unsure row is answered as {costly}.")
    if not goal.has_conditions:
        details.append("Costs are estimates. Add a target or a miss limit to have something guaranteed.")
    elif goal.target and not goal.per_class:
        details.append("A single class may do worse.")
    if goal.per_class and (unmet := [line.name for line in tally.by_class() if line.rows and not line.decided_as]):
        details.append(f"The target could not be proved for {named(unmet)}, so those answers all go to review.")
    return Statement(f"Decides {decided} of rows automatically, {terms}.", " ".join(filter(None, news)), tuple(details))


def _day(day: int) -> str:
    return str(np.datetime64(day, "D"))


def _evidence(result: RunResult, promise: Promise) -> list[str]:
    assert result.calibration
    answers, tally = result.calibration.answers, promise.tally
    rows = counted(tally.rows, "calibration row")
    if answers.periods:
        rows += f" in {counted(len(answers.periods.middles), 'period')}"
        how = ", each later than all that its model had learned from"
    else:
        how = ", each held out in turn" if result.calibration.is_pooled else " that no model had seen"
    right = f", {percent(tally.accuracy)} of them right" if tally.decided_rows else ""
    details = [f"Checked on {rows}{how}: {tally.decided_rows:,} decided{right}."]
    limited = dict(promise.policy.goal.max_miss)
    details += [
        f"{line.waved_through:,} of the {counted(line.rows, 'row')} of {quoted(line.name)} were missed "
        f"({percent(line.waved_through / line.rows)})."
        for line in tally.by_class()
        if line.name in limited and line.rows
    ][:NAMED_CLASSES]
    if answers.groups is not None:
        details.append(
            "Some rows are related, so it was checked both on strangers to the training rows and on a plain split."
        )
    if horizon := promise.policy.horizon:
        details.append(
            f"Accuracy falls with time here, so rows with a later {quoted(horizon.column)} go to review. Train again."
        )
    return [
        *details,
        "It holds for new rows from the same source.",
    ]


def _refused(result: RunResult, promise: Promise, refusal: Refusal) -> Statement:
    goal = promise.policy.goal
    advice = _advice(refusal, goal)
    if estimate := result.estimate(promise.policy):
        advice.append(
            f"Estimate, not promised: on the tested rows a hand-set threshold of {estimate.threshold:.4g} decided "
            f"{percent(estimate.surviving)}, and {percent(estimate.accuracy)} of those were right."
        )
    what = f"of {terms_of(goal)}" if goal.max_miss else "for these costs"
    if goal.target and not goal.max_miss:
        what = f"at {target_percent(goal.target)}{' for each class' if goal.per_class else ''}"
    news = f"{_why_not(refusal, goal, promise.tally.classes)}. Every row goes to review; {_guessing(result)}."
    return Statement(f"No promise {what}.", news, tuple(advice))


def _why_not(refusal: Refusal, goal: Goal, classes: tuple[str, ...]) -> str:
    if isinstance(refusal.condition, Misses):
        of_class = f"calibration rows of {quoted(classes[refusal.condition.truth])}"
        rows, seen = (
            f"{of_class} without a miss",
            f"{refusal.failures:,} of the {refusal.rows:,} {of_class} were missed",
        )
    else:
        rows = "calibration rows without an error"
        surest = counted(refusal.rows, "surest calibration row") + (" of a class" if goal.per_class else "")
        seen = f"{refusal.rows - refusal.failures:,} of the {surest} were right"
    return {
        Cause.CANCELLED: "The run was cancelled",
        Cause.NOT_CALIBRATED: "The run had no goal, so nothing was calibrated",
        Cause.TOO_FEW_ROWS: f"It takes at least {refusal.needed:,} {rows}, and there are only {refusal.available:,}",
        Cause.NONE_SURE: "No calibration row was answered surely enough",
        Cause.COULD_BE_LUCK: f"{seen}, which is too few rows to rule out luck",
        Cause.SHARED_LUCK: f"{seen}, but they come from too few groups or periods to rule out luck",
        Cause.DECAYS: f"{seen}, but the answers get worse with time, and would fall short on later rows",
        Cause.FALLS_SHORT: f"{seen}, which falls short",
    }[refusal.cause]


def _advice(refusal: Refusal, goal: Goal) -> list[str]:
    if refusal.cause is Cause.CANCELLED:
        return ["Let a run finish."]
    if refusal.cause is Cause.NOT_CALIBRATED:
        return ["Run again with the goal."]
    advice = ["Another algorithm, more telling columns or more labelled rows may help."]
    if refusal.cause is Cause.DECAYS:
        advice = ["Find out what has changed, and learn only from the rows since then."]
    elif refusal.times_more:
        advice = [f"About {refusal.times_more:g} times as many labelled rows would probably be enough."]
    if goal.per_class:
        advice.append("A promise for the decided rows as a whole needs fewer rows than one for each class.")
    return advice
