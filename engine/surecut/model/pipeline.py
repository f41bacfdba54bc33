"""All that decides a new row: column types, classifier, screen and policy, and what tells if a file has changed."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from surecut.classifiers.base import Classifier, Training
from surecut.classifiers.catalog import find_algorithm
from surecut.classifiers.shortlist import Shortlist
from surecut.evaluation.result import RunResult
from surecut.evaluation.study import UNKNOWN_CLASS, study_of
from surecut.io.cells import Cells
from surecut.io.dates import parse_dates
from surecut.io.grid import Grid
from surecut.io.names import key
from surecut.model.calendar_columns import calendar_features
from surecut.model.decisions import Decisions, Extras
from surecut.model.fitted import classifier_state, predicted_classes, restore_classifier
from surecut.model.known_rows import KnownRows
from surecut.model.row_names import RowNames
from surecut.model.top_reasons import MOST_REASONS, Contrasts
from surecut.promise.odd.screen import Oddity, Screen
from surecut.promise.policy import Policy
from surecut.promise.shift.baseline import Baseline
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.state import State, checked, optional
from surecut.table.schema import Schema
from surecut.table.table import Table

STRONG = 0.03  # the importance from which a smaller move of a column matters


@dataclass(frozen=True, eq=False, repr=False)
class Pipeline:
    schema: Schema
    algorithm: str
    classifier: Classifier
    training_rows: int
    policy: Policy
    screen: Screen
    baseline: Baseline | None = None
    known_rows: KnownRows | None = None
    contrasts: Contrasts | None = None  # None if its reliance on the columns was never measured, as in format 1
    group_column: str | None = None
    row_names: RowNames | None = None

    @classmethod
    def from_run(cls, table: Table, result: RunResult, policy: Policy) -> "Pipeline":
        final, schema, study = result.final, table.schema(), study_of(table, result.spec, result.layout)
        assert final
        training = study.data.take(np.searchsorted(study.data.features.rows, final.rows))
        return cls(
            schema=schema,
            algorithm=result.spec.algorithm,
            classifier=final.classifier,
            training_rows=len(final.rows),
            policy=policy,
            screen=final.screen,
            baseline=_baseline(result, training, schema, policy.confidence),
            known_rows=KnownRows.of(table.features(), table.labels()[0] >= 0),
            contrasts=Contrasts.of(training.features, schema, result.reliance) if result.reliance else None,
            group_column=table.group,
            row_names=RowNames.of(table, final.rows) if final.classifier.names_rows else None,
        )

    def without_evidence(self) -> "Pipeline":
        """It gives the same answers, and holds no IDs, and no rows that do not vote."""
        return replace(self, classifier=self.classifier.without_evidence(), row_names=None)

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return predicted_classes(self.algorithm, self.classifier.settings, self.schema.classes)[0]

    @property
    def names_neighbours(self) -> bool:
        return self.row_names is not None

    @property
    def gives_reasons(self) -> bool:
        return self.contrasts is not None

    @property
    def holds_changed_files(self) -> bool:
        """Without a promise there is nothing to protect, and a model of format 1 keeps its answers. Those only warn."""
        return self.policy.promised and self.contrasts is not None

    def check(self, extras: Extras) -> None:
        if extras.neighbours < 0:
            raise SurecutError("The number of neighbours cannot be negative.")
        if not 0 <= extras.reasons <= MOST_REASONS:
            raise SurecutError(f"The number of reasons must be from 0 to {MOST_REASONS}.")
        if extras.neighbours and not self.names_neighbours:
            if self.algorithm == "boosted":
                raise SurecutError("Boosted trees keep no training rows, so they cannot name a row's neighbours.")
            raise SurecutError(
                "This model was saved without its evidence, so it cannot name a row's neighbours. Train and save it "
                "again with --keep-evidence, or with 'Keep the evidence' ticked in the window."
            )
        if extras.reasons and not self.gives_reasons:
            raise SurecutError("This model is imported or from an older Surecut, and gives no reasons. Train it again.")

    def decide(self, grid: Grid, job: Job, extras: Extras, on_hold: bool = False) -> Decisions:
        """In a file that is on hold, every row needs a person."""
        read, policy = self.schema.apply(grid), self.policy
        oddities, features = self.screen.examine_read(read, self.schema, job), self.screen.tamed(read.features)
        oddities.kinds[self._late(grid) & ~oddities.flagged] = Oddity.LATE
        predicted, confidence = np.empty(0, np.int32), np.empty(0)
        if len(grid):
            predictions = self.classifier.predict(features, job)
            predicted, confidence = predictions.labels, predictions.confidences[policy.confidence]
            if predictions.off_topic is not None:
                off_topic = predictions.off_topic & ~oddities.flagged
                oddities.kinds[off_topic], oddities.columns[off_topic] = Oddity.OFF_TOPIC, self._message_column
        labels, decided = policy.rule.decide(predicted, confidence)
        decided &= ~oddities.flagged
        likeliest, reviewed = Shortlist.blank(len(grid)), np.flatnonzero(~decided | on_hold)
        likeliest.put(reviewed, self.classifier.likeliest(features.take(reviewed), len(self.classes), job))
        names = reasons = None
        if self.row_names and extras.neighbours:
            names = self.row_names.of_neighbours(self.classifier, features, extras.neighbours, job)
        if self.contrasts and extras.reasons:
            reasons = self.contrasts.top_reasons(self.classifier, features, self.schema, extras.reasons, job)
        return Decisions(
            read=read,
            oddities=oddities,
            predicted=predicted,
            labels=np.where(oddities.flagged, predicted, labels),
            confidence=confidence,
            decided=decided,
            truth=None if read.labels is None else self._truth_of_codes[read.labels],
            subjects=_cells_named(grid, self.group_column),
            neighbours=names,
            likeliest=likeliest,
            top_reasons=reasons,
        )

    @cached_property
    def _message_column(self) -> int:
        return next((place for place, field in self.schema.texts.items() if not field.recurring), -1)

    def _late(self, grid: Grid) -> np.ndarray:
        horizon = self.policy.horizon
        if horizon is None or (cells := _cells_named(grid, horizon.column)) is None:
            return np.zeros(len(grid), bool)
        coded = cells.coded()
        day_first = self.schema.day_first if grid.options.day_first is None else grid.options.day_first
        return (parse_dates(coded.texts, day_first)[0] >= horizon.day + 1)[coded.codes]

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
            "policy": self.policy.state(),
            "screen": self.screen.state(),
            "baseline": self.baseline and self.baseline.state(),
            "known_rows": self.known_rows and self.known_rows.state(),
            "contrasts": self.contrasts and self.contrasts.state(),
            "group_column": self.group_column,
            "row_names": self.row_names and self.row_names.state(),
        }

    @classmethod
    def restore(cls, state: State) -> "Pipeline":
        schema, algorithm = Schema.restore(checked(state, "schema", dict)), checked(state, "algorithm", str)
        classifier, classes, rows = restore_classifier(checked(state, "classifier", dict), algorithm, schema)
        confidences = [confidence.name for confidence in find_algorithm(algorithm).confidences]
        screen, baseline, known, contrasts, names = (
            optional(state, name, dict) for name in ("screen", "baseline", "known_rows", "contrasts", "row_names")
        )
        return cls(
            schema=schema,
            algorithm=algorithm,
            classifier=classifier,
            training_rows=rows,
            policy=Policy.restore(checked(state, "policy", dict), confidences, len(classes)),
            screen=Screen() if screen is None else Screen.restore(screen, schema.levels, schema.sparse is not None),
            baseline=None if baseline is None else Baseline.restore(baseline, len(schema.levels), len(classes)),
            known_rows=None if known is None else KnownRows.restore(known),
            contrasts=None if contrasts is None else Contrasts.restore(contrasts, schema.levels),
            group_column=optional(state, "group_column", str),
            row_names=None if names is None else RowNames.restore(names, rows),
        )


def _baseline(result: RunResult, training: Training, schema: Schema, confidence: str) -> Baseline | None:
    calibration, reliance = result.calibration, result.reliance
    if calibration is None:
        return None
    watched, strong = np.empty(0, np.int64), set()
    if reliance:
        watched = reliance.ranked(schema)
        watched = watched[(reliance.used & ~calendar_features(schema))[watched]]
        strong = {driver.column for driver in reliance.drivers if driver.importance >= STRONG}
    checked_rows = [answers for answers in (calibration.answers, calibration.plain) if answers]
    is_strong = np.array([schema.sources[feature] in strong for feature in watched], bool)
    return Baseline.of(training, checked_rows, confidence, watched, is_strong)


def _cells_named(grid: Grid, name: str | None) -> Cells | None:
    """A column that the model does not learn from, if the rows have it."""
    if name is None:
        return None
    return next((cells for own, cells in zip(grid.names, grid.cells, strict=True) if key(own) == key(name)), None)
