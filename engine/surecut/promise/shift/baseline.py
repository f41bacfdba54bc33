"""Whether new rows clearly differ from those that checked the promise. It needs no labels.

Rows are compared on their confidence, their distance from the training rows, and the columns that the model uses. Each
such signal has a few bands, and each band's share of the new rows is tested against its share of the checked rows. In
a long file the slightest gap is significant, so a gap must also be wide enough to matter. A family of related rows
counts as one row, and however long a file is, it may have had the luck of a single period.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from surecut.classifiers.base import REJECTED, Training
from surecut.promise.answers import Answers
from surecut.promise.odd.association import dense_columns
from surecut.promise.shift.bands import CONFIDENCE, DISTANCE, EVERY_CLASS, FIRST_COLUMN, Bands
from surecut.promise.shift.prototypes import Prototypes
from surecut.runtime.state import Damaged, State, checked, checked_array, checked_items

MOST_ROWS = 10_000  # of either side are compared
FEWEST_ROWS = 10
MOST_WATCHED, MOST_MEASURED = 32, 24  # features: compared one by one, and in the distance
FALSE_ALARMS = 0.002  # for the bands of distance together, and as much again for all the others
# The gaps that matter, in shares of the rows.
CONFIDENCE_GAP, COLUMN_GAP, WEAK_COLUMN_GAP, NAMED_GAP = 0.15, 0.25, 0.5, 0.05
# Far rows must have become this many times as common, and the extra ones must be this share of the decided rows.
FAR_GROWTH, FAR_GAP = 1.5, 0.01
LUCK_CHANCE = 0.001  # that periods would differ as much by chance alone
LUCK_BOUND = 0.95  # an upper bound is taken, as a few periods may understate how much they vary
ROOM_TO_LEARN = 0.4  # if less of the training rows went unchecked, each half of the checked rows has prototypes too


class Observed(NamedTuple):
    """Some rows that the screen let through."""

    values: np.ndarray  # of the watched features
    labels: np.ndarray
    confidence: np.ndarray


@dataclass(frozen=True)
class Shift:
    features: tuple[int, ...] = ()  # that moved, the farthest first
    less_sure: bool = False
    far: bool = False  # whether too many rows are unlike the class that they were given

    def __bool__(self) -> bool:
        return bool(self.features) or self.less_sure or self.far


def rows_a_family(keys: np.ndarray, sampled_share: float = 1.0) -> float:
    """How many rows share a row's key, on average, in the table that these are a sample of."""
    counts = np.unique(keys, return_counts=True)[1]
    return 1 + float(counts @ (counts - 1)) / max(len(keys), 1) / sampled_share


