"""What a run measures for the screen, and the screen's rule applied to a table's own rows."""

from collections.abc import Iterator, Mapping

import numpy as np

from surecut.classifiers.base import Classifier
from surecut.evaluation.split_tests import new_classifier
from surecut.evaluation.study import Study
from surecut.promise.odd.reliance import HeldOut
from surecut.promise.odd.screen import Screen
from surecut.runtime.batches import batch_rows, batches
from surecut.runtime.jobs import Job
from surecut.table.table import Table

MOST_REFITTED_ROWS = 50_000


def held_out_splits(
    study: Study, splits: int, first: Classifier | None, kept: Mapping[int, Classifier], job: Job
) -> Iterator[HeldOut]:
    """The splits' own test rows, so that neither locked-away rows nor a test file have a say in the screen.

    `first` is the first split's classifier if it is at hand; beside a test file, that has learned from every row.
    """
    for split in range(splits):
        learned, rows = map(study.data.take, study.splits.make(split))
        classifier = first if split == 0 else kept.get(split)
        if classifier is None or study.spec.protocol == "file":
            some = np.sort(np.random.default_rng(0).permutation(len(learned))[:MOST_REFITTED_ROWS])
            classifier = (classifier or new_classifier(study)).refitted(learned.take(some), job)
        yield HeldOut(classifier, learned, rows)


def screened_rows(table: Table, screen: Screen, rows: np.ndarray, job: Job) -> np.ndarray:
    """Which of these rows scoring would send to review whatever their confidence."""
    schema, features = table.schema(), table.features().take(rows)
    flagged = screen.examine(features, job).flagged
    for batch in batches(0 if features.is_sparse else len(rows), batch_rows(len(schema.levels)), job):
        # An unreadable cell is a blank among the features, so only rows with a blank are read again.
        if len(gaps := batch.start + np.flatnonzero(np.isnan(features.take(batch).values()).any(axis=1))):
            flagged[gaps] = screen.examine_read(schema.apply(table.grid.take(rows[gaps])), schema, job).flagged
    return flagged
