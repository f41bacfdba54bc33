"""All that decides a new row: column types, classifier, screen and policy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from surecut.classifiers.base import Classifier
from surecut.classifiers.catalog import find_algorithm
from surecut.evaluation.result import RunResult
from surecut.evaluation.study import UNKNOWN_CLASS
from surecut.io.grid import Grid
from surecut.model.decisions import Decisions
from surecut.model.fingerprint import fingerprint
from surecut.model.fitted import classifier_state, predicted_classes, restore_classifier
from surecut.model.row_names import RowNames
from surecut.promise.answers import passes
from surecut.promise.policy import Policy
from surecut.promise.screen import Screen
from surecut.promise.shift import Baseline
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.state import State, checked, optional
from surecut.table.schema import Schema
from surecut.table.table import Table


@dataclass(frozen=True, eq=False, repr=False)
class Pipeline:
    schema: Schema
    algorithm: str
    classifier: Classifier
    training_rows: int
    policy: Policy
    screen: Screen
    baseline: Baseline | None = None
    row_names: RowNames | None = None
    table_print: int | None = None  # the fingerprint of the table that it came from

    @classmethod
    def from_run(cls, table: Table, result: RunResult, policy: Policy) -> "Pipeline":
        final, algorithm = result.final, result.spec.algorithm
        assert final
        baseline, groups = None, table.groups()
        if result.calibration:
            rows_a_group = 1.0 if groups is None else len(groups) / (int(groups.max()) + 1)
            baseline = Baseline.of(result.calibration.answers, policy.confidence, max(rows_a_group, 1.0))
        return cls(
            schema=table.schema(),
            algorithm=algorithm,
            classifier=final.classifier,
            training_rows=len(final.rows),
            policy=policy,
            screen=final.screen,
            baseline=baseline,
            row_names=None if algorithm == "boosted" else RowNames.of(table, final.rows),
            table_print=fingerprint(table.features()),
        )

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return predicted_classes(self.algorithm, self.classifier.settings, self.schema.classes)[0]

    @property
    def names_neighbours(self) -> bool:
        return self.row_names is not None

    def decide(self, grid: Grid, job: Job, neighbours: int = 0) -> Decisions:
        if neighbours < 0:
            raise SurecutError("The number of neighbours cannot be negative.")
        if neighbours and self.row_names is None:
            raise SurecutError("This model keeps no training rows, so it cannot name a row's neighbours.")
        read = self.schema.apply(grid)
        oddities, features = self.screen.examine_read(read, self.schema.sources, job), read.features
        labels, confidence = np.empty(0, np.int32), np.empty(0)
        if len(grid):
            predictions = self.classifier.predict(features, job)
            labels, confidence = predictions.labels, predictions.confidences[self.policy.confidence]
        decided = passes(labels, confidence, self.policy.thresholds) & ~oddities.flagged
        truth = None if read.labels is None else self._truth_of_codes[read.labels]
        names = None
        if self.row_names and neighbours:
            names = self.row_names.of_neighbours(self.classifier, features, neighbours, job)
        return Decisions(read, oddities, labels, confidence, decided, truth, names)

    @cached_property
    def _truth_of_codes(self) -> np.ndarray:
        """The place among `classes` of each of the schema's classes, then of code -2 (a new class) and -1 (none)."""
        known = self.schema.classes
        if self.classes == known:
            return np.array([*range(len(known) + 1), -1], np.int32)
        places = predicted_classes(self.algorithm, self.classifier.settings, (*known, UNKNOWN_CLASS))[1]
        return np.array([*places, -1], np.int32)

    def state(self) -> State:
        return {
            "schema": self.schema.state(),
            "algorithm": self.algorithm,
            "classifier": classifier_state(self.classifier, self.training_rows),
            "screen": self.screen.state(),
            "policy": self.policy.state(),
            "baseline": self.baseline and self.baseline.state(),
            "row_names": self.row_names and self.row_names.state(),
            "table_print": self.table_print,
        }

    @classmethod
    def restore(cls, state: State) -> "Pipeline":
        schema, algorithm = Schema.restore(checked(state, "schema", dict)), checked(state, "algorithm", str)
        classifier, classes, rows = restore_classifier(checked(state, "classifier", dict), algorithm, schema)
        confidences = [confidence.name for confidence in find_algorithm(algorithm).confidences]
        screen, baseline, names = (optional(state, name, dict) for name in ("screen", "baseline", "row_names"))
        return cls(
            schema=schema,
            algorithm=algorithm,
            classifier=classifier,
            training_rows=rows,
            policy=Policy.restore(checked(state, "policy", dict), confidences, len(classes)),
            screen=Screen() if screen is None else Screen.restore(screen, schema.levels, schema.sparse is not None),
            baseline=None if baseline is None else Baseline.restore(baseline),
            row_names=None if names is None else RowNames.restore(names, rows),
            table_print=optional(state, "table_print", int),
        )
