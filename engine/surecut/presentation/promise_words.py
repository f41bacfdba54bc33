"""A promise, its refusal or a hand-set threshold, in sentences."""

import math
from dataclasses import dataclass

import numpy as np

from surecut.evaluation.curves import Reading
from surecut.evaluation.result import RunResult
from surecut.presentation.run_words import guessing_text, raw_accuracy_text
from surecut.presentation.wording import NAMED_CLASSES, named, neglected_classes, percent, target_percent
from surecut.promise.conditions import Misses
from surecut.promise.costs import Costs, Estimate
from surecut.promise.evidence.binomial import RISK
from surecut.promise.goal import NO_GOAL, USUAL_COST, Goal
from surecut.promise.options import Option
from surecut.promise.promise import Promise
from surecut.promise.refusal import Obstacle, Refusal
from surecut.runtime.phrases import counted, listed, quoted

COSTED_ROWS = 1000  # costs are told for this many rows
SURENESS = target_percent(1 - RISK)
MANY_LOOKS = (
    f"Each promise is {SURENESS} sure by itself. Choosing one after seeing many, because it looks lucky, makes it "
    "less so: choose by what you need."
)


@dataclass(frozen=True)
class Statement:
    lead: str  # the one sentence that is set large
    news: str = ""
    details: tuple[str, ...] = ()  # the evidence and assumptions, or what would help

    @property
    def headline(self) -> str:
        return f"{self.lead} {self.news}".strip()


def statement(result: RunResult, promise: Promise | None, nearest: Option | None = None) -> Statement:
    """Without a promise, it gives the raw accuracy."""
    if promise is None:
        return Statement(raw_accuracy_text(result), guessing_text(result))
    if promise.refusal:
        return _refused(result, promise, promise.refusal, nearest)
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
    size, unit = abs(value), goal.cost_unit
    number = f"{size:,.0f}" if size >= 100 else np.format_float_positional(size, 3, fractional=False, trim="-")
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


def costed(mean: float, costs: Costs) -> float:
    """From a figure for one row. All are rounded alike, to three digits of what the policy costs, or to whole units."""
    scale = COSTED_ROWS * (costs.policy.mean or costs.reviewing) or 1
    return round(COSTED_ROWS * mean, max(0, 2 - math.floor(math.log10(scale)))) + 0.0


def _saving(saving: Estimate, costs: Costs, goal: Goal) -> str:
    """Such as `220 less (190 to 250)`, with its interval; a loss is `more`."""
    sign, word, opposite = (1, "less", "more") if saving.mean >= 0 else (-1, "more", "less")
    least, most = sorted(sign * costed(end, costs) for end in (saving.low, saving.high))
    first, last = (amount(abs(end), NO_GOAL) for end in (least, most))
    interval = f"{first} to {last}" if least >= 0 else f"from {first} {opposite} to {last} {word}"
    return f"{amount(abs(costed(saving.mean, costs)), goal)} {word} ({interval})"


def cost_text(costs: Costs, goal: Goal) -> str:
    total = amount(costed(costs.policy.mean, costs), goal)
    reviewing, constant = (_saving(each, costs, goal) for each in (costs.saved_on_reviewing, costs.saved_on_constant))
    return (
        f"Every {COSTED_ROWS:,} rows cost about {total}: {reviewing} than reviewing them all, and {constant} than "
        f"always answering {quoted(costs.constant_class)}."
    )


def _prices(goal: Goal, class_count: int) -> str:
    wrong = listed([f"{amount(cost, goal)} for {quoted(label)}" for label, cost in goal.costs], NAMED_CLASSES)
    if len(goal.costs) < class_count:
        wrong = f"{wrong}, otherwise {amount(USUAL_COST, goal)}" if wrong else amount(USUAL_COST, goal)
    return f"A review costs {amount(goal.cost_of_review, goal)}, and getting a row wrong {wrong}."


def nearest_text(nearest: Option) -> str:
    decided = decided_and_left(nearest.decided)[0]
    return f"The nearest goal that can be promised is {terms_of(nearest.goal)}, which decides {decided} of rows."


def _lead(promise: Promise) -> str:
    policy, goal = promise.policy, promise.policy.goal
    decides = f"Decides {decided_and_left(promise.decided)[0]} of rows automatically"
    if not goal.has_conditions:
        right = "" if promise.accuracy is None else f", an estimated {percent(promise.accuracy, 0)} right"
        return f"{decides}, at the least cost{right}. Nothing is guaranteed."
    until = f", for rows dated up to {_day(policy.horizon.day)}" if policy.horizon else ""
    return f"{decides}, {terms_of(goal)} ({SURENESS} confidence){until}."


