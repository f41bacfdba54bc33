"""Why a tested row got its answer: the training rows that voted, and where it lies among the training rows."""

import threading
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from surecut.classifiers.base import REJECTED, Classifier, Evidence, Training
from surecut.classifiers.boosted.entry import CHANCE
from surecut.classifiers.shortlist import Shortlist
from surecut.evaluation.result import RunResult
from surecut.evaluation.study import Study, split_model, study_of
from surecut.io.writers.delimited import CELLS_AT_ONCE, csv_writer
from surecut.model.column_names import names_beside
from surecut.model.deciding_words import MarkedText, MessageSearch, marked_texts
from surecut.model.profile import ColumnProfile, Ranges
from surecut.model.top_reasons import Contrasts, cell_texts
from surecut.runtime.atomic import refuse_to_overwrite
from surecut.runtime.batches import batch_rows, batches
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.table.features import Features
from surecut.table.schema import Schema
from surecut.table.table import Table

__all__ = ["ColumnProfile", "Explainer", "Explanation", "Neighbour"]

MOST_LISTED, MOST_REASONS_SHOWN, MOST_SIMILAR = 100, 3, 5
REMEMBERED_CELLS = 10_000_000  # the splits' models that are at hand have learned from no more, unless there is just one
REFITTED = "The model was fitted again to explain this row, and now answers differently."


@dataclass(frozen=True)
class Neighbour:
    row: int  # of the training table
    id: str
    label: str
    distance: float  # after encoding and scaling
    weight: float  # its share of the vote
    values: tuple[str, ...]  # as typed, under the explanation's columns


@dataclass(frozen=True)
class SimilarMessage:
    id: str
    label: str
    text: str  # of all its text columns


@dataclass(frozen=True)
class Explanation:
    row: int
    id: str
    prediction: str | None  # None if it was rejected
    truth: str
    confidences: dict[str, float]
    likeliest: Shortlist = field(compare=False)  # of this one row
    voters: dict[str, float]  # each model's share of a blended answer
    note: str
    voter_count: int
    rows_voted: bool  # False if the neighbours are only similar, and had no share in the answer
    reasons: tuple[str, ...]  # the cells that weigh most for the answer, such as `age = 41`
    neighbours: tuple[Neighbour, ...]  # the nearest of those that voted
    profile: tuple[ColumnProfile, ...]
    texts: tuple[MarkedText, ...] = ()  # if the algorithm reads words
    similar: tuple[SimilarMessage, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.profile)

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(column.value for column in self.profile)


@dataclass
class _SplitModel:
    classifier: Classifier
    training: Training
    ranges: Ranges
    messages: MessageSearch | None = None


