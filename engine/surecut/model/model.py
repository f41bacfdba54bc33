"""The whole fitted pipeline: column types, encoding, classifier, screen, threshold and promise."""

import math
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from surecut.classifiers.base import Classifier
from surecut.classifiers.catalog import find_algorithm
from surecut.evaluation.result import RunResult
from surecut.evaluation.study import UNKNOWN_CLASS
from surecut.io.frames import grid_of_frame
from surecut.io.grid import Grid
from surecut.model.fingerprint import fingerprint
from surecut.model.fitted import classifier_state, predicted_classes, restore_classifier
from surecut.model.row_names import RowNames
from surecut.model.summary import PromiseWarning, Summary, Totals
from surecut.model.verdicts import Verdicts, names_beside, screen_reasons
from surecut.presentation.promise_words import statement
from surecut.promise.answers import passes
from surecut.promise.policy import Policy
from surecut.promise.promise import Promise
from surecut.promise.screen import Oddity, Screen
from surecut.promise.shift import Baseline
from surecut.runtime.atomic import refuse_to_overwrite
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import counted, quoted
from surecut.runtime.state import Damaged, State, checked, checked_items
from surecut.storage.container import kind_of, write_container
from surecut.table.schema import Schema
from surecut.table.table import Table

if TYPE_CHECKING:
    import pandas as pd

