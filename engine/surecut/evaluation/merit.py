"""Which of several runs serves their goal best."""

import math

from surecut.evaluation.result import RunResult
from surecut.promise.certify import Calibration
from surecut.promise.goal import Goal
from surecut.promise.promise import make_promise


def merit(result: RunResult) -> tuple[float, float]:
    """More is better. By the tested rows alone, as picking by locked-away rows would weaken the promise they check."""
    return _for_goal(result, result.spec.goal), (result.accuracy or 0) * result.answered


def _for_goal(result: RunResult, goal: Goal) -> float:
    if goal.has_costs or goal.max_miss or goal.per_class:
        trial = make_promise(Calibration(result.tested), goal, result.default_confidence, result.tested, None)
        if not trial.promised:
            return -math.inf
        return -trial.costs.policy.mean if trial.costs else trial.decided
    estimate = result.curve().loosest_at(goal.target) if goal.target else None
    return estimate.surviving if estimate else 0