@dataclass(frozen=True)
class Baseline:
    """The checked rows may be of two kinds, with and without relatives in training. Any mix of them is ordinary."""

    watched: np.ndarray  # int64 features
    measured: np.ndarray  # int64: the places among those that the distance is taken over
    prototypes: tuple[Prototypes, ...]  # which take the rows in turn
    bands: Bands
    shares: np.ndarray  # [kind, band]
    of_scope: np.ndarray  # [kind, band]: its share of the rows in its scope
    worth: np.ndarray  # [kind, band]: the independent rows behind each share
    luck: np.ndarray  # for each band, the correlation between rows of one period
    rows_a_family: float

    @classmethod
    def of(
        cls, training: Training, checked: Sequence[Answers], confidence: str, watched: np.ndarray, strong: np.ndarray
    ) -> Self:
        """The first answers are on rows without relatives in training. `training` may include the checked rows.

        `watched` lists features, the weightiest first; `strong` says of each if the model leans on it heavily.
        """
        watched, levels = watched[:MOST_WATCHED], training.features.levels
        measured = np.flatnonzero(levels[watched] == 0)[:MOST_MEASURED]
        learned = _apart(training, checked[0].rows) if len(measured) else []
        prototypes = tuple(_prototypes(each, watched[measured]) for each in learned)
        kinds, signals = [answers.take(_ordinary(answers)) for answers in checked], []
        for answers in kinds:
            values = dense_columns(replace(training.features, rows=answers.rows), watched)
            turns = np.full(len(answers), -1)
            for turn, each in enumerate(learned):
                turns[~np.isin(answers.rows, each.features.rows)] = turn
            marked = _new_categories_marked(values, levels[watched])
            observed = Observed(marked, answers.labels, answers.confidences[confidence])
            signals.append(_signals(observed, prototypes, measured, turns))
        gaps = np.where(strong[: len(watched)], COLUMN_GAP, WEAK_COLUMN_GAP)
        bands = Bands.of(signals[0], kinds[0].labels, levels[watched], CONFIDENCE_GAP, gaps)
        shares, of_scope, worth = np.zeros((3, len(kinds), len(bands)))
        for kind, answers in enumerate(kinds):
            inside, in_scope, rows = bands.counts(signals[kind], answers.labels)
            shares[kind], worth[kind] = inside / np.maximum(rows, 1), rows / _family_size(answers)
            of_scope[kind] = inside / np.maximum(in_scope, 1)
        luck, periods = _luck(bands, signals[0], kinds[0])
        worth /= 1 + worth * luck / periods
        return cls(watched, measured, prototypes, bands, shares, of_scope, worth, luck, _family_size(checked[0]))

    def compare(self, new: Observed, decided: np.ndarray, family_size: float) -> Shift:
        """`family_size` is how many of these rows count as one."""
        if len(decided) < FEWEST_ROWS or not len(bands := self.bands):
            return Shift()
        turns = np.arange(len(decided)) % max(len(self.prototypes), 1)
        inside, in_scope, rows = bands.counts(_signals(new, self.prototypes, self.measured, turns), new.labels)
        shares, worth = inside / np.maximum(rows, 1), rows / (family_size + rows * self.luck)
        is_far = bands.signal == DISTANCE
        bars = np.where(is_far, _bar(is_far.sum()), _bar((~is_far).sum()))
        rise, fall = (shares - self.shares).min(axis=0), (self.shares - shares).min(axis=0)
        gaps = np.maximum(np.where(bands.side >= 0, rise, 0), np.where(bands.side <= 0, fall, 0))
        half_a_row = np.minimum(0.5 * family_size / np.maximum(rows, 1), np.abs(shares - self.shares))
        nearer = shares - np.sign(shares - self.shares) * half_a_row
        gaps[(_surprise(self.shares, self.worth, nearer, worth) <= bars).any(axis=0)] = 0

        # A class that has only become more common has no more far rows for its size.
        usual, of_scope = self.of_scope.max(axis=0), inside / np.maximum(in_scope, 1)
        at_stake = bands.of_scope(new.labels[decided]) / max(decided.sum(), 1)
        far = is_far & (gaps > 0) & (of_scope >= FAR_GROWTH * usual)
        far &= (of_scope - usual) * at_stake > FAR_GAP * (1 - usual)
        wide = ~is_far & (gaps > bands.least_gap)
        shift = Shift(self._moved(gaps * wide), bool(wide[bands.signal == CONFIDENCE].any()), bool(far.any()))
        if shift and not shift.features:
            return replace(shift, features=self._moved(gaps * (gaps > NAMED_GAP)))
        return shift

    def _moved(self, gaps: np.ndarray) -> tuple[int, ...]:
        signals = self.bands.signal[np.argsort(-gaps, kind="stable")[: np.count_nonzero(gaps)]]
        return tuple(dict.fromkeys(self.watched[signals[signals >= FIRST_COLUMN] - FIRST_COLUMN].tolist()))

    def state(self) -> State:
        return {
            "watched": self.watched,
            "measured": self.measured,
            "prototypes": [each.state() for each in self.prototypes],
            "bands": self.bands.state(),
            "shares": self.shares,
            "of_scope": self.of_scope,
            "worth": self.worth,
            "luck": self.luck,
            "rows_a_family": self.rows_a_family,
        }

    @classmethod
    def restore(cls, state: State, features: int, classes: int) -> Self:
        watched = checked_array(state, "watched", np.int64, (None,), within=(0, features - 1))
        measured = checked_array(state, "measured", np.int64, (None,), within=(0, len(watched) - 1))
        saved = checked_items(state, "prototypes", dict)
        prototypes = tuple(Prototypes.restore(each, len(measured), classes) for each in saved)
        bands = Bands.restore(checked(state, "bands", dict), FIRST_COLUMN + len(watched), classes)
        shares = checked_array(state, "shares", np.float64, (None, len(bands)), within=(0, 1))
        of_scope = checked_array(state, "of_scope", np.float64, shares.shape, within=(0, 1))
        worth = checked_array(state, "worth", np.float64, shares.shape, within=(0, 1e18))
        luck = checked_array(state, "luck", np.float64, (len(bands),), within=(0, 1))
        if not len(shares) or not 1 <= checked(state, "rows_a_family", float) < math.inf:
            raise Damaged("baseline")
        return cls(watched, measured, prototypes, bands, shares, of_scope, worth, luck, state["rows_a_family"])


def _sample(rows: int, most: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, most), replace=False))


def _ordinary(answers: Answers) -> np.ndarray:
    places = np.arange(len(answers)) if answers.screened is None else np.flatnonzero(~answers.screened)
    return places[_sample(len(places), MOST_ROWS)]


def _family_size(answers: Answers) -> float:
    return 1.0 if answers.groups is None else rows_a_family(answers.groups)


