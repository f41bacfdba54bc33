"""How much a classifier's answers depend on each column, whatever the algorithm.

Each column in turn is shuffled among some held-out rows, and the rows are answered again. A column that others can
stand in for costs little when shuffled, so it counts as idle only if it does not go with the class by itself either.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from surecut.classifiers.base import REJECTED, Classifier, Training
from surecut.promise.odd.association import balanced_sample, dense_columns, measure_association
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged, State, checked, checked_array, checked_items, optional
from surecut.table.features import Features
from surecut.table.schema import Schema

MOST_COLUMNS = 40
# All the shuffles together ask for twice as many answers as there were training rows, within these bounds.
FEWEST_ANSWERS, MOST_ANSWERS, MOST_CELLS = 6000, 20_000, 1_000_000
FEWEST_ROWS, MOST_ROWS = 100, 2000
ENOUGH_ROWS, MOST_CLASSIFIERS = 250, 5
LIKELY, CLEAR = 1.5, 2.5  # standard errors: to be shown, and to count as used
LEAST_IMPORTANCE = 0.01
ONE_WAY = 0.6  # the share of a number's effect on a class that must go one way, net, for it to have a direction
# New values are common in a category once this share, and this many, of the held-out rows have one.
COMMON_SHARE, COMMON_ROWS = 0.01, 5


class HeldOut(NamedTuple):
    classifier: Classifier
    learned: Training
    rows: Training  # that it did not learn from


@dataclass(frozen=True)
class Driver:
    column: str
    importance: float  # the share of its skill that the model loses when the column is shuffled; 0 if within noise
    favours: int | None = None  # a class, by position; None if the column has no single direction
    value: str | None = None  # the category that favours it; None if higher numbers do


@dataclass(frozen=True)
class Reliance:
    """The arrays have a flag for each feature. One that is neither used nor idle could not be told."""

    drivers: tuple[Driver, ...]  # the most important first
    used: np.ndarray
    idle: np.ndarray
    open: np.ndarray  # categories in which held-out rows often had a value that training lacked

    def ranked(self, schema: Schema) -> np.ndarray:
        """The features that are used, the most important first; if none is known to be, those that were measured."""
        ranks = {driver.column: rank for rank, driver in enumerate(self.drivers)}
        rank_of = np.array([ranks.get(source, len(ranks)) for source in schema.sources])
        chosen = np.flatnonzero(self.used if self.used.any() else rank_of < len(ranks))
        return chosen[np.argsort(rank_of[chosen], kind="stable")]

    def state(self) -> State:
        drivers = [
            {"column": each.column, "importance": each.importance, "favours": each.favours, "value": each.value}
            for each in self.drivers
        ]
        return {"drivers": drivers, "used": self.used, "idle": self.idle, "open": self.open}

    @classmethod
    def restore(cls, state: State, schema: Schema, classes: int) -> Self:
        def driver(saved: State) -> Driver:
            column, importance = checked(saved, "column", str), checked(saved, "importance", float)
            favours = optional(saved, "favours", int)
            if column not in schema.sources or not 0 <= importance <= 1 or not 0 <= (favours or 0) < classes:
                raise Damaged("drivers")
            return Driver(column, importance, favours, optional(saved, "value", str))

        used, idle, is_open = (checked_array(state, key, bool, schema.levels.shape) for key in ("used", "idle", "open"))
        return cls(tuple(map(driver, checked_items(state, "drivers", dict))), used, idle, is_open)


def features_by_column(schema: Schema, features: Sequence[int]) -> dict[str, np.ndarray]:
    """The columns behind these features, in their order, each with all of its own."""
    if schema.sparse:
        return {schema.sources[feature]: np.array([feature]) for feature in features}
    sources = np.array(schema.sources, object)
    return {name: np.flatnonzero(sources == name) for name in dict.fromkeys(sources[list(features)])}


def measure_reliance(held_out: Iterator[HeldOut], schema: Schema, job: Job) -> Reliance:
    """Several classifiers, each with its own rows, may stand for one; they are taken until there are enough rows."""
    first = next(held_out)
    association = measure_association(first.learned)
    ranked = np.argsort(-association.strength, kind="stable")[: np.isfinite(association.strength).sum()]
    columns = dict(list(features_by_column(schema, [*schema.texts, *ranked.tolist()]).items())[:MOST_COLUMNS])
    answers = min(np.clip(2 * len(first.learned), FEWEST_ANSWERS, MOST_ANSWERS), MOST_CELLS // len(schema.levels))
    sample = _ShuffledRows(chain([first], held_out), int(np.clip(answers // len(columns), FEWEST_ROWS, MOST_ROWS)), job)
    drivers, used, idle = [], association.found.copy(), association.ruled_out.copy()
    for name, places in columns.items():
        after = sample.answered(places)
        importance = sample.importance(after, LIKELY)
        if sample.importance(after, CLEAR) >= LEAST_IMPORTANCE or used[places].any():
            used[places], idle[places] = True, False
        if idle[places].all():
            importance = 0.0
        has_values = len(places) == 1 and places[0] not in schema.texts
        direction = sample.direction(after, places[0], schema) if importance and has_values else ()
        drivers.append(Driver(name, importance, *direction))
    unmeasured = np.setdiff1d(np.flatnonzero(idle), np.concatenate(list(columns.values())))
    if len(unmeasured) and sample.importance(sample.answered(unmeasured), CLEAR) >= LEAST_IMPORTANCE:
        idle[unmeasured] = False
    drivers.sort(key=lambda driver: -driver.importance)
    # Where no column seems to matter, none can be told from the others.
    return Reliance(tuple(drivers), used, idle & used.any(), _open_categories(first))


def _open_categories(held_out: HeldOut) -> np.ndarray:
    learned, asked = held_out.learned.features, held_out.rows.features
    is_open = np.zeros(len(learned.levels), bool)
    for place in np.flatnonzero(learned.levels):
        codes, seen = learned.matrix[learned.rows, place], np.zeros(learned.levels[place], bool)
        seen[codes[codes >= 0].astype(np.intp)] = True
        codes = asked.matrix[asked.rows, place]
        new = np.count_nonzero(~seen[codes[codes >= 0].astype(np.intp)])
        is_open[place] = new >= max(COMMON_ROWS, COMMON_SHARE * len(asked))
    return is_open


class _ShuffledRows:
    """Held-out rows, the classes weighing alike. An answer is a row of chances, one for each class."""

    def __init__(self, held_out: Iterator[HeldOut], size: int, job: Job) -> None:
        self._job, rng = job, np.random.default_rng(0)
        self._parts: list[tuple[Classifier, Training]] = []
        room = size
        for each in held_out:
            self._parts.append((each.classifier, each.rows.take(balanced_sample(each.rows.labels, room, rng))))
            room -= len(self._parts[-1][1])
            if size - room >= min(0.75 * size, ENOUGH_ROWS) or len(self._parts) == MOST_CLASSIFIERS:
                break
        first = self._parts[0][1]
        rows = np.concatenate([part.features.rows for _, part in self._parts])
        self._features = replace(first.features, rows=rows)
        self._truth, self._classes = np.concatenate([part.labels for _, part in self._parts]), len(first.classes)
        self._donors = rng.permutation(len(rows))
        labels, confidence = self._predict(self._features)
        self._ladder, self._errors = np.sort(confidence), np.mean(labels != self._truth)
        self._before = self._chances(labels, confidence)

    def _predict(self, asked: Features) -> tuple[np.ndarray, np.ndarray]:
        self._job.check()
        labels, confidence, start = [], [], 0
        for classifier, part in self._parts:
            predictions = classifier.predict(asked.take(slice(start, start + len(part))), self._job)
            labels.append(predictions.labels)
            confidence.append(next(iter(predictions.confidences.values())))
            start += len(part)
        return np.concatenate(labels), np.concatenate(confidence)

    def _chances(self, labels: np.ndarray, confidence: np.ndarray) -> np.ndarray:
        """A confidence need not be a probability, so the chance of an error is taken to fall evenly with its rank."""
        ends = np.searchsorted(self._ladder, confidence) + np.searchsorted(self._ladder, confidence, side="right")
        doubt = min(2 * self._errors, 0.5) * (1 - ends / (2 * len(self._ladder)))
        chances = np.repeat(doubt[:, None] / max(self._classes - 1, 1), self._classes, axis=1)
        chances[np.arange(len(labels)), labels] = 1 - doubt
        chances[labels == REJECTED] = 1 / self._classes
        return chances

    def answered(self, places: np.ndarray) -> np.ndarray:
        """With these features taken from another row."""
        values = self._features.values()
        if self._features.is_sparse:
            chosen = np.isin(np.arange(values.shape[1]), places)
            values = (values.multiply(~chosen) + values[self._donors].multiply(chosen)).tocsr()
            values.sort_indices()
        else:
            values[:, places] = values[np.ix_(self._donors, places)]
        asked = self._features.with_values(values)
        shuffled = {place: messages.take(self._donors) for place, messages in asked.texts.items() if place in places}
        return self._chances(*self._predict(replace(asked, texts={**asked.texts, **shuffled})))

    def importance(self, after: np.ndarray, errors: float) -> float:
        """The rise in Brier's score, over what shuffling every column would cost; 0 if within so many `errors`."""
        rows = np.arange(len(self._truth))
        losses = (1 - self._before[rows, self._truth]) ** 2
        rises = (1 - after[rows, self._truth]) ** 2 - losses
        skill = ((1 - self._before) ** 2).mean(axis=0)[self._truth].mean() - losses.mean()
        if skill <= 0 or rises.mean() <= errors * rises.std() / len(rises) ** 0.5:
            return 0.0
        return min(1.0, float(rises.mean() / skill))

    def direction(self, after: np.ndarray, feature: int, schema: Schema) -> tuple[int | None, str | None]:
        """The class that gains most when a row gets a higher number, or some one category."""
        old = dense_columns(self._features, np.array([feature]))[:, 0]
        new, gains = old[self._donors], after - self._before
        if not schema.levels[feature]:
            pulls = ((new > old).astype(int) - (new < old))[:, None] * gains
            favoured = int(pulls.sum(axis=0).argmax())
            one_way = pulls[:, favoured].sum() > ONE_WAY * np.abs(gains[:, favoured]).sum()
            return favoured if one_way else None, None
        if not len(codes := np.unique(old[old >= 0])):
            return None, None
        moves = (new == codes[:, None]).astype(float) - (old == codes[:, None])
        pulls = moves @ gains / np.sqrt(np.maximum(np.abs(moves).sum(axis=1, keepdims=True), 1))
        place, favoured = divmod(int(pulls.argmax()), self._classes)
        return favoured, schema.describe(feature, codes[place])
