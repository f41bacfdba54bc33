"""A table laid out for one run: the rows to work with, the rows locked away, and the splits."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from surecut.classifiers.base import Classifier, Training
from surecut.evaluation.defaults import settled
from surecut.evaluation.layout import Layout
from surecut.evaluation.remarks import Code, Remark
from surecut.evaluation.result import RunResult
from surecut.evaluation.spec import RunSpec
from surecut.evaluation.splits import Splits, Units
from surecut.evaluation.strata import forward_strata, locked_strata, oversampled_copies
from surecut.evaluation.timeline import times_of, windows_of
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.table.table import Table

PLENTY_OF_ROWS = 250_000  # one more fit on so many gains too little
POOLED_SHARE, MOST_WINDOWS = 0.6, 6  # of the latest rows, which a promise by time is checked on
UNKNOWN_CLASS = "(not in training)"
_UNLABELLED, _UNKNOWN = -1, -2  # as Schema.apply gives them


@dataclass(frozen=True)
class Study:
    """The `rows` of each Features here are rows of its table."""

    spec: RunSpec  # settled
    data: Training  # the labelled rows that are not locked away
    layout: Layout
    splits: Splits  # of `data`; beside a test file, one split that serves only to plan a promise
    locked: Training | None = None  # calibration rows that have no relative in `data`
    locked_plain: Training | None = None  # and, if some rows are related, a plain share
    groups: np.ndarray | None = None  # for each row of the table, as the next
    times: np.ndarray | None = None
    oversampled: int = 0  # copies that were left out

    def times_of(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.times is None else self.times[rows]

    @cached_property
    def cells(self) -> int:
        features = self.data.features
        return max(1, features.matrix.nnz if features.is_sparse else len(features) * len(features.levels))

    def training(self, split: int) -> Training:
        return self.data if self.spec.protocol == "file" else self.data.take(self.splits.make(split)[0])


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
    if features.is_only_prose and not spec.entry.reads_words:
        raise SurecutError(
            f"{table.name} has only text to predict from, and the algorithm {spec.algorithm} needs a few columns, not "
            "thousands of words. Use auto, knn or svm."
        )
    data = Training(features, codes, classes, table.groups())
    if (codes < 0).any():
        data = data.take(np.flatnonzero(codes >= 0))
    codes, classes = _relabelled(spec, data.labels, classes)
    return replace(data, labels=codes, classes=classes)


def lay_out(table: Table, spec: RunSpec) -> Study:
    data = labelled_rows(table, spec)
    spec.goal.check_classes(data.classes)
    try:
        return _lay_out(table, data, settled(spec, table))
    except SurecutError as error:
        raise SurecutError(f"{table.name}: {error}") from None


def _lay_out(table: Table, data: Training, spec: RunSpec) -> Study:
    times = times_of(table, spec.order_by) if spec.protocol == "ordered" or spec.order_by else None
    all_copies, locked, locked_plain = table.copies(), None, None

    def copies_in(rows: Training) -> np.ndarray | None:
        return None if all_copies is None else all_copies[rows.features.rows]

    def picked_in(rows: Training) -> np.ndarray | None:
        return None if table.only_trains is None else table.only_trains[rows.features.rows]

    def testable(rows: Training) -> Training:
        return rows if (picked := picked_in(rows)) is None else rows.take(np.flatnonzero(~picked))

    surplus = oversampled_copies(data.groups, copies_in(data), data.labels)
    if len(surplus):
        data = data.take(np.delete(np.arange(len(data)), surplus))
    if spec.goal and spec.calibration_share:
        units = Units(len(data), data.groups)
        units.require(3, "A run with a goal")
        if times is None:
            strata = locked_strata(units, copies_in(data), spec.calibration_share, spec.seed)
        else:
            late = windows_of(times[data.features.rows], spec.calibration_share, 1, picked_in(data)) == 0
            strata = forward_strata(units, copies_in(data), ~late, late, spec.seed)
        locked = testable(data.take(strata.unrelated))
        locked_plain = None if strata.plain is None else testable(data.take(strata.plain))
        data = data.take(strata.training)
    windows = None
    if times is not None:
        count = max(1, round(POOLED_SHARE / spec.test_share)) if spec.pools and len(data) < PLENTY_OF_ROWS else 1
        windows = windows_of(times[data.features.rows], spec.test_share, min(count, MOST_WINDOWS), picked_in(data))
    layout = Layout(data.features.rows, data.groups, copies_in(data), windows, only_trains=picked_in(data))
    layout.units.require(2, "Splitting")
    return Study(
        spec, data, layout, layout.splits(spec, data.labels), locked, locked_plain, table.groups(), times, len(surplus)
    )


def study_of(table: Table, spec: RunSpec, layout: Layout) -> Study:
    """That of a finished run, without its calibration rows."""
    labelled = labelled_rows(table, spec)
    places = np.searchsorted(labelled.features.rows, layout.rows).clip(max=len(labelled) - 1)
    if (labelled.features.rows[places] != layout.rows).any():
        raise SurecutError(f"{table.name} no longer has a label in every row that the run learned from.")
    data = replace(labelled.take(places), groups=layout.groups)
    return Study(spec, data, layout, layout.splits(spec, data.labels))


def rows_of_test_file(table: Table, spec: RunSpec, test_table: Table) -> tuple[Training, list[Remark]]:
    """Its labelled rows, under the table's column types, and remarks on them. A new class is one more class."""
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
    faulty = applied.empty.copy()
    for faults in applied.faults:
        faulty[faults.rows] = True
    counts = {
        Code.TEST_UNLABELLED: len(applied.labels) - len(rows),
        Code.TEST_NEW_CLASS: int((codes == len(classes)).sum()),
        Code.TEST_UNREADABLE: int(faulty[rows].sum()),
    }
    remarks = [Remark(code, count, test_table.name) for code, count in counts.items() if count]
    if (codes == len(classes)).any():
        classes = (*classes, UNKNOWN_CLASS)
    return Training(applied.features.take(rows), codes, classes), remarks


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