def _apart(training: Training, checked_rows: np.ndarray) -> list[Training]:
    """Rows for prototypes to learn from, so that each checked row is as new to one set as a later row will be."""
    families = np.arange(len(training)) if training.groups is None else training.groups
    is_checked = np.zeros(families.max() + 1, bool)
    is_checked[families[np.isin(training.features.rows, checked_rows)]] = True
    left_out = [is_checked]
    if np.mean(~is_checked[families]) < ROOM_TO_LEARN:
        heads = np.random.default_rng(0).permutation(len(is_checked)) % 2 == 0
        left_out = [is_checked & heads, is_checked & ~heads]
    return [training.take(np.flatnonzero(~each[families])) for each in left_out if not each[families].all()]


def _prototypes(learned: Training, features: np.ndarray) -> Prototypes:
    sample = learned.take(_sample(len(learned), 4 * MOST_ROWS))
    return Prototypes.of(dense_columns(sample.features, features), sample.labels, len(learned.classes))


def _new_categories_marked(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """A category that only one checked row has stands for those that new rows will bring (Good and Turing)."""
    for place in np.flatnonzero(levels):
        _, codes, counts = np.unique(values[:, place], return_inverse=True, return_counts=True)
        values[counts[codes] == 1, place] = -1
    return values


def _signals(rows: Observed, prototypes: Sequence[Prototypes], measured: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """As Bands takes them. `turns` says which of the prototypes measure each row's distance."""
    signals = np.vstack([np.where(rows.labels == REJECTED, np.nan, rows.confidence), turns, rows.values.T])
    signals[np.isnan(signals)] = -np.inf
    signals[DISTANCE] = np.nan
    for turn, each in enumerate(prototypes):
        own = np.flatnonzero(turns == turn)
        signals[DISTANCE, own] = each.distances(rows.values[np.ix_(own, measured)], rows.labels[own])
    return signals


def _luck(bands: Bands, signals: np.ndarray, answers: Answers) -> tuple[np.ndarray, int]:
    """For each band, the most that any band of its signal varied between periods; and how many periods there were.

    The confidences also vary between the models of the splits, and the final model is one more such.
    """
    periods, models = [], [] if answers.splits is None else [answers.splits]
    if len(answers) and answers.times is not None and answers.periods:
        periods = [answers.periods.of_row, np.unique(np.floor(answers.times), return_inverse=True)[1]]
    luck = np.zeros(len(bands))
    for band, (inside, _) in enumerate(bands.members(signals, answers.labels)):
        counted = ~np.isnan(signals[bands.signal[band]])
        for units in periods + models if bands.signal[band] == CONFIDENCE else periods:
            luck[band] = max(luck[band], _correlation(inside[counted], units[counted]))
    same_scope = (bands.scope[:, None] == bands.scope) | (bands.scope == EVERY_CLASS)
    luck = (((bands.signal[:, None] == bands.signal) & same_scope) * luck).max(axis=1, initial=0)
    # Where most columns vary between periods, a signal that did not may only have been spared so far.
    if (of_columns := bands.signal >= FIRST_COLUMN).any():
        luck = np.maximum(luck, np.median(luck[of_columns]))
    return luck, max([1, *(len(np.unique(units)) for units in periods[:1] + models)])


def _correlation(inside: np.ndarray, units: np.ndarray) -> float:
    """Between rows of one unit, or 0 if the units differ no more than chance allows."""
    from scipy.special import chdtrc, chdtri

    rows, hits = np.bincount(units), np.bincount(units, inside)
    rows, hits, share = rows[rows > 0], hits[rows > 0], inside.mean() if len(inside) else 0
    if not 1 < len(rows) < len(inside) or not 0 < share < 1:
        return 0.0
    scatter, freedom = ((hits - rows * share) ** 2 / rows).sum() / (share * (1 - share)), len(rows) - 1
    if chdtrc(freedom, scatter) > LUCK_CHANCE:
        return 0.0
    scatter *= freedom / chdtri(freedom, LUCK_BOUND)
    return min(1.0, (scatter - freedom) / max(len(inside) - rows @ rows / len(inside) - freedom, 1))


def _bar(tests: int) -> float:
    """The surprise that chance reaches in any of so many tests no more often than FALSE_ALARMS."""
    return NormalDist().inv_cdf(FALSE_ALARMS / 2 / max(tests, 1)) ** 2 / 2


def _surprise(old: np.ndarray, old_rows: np.ndarray, new: np.ndarray, new_rows: np.ndarray) -> np.ndarray:
    """The log-likelihood ratio of two shares against one. Unlike a z-score, it stays sound for rare bands."""
    both = (old * old_rows + new * new_rows) / np.maximum(old_rows + new_rows, 1e-9)

    def divergence(share: np.ndarray) -> np.ndarray:
        sides = (share, both), (1 - share, 1 - both)
        return np.sum([own * np.log(own.clip(min=1e-12) / common.clip(min=1e-12)) for own, common in sides], axis=0)

    return old_rows * divergence(old) + new_rows * divergence(new)
