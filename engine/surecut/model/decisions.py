"""What a pipeline makes of each of some new rows."""

from dataclasses import dataclass

import numpy as np

from surecut.promise.screen import Oddities
from surecut.table.schema import Applied


@dataclass(frozen=True)
class Decisions:
    read: Applied
    oddities: Oddities  # rows that go to review whatever their confidence
    labels: np.ndarray  # int32 positions in the pipeline's classes, or REJECTED
    confidence: np.ndarray
    decided: np.ndarray  # bool
    truth: np.ndarray | None  # int32, if the rows came with labels: -1 for none, and len(classes) for a new class
    neighbours: list[str] | None = None

    def __len__(self) -> int:
        return len(self.labels)
