"""What a pipeline makes of each of some new rows."""

from dataclasses import dataclass

import numpy as np

from surecut.classifiers.shortlist import Shortlist
from surecut.io.cells import Cells
from surecut.promise.odd.screen import Oddities
from surecut.table.schema import Applied


@dataclass(frozen=True)
class Extras:
    """How many of each to give for every row."""

    neighbours: int = 0
    reasons: int = 0


@dataclass(frozen=True)
class Decisions:
    read: Applied
    oddities: Oddities  # rows that go to review whatever their confidence
    predicted: np.ndarray  # int32 positions in the pipeline's classes, or REJECTED
    labels: np.ndarray  # the same, but where the policy gives a costlier class instead
    confidence: np.ndarray
    decided: np.ndarray  # bool
    truth: np.ndarray | None  # int32, if the rows came with labels: -1 for none, and len(classes) for a new class
    subjects: Cells | None  # of the training table's group column, if the rows have it
    neighbours: list[str] | None
    likeliest: Shortlist  # blank for rows that need no person
    top_reasons: np.ndarray | None  # see Contrasts.top_reasons

    def __len__(self) -> int:
        return len(self.labels)