class Explainer:
    """Asks the model of the first split that tested a row, which is the one whose answer the result holds."""

    def __init__(self, table: Table, result: RunResult, test_table: Table | None = None) -> None:
        self._table, self._result = table, result
        self._tested_table = test_table if test_table and result.spec.protocol == "file" else table
        self._models: dict[int, _SplitModel] = {}
        self._lock = threading.Lock()

    @cached_property
    def _study(self) -> Study:
        return study_of(self._table, self._result.spec, self._result.layout)

    @cached_property
    def _schema(self) -> Schema:
        return self._table.schema()

    @cached_property
    def _contrasts(self) -> Contrasts | None:
        reliance = self._result.reliance
        return Contrasts.of(self._study.data.features, self._schema, reliance) if reliance else None

    def _reasons(self, classifier: Classifier, features: Features, job: Job) -> tuple[str, ...]:
        if self._contrasts is None or (features.texts and len(features.levels) == 1):
            return ()
        reasons = self._contrasts.top_reasons(classifier, features, self._schema, MOST_REASONS_SHOWN, job)
        return tuple(filter(None, cell_texts(reasons, features, self._schema)[0]))

    def explain(self, row: int, job: Job) -> Explanation:
        tested, table, place = self._result.tested, self._table, self._place(row)
        with self._lock:
            model, features, evidence = self._ask(place, job)
            same = model.classifier.predict(features, job).labels[0] == tested.labels[place]
            reasons = self._reasons(model.classifier, features, job)
            texts, similar = self._words(model, features, int(tested.labels[place]), job)
        listed = model.training.take(evidence.rows[:MOST_LISTED])
        rows = listed.features.rows
        profile = model.ranges.profile(features, listed.features.take(slice(1)), self._tested_table, row)
        values = table.text(rows, [column.name for column in profile])
        labels = [listed.classes[label] for label in listed.labels]
        figures = evidence.distances.tolist(), evidence.weights.tolist()
        return Explanation(
            row=row,
            id=self._tested_table.ids([row])[0],
            prediction=None if tested.labels[place] == REJECTED else tested.classes[tested.labels[place]],
            truth=tested.classes[tested.truth[place]],
            confidences={name: float(confidences[place]) for name, confidences in tested.confidences.items()},
            likeliest=self.likeliest(np.array([row]), job),
            voters=evidence.voters,
            note=evidence.note if same else f"{REFITTED} {evidence.note}".strip(),
            voter_count=len(evidence.rows),
            rows_voted=evidence.rows_voted,
            reasons=reasons,
            neighbours=tuple(map(Neighbour, rows.tolist(), table.ids(rows), labels, *figures, map(tuple, values))),
            profile=profile,
            texts=texts,
            similar=similar,
        )

    def _words(
        self, model: _SplitModel, features: Features, label: int, job: Job
    ) -> tuple[tuple[MarkedText, ...], tuple[SimilarMessage, ...]]:
        if not features.texts or not self._result.spec.entry.reads_words:
            return (), ()
        model.messages = model.messages or MessageSearch(model.training, job)
        found = model.messages.most_similar(features, MOST_SIMILAR, job)
        rows, labels = found.features.rows, [found.classes[own] for own in found.labels]
        cells = self._table.text(rows, [features.names[place] for place in features.texts])
        texts = [" · ".join(filter(None, own)) for own in cells]
        similar = tuple(map(SimilarMessage, self._table.ids(rows), labels, texts))
        return marked_texts(model.classifier, features, label, job), similar

    def likeliest(self, rows: np.ndarray, job: Job) -> Shortlist:
        """For these tested rows."""
        tested, listed = self._result.tested, Shortlist.blank(len(rows))
        places = np.searchsorted(tested.rows, rows)
        if len(tested.classes) == 2 and CHANCE.name in tested.confidences:  # which spares fitting the splits again
            chance, is_first = tested.confidences[CHANCE.name][places], tested.labels[places] == 0
            first = np.where(is_first, chance, 1 - chance)
            return Shortlist.of(np.column_stack([first, 1 - first]))
        assert tested.splits is not None
        for split in np.unique(tested.splits[places]).tolist():
            own = tested.splits[places] == split
            with self._lock:
                classifier = self._model(split, job).classifier
                listed.put(own, classifier.likeliest(self._features(rows[own]), len(tested.classes), job))
        return listed

    def write_voters(self, row: int, path: str | Path, job: Job) -> None:
        """Every row that voted, nearest first, with all its cells as typed."""
        refuse_to_overwrite(path, self._table.path, self._tested_table.path)
        with self._lock:
            model, _, evidence = self._ask(self._place(row), job)
        grid, rows = self._table.grid, model.training.features.rows[evidence.rows]
        added = {"row": rows + 1, "distance": evidence.distances, "weight": evidence.weights}
        names = names_beside(grid.take(rows[:0]).typed().column_names, list(added))
        with csv_writer(path, [*added, *names]) as writer:
            for part in batches(len(rows), batch_rows(len(names), CELLS_AT_ONCE), job, f"Writing {Path(path).name}"):
                writer.write([*(column[part] for column in added.values()), *grid.take(rows[part]).typed().columns])

    def _place(self, row: int) -> int:
        rows = self._result.tested.rows
        place = int(np.searchsorted(rows, row))
        if place == len(rows) or rows[place] != row:
            raise SurecutError(f"This run did not test row {row + 1:,}, so it has no answer to explain.")
        return place

    def _ask(self, place: int, job: Job) -> tuple[_SplitModel, Features, Evidence]:
        tested = self._result.tested
        assert tested.splits is not None
        model, features = self._model(int(tested.splits[place]), job), self._features(tested.rows[place : place + 1])
        return model, features, model.classifier.explain(features, job)[0]

    def _features(self, rows: np.ndarray) -> Features:
        if self._tested_table is self._table:
            return self._table.features().take(rows)
        return self._schema.apply(self._tested_table.grid.take(rows)).features

    def _model(self, split: int, job: Job) -> _SplitModel:
        model = self._models.pop(split, None)
        room = max(1, REMEMBERED_CELLS // self._study.cells)
        while len(self._models) >= room:
            del self._models[next(iter(self._models))]
        if model is None:
            classifier, training = split_model(self._study, self._result, split, job)
            model = _SplitModel(classifier, training, Ranges(self._table, self._schema, training.features, job))
        self._models[split] = model
        return model