def _promised(result: RunResult, promise: Promise) -> Statement:
    policy, goal, tally = promise.policy, promise.policy.goal, promise.tally
    left = decided_and_left(tally.decided)[1]
    workload = f"{left} go to review, and {_guessing(result)}."
    details = _evidence(result, promise)
    if promise.costs:
        workload = f"{left} go to review. {cost_text(promise.costs, goal)}"
        details.append(f"{_prices(goal, len(tally.classes))} Savings have {SURENESS} intervals.")
    if policy.switches:
        costly = named(sorted({tally.classes[to] for _, to, _ in policy.switches}))
        details.append(f"Where that is cheapest, an unsure row is answered as {costly}, though another is likelier.")
    if not goal.has_conditions:
        details.append("Add a target or a miss limit to have something guaranteed.")
    elif goal.target and not goal.per_class:
        details.append("A single class may do worse.")
    barred = [
        line.name for line, bar in zip(tally.by_class(), policy.thresholds, strict=False) if line.rows and bar == np.inf
    ]
    if goal.per_class and barred:
        details.append(f"The target could not be proved for {named(barred)}, so those answers all go to review.")
    news = f"{workload} {neglected_classes(tally, 'calibration row')}".strip()
    return Statement(_lead(promise), news, tuple(details))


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
    missed = [
        f"{line.waved_through:,} of {counted(line.rows, 'row')} of {quoted(line.name)} "
        f"({percent(line.waved_through / line.rows)})"
        for line in tally.by_class()
        if line.name in limited and line.rows
    ]
    if missed:
        details.append(f"It missed {listed(missed, NAMED_CLASSES)}.")
    if not promise.policy.goal.has_conditions:
        return details
    if answers.groups is not None:
        details.append(
            "Some rows are related, so it was checked both on strangers to the training rows and on a plain split."
        )
    if horizon := promise.policy.horizon:
        details.append(
            f"Accuracy falls with time here, so rows with a later {quoted(horizon.column)} go to review. Train again."
        )
    return [*details, "It holds for new rows from the same source."]


def estimate_for(result: RunResult, refused: Promise) -> Reading | None:
    """A threshold that hindsight picks for the target knows nothing of miss limits."""
    return None if refused.policy.goal.max_miss else result.estimate(refused.policy)


def _refused(result: RunResult, promise: Promise, refusal: Refusal, nearest: Option | None) -> Statement:
    goal = promise.policy.goal
    advice = _advice(refusal, goal)
    if estimate := estimate_for(result, promise):
        advice.append(
            f"Estimate, not promised: on the tested rows a hand-set threshold of {estimate.threshold:.4g} decided "
            f"{percent(estimate.surviving)}, and {percent(estimate.accuracy)} of those were right."
        )
    what = f"of {terms_of(goal)}" if goal.max_miss else "for these costs"
    if goal.target and not goal.max_miss:
        what = f"at {target_percent(goal.target)}{' for each class' if goal.per_class else ''}"
    news = f"{_why_not(refusal, goal, promise.tally.classes)}. Every row goes to review; {_guessing(result)}."
    if nearest:
        news += f" {nearest_text(nearest)}"
        advice.append(MANY_LOOKS)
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
        Obstacle.CANCELLED: "The run was cancelled",
        Obstacle.NOT_CALIBRATED: "The run had no goal, so nothing was calibrated",
        Obstacle.TOO_FEW_ROWS: f"It takes at least {refusal.needed:,} {rows}, and there are only {refusal.available:,}",
        Obstacle.NONE_SURE: "No calibration row was answered surely enough",
        Obstacle.COULD_BE_LUCK: f"{seen}, which is too few rows to rule out luck",
        Obstacle.SHARED_LUCK: f"{seen}, but they come from too few groups or periods to rule out luck",
        Obstacle.DECAYS: f"{seen}, but the answers get worse with time, and would fall short on later rows",
        Obstacle.FALLS_SHORT: f"{seen}, which falls short",
    }[refusal.cause]


def _advice(refusal: Refusal, goal: Goal) -> list[str]:
    if refusal.cause is Obstacle.CANCELLED:
        return ["Let a run finish."]
    if refusal.cause is Obstacle.NOT_CALIBRATED:
        return ["Run again with the goal."]
    advice = ["Another algorithm, more telling columns or more labelled rows may help."]
    if refusal.cause is Obstacle.DECAYS:
        advice = ["Find out what has changed, and learn only from the rows since then."]
    elif refusal.times_more:
        advice = [f"About {refusal.times_more:g} times as many labelled rows would probably be enough."]
    if goal.per_class:
        advice.append("A promise for the decided rows as a whole needs fewer rows than one for each class.")
    return advice
