import numpy as np
import pytest
from scipy.stats import binom

from surecut.promise.answers import Tally
from surecut.promise.confirmation import Standing, confirm
from surecut.promise.goal import Goal


def tally(confusion):
    return Tally(("a", "b"), np.array(confusion), np.zeros(2, int), np.zeros(2, int))


@pytest.mark.parametrize("rows", [0, 2, 28, 29, 100])
def test_the_standing_is_that_of_two_binomial_tests(rows):
    for wrong in range(rows + 1):
        expected = Standing.TOO_FEW
        if binom.cdf(wrong, rows, 0.1) <= 0.05:
            expected = Standing.CONFIRMED
        elif binom.sf(wrong - 1, rows, 0.1) <= 0.05:
            expected = Standing.FAILED
        assert confirm(Goal(0.9), tally([[rows - wrong, 0], [wrong, 0]])).standing is expected


def test_a_promise_for_each_class_is_checked_for_each():
    failed = confirm(Goal(0.9, True), tally([[190, 10], [0, 0]]))
    assert (failed.standing, failed.short_classes) == (Standing.FAILED, (1,))
    assert confirm(Goal(0.9, True), tally([[190, 0], [0, 10]])).standing is Standing.TOO_FEW
    assert confirm(Goal(0.9, True), tally([[190, 0], [0, 40]])).standing is Standing.CONFIRMED


def test_a_family_counts_as_one_row():
    assert confirm(Goal(0.9), tally([[100, 0], [0, 0]]), rows_a_family=5).standing is Standing.TOO_FEW
    assert confirm(Goal(0.9), tally([[80, 0], [20, 0]]), rows_a_family=5).standing is Standing.TOO_FEW
