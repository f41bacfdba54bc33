"""The cheapest way to finish: how many of the least sure rows to answer, and how many more to draw for the audit.

It trusts the model's doubts. If they are wrong the review takes longer, and what it guarantees stays true.
"""

import math
from dataclasses import dataclass

import numpy as np

from surecut.promise.conditions import Condition
from surecut.review.audit import AuditEvidence, concerns, credit, loss
from surecut.review.betting import STAKES

MOST_ROWS = 2000  # evenly spaced rows stand for the others
CUTS = np.append(0, np.geomspace(0.002, 1, 40))  # shares of the rows that might be answered
DRAW_COST = 1.1  # in unsure rows, which teach more and are never asked for in vain
STAKES_THAT_PAY = 0.6  # the mean wealth over the stakes, as a share of the best one's


@dataclass(frozen=True)
class Forecast:
    unsure: int
    draws: int

    @property
    def answers(self) -> int:
        return self.unsure + self.draws


@dataclass(frozen=True)
class Outlook:
    """Some rows that are still open, the least sure first."""

    answers: np.ndarray
    chances: np.ndarray  # of being wrong
    weights: np.ndarray  # in an audit
    rows: int  # that they stand for
    labelled: np.ndarray  # how many of the file's other rows are of each class, or are expected to be

    def cheapest(self, conditions: list[Condition], risk: float, so_far: tuple[AuditEvidence, ...] = ()) -> Forecast:
        if not len(self.answers):
            return Forecast(self.rows, 0)
        cuts = np.unique(np.round(CUTS * len(self.answers)).astype(int))
        shares = np.zeros(len(cuts))
        for place, condition in enumerate(conditions):
            shares = np.maximum(shares, self._share_to_draw(condition, cuts, risk, so_far[place] if so_far else None))
        unsure = cuts * self.rows / len(self.answers)
        draws = shares * (self.rows - unsure)
        best = np.argmin(unsure + DRAW_COST * draws)
        return Forecast(round(unsure[best]), math.ceil(draws[best]))

    def _share_to_draw(
        self, condition: Condition, cuts: np.ndarray, risk: float, so_far: AuditEvidence | None
    ) -> np.ndarray:
        """For each cut, of the rows after it."""
        own, losses = concerns(condition, self.answers), self._expected_losses(condition)

        def after(values: np.ndarray) -> np.ndarray:
            sums = np.cumsum(values[..., ::-1], axis=-1)[..., ::-1] * self.rows / len(self.answers)
            return np.concatenate([sums, np.zeros((*sums.shape[:-1], 1))], axis=-1)[..., cuts]

        if_answered = credit(condition, self.answers, False)
        by_people = self.labelled @ credit(condition, np.arange(len(self.labelled)), False) + after(if_answered)[0]
        allowed = by_people + after(credit(condition, self.answers, True) - if_answered)
        loss_left, weight = after(losses), after(own * self.weights)
        bites = STAKES[:, None] / self.weights
        drag = after(losses * self.weights * (-np.log1p(-bites) - bites))
        needed = np.full(drag.shape, -math.log(risk * STAKES_THAT_PAY))
        if so_far:
            needed -= so_far.draws.log_gains(so_far.found + loss_left[0] - loss_left + allowed).sum(axis=-1).T
        # Drawing a share s gains about -log(1 - s) times this, as each draw tells more when fewer rows are left.
        gain = STAKES[:, None] * (allowed - loss_left) - drag
        gain *= after(own * 1.0) / np.maximum(weight, 1e-9)
        turns = np.where(gain > 1e-9, needed / np.maximum(gain, 1e-9), np.inf)
        return np.where(weight > 0, -np.expm1(-np.where(needed > 0, turns, 0).min(axis=0)), 0)

    def _expected_losses(self, condition: Condition) -> np.ndarray:
        """A wrong row is taken to be of another class in proportion to that class's size."""
        given, places = np.unique(self.answers, return_inverse=True)
        truth, sizes = np.arange(len(self.labelled)), self.labelled + 1.0
        if_wrong = loss(condition, truth, given[:, None]) @ sizes / np.maximum(sizes.sum() - sizes[given], 1)
        return self.chances * if_wrong[places]
