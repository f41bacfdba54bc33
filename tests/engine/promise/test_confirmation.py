import numpy as np
import pytest
from scipy.stats import binom

from surecut.promise.answers import Tally
from surecut.promise.confirmation import Standing, confirm
from surecut.promise.goal import Goal

CLASSES = ("a", "b")


def tally(confusion):
    return Tally(CLASSES, np.array(confusion), np.zeros(2, int), np.zeros(2, int))


@pytest.mark.parametrize("rows", [0, 2, 28, 29, 100])
def test_the_standing_is_that_of_two_binomial_tests(rows):
    for wrong in range(rows + 1):
        expected = Standing.TOO_FEW
        if binom.cdf(wrong, rows, 0.1) <= 0.05:
            expected = Standing.CONFIRMED
        elif binom.sf(wrong - 1, rows, 0.1) <= 0.05:
            expected = Standing.FAILED
        assert confirm(Goal(0.9), CLASSES, tally([[rows - wrong, 0], [wrong, 0]])).standing is expected


def test_a_promise_for_each_class_is_checked_for_each():
    failed = confirm(Goal(0.9, True), CLASSES, tally([[190, 10], [0, 0]]))
    assert (failed.standing, failed.short_classes) == (Standing.FAILED, (1,))
    assert confirm(Goal(0.9, True), CLASSES, tally([[190, 0], [0, 10]])).standing is Standing.TOO_FEW
    assert confirm(Goal(0.9, True), CLASSES, tally([[190, 0], [0, 40]])).standing is Standing.CONFIRMED


def test_a_miss_limit_counts_the_rows_of_its_class():
    goal = Goal(0.8, max_miss={"b": 0.05})
    standings = [
        confirm(goal, CLASSES, tally([[500, 0], of_b])).standing for of_b in ([0, 59], [0, 58], [0, 0], [8, 50])
    ]
    assert standings == [Standing.CONFIRMED, Standing.TOO_FEW, Standing.TOO_FEW, Standing.FAILED]


def test_a_family_counts_as_one_row():
    assert confirm(Goal(0.9), CLASSES, tally([[100, 0], [0, 0]]), rows_a_family=5).standing is Standing.TOO_FEW
    assert confirm(Goal(0.9), CLASSES, tally([[80, 0], [20, 0]]), rows_a_family=5).standing is Standing.TOO_FEW
