"""Training rows whose labels their nearest neighbours contradict.

Calibration rows are never listed: correcting only those that a model gets wrong would flatter the next promise.
"""

from dataclasses import dataclass

import numpy as np

from surecut.classifiers.base import REJECTED, Classifier, Training
from surecut.classifiers.catalog import find_algorithm
from surecut.evaluation.result import RunResult
from surecut.evaluation.study import study_of
from surecut.runtime.batches import batches
from surecut.runtime.jobs import Job
from surecut.table.table import Table

NEIGHBOURS = 10
LEAST_SHARE = 0.8
MOST_LISTED = 200
MOST_EXAMINED = 5 * MOST_LISTED
MOST_SEARCHED = 200_000  # in a longer table, only rows that the run itself answered wrongly are looked up
ROWS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Mistake:
    row: int
    id: str
    label: str
    suggested: str
    share: float  # of its neighbours that have the suggested label


def likely_mistakes(table: Table, result: RunResult, job: Job) -> tuple[Mistake, ...]:
    """The most strongly contradicted first; among equals, those whose neighbours are nearest."""
    data = study_of(table, result.spec, result.layout).data
    # Each row finds itself as well, and its own vote is taken out again.
    settings = {"k": NEIGHBOURS + 1, "weights": "uniform"}
    settings |= {name: value for name, value in result.spec.settings.items() if name in ("scaling", "metric")}
    search = find_algorithm("knn").create({name: value for name, value in settings.items() if value != "auto"})
    search.fit(data, job)
    suspects = _outvoted(search, data, _worth_searching(data, result), job)
    found = []
    for position, evidence in zip(suspects, search.explain(data.features.take(suspects), job), strict=True):
        others = evidence.rows != position
        labels, distances, own = data.labels[evidence.rows[others]], evidence.distances[others], data.labels[position]
        votes = np.bincount(labels, evidence.weights[others])
        share = round(float(votes.max() / votes.sum()), 9)
        # The rows of a rare class are outvoted too, but are nearest to each other.
        supported = (labels[distances == distances[0]] == own).mean() >= 0.5
        if share >= LEAST_SHARE and votes.argmax() != own and not supported:
            found.append((-share, float(distances.mean()), position, int(votes.argmax())))
    found = sorted(found)[:MOST_LISTED]
    rows = data.features.rows[[position for _, _, position, _ in found]].tolist()
    return tuple(
        Mistake(row, name, data.classes[data.labels[position]], data.classes[suggested], -share)
        for row, name, (share, _, position, suggested) in zip(rows, table.ids(rows), found, strict=True)
    )


def _worth_searching(data: Training, result: RunResult) -> np.ndarray:
    tested = result.tested
    if len(data) <= MOST_SEARCHED or result.spec.protocol == "file":
        return np.arange(len(data))
    wrong = np.flatnonzero((tested.labels != tested.truth) & (tested.labels != REJECTED))
    surest = wrong[np.argsort(-tested.confidences[result.default_confidence][wrong], kind="stable")[:MOST_SEARCHED]]
    return np.searchsorted(data.features.rows, np.sort(tested.rows[surest]))


def _outvoted(search: Classifier, data: Training, positions: np.ndarray, job: Job) -> np.ndarray:
    against = np.zeros(len(positions))
    for rows in batches(len(positions), ROWS_AT_ONCE, job, "Looking for labelling mistakes"):
        part = data.take(positions[rows])
        answers = search.predict(part.features, job)
        against[rows] = answers.confidences["vote"] * (answers.labels != part.labels)
    strongest = np.argsort(-against, kind="stable")[:MOST_EXAMINED]
    return positions[strongest[against[strongest] > 0]]
