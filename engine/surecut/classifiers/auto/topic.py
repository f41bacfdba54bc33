"""The rule that finds a message about something else than the training messages.

Chances cannot tell: they add up to 1 however little any class suits. The text voters' own scores can. A message is
off the topic if no class claims it firmly, or if it is much less like the training messages than nearly any of them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from surecut.classifiers.auto.blend import Blend
from surecut.classifiers.auto.registry import VOTERS
from surecut.runtime.state import Damaged, State, checked_array
from surecut.table.features import Features

FEWEST_ROWS = 50
LEAST_TEXT_SHARE = 0.5  # of the blend; with less, the other columns can decide a row
# Weak claims cost at most this share of ordinary rows, and only where such rows are often answered wrongly anyway.
MOST_UNCLAIMED, LEAST_ERRORS = 0.1, 0.25
LOW_LIKENESS, LIKENESS_MARGIN = 0.005, 0.8  # a quantile, and the part of it that is still ordinary
LEAST_LIKENESS = 0.02  # below it an answer is a guess, however many training rows were as strange
NO_BAR = -1e9

Signals = dict[str, np.ndarray]


def _readers(blend: Blend) -> list[str]:
    return [name for name in blend.weights if VOTERS[name].reads_text]


def _measures(blend: Blend, signals: Signals) -> np.ndarray:
    """[measure, row]: the firmest claim, then the likeness by each text voter."""
    readers = _readers(blend)
    # By the usual weights, as the blend's own may rest on a signal that only compares classes.
    claims = sum(Blend({name: np.array(VOTERS[name].usual_weights) for name in readers}).parts(signals).values())
    return np.array([np.max(claims, axis=1), *(signals[name][-1].max(axis=1) for name in readers)])


def _has_message(features: Features) -> np.ndarray:
    sizes = [messages.wordings.sizes[messages.codes[features.rows]] for messages in features.prose]
    return np.any(sizes, axis=0) if sizes else np.zeros(len(features), bool)


@dataclass(frozen=True)
class Topic:
    bars: np.ndarray  # for each measure

    @classmethod
    def of(cls, blend: Blend, signals: Signals, features: Features, wrong: np.ndarray, growth: float) -> Self | None:
        """From answers out of fold. None if the answers do not rest on messages.

        The model will learn from `growth` times as many rows as the folds held, and so leave fewer unclaimed.
        """
        readers, rows = _readers(blend), np.flatnonzero(_has_message(features))
        if len(rows) < FEWEST_ROWS:
            return None
        if sum(share for name, share in blend.shares(signals).items() if name in readers) < LEAST_TEXT_SHARE:
            return None
        claims, *likenesses = _measures(blend, signals)[:, rows]
        weak = sum(float(np.dot(VOTERS[name].usual_weights, VOTERS[name].weak_claims)) for name in readers)
        order = np.argsort(claims, kind="stable")[: int(MOST_UNCLAIMED * min(growth, 4) ** 0.5 * len(rows))]
        errors = wrong[rows][order].cumsum() / np.arange(1, len(order) + 1)
        doubtful = claims[order][errors >= LEAST_ERRORS]
        low = np.maximum(LIKENESS_MARGIN * np.quantile(likenesses, LOW_LIKENESS, axis=1), LEAST_LIKENESS)
        return cls(np.append(min(weak, doubtful.max(initial=NO_BAR)), low))

    def excludes(self, blend: Blend, signals: Signals, features: Features) -> np.ndarray:
        return (_measures(blend, signals) < self.bars[:, None]).any(axis=0) & _has_message(features)

    def state(self) -> State:
        return {"bars": self.bars}

    @classmethod
    def restore(cls, state: State, blend: Blend) -> Self:
        if not (readers := _readers(blend)):
            raise Damaged("topic")
        return cls(checked_array(state, "bars", np.float64, (1 + len(readers),)))
