"""A run: lay the rows out, test the splits, fit the final model and calibrate it, yielding snapshots on the way."""

import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import replace

import numpy as np

from surecut.classifiers.base import Candidate, Classifier
from surecut.evaluation.curves import Curve
from surecut.evaluation.finishing import answers_on, locked_calibration, planning_answers, pooled_calibration
from surecut.evaluation.pooling import Pool, curve_of
from surecut.evaluation.remarks import Code, Remark
from surecut.evaluation.result import FinalModel, RunResult, Snapshot
from surecut.evaluation.screening import held_out_splits
from surecut.evaluation.spec import RunSpec
from surecut.evaluation.split_tests import Part, SplitTest, each_split_tested, new_classifier
from surecut.evaluation.splits import Units
from surecut.evaluation.study import PLENTY_OF_ROWS, lay_out, rows_of_test_file
from surecut.kernels.jit import announcing_compiles
from surecut.promise.answers import Answers
from surecut.promise.certify import Calibration
from surecut.promise.odd.reliance import Reliance, measure_reliance
from surecut.promise.odd.screen import Screen
from surecut.runtime.errors import Cancelled, SurecutError
from surecut.runtime.jobs import Job
from surecut.search.first_use import FEWEST_FOR_TREE, compiling_ahead
from surecut.table.table import Table
from surecut.table.types import Date

SNAPSHOT_SECONDS = 0.05  # curves are built no more often than they can be drawn
# The first few splits answer most rows. Their classifiers are kept, if slow to fit, to explain those rows at once.
MOST_KEPT, MOST_KEPT_CELLS = 20, 30_000_000


def run(
    table: Table, spec: RunSpec, job: Job, test_table: Table | None = None, *, final_model: bool = True
) -> Iterator[Snapshot]:
    """The last snapshot carries the result. After Cancel it is partial, or Cancelled is raised if no split had ended.

    `job.finish_early()` skips the remaining splits and still calibrates. Without a goal, `final_model=False` saves
    the last fit.
    """
    if spec.protocol == "file" and test_table is None:
        raise SurecutError("Choose a test file, or another way of testing.")
    on_tree = spec.entry.lists_neighbours and table.row_count >= FEWEST_FOR_TREE and not table.grid.sparse
    with announcing_compiles(job), compiling_ahead(on_tree):
        work = _Running(table, spec, job, test_table if spec.protocol == "file" else None)
        cancelled, shown = False, -np.inf
        try:
            with closing(work.steps(final_model or bool(spec.goal))) as steps:
                for pressing in steps:
                    if pressing or time.perf_counter() - shown >= SNAPSHOT_SECONDS:
                        yield work.snapshot()
                        shown = time.perf_counter()
                    job.check()
        except Cancelled:
            if not work.pool.splits:
                raise
            cancelled = True
    last = work.snapshot()
    status, progress = ("Cancelled", last.progress) if cancelled else ("Done", 1.0)
    yield replace(last, status=status, progress=progress, seconds_left=None, result=work.result(last.curves, cancelled))


def run_to_end(
    table: Table, spec: RunSpec, job: Job | None = None, test_table: Table | None = None, *, final_model: bool = True
) -> RunResult:
    """Progress goes to the job's listener."""
    job = job or Job()
    for snapshot in run(table, spec, job, test_table, final_model=final_model):
        if snapshot.result:
            return snapshot.result
        left = "" if snapshot.seconds_left is None else f", {snapshot.seconds_left:.0f} s left"
        with suppress(Cancelled):  # the run notices it too, and ends with what it has
            job.report(snapshot.status + left, snapshot.progress)
    raise AssertionError("a run ends with its result")


