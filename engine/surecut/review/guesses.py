"""What a model makes of a file's rows, and how far its doubts can be believed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from surecut.classifiers.shortlist import Shortlist
from surecut.review.audit import drawn_order

LEAST_DOUBT = 1e-4
# Every so many rows, the queue asks for one in proportion to its doubt. Those show how good the surer answers are.
PROBE_EVERY = 6
PIVOT, PRIOR_SPREADS = -1.0, np.array([0.4, 0.15])  # of a correction's shift and slope, in log odds
NO_CORRECTION = np.zeros(2)


@dataclass(frozen=True)
class Guesses:
    answers: np.ndarray  # int32 for each row of the file; negative where it gives none, or may not decide the row
    doubt: np.ndarray  # about the chance that the answer is wrong; 1 without one
    likeliest: Shortlist
    by_doubt: np.ndarray  # the rows that it had not learned from, the least sure first
    to_ask: np.ndarray  # the same rows, in the order that teaches it most

    @classmethod
    def of(
        cls, answers: np.ndarray, doubt: np.ndarray, likeliest: Shortlist, rows: np.ndarray, random: np.random.Generator
    ) -> Self:
        doubt = np.where(answers < 0, 1, doubt.clip(LEAST_DOUBT, 1 - LEAST_DOUBT))
        rows = random.permutation(rows)
        by_doubt = rows[np.argsort(-doubt[rows], kind="stable")]
        turns = np.arange(len(rows))
        probed = (np.argsort(drawn_order(doubt[by_doubt], random)) + 1) * (PROBE_EVERY - 1)
        return cls(answers, doubt, likeliest, by_doubt, by_doubt[np.argsort(np.minimum(turns, probed), kind="stable")])


def doubt_by_rank(confidence: np.ndarray) -> np.ndarray:
    """For a confidence that is no chance: a usual spread of doubts, which answers will correct."""
    _, places, counts = np.unique(-confidence, return_inverse=True, return_counts=True)
    return 0.5 * ((counts.cumsum() - counts / 2)[places] / len(confidence)) ** 4


def _terms(doubt: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    doubt = doubt.clip(LEAST_DOUBT, 1 - LEAST_DOUBT)
    log_odds = np.log(doubt / (1 - doubt))
    return log_odds, np.column_stack([np.ones(len(doubt)), log_odds - PIVOT])


def corrected(doubt: np.ndarray, correction: np.ndarray) -> np.ndarray:
    log_odds, terms = _terms(doubt)
    return 1 / (1 + np.exp(-(log_odds + terms @ correction).clip(-30, 30)))


def fitted_correction(doubt: np.ndarray, wrong: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """A logistic regression of the errors on the doubts, by Newton's method with short steps."""
    terms, correction, stiffness = _terms(doubt)[1], prior.copy(), PRIOR_SPREADS**-2
    for _ in range(12):
        chances = corrected(doubt, correction)
        slope = terms.T @ (wrong - chances) - stiffness * (correction - prior)
        step = np.linalg.solve((terms.T * (chances * (1 - chances))) @ terms + np.diag(stiffness), slope)
        correction += step / max(1, 2 * np.abs(step).max())
        if np.abs(step).max() < 1e-3:
            break
    return correction