NO_THRESHOLD = "Not promised: this model has no target and no threshold, so it decides every ordinary row it answers."
_KEEP_NO_ROWS = {"boosted"}
CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    schema: Schema
    algorithm: str
    classifier: Classifier
    training_rows: int
    screen: Screen | None = None
    chosen_policy: Policy | None = None
    baseline: Baseline | None = None
    row_names: RowNames | None = None
    table_print: int | None = None  # the fingerprint of the table that it came from
    terms: tuple[str, ...] = (NO_THRESHOLD,)  # the promise as it was stated: its headline, then its details
    origin: Path | None = None  # the file that it was loaded or trained from, which no output may replace

    @classmethod
    def from_run(
        cls,
        table: Table,
        result: RunResult,
        promise: Promise | None = None,
        *,
        threshold: float | None = None,
        confidence: str | None = None,
    ) -> "Model":
        """A given threshold is hand-set, and wins over the promise, which is by default for the run's own target."""
        final = result.final
        if final is None:
            raise SurecutError("This run was stopped before it had a model. Let a run finish.")
        if threshold is not None:
            promise = result.hand_set(threshold, confidence or (promise.policy.confidence if promise else None))
        elif promise is None and result.spec.goal:
            promise = result.promise(confidence=confidence)
        if promise:
            policy, stated = promise.policy_for(len(final.classes)), statement(result, promise)
            terms = (stated.headline, *stated.details)
        else:
            policy, terms = Policy.without_threshold(result.confidence(confidence), len(final.classes)), (NO_THRESHOLD,)
        baseline, groups = None, table.groups()
        if result.calibration:
            rows_a_group = 1.0 if groups is None else len(groups) / (int(groups.max()) + 1)
            baseline = Baseline.of(result.calibration.answers, policy.confidence, max(rows_a_group, 1.0))
        algorithm = result.spec.algorithm
        names = None if algorithm in _KEEP_NO_ROWS else RowNames.of(table, final.rows)
        parts = final.classifier, len(final.rows), final.screen, policy, baseline, names
        return cls(table.schema(), algorithm, *parts, fingerprint(table.features()), terms, table.path)

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return predicted_classes(self.algorithm, self.classifier.settings, self.schema.classes)[0]

    @cached_property
    def policy(self) -> Policy:
        confidence = find_algorithm(self.algorithm).confidences[0].name
        return self.chosen_policy or Policy.without_threshold(confidence, len(self.classes))

    @property
    def names_neighbours(self) -> bool:
        return self.row_names is not None

    @property
    def description(self) -> tuple[str, ...]:
        what = f"predicts {quoted(self.schema.label or 'the class')} from {counted(len(self.schema.levels), 'column')}"
        title = find_algorithm(self.algorithm).title
        return f"{title}: {what}.", *self.terms

    @property
    def privacy_note(self) -> str:
        """What whoever is given the file can read in it."""
        if self.algorithm in _KEEP_NO_ROWS:
            return ""
        column = self.row_names and self.row_names.column
        ids = f", with their IDs from {quoted(column)}" if column else ""
        advice = "Share it only as you would share the data."
        return f"This model contains your training rows{ids}; ignored columns are left out. {advice}"

    def with_threshold(self, threshold: float) -> "Model":
        """The same model under a hand-set threshold, which promises nothing."""
        if math.isnan(threshold):
            raise SurecutError("The threshold must be a number.")
        policy = Policy.hand_set(threshold, self.policy.confidence, len(self.classes))
        return replace(
            self, chosen_policy=policy, terms=(f"Not promised: the threshold of {threshold:.4g} was set by hand.",)
        )

    def score(self, frame: Any, neighbours: int = 0) -> "pd.DataFrame":
        """The frame's rows and index, with `prediction`, `confidence`, `decision` and `reason` added."""
        scored, summary = self.score_with_summary(frame, neighbours)
        for warning in summary.warnings:
            warnings.warn(warning, PromiseWarning, stacklevel=2)
        return scored

    def score_with_summary(self, frame: Any, neighbours: int = 0) -> tuple["pd.DataFrame", Summary]:
        import pandas as pd
        import pyarrow as pa

        is_frame = isinstance(frame, pd.DataFrame)
        step = max(1, CELLS_AT_ONCE // max(1, frame.shape[1])) if is_frame else 0
        parts = [frame.iloc[start : start + step] for start in range(0, len(frame), step)] if is_frame else []
        totals, added = self.totals(), []
        for part in parts or [frame]:
            verdicts = self.judge(grid_of_frame(part), Job(), neighbours)
            totals.add(verdicts)
            added.append(pa.table(verdicts.columns(self.classes, self.policy)))
        scored = pa.concat_tables(added).to_pandas()
        if is_frame:
            names = names_beside(list(frame.columns), list(scored.columns))
            scored = pd.concat([frame.set_axis(names, axis=1), scored.set_axis(frame.index)], axis=1)
        return scored, totals.summary()

    def totals(self) -> Totals:
        return Totals(self.classes, self.policy, self.baseline, self.table_print, self.terms[0])

    def judge(self, grid: Grid, job: Job, neighbours: int = 0) -> Verdicts:
        if neighbours < 0:
            raise SurecutError("The number of neighbours cannot be negative.")
        if neighbours and self.row_names is None:
            raise SurecutError("This model keeps no training rows, so it cannot name a row's neighbours.")
        applied = self.schema.apply(grid)
        features, reasons = applied.features, applied.reasons
        odd, empty = reasons != "", np.zeros(len(grid), bool)
        if self.screen:
            found = self.screen.reasons(features, job)
            rows = np.flatnonzero(found.flagged & ~odd)
            reasons[rows], odd[rows] = screen_reasons(found, rows, features, self.schema), True
            empty = found.kinds == Oddity.EMPTY
        labels, confidence = np.empty(0, np.int32), np.empty(0)
        if len(grid):
            predictions = self.classifier.predict(features, job)
            labels, confidence = predictions.labels, predictions.confidences[self.policy.confidence]
        decided = passes(labels, confidence, self.policy.thresholds) & ~odd
        truth = None if applied.labels is None else self._truth_of_codes[applied.labels]
        names = None
        if self.row_names and neighbours:
            names = self.row_names.of_neighbours(self.classifier, features, neighbours, job)
        return Verdicts(
            labels, confidence, decided, odd, empty, reasons[odd].tolist(), truth, names, fingerprint(features)
        )

    @cached_property
    def _truth_of_codes(self) -> np.ndarray:
        """The place among `classes` of each of the schema's classes, then of code -2 (a new class) and -1 (none)."""
        known = self.schema.classes
        if self.classes == known:
            return np.array([*range(len(known) + 1), -1], np.int32)
        places = predicted_classes(self.algorithm, self.classifier.settings, (*known, UNKNOWN_CLASS))[1]
        return np.array([*places, -1], np.int32)

    def save(self, path: str | Path, job: Job | None = None) -> None:
        if self.origin and kind_of(self.origin) != "model":
            refuse_to_overwrite(path, self.origin)
        write_container(path, "model", self.state(), job or Job())

    def state(self) -> State:
        return {
            "schema": self.schema.state(),
            "algorithm": self.algorithm,
            "classifier": classifier_state(self.classifier, self.training_rows),
            "screen": self.screen and self.screen.state(),
            "policy": self.policy.state(),
            "terms": self.terms,
            "baseline": self.baseline and self.baseline.state(),
            "row_names": self.row_names and self.row_names.state(),
            "table_print": self.table_print,
        }

    @classmethod
    def restore(cls, state: State, origin: Path | None = None) -> "Model":
        def part(name: str) -> State:
            return checked(state, name, dict)

        schema, algorithm = Schema.restore(part("schema")), checked(state, "algorithm", str)
        classifier, classes, rows = restore_classifier(part("classifier"), algorithm, schema)
        confidences = [confidence.name for confidence in find_algorithm(algorithm).confidences]
        policy = Policy.restore(part("policy"), confidences, len(classes))
        screen = (
            None
            if state["screen"] is None
            else Screen.restore(part("screen"), schema.levels, schema.sparse is not None)
        )
        baseline = None if state["baseline"] is None else Baseline.restore(part("baseline"))
        names = None if state["row_names"] is None else RowNames.restore(part("row_names"), rows)
        table_print = None if state["table_print"] is None else checked(state, "table_print", int)
        if not (terms := checked_items(state, "terms", str)):
            raise Damaged("terms")
        return cls(schema, algorithm, classifier, rows, screen, policy, baseline, names, table_print, terms, origin)

    def __reduce__(self) -> tuple[Any, ...]:
        """Dask and multiprocessing send a model to their workers as its state, whatever the classifier holds."""
        return type(self).restore, (self.state(),)

    def __repr__(self) -> str:
        return f"<Model {' '.join(self.description[:2])}>"
