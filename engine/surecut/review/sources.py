"""What a review starts from: a backlog with some labels or none, or a file that a model has scored."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from surecut.classifiers.boosted.entry import CHANCE
from surecut.io.cells import TextCells, texts_of
from surecut.io.names import key
from surecut.model.decisions import Extras
from surecut.model.file_tally import FileTally
from surecut.model.pipeline import Pipeline
from surecut.review.guesses import Guesses, doubt_by_rank
from surecut.review.ledger import NO_LABEL
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.table.content import ColumnContent
from surecut.table.corrections import Corrections, corrected
from surecut.table.features import Features
from surecut.table.roles.label import class_problem
from surecut.table.spellings import Vocabulary
from surecut.table.table import Table
from surecut.table.types import TYPES

FEW_LABELS = 200  # so few may all differ, or look like amounts, and still be classes


@dataclass(frozen=True)
class Scored:
    pipeline: Pipeline
    guesses: Guesses
    decided: np.ndarray  # by the model's policy, were the file not on hold
    on_hold: bool

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.guesses.answers.tobytes() + self.decided.tobytes()).hexdigest()[:24]


@dataclass(frozen=True)
class ReviewSource:
    table: Table  # as it was opened
    label: str
    features: Features
    classes: tuple[str, ...]
    labels: np.ndarray
    groups: np.ndarray | None = None
    scored: Scored | None = None


def with_label_column(table: Table, name: str, labels: np.ndarray, classes: Sequence[str]) -> Table:
    """With these labels in a column of that name, which is added if there is none."""
    name = next((own for own in table.grid.names if key(own) == key(name)), name)
    cells = TextCells.of(texts_of([*classes, ""]).take(np.where(labels < 0, len(classes), labels)))
    columns = dict(zip(table.grid.names, table.grid.cells, strict=True)) | {name: cells}
    grid = replace(table.grid, names=tuple(columns), cells=tuple(columns.values()), arrow=None)
    contents = {**table.contents, name: ColumnContent(name, cells, grid.options, "category")}
    return replace(table, grid=grid, contents=contents, saved=None, corrections=Corrections()).with_label(name)


def backlog(table: Table, label: str, classes: Sequence[str], job: Job) -> ReviewSource:
    if classes and not any(key(name) == key(label) for name in table.names):
        labelled = with_label_column(table, label, np.full(table.row_count, NO_LABEL), ())
    elif table.label == table.column(label).name:
        labelled = table
    else:
        labelled = table.with_choices({"roles": {label: "label"}}, job)
    assert labelled.label
    content = corrected(labelled.contents[labelled.label], labelled.corrections)
    chosen_type = TYPES.get(labelled.chosen_types.get(labelled.label, ""))
    found = content.categories.names.to_pylist()
    if len(found) > 1 and content.present > FEW_LABELS and (problem := class_problem(content, chosen_type)):
        raise SurecutError(f"{table.name}: {problem}.")
    named = list(dict.fromkeys(name.strip() for name in classes if name.strip()))
    places = Vocabulary(named).codes(TextCells.of(texts_of(found)), table.options.keep).tolist()
    spelt = [named[place] if place >= 0 else name for name, place in zip(found, places, strict=True)]
    names = tuple(dict.fromkeys([*named, *spelt]))
    labels = np.array([*map(names.index, spelt), NO_LABEL], np.int32)[content.categories.codes]
    return ReviewSource(table, labelled.label, labelled.features(), names, labels, labelled.groups())


def scored_file(table: Table, pipeline: Pipeline, seed: int, job: Job) -> ReviewSource:
    job.report("Scoring")
    # As if on hold, so that rows for the audit have their likeliest classes like any other.
    decisions, tally = pipeline.decide(table.grid, job, Extras(), on_hold=True), FileTally(pipeline)
    tally.add(decisions)
    labels = np.full(table.row_count, NO_LABEL, np.int32)
    if decisions.truth is not None:
        labels = np.where(decisions.truth < len(pipeline.classes), decisions.truth, labels)
    confidence, is_chance = decisions.confidence, pipeline.policy.confidence == CHANCE.name
    doubt = 1 - confidence if is_chance else doubt_by_rank(confidence)
    answers = np.where(decisions.oddities.flagged, NO_LABEL, decisions.labels).astype(np.int32)
    random = np.random.default_rng([seed, 1])
    guesses = Guesses.of(answers, doubt, decisions.likeliest, np.flatnonzero(labels < 0), random)
    scored = Scored(pipeline, guesses, decisions.decided, pipeline.holds_changed_files and bool(tally.findings().shift))
    features = pipeline.screen.tamed(decisions.read.features)
    return ReviewSource(table, pipeline.schema.label or "class", features, pipeline.classes, labels, None, scored)
