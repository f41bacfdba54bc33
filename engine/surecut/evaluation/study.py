"""A table laid out for one run: the rows to work with, the rows locked away, and the splits."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from surecut.classifiers.base import Classifier, Training
from surecut.evaluation.result import RunResult
from surecut.evaluation.spec import RunSpec
from surecut.evaluation.splits import Splits, Units, latest_split, lock_away, random_splits, stratified_folds
from surecut.presentation.wording import percent
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import counted
from surecut.table.table import Table

UNKNOWN_CLASS = "(not in training)"
CELLS_AT_ONCE = 2_000_000
_UNLABELLED, _UNKNOWN = -1, -2  # as Schema.apply gives them


@dataclass(frozen=True)
class Study:
    """The `rows` of each Features here are rows of its table."""

    spec: RunSpec  # with the number of repeats filled in
    data: Training  # the labelled rows that are not locked away
    units: Units
    splits: Splits  # of `data`; beside a test file, one split that serves only to plan a promise
    calibration: Training | None

    @cached_property
    def cells(self) -> int:
        features = self.data.features
        return max(1, features.matrix.nnz if features.is_sparse else len(features) * len(features.levels))

    def training(self, split: int) -> Training:
        return self.data if self.spec.protocol == "file" else self.data.take(self.splits.make(split)[0])

    def describe(self, splits_done: int) -> str:
        spec, rows = self.spec, counted(len(self.data), "row")
        shares = f"{100 * (1 - spec.test_share):g}/{100 * spec.test_share:g}"
        text = {
            "random": f"{counted(splits_done, f'random {shares} split')} of {rows}",
            "kfold": f"Stratified {spec.folds}-fold test of {rows}" + f", {spec.repeats} times" * (spec.repeats != 1),
            "ordered": f"One {shares} split of {rows}, by {repr(spec.order_by) if spec.order_by else 'row order'}",
            "file": f"A separate test file, after learning from {rows}",
        }[spec.protocol]
        if spec.protocol == "kfold" and splits_done < self.splits.count:
            text += f", stopped after {counted(splits_done, 'fold')}"
        if self.data.groups is not None and spec.protocol != "file":
            text += f", keeping each of {counted(self.units.count, 'group')} whole"
        if self.calibration:
            text += f"; another {percent(spec.calibration_share, 0)} of the {self.units.noun}s locked away to calibrate"
        return text + "."


def _relabelled(spec: RunSpec, codes: np.ndarray, classes: tuple[str, ...]) -> tuple[np.ndarray, tuple[str, ...]]:
    if not spec.entry.relabel:
        return codes, classes
    names, places = spec.entry.relabel(spec.settings, classes)
    return codes if names == classes else np.array(places, np.int32)[codes], names


def labelled_rows(table: Table, spec: RunSpec) -> Training:
    """Every row that has a label, in the classes that the algorithm predicts among."""
    features, (codes, classes) = table.features(), table.labels()
    if features.is_sparse and not spec.entry.takes_sparse:
        raise SurecutError(f"{table.name} is sparse, which the algorithm {spec.algorithm} cannot take. Use knn or svm.")
    data = Training(features, codes, classes, table.groups())
    if (codes < 0).any():
        data = data.take(np.flatnonzero(codes >= 0))
    codes, classes = _relabelled(spec, data.labels, classes)
    return replace(data, labels=codes, classes=classes)


def lay_out(table: Table, spec: RunSpec) -> Study:
    data = labelled_rows(table, spec)
    try:
        return _lay_out(data, spec, _times(table, spec) if spec.protocol == "ordered" else None)
    except SurecutError as error:
        raise SurecutError(f"{table.name}: {error}") from None


def _times(table: Table, spec: RunSpec) -> np.ndarray:
    if spec.order_by is None:
        return np.arange(table.row_count, dtype=np.float64)
    if table.column(spec.order_by).type not in ("number", "date"):
        raise SurecutError(f"The rows cannot be ordered by '{spec.order_by}', which holds neither dates nor numbers.")
    return table.numbers(spec.order_by)


def _lay_out(data: Training, spec: RunSpec, times: np.ndarray | None) -> Study:
    if spec.repeats is None or spec.protocol in ("ordered", "file"):
        spec = replace(spec, repeats=spec.entry.default_repeats(len(data)) if spec.protocol == "random" else 1)
    units, calibration = Units(len(data), data.groups), None
    if spec.target is not None:
        row_times = None if times is None else times[data.features.rows]
        data, calibration = map(data.take, lock_away(units, spec.calibration_share, spec.seed, row_times))
        units = Units(len(data), data.groups)
    if times is not None:
        splits = latest_split(units, spec.test_share, times[data.features.rows])
    elif spec.protocol == "kfold":
        splits = stratified_folds(units, data.labels, spec.folds, spec.repeats or 1, spec.seed)
    else:
        splits = random_splits(units, spec.test_share, spec.repeats or 1, spec.seed)
    return Study(spec, data, units, splits, calibration)


def unreadable_rows(table: Table, rows: np.ndarray, job: Job) -> np.ndarray:
    """Which of these rows scoring would send to review for their cells alone, such as a word among numbers."""
    schema, found = table.schema(), np.zeros(len(rows), bool)
    features, step = table.features().take(rows), max(1, CELLS_AT_ONCE // len(schema.levels))
    for start in () if features.is_sparse else range(0, len(rows), step):
        job.check()
        part = features.take(slice(start, start + step))
        # An unreadable cell is a blank among the features, so only rows with a blank are read again.
        if len(gaps := np.flatnonzero(np.isnan(part.values()).any(axis=1))):
            found[start + gaps] = schema.apply(table.grid.take(part.rows[gaps])).reasons != ""
    return found


def rows_of_test_file(table: Table, spec: RunSpec, test_table: Table) -> tuple[Training, tuple[str, ...]]:
    """Its labelled rows, under the table's column types, and notes on them. A class new to it is one more class."""
    schema = table.schema()
    applied = schema.apply(test_table)
    if applied.labels is None or (applied.labels == _UNLABELLED).all():
        raise SurecutError(f"{test_table.name} has no labels in a column '{schema.label}', so it cannot be a test.")
    rows = np.flatnonzero(applied.labels != _UNLABELLED)
    codes = applied.labels[rows]
    unknown = codes == _UNKNOWN
    if unknown.all():
        raise SurecutError(f"No label of {test_table.name} is a class of {table.name}.")
    codes[unknown] = len(schema.classes)
    classes = _relabelled(spec, codes[:0], schema.classes)[1]
    if classes != schema.classes:
        codes = _relabelled(spec, codes, (*schema.classes, UNKNOWN_CLASS))[0]
    counts = {
        "left out for want of a label": len(applied.labels) - len(rows),
        f"of a class that {table.name} lacks, which no answer can get right": int((codes == len(classes)).sum()),
        "with an unseen or unreadable value, tested all the same": int((applied.reasons[rows] != "").sum()),
    }
    notes = tuple(f"{test_table.name} has {counted(count, 'row')} {what}." for what, count in counts.items() if count)
    if (codes == len(classes)).any():
        classes = (*classes, UNKNOWN_CLASS)
    return Training(applied.features.take(rows), codes, classes), notes


def split_model(study: Study, result: RunResult, split: int, job: Job) -> tuple[Classifier, Training]:
    """The classifier that answered in this split, fitted again unless it was kept, and the rows it learned from."""
    spec, training = result.spec, study.training(split)
    if result.final and len(result.final.rows) == len(training):
        return result.final.classifier, training
    classifier = result.split_classifiers.get(split)
    if classifier is None:
        classifier = spec.entry.create(spec.settings, spec.seed)
        classifier.fit(training, job)
    return classifier, training
