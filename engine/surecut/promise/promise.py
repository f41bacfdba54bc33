"""From a goal to a policy, with its figures: what it made of the rows that checked it, or why it was refused."""

import math
from dataclasses import dataclass, replace

import numpy as np

from surecut.classifiers.base import REJECTED
from surecut.promise.answers import Answers, Tally
from surecut.promise.certify import Calibration, Walk, threshold_path, walk
from surecut.promise.conditions import Accuracy, Condition, Misses, conditions_of
from surecut.promise.costs import Costs, costs_of
from surecut.promise.evidence.binomial import RISK
from surecut.promise.evidence.counter import RuleCounter
from surecut.promise.goal import Goal
from surecut.promise.policy import Horizon, Policy
from surecut.promise.pricing import Pricing
from surecut.promise.refusal import Obstacle, Refusal, refusal_of
from surecut.promise.rules import Rule


@dataclass(frozen=True)
class Promise:
    policy: Policy
    tally: Tally  # of the calibration rows if it is promised, and of the tested rows if not
    refusal: Refusal | None = None
    costs: Costs | None = None  # on the same rows, if the goal has any

    @property
    def promised(self) -> bool:
        return self.policy.promised

    @property
    def decided(self) -> float:
        return self.tally.decided

    @property
    def accuracy(self) -> float | None:
        return self.tally.accuracy

    def policy_for(self, classes: int) -> Policy:
        """Without the class that only a test file has."""
        return replace(self.policy, thresholds=self.policy.thresholds[:classes])


def refused(goal: Goal, confidence: str, tested: Answers, refusal: Refusal) -> Promise:
    policy = Policy("refused", confidence, (math.inf,) * len(tested.classes), goal)
    return Promise(policy, tested.tally(math.inf, confidence), refusal)


def make_promise(calibration: Calibration, goal: Goal, confidence: str, tested: Answers, date: str | None) -> Promise:
    """`date` names the column of the answers' times, if those are days."""
    answers, certified = calibration.answers, certify_goal(calibration, goal, confidence)
    if isinstance(certified, Refusal):
        return refused(goal, confidence, tested, certified)
    rule, decays = certified
    horizon = Horizon(date, math.floor(answers.periods.horizon)) if decays and date and answers.periods else None
    policy = Policy.of_rule(rule, confidence, goal, horizon)
    costs = costs_of(answers, *answers.under(policy), goal) if goal.has_costs else None
    return Promise(policy, answers.tally_under(policy), costs=costs)


def certify_goal(calibration: Calibration, goal: Goal, confidence: str) -> tuple[Rule, bool] | Refusal:
    """The rule, and whether its accuracy decays with time."""
    conditions = conditions_of(goal, calibration.answers.classes)
    if goal.per_class:
        return _for_each_class(calibration, goal, confidence, conditions)
    if not goal.max_miss and not goal.has_costs:
        path = threshold_path(calibration, confidence, conditions[0], RISK, _scale(calibration))
        return _outcome(calibration, walk(calibration, confidence, path, conditions, RISK), RISK)
    return _priced(calibration, goal, confidence, conditions, RISK)


def _scale(calibration: Calibration) -> float:
    return len(calibration.answers) / len(calibration.planning or calibration.answers)


def _outcome(calibration: Calibration, done: Walk, risk: float) -> tuple[Rule, bool] | Refusal:
    if done.passed:
        return done.path[done.passed - 1], done.decays
    truth = calibration.answers.truth
    return refusal_of(done, int(done.counts.rows[0] if isinstance(done.weakest, Misses) else len(truth)), risk)


def _priced(
    calibration: Calibration, goal: Goal, confidence: str, conditions: list[Condition], risk: float
) -> tuple[Rule, bool] | Refusal:
    planning = calibration.planning or calibration.answers
    pricing = Pricing(planning, confidence, goal, conditions)
    if not conditions:
        return pricing.cheapest()[0], False
    everything = RuleCounter(planning, confidence, Rule.of(np.full((1, len(planning.classes)), -np.inf)))
    worth = [
        _scale(calibration) * (each.worth / each.rows.clip(min=1))[0] for each in map(everything.counts, conditions)
    ]
    return _outcome(calibration, walk(calibration, confidence, pricing.path(worth, risk), conditions, risk), risk)


def _for_each_class(
    calibration: Calibration, goal: Goal, confidence: str, conditions: list[Condition]
) -> tuple[Rule, bool] | Refusal:
    """Each class walks by itself, so they divide the risk; miss limits take half of it."""
    planning, size = calibration.planning or calibration.answers, len(calibration.answers.classes)
    misses: list[Condition] = [condition for condition in conditions if not isinstance(condition, Accuracy)]
    wanted, decays, risk = Rule.of(np.full(size, -np.inf)), False, RISK / 2 if misses else RISK
    if misses or goal.has_costs:
        if isinstance(priced := _priced(calibration, goal, confidence, misses, risk), Refusal):
            return priced
        wanted, decays = priced
    given = np.unique(planning.labels[planning.labels != REJECTED]).tolist()
    risk, thresholds, walks = risk / max(len(given), 1), np.full(size, np.inf), []
    sure = risk / 100 if misses or goal.has_costs else 0  # those may want a stricter threshold than accuracy does
    for label in given:
        if own := calibration.of_class(label):
            path = threshold_path(own, confidence, conditions[label], risk, _scale(calibration), sure)
            walks.append(done := walk(own, confidence, path, [conditions[label]], risk))
            # A stricter threshold misses no more rows, but only those that passed are known to be accurate.
            allowed = [bar for bar in path.thresholds[: done.passed, label] if bar >= wanted.thresholds[label]]
            thresholds[label] = min(allowed, default=np.inf)
    if thresholds.min() < np.inf:
        return Rule.of(thresholds), decays or any(done.decays for done in walks if done.passed)
    if not (failed := [done for done in walks if not done.passed]):
        return Refusal(Obstacle.NONE_SURE)
    return refusal_of(
        min(failed, key=lambda done: done.counts.p_values(done.weakest.limit)[0]), len(calibration.answers), risk
    )
