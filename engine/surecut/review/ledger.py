"""What a person has said of each row, and how, with the way back."""

from collections.abc import Callable, Sequence
from enum import IntEnum

import numpy as np

NO_LABEL = -1


class How(IntEnum):
    OPEN = 0
    IN_FILE = 1
    SINGLY = 2  # the only kind that an audit takes as evidence
    IN_BULK = 3
    SKIPPED = 4


class Ledger:
    def __init__(self, classes: Sequence[str], labels: np.ndarray) -> None:
        self.classes = list(classes)
        self.labels = labels.astype(np.int32)
        self.how = np.where(labels == NO_LABEL, How.OPEN, How.IN_FILE).astype(np.int8)
        self.dealt_then = np.zeros(len(labels), np.int32)  # how far the audit's order had been shown, at each answer
        self.counts = np.bincount(labels[labels != NO_LABEL], minlength=len(classes))
        self.edits = 0
        self._undone: list[tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]] = []

    @property
    def labelled(self) -> int:
        return int(self.counts.sum())

    def touched(self) -> np.ndarray:
        """The rows that were answered or skipped here."""
        return np.flatnonzero(self.how > How.IN_FILE.value)

    def place_of(self, name: str) -> int:
        """A class that is new is added."""
        if name not in self.classes:
            self.classes.append(name)
            self.counts = np.append(self.counts, 0)
            self.edits += 1
        return self.classes.index(name)

    def enter(self, rows: np.ndarray, labels: np.ndarray, how: int, dealt: int) -> None:
        """No row may be given twice."""
        self._undone.append((rows, self.labels[rows], self.how[rows], self.dealt_then[rows]))
        self.dealt_then[rows[self.how[rows] != How.SINGLY]] = dealt
        self._put(rows, labels, how)

    @property
    def can_undo(self) -> bool:
        return bool(self._undone)

    def undo(self) -> np.ndarray:
        rows, labels, how, dealt = self._undone.pop()
        self.dealt_then[rows] = dealt
        self._put(rows, labels, how)
        return rows

    def _put(self, rows: np.ndarray, labels: np.ndarray, how: int | np.ndarray) -> None:
        before = self.labels[rows]
        np.subtract.at(self.counts, before[before != NO_LABEL], 1)
        np.add.at(self.counts, labels[labels != NO_LABEL], 1)
        self.labels[rows], self.how[rows] = labels, how
        self.edits += 1


def first_of(order: np.ndarray, count: int, wanted: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """The first few wanted rows, looking no further into a long order than it must."""
    reach = 4 * count + 64
    while len(found := order[:reach][wanted(order[:reach])]) < count and reach < len(order):
        reach *= 4
    return found[:count]
