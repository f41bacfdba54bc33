"""A goal's miss limits and costs belong to one label column, and to the classes that a run has."""

from collections.abc import Collection
from dataclasses import replace

from surecut.promise.goal import NO_GOAL, Goal


def with_amounts(goal: Goal, source: Goal = NO_GOAL) -> Goal:
    """This goal's target, with another's miss limits and costs."""
    return replace(source, target=goal.target, per_class=goal.per_class)


def within(goal: Goal, classes: Collection[str]) -> Goal:
    """Without what it says of other classes."""
    max_miss, costs = (tuple(pair for pair in each if pair[0] in classes) for each in (goal.max_miss, goal.costs))
    return replace(goal, max_miss=max_miss, costs=costs)