class _Running:
    def __init__(self, table: Table, spec: RunSpec, job: Job, test_table: Table | None) -> None:
        self.began = time.perf_counter()
        self.study = study = lay_out(table, spec)
        self.table, self.job, self.part = table, job, Part(job, self._relay)
        self.confidences = tuple(confidence.name for confidence in spec.entry.confidences)
        self.has_test_file = test_table is not None
        self.testable, units, self.remarks = study.data, study.layout.units, list[Remark]()
        if test_table is not None:
            self.testable, self.remarks = rows_of_test_file(table, spec, test_table)
            units = Units(len(self.testable), None)
        if unlabelled := int((table.labels()[0] < 0).sum()):
            self.remarks.append(Remark(Code.UNLABELLED, unlabelled, table.name))
        if study.data.features.prose and not spec.entry.reads_words:
            self.remarks.append(Remark(Code.WORDS_UNREAD, text=spec.algorithm))
        if study.oversampled:
            self.remarks.append(Remark(Code.OVERSAMPLED, study.oversampled))
        self.pool = Pool(self.testable.labels, units, self.confidences)
        self.splits_planned = 1 if self.has_test_file else study.splits.count
        self.majority_class, self.majority_accuracy = self._majority()
        self.plain: list[Answers] = []  # for each split, if some rows are related
        self.candidates: dict[str, Curve] = {}
        self.first: Classifier | None = None  # the first split's, while its choices or its findings are needed
        self.kept: dict[int, Classifier] = {}
        self.reliance: Reliance | None = None
        self.final: FinalModel | None = None
        self.calibration: Calibration | None = None
        self.status, self.stages, self.first_ended = "Learning", self.splits_planned, 0.0

    def _majority(self) -> tuple[str, float]:
        """The guess comes from the rows that are learned from, and is scored on the rows that can be tested."""
        learned, tested = self.study.data.labels, self.testable.labels
        layout = self.study.layout
        if not self.has_test_file and layout.windows is not None:
            learned, tested = learned[layout.windows > 0], tested[layout.windows < layout.windows.max()]
        elif not self.has_test_file and layout.copies is not None:
            learned = tested = learned[~layout.copies]
        commonest = np.bincount(learned).argmax()
        return self.study.data.classes[commonest], float(np.mean(tested == commonest))

    def _relay(self, status: str, fraction: float | None) -> None:
        done = self.pool.splits
        if 1 < self.splits_planned > done:
            status = f"Split {done + 1:,} of {self.splits_planned:,}: {status}"
        self.job.report(status, min(1.0, (done + (fraction or 0)) / self.stages))

    def steps(self, final_model: bool) -> Generator[bool]:
        """Yields whenever there is something new to show: True if it must not wait for the next due snapshot."""
        self.stages += final_model
        yield from self._test_file() if self.has_test_file else self._test_splits()
        self.status = "Measuring which columns matter"
        yield True
        held_out = held_out_splits(self.study, self.pool.splits, self.first, self.kept, self.part)
        self.reliance = measure_reliance(held_out, self.table.schema(), self.part)
        if final_model:
            self.status = "Fitting the final model"
            yield True
            self.final = self._finish()

    def _test_splits(self) -> Iterator[bool]:
        room = min(MOST_KEPT, MOST_KEPT_CELLS // self.study.cells)
        with closing(each_split_tested(self.study, self.part)) as steps:
            for step in steps:
                if isinstance(step, Candidate):
                    yield self._show(step)
                    continue
                number = self.pool.splits
                answers_a_row = self.pool.add(step.test, step.predictions)
                if step.plain:
                    rows, predictions = step.plain
                    answers = answers_on(self.study.data.take(rows), predictions)
                    self.plain.append(replace(answers, splits=np.full(len(rows), number, np.int32)))
                if step.classifier and answers_a_row and step.slow and number < room:
                    self.kept[number] = step.classifier
                if number == 0:
                    self.first_ended = time.perf_counter()
                    self.first = step.classifier if self._needs_first(step) else None
                self.status = f"Split {number + 1:,} of {self.splits_planned:,}"
                del step  # its classifier may own a copy of the table, and the next is about to make another
                yield number == 0
                if self.job.finishing_early and self.pool.splits < self.splits_planned:
                    self.remarks.append(Remark(Code.STOPPED_EARLY, self.pool.splits))
                    return

    def _needs_first(self, first: SplitTest) -> bool:
        keeps_choices = getattr(type(first.classifier), "refitted", None) is not Classifier.refitted
        return keeps_choices or len(self.study.data) < PLENTY_OF_ROWS or self._first_is_final()

    def _first_is_final(self) -> bool:
        spec = self.study.spec
        plenty = len(self.study.data) * (1 - spec.test_share) >= PLENTY_OF_ROWS
        return self.has_test_file or (plenty and spec.protocol == "random" and self.splits_planned == 1)

    def _test_file(self) -> Iterator[bool]:
        self.first = new_classifier(self.study)
        for candidate in self.first.fit_in_steps(self.study.data, self.part):
            yield self._show(candidate)
        self.pool.add(np.arange(len(self.testable)), self.first.predict(self.testable.features, self.part))
        self.status = "Tested"
        yield True

    def _show(self, candidate: Candidate) -> bool:
        self.candidates = self.candidates | {candidate.name: curve_of(candidate.confidence, candidate.correct)}
        self.status = f"Tried {candidate.name}"
        return True

    def _finish(self) -> FinalModel:
        study, training, classifier = self.study, self.study.data, self.first
        if classifier is None:
            classifier = new_classifier(study)
            classifier.fit(training, self.part)
        elif not self._first_is_final():
            classifier = classifier.refitted(training, self.part)
        elif not self.has_test_file:
            training = study.training(0)
            self.remarks.append(Remark(Code.NOT_REFITTED, len(training)))
        screen = Screen.fit(training, self.reliance, self.part)
        if study.spec.goal:
            self.calibration = self._calibrate(classifier, screen)
        return FinalModel(classifier, screen, training.classes, training.features.rows)

    def _calibrate(self, classifier: Classifier, screen: Screen) -> Calibration:
        study = self.study
        tested = None if self.has_test_file else self.pool.answers(study.data.classes, study.layout.rows)
        tested = tested and replace(tested, screened=self.pool.off_topic())
        if tested and study.spec.pools:
            return pooled_calibration(self.table, study, tested, self.plain, self.reliance, self.part)
        planning = planning_answers(study, tested, self.first, self.part)
        return locked_calibration(self.table, study, classifier, screen, planning, self.part)

    def _date_column(self) -> str | None:
        column = self.table.column(name) if (name := self.study.spec.order_by) else None
        return column.name if column and column.type_class is Date else None

    def snapshot(self) -> Snapshot:
        done, left = self.pool.splits, None
        if 1 < done < self.splits_planned:  # the first split is no guide, as it also loads the kernels
            left = (time.perf_counter() - self.first_ended) / (done - 1) * (self.stages - done)
        shown = self.pool.curves(), self.candidates, self.majority_accuracy
        return Snapshot(self.status, done / self.stages, left, *shown, done, self.splits_planned)

    def result(self, curves: dict[str, Curve], cancelled: bool) -> RunResult:
        described = self.final.classifier if self.final else self.first
        if cancelled:
            self.remarks.append(Remark(Code.CANCELLED, self.pool.splits))
        return RunResult(
            spec=self.study.spec,
            layout=self.study.layout,
            date_column=self._date_column(),
            curves=curves,
            tested=self.pool.answers(self.testable.classes, self.testable.features.rows),
            peaks=self.pool.peaks(curves),
            majority_class=self.majority_class,
            majority_accuracy=self.majority_accuracy,
            splits_done=self.pool.splits,
            splits_planned=self.splits_planned,
            work=self.pool.work,
            seconds=time.perf_counter() - self.began,
            description=described.describe() if described else "",
            findings=described.findings() if described else (),
            remarks=tuple(self.remarks),
            candidates=self.candidates,
            cancelled=cancelled,
            reliance=self.reliance,
            final=self.final,
            calibration=self.calibration,
            split_classifiers=self.kept,
        )
