from itertools import permutations

import numpy as np
import pytest

from surecut.review.audit import drawn_order, risk_of_attempt
from surecut.review.betting import Draws


def test_the_bets_are_fair_over_every_order_of_drawing():
    losses, weights = np.array([1, 0, 0.3, 0, 1.0]), np.array([1, 1, 2, 5, 3.0])
    mean_wealth = 0.0
    for order in map(list, permutations(range(5))):
        chance = np.prod(weights[order] / weights[order][::-1].cumsum()[::-1])
        draws = Draws(losses[order], weights[order], weights.sum())
        mean_wealth += chance * np.exp(draws.log_gains(losses.sum()).cumsum(axis=1))
    np.testing.assert_allclose(mean_wealth, 1)


def test_rows_are_drawn_in_proportion_to_their_weights():
    random, weights = np.random.default_rng(0), np.array([1.0, 3, 6])
    firsts = [drawn_order(weights, random)[0] for _ in range(3000)]
    np.testing.assert_allclose(np.bincount(firsts) / 3000, weights / 10, atol=0.03)


@pytest.mark.parametrize("errors_are_doubted", [True, False])
def test_the_true_total_is_seldom_rejected_at_any_stop_and_a_false_one_is(errors_are_doubted):
    random, losses = np.random.default_rng(1), (np.arange(600) < 30).astype(float)
    weights = np.where(np.arange(600) % 300 < 60 if errors_are_doubted else np.arange(600) > 480, 5.0, 1.0)
    orders = [drawn_order(weights, random)[:550] for _ in range(600)]
    audits = [Draws(losses[order], weights[order], weights.sum()) for order in orders]
    assert np.mean([draws.show_less_than(30, 0.05) for draws in audits]) <= 0.06
    assert np.mean([draws.show_more_than(30, 0.05) for draws in audits]) <= 0.06
    assert np.mean([draws.show_less_than(70, 0.05) for draws in audits]) > 0.95
    assert np.mean([draws.show_more_than(15, 0.05) for draws in audits]) > 0.95


def test_all_attempts_together_keep_to_the_risk():
    assert 0.0499 < sum(map(risk_of_attempt, range(1, 1000))) <= 0.05
