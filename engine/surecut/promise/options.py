"""What goals near this one would decide, so that nobody has to try them one by one."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from surecut.promise.conditions import Misses
from surecut.promise.costs import Costs
from surecut.promise.goal import Goal
from surecut.promise.promise import Promise

TARGETS = (0.7, 0.75, 0.8, 0.85, 0.9, 0.925, 0.95, 0.97, 0.98, 0.99, 0.995, 0.999)
MISS_LIMITS = (0.5, 0.3, 0.2, 0.15, 0.1, 0.05, 0.02, 0.01)
LOWEST_TARGET, HIGHEST_MISS_LIMIT = 0.5, 0.5


@dataclass(frozen=True)
class Option:
    """The figures of a goal's promise, without its tally, which grows with the square of the classes."""

    goal: Goal
    promised: bool
    decided: float
    accuracy: float | None
    most_missed: str | None  # the class that loses the largest share of its rows, among any that have a limit
    missed: float
    costs: Costs | None

    @classmethod
    def of(cls, promise: Promise) -> "Option":
        goal = promise.policy.goal
        limited = dict(goal.max_miss)
        lines = [line for line in promise.tally.by_class() if line.rows and (line.name in limited or not limited)]
        shares = {line.name: line.waved_through / line.rows for line in lines if line.waved_through}
        worst = max(shares, key=shares.__getitem__, default=None)
        missed = max(shares.values(), default=0.0)
        return cls(goal, promise.promised, promise.decided, promise.accuracy, worst, missed, promise.costs)

    def renamed(self, name_of: Callable[[str], str]) -> "Option":
        most_missed = self.most_missed and name_of(self.most_missed)
        return replace(self, goal=self.goal.renamed(name_of), most_missed=most_missed)


def varies_miss_limits(goal: Goal) -> bool:
    return bool(goal.max_miss) and goal.target is None


def other_goals(goal: Goal) -> list[Goal]:
    """From loose to strict, this one among them. The target varies or, if there is none, any miss limits."""
    if varies_miss_limits(goal):
        limits = {replace(goal, max_miss=tuple((label, limit) for label, _ in goal.max_miss)) for limit in MISS_LIMITS}
        return sorted({goal, *limits}, key=lambda other: [-limit for _, limit in other.max_miss])
    goals = {goal, *(replace(goal, target=target) for target in TARGETS)}
    if goal.has_costs and not goal.max_miss:
        goals.add(replace(goal, target=None, per_class=False))
    return sorted(goals, key=lambda other: other.target or 0)


def nearest_option(refused: Promise, promise_of: Callable[[Goal], Promise]) -> Option | None:
    """Ease whichever condition is in the way, a step at a time, until one can be promised."""
    promise = refused
    while promise.refusal and (eased := _eased(promise)):
        promise = promise_of(eased)
    return Option.of(promise) if promise.promised else None


def _eased(promise: Promise) -> Goal | None:
    goal, condition = promise.policy.goal, promise.refusal and promise.refusal.condition
    if isinstance(condition, Misses):
        label, limit = promise.tally.classes[condition.truth], _next_limit(condition.limit)
        if limit <= HIGHEST_MISS_LIMIT:
            return replace(goal, max_miss=tuple((dict(goal.max_miss) | {label: limit}).items()))
    elif condition and (target := round(1 - _next_limit(condition.limit), 6)) >= LOWEST_TARGET:
        return replace(goal, target=target)
    return None


def _next_limit(limit: float) -> float:
    """Steps of a tenth of a point below 1%, of a point below 20%, and of five points above."""
    limit = round(limit, 6)
    step = 0.001 if limit < 0.01 else 0.01 if limit < 0.2 else 0.05
    return round((math.floor(limit / step + 1e-6) + 1) * step, 6)
