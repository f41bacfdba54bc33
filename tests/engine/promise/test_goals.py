"""Miss limits and costs, against a recount and against the best that the true chances allow."""

import numpy as np
import pytest
from scipy.stats import binom

from surecut.promise.answers import Answers
from surecut.promise.certify import Calibration
from surecut.promise.conditions import conditions_of
from surecut.promise.goal import Goal
from surecut.promise.promise import make_promise
from surecut.promise.refusal import Obstacle
from surecut.runtime.errors import SurecutError

CLASSES = ("late", "pays")


def loans(rows, seed=0, confidence="chance"):
    """Answers that know the true chance of `late`, and that chance."""
    rng = np.random.default_rng(seed)
    chance = 1 / (1 + np.exp(1.5 - 2 * rng.normal(size=rows)))
    truth, labels = (rng.random(rows) > chance).astype(np.int32), (chance < 0.5).astype(np.int32)
    sure = np.maximum(chance, 1 - chance)
    values = sure if confidence == "chance" else 40 * sure**3
    return Answers(CLASSES, np.arange(rows), truth, labels, {confidence: values}), chance


def promise_of(answers, goal):
    return make_promise(Calibration(answers), goal, next(iter(answers.confidences)), answers, None)


@pytest.mark.parametrize("confidence", ["chance", "size"])
@pytest.mark.parametrize(("miss", "review"), [(20, 1), (5, 0.3), (1, 0.2), (3, 10)])
def test_the_policy_costs_about_what_the_true_chances_allow(miss, review, confidence):
    promise = promise_of(loans(5000, 0, confidence)[0], Goal(costs={"late": miss}, review_cost=review))
    new, chance = loans(50_000, 1, confidence)
    given, decided = new.under(promise.policy)
    cost = np.where(decided, np.where(given == 0, 1 - chance, miss * chance), review).mean()
    assert cost < 1.02 * np.minimum(review, np.minimum(1 - chance, miss * chance)).mean()


def test_the_savings_are_those_of_a_recount():
    answers = loans(3000)[0]
    promise = promise_of(answers, Goal(costs={"late": 20}, review_cost=0.8))
    (_, false_alarms), costs = promise.tally.confusion[:, 0], promise.costs
    cost = (20 * promise.tally.confusion[0, 1] + false_alarms + 0.8 * promise.tally.review.sum()) / 3000
    assert costs.policy.mean == pytest.approx(cost) and promise.policy.switches
    assert (costs.constant_class, costs.constant) == ("late", (answers.truth == 1).mean())
    assert costs.saved_on_reviewing.low < 0.8 - cost < costs.saved_on_reviewing.high


@pytest.mark.parametrize("others", [{}, {"target": 0.85}, {"target": 0.8, "per_class": True}, {"costs": {"late": 2}}])
def test_every_condition_passes_its_binomial_test_and_little_is_wasted(others):
    answers, goal = loans(4000)[0], Goal(max_miss={"late": 0.05}, **others)
    tally = promise_of(answers, goal).tally
    late, missed = (answers.truth == 0).sum(), tally.confusion[0, 1]
    assert binom.cdf(missed, late, 0.05) <= 0.05 and missed > 0.025 * late
    assert conditions_of(goal, CLASSES)[-1].rows_of(tally) == (late, missed)
    assert (
        binom.cdf(tally.decided_rows - tally.confusion.trace(), tally.decided_rows, 1 - (goal.target or 0)) <= 0.05
        or not goal.target
    )


def test_a_miss_limit_of_five_percent_takes_59_rows_of_the_class():
    refusal = promise_of(loans(150)[0], Goal(max_miss={"late": 0.05})).refusal
    assert (refusal.cause, refusal.needed) == (Obstacle.TOO_FEW_ROWS, 59) and refusal.available < 59


@pytest.mark.parametrize(
    ("goal", "cause"),
    [
        ({"max_miss": {"late": 5}}, "For 5%, give 0.05"),
        ({"max_miss": {"late": 0}}, "none is missed"),
        ({"costs": {"late": -1}}, "A cost must be"),
        ({"review_cost": float("nan")}, "A cost must be"),
        ({"costs": {"lost": 2}}, "names the class 'lost'"),
    ],
)
def test_a_bad_goal_names_its_cause(goal, cause):
    with pytest.raises(SurecutError, match=cause):
        promise_of(loans(50)[0], Goal(**goal))
