"""What a policy costs for each row, beside the two things that one could do without a model."""

from dataclasses import dataclass

import numpy as np

from surecut.promise.answers import Answers
from surecut.promise.goal import Goal


@dataclass(frozen=True)
class Estimate:
    """A mean for each row, with its 95% interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Costs:
    policy: Estimate
    reviewing: float  # every row
    constant: float  # giving every row the cheapest single answer
    constant_class: str
    saved_on_reviewing: Estimate
    saved_on_constant: Estimate


def costs_of(answers: Answers, given: np.ndarray, decided: np.ndarray, goal: Goal) -> Costs:
    if_wrong = np.array(goal.costs_of_errors(answers.classes))[answers.truth]
    own = np.where(decided, if_wrong * (given != answers.truth), goal.cost_of_review)
    best = int(np.bincount(answers.truth, if_wrong).argmax())
    constant = if_wrong * (answers.truth != best)
    units = [np.arange(len(own)), answers.groups, answers.periods.of_row if answers.periods else None]

    def estimate(values: np.ndarray) -> Estimate:
        half = max(_half_width(values, unit) for unit in units if unit is not None)
        return Estimate(float(values.mean()), float(values.mean() - half), float(values.mean() + half))

    return Costs(
        policy=estimate(own),
        reviewing=goal.cost_of_review,
        constant=float(constant.mean()),
        constant_class=answers.classes[best],
        saved_on_reviewing=estimate(goal.cost_of_review - own),
        saved_on_constant=estimate(constant - own),
    )


def _half_width(values: np.ndarray, units: np.ndarray) -> float:
    """Rows of one unit share their luck, so the scatter is taken between units."""
    from scipy.special import stdtrit

    if (count := np.count_nonzero(np.bincount(units))) < 2:
        return 0.0
    scatter = (np.bincount(units, values - values.mean()) ** 2).sum() * count / (count - 1)
    return float(stdtrit(count - 1, 0.975) * scatter**0.5 / len(values))
