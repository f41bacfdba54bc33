"""A run's predictions and curves as CSV. A rejected row has no answer, and so is neither right nor wrong."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from surecut.classifiers.base import REJECTED
from surecut.evaluation.result import RunResult
from surecut.io.writers.delimited import csv_writer
from surecut.promise.policy import Policy
from surecut.runtime.atomic import refuse_to_overwrite
from surecut.runtime.batches import batches
from surecut.runtime.jobs import Job
from surecut.table.table import Table

ROWS_AT_ONCE = 40_000
CURVES_HEADER = (
    *("kind", "confidence", "accuracy", "accuracy_low", "accuracy_high", "surviving"),
    *("right", "wrong", "below_threshold", "rejected"),
)


def write_predictions(
    path: str | Path,
    table: Table,
    result: RunResult,
    job: Job,
    *,
    policy: Policy | None = None,
    confidence: str | None = None,
) -> None:
    """One line for each tested row of `table`. There is a decision column only when there is a policy."""
    refuse_to_overwrite(path, table.path)
    tested, chosen = result.tested, policy.confidence if policy else result.confidence(confidence)
    rejected = tested.labels == REJECTED
    labels, decided = result.tested_under(policy).under(policy) if policy else (tested.labels, None)
    classes = pa.array(tested.classes)

    def words(choices: pa.Array, positions: np.ndarray, blank: np.ndarray | None = None) -> pa.Array:
        return pa.DictionaryArray.from_arrays(pa.array(positions.astype(np.int32), mask=blank), choices)

    outcomes = np.where(rejected, 2, labels != tested.truth)
    columns = {
        "actual": words(classes, tested.truth),
        "prediction": words(classes, labels, rejected),
        "outcome": words(pa.array(["right", "wrong", "rejected"]), outcomes),
        "confidence": pa.array(tested.confidences[chosen], mask=rejected),
    }
    if decided is not None:
        columns["decision"] = words(pa.array(["review", "auto"]), decided)
    for name, values in tested.confidences.items():
        if name != chosen:
            columns[f"confidence_{name}"] = pa.array(values, mask=rejected)
    names = ["row", "id"] if table.id_column else ["row"]
    with csv_writer(path, [*names, *columns]) as writer:
        for part in batches(len(tested), ROWS_AT_ONCE, job, f"Writing {Path(path).name}"):
            ids = [table.ids(tested.rows[part])] if table.id_column else []
            writer.write([tested.rows[part] + 1, *ids, *(column[part] for column in columns.values())])


def write_curves(path: str | Path, result: RunResult, job: Job) -> None:
    """Every point of every confidence's curves. The counts are pooled over the splits."""
    with csv_writer(path, CURVES_HEADER) as writer:
        for kind, curve in result.curves.items():
            job.check()
            if points := len(curve):
                answered = curve.rows[0]
                shares = curve.accuracy, curve.low, curve.high, curve.surviving
                survivors = curve.rows - curve.errors, curve.errors
                others = answered - curve.rows, np.full(points, curve.tested - answered)
                writer.write([[kind] * points, curve.confidence, *shares, *survivors, *others])
