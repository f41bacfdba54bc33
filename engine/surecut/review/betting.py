"""Bets on the total loss of some rows, which are drawn one by one without replacement.

Each row has a loss from 0 to 1, and is drawn with a chance in proportion to its weight, which is at least 1. If the
total is as claimed, each bet is fair, so by Ville's inequality the chance that wealth ever reaches 1 / risk is at most
that risk. The stakes are fixed, and wealth is averaged over them. It moves one way with the claimed total, so one
sequence of draws tests every total at once.
"""

from dataclasses import dataclass

import numpy as np

STAKES = np.array([0.3, 0.6, 0.8])  # that the total is lower: the share of wealth that one full loss takes
STAKES_AGAINST = np.array([0.5, 2, 8])  # that it is higher, in multiples of the claimed mean loss
MOST_STAKE = 0.9


@dataclass(frozen=True)
class Draws:
    losses: np.ndarray
    weights: np.ndarray
    total_weight: float  # of all the rows, drawn or not
    # For each draw, the sums over the rows that had left the draw in another way by then.
    loss_gone: np.ndarray | float = 0.0
    weight_gone: np.ndarray | float = 0.0

    def _fair_prices(self, total: float | np.ndarray) -> np.ndarray:
        """What each draw's loss over its weight comes to on average, if the losses add up to `total`."""
        losses_before, weight_before = (np.cumsum(each) - each for each in (self.losses, self.weights))
        left = np.maximum(np.asarray(total)[..., None] - losses_before - self.loss_gone, 0)
        return left / np.maximum(self.total_weight - weight_before - self.weight_gone, self.weights)

    def log_gains(self, total: float | np.ndarray) -> np.ndarray:
        """[..., stake, draw], of the bets that the total is lower."""
        surprises = self._fair_prices(total) - self.losses / self.weights
        return np.log1p(STAKES[:, None] * surprises[..., None, :])

    def show_less_than(self, total: float, risk: float) -> bool:
        return _ever_rich(self.log_gains(total), risk)

    def show_more_than(self, total: float, risk: float) -> bool:
        if self.losses.sum() + np.max(self.loss_gone, initial=0) > total:
            return True
        stakes = np.minimum(STAKES_AGAINST * total / self.total_weight, MOST_STAKE)
        returns = self.losses / self.weights / np.maximum(self._fair_prices(total), 1e-12)
        return _ever_rich(np.log1p(stakes[:, None] * (returns - 1)), risk)


def _ever_rich(log_gains: np.ndarray, risk: float) -> bool:
    wealth = np.exp(np.minimum(log_gains.cumsum(axis=1), 100)).mean(axis=0)
    return bool((wealth >= 1 / risk).any())
