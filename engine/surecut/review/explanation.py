"""Why a row has its likeliest class, for the person who is looking at it."""

from dataclasses import dataclass

import numpy as np

from surecut.model.decisions import Extras
from surecut.model.top_reasons import NONE, cell_texts
from surecut.review.learning import Learned
from surecut.review.ledger import Ledger
from surecut.review.sources import ReviewSource
from surecut.runtime.jobs import Job

REASONS, SIMILAR_ROWS = 3, 5


@dataclass(frozen=True)
class Similar:
    name: str
    row: int | None = None  # None for a row of the model's own training table, of which it keeps only the name
    label: str | None = None


@dataclass(frozen=True)
class RowExplanation:
    reasons: tuple[str, ...] = ()
    similar: tuple[Similar, ...] = ()


def by_model(source: ReviewSource, row: int, job: Job) -> RowExplanation:
    assert source.scored
    pipeline = source.scored.pipeline
    extras = Extras(SIMILAR_ROWS if pipeline.names_neighbours else 0, REASONS if pipeline.gives_reasons else 0)
    found, reasons = pipeline.decide(source.table.grid.take(np.array([row])), job, extras), []
    if found.top_reasons is not None:
        reasons = cell_texts(found.top_reasons, found.read.features, pipeline.schema)[
            found.top_reasons != NONE
        ].tolist()
    names = found.neighbours[0].split(" | ") if found.neighbours else []
    return RowExplanation(tuple(reasons), tuple(Similar(name) for name in names if name))


def by_learner(learned: Learned, source: ReviewSource, ledger: Ledger, row: int, job: Job) -> RowExplanation:
    (evidence,) = learned.classifier.explain(source.features.take(np.array([row])), job)
    rows = learned.rows[evidence.rows]
    rows = rows[(rows != row) & (ledger.labels[rows] >= 0)][:SIMILAR_ROWS]
    labels = [ledger.classes[label] for label in ledger.labels[rows]]
    similar = tuple(map(Similar, source.table.ids(rows), rows.tolist(), labels))
    return RowExplanation((evidence.note,) if evidence.note else (), similar)
