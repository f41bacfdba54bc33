"""A path of rules for goals that treat the classes differently: miss limits and costs.

Each failure of a condition is given a price, and every row takes the action that is cheapest on average: to stand, be
switched to a costly class, or go to review. The path runs from prices at which the conditions are expected to pass
easily, through those at which they just pass, down to none, where only the user's own costs count.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from surecut.promise.answers import Answers
from surecut.promise.chances import ErrorChances
from surecut.promise.conditions import Condition
from surecut.promise.evidence.binomial import p_values
from surecut.promise.goal import Goal
from surecut.promise.rules import Rule

STAND, REVIEW, SWITCH = range(3)  # in the order in which ties are settled
MARGINS = 1e-12, 1e-6, 1e-3  # expected p-values that the path goes through on its way to the risk itself
STEPS_BETWEEN, STEPS_BEYOND = 12, 50
PRICE_RANGE = 1e-4, 1e5  # in units of the largest cost
SWEEPS, HALVINGS = 6, 13


class Pricing:
    def __init__(self, answers: Answers, confidence: str, goal: Goal, conditions: Sequence[Condition]) -> None:
        self._cells = cells = ErrorChances.fit(answers, confidence)
        self._conditions, size = conditions, len(answers.classes)
        classes = np.arange(size)
        # Without costs, the aim is the fewest reviews.
        errors = np.array(goal.costs_of_errors(answers.classes)) if goal.has_costs else np.zeros(size)
        review = goal.cost_of_review if goal.has_costs else 1.0
        cost = errors[:, None] * (1 - np.eye(size))
        self._switch_to = np.where(np.eye(size, dtype=bool), np.inf, cells.instead @ cost).argmin(axis=1)

        def by_action(decided: np.ndarray, reviewed: np.ndarray) -> np.ndarray:
            outcomes = (decided, classes), (reviewed, classes), (decided, self._switch_to)
            return np.array([cells.expected(*each) for each in outcomes])

        self._cost = by_action(cost, np.full(cost.shape, review)) / max(errors.max(), review, 1e-300)
        # A switch that only evens out errors of equal cost would second-guess the classifier.
        if not goal.has_costs or goal.per_class:
            self._cost[SWITCH] = np.inf
        self._cost[SWITCH, (errors[self._switch_to] <= errors)[cells.labels]] = np.inf
        yes, no = ((classes[:, None], classes, np.full(cost.shape, decided)) for decided in (True, False))
        self._counted = [by_action(each.counts(*yes), each.counts(*no)) for each in conditions]
        self._failed = [by_action(each.fails(*yes), each.fails(*no)) for each in conditions]

    def cheapest(self) -> Rule:
        """A path of the one rule that minds no condition."""
        return self._rules([self._actions(np.zeros(len(self._conditions)))])

    def path(self, worth: Sequence[float], risk: float) -> Rule:
        """`worth` is, for each condition, how many independent calibration rows a planning row stands for."""

        def expected(prices: np.ndarray) -> float:
            actions = self._actions(prices)
            return max(self._p_value(actions, j, worth[j]) for j in range(len(worth)))

        edge = self._prices(worth, risk)
        anchors = [prices for margin in MARGINS if expected(prices := self._prices(worth, margin)) <= margin**0.5]
        # Prices that are high enough to rule out every miss need no luck at all.
        anchors = [edge / edge.max() * PRICE_RANGE[1], *anchors, edge]
        steps = [prices for ends in pairwise(anchors) for prices in np.geomspace(*ends, STEPS_BETWEEN, endpoint=False)]
        steps += list(np.outer(np.append(np.linspace(1, 0.02, STEPS_BEYOND) ** 2, 0), edge))
        start = int(np.argmin([max(expected(prices), MARGINS[0]) for prices in steps]))
        return self._rules([self._actions(prices) for prices in steps[start:]])

    def _prices(self, worth: Sequence[float], p_value: float) -> np.ndarray:
        """The lowest at which each condition is expected to reach this p-value, found for one at a time."""
        prices = np.zeros(len(worth))
        for _ in range(SWEEPS if len(worth) > 1 else 1):
            for j in range(len(worth)):
                low, high = PRICE_RANGE
                for _ in range(HALVINGS):
                    prices[j] = middle = (low * high) ** 0.5
                    passes = self._p_value(self._actions(prices), j, worth[j]) <= p_value
                    low, high = (low, middle) if passes else (middle, high)
                prices[j] = high
        return prices

    def _actions(self, prices: np.ndarray) -> np.ndarray:
        total = self._cost.copy()
        for price, condition, counted, failed in zip(
            prices, self._conditions, self._counted, self._failed, strict=True
        ):
            total += price * (failed - condition.limit * counted)
        return total.argmin(axis=0)

    def _p_value(self, actions: np.ndarray, j: int, worth: float) -> float:
        cells, weights = np.arange(len(actions)), self._cells.rows * worth
        rows, failures = (each[j][actions, cells] @ weights for each in (self._counted, self._failed))
        return float(p_values(rows, failures, self._conditions[j].limit))

    def _rules(self, path: Sequence[np.ndarray]) -> Rule:
        cells, shape = self._cells, (len(path), len(self._switch_to))
        thresholds, switch_below = np.full(shape, np.inf), np.full(shape, -np.inf)
        for step, actions in enumerate(path):
            np.minimum.at(thresholds[step], cells.labels[actions == STAND], cells.low[actions == STAND])
            np.maximum.at(switch_below[step], cells.labels[actions == SWITCH], cells.high[actions == SWITCH])
        # No gap is left below a class's least sure cell, or between two cells that are both decided.
        for step, actions in enumerate(path):
            reviews = np.bincount(cells.labels, actions == REVIEW, shape[1]) > 0
            closes = ~reviews & np.isfinite(thresholds[step])
            thresholds[step, closes] = np.maximum(switch_below[step], cells.low.min(initial=0))[closes]
        return Rule(thresholds, np.minimum(switch_below, thresholds), self._switch_to)
