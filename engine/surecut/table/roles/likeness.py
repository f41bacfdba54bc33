"""How much more alike the rows of one subject are than those of the subjects next to it in order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surecut.table.content import ColumnContent
from surecut.table.related.copies import mixed
from surecut.table.types import Text

_MOST_ROWS, _FEWEST_SUBJECTS, _MOST_COLUMNS = 3000, 50, 64  # that are compared
_ORDERED = 0.5  # a column follows the key's order if neighbouring subjects differ by less than this part of any two
_FEWEST_DIFFERENCES = 10  # that chance would give within subjects, if their absence is to mean anything
_STANDARD_ERRORS = 4


@dataclass(frozen=True)
class Likeness:
    """1 where a subject's rows agree, and 0 where they differ as much as neighbouring subjects do."""

    columns: np.ndarray  # of those that can tell
    label: float = 0.0
    label_follows_order: bool = False  # as it does a measurement that bears on it
    only_copies: bool = False  # each subject is one row, repeated


def subject_likeness(codes: np.ndarray, others: Sequence[ColumnContent], labels: np.ndarray | None) -> Likeness:
    compared = [other for other in others if other.type is not Text]
    compared = compared[:: len(compared) // _MOST_COLUMNS + 1]
    totals = np.bincount(codes[codes >= 0]).cumsum()
    rows = np.flatnonzero((codes >= 0) & (codes < max(_FEWEST_SUBJECTS, totals.searchsorted(_MOST_ROWS, "right"))))
    columns = [other.typed.values(rows) for other in compared]
    hashes = mixed(np.ones(len(rows), np.uint64), codes[rows])
    for values in columns:
        mixed(hashes, values)
    # Copies count once. A subject's rows come in the order of their hashes, as that of the file must not matter.
    by_label = np.argsort(labels[rows]) if labels is not None else np.arange(len(rows))
    order = by_label[np.unique(hashes[by_label], return_index=True)[1]]
    order = order[np.argsort(codes[rows[order]], kind="stable")]
    same = np.diff(codes[rows[order]]) == 0
    if same.mean() < 0.02:
        label = _Steps(labels[rows[order]], False, same) if labels is not None else None
        return Likeness(np.empty(0), 0.0, bool(label and label.is_sorted), only_copies=bool(compared))
    steps = [
        _Steps(values[order], other.type.is_ordered, same) for other, values in zip(compared, columns, strict=True)
    ]
    scores = np.array([each.likeness for each in steps if each.can_tell and not each.is_cyclic])
    if labels is None:
        return Likeness(scores)
    label = _Steps(labels[rows[order]], False, same)
    return Likeness(scores, label.likeness if label.can_tell or label.is_sorted else 0.0, label.is_sorted)


class _Steps:
    """The mean differences in one column: within a subject, to the next subject, and to any subject."""

    def __init__(self, values: np.ndarray, is_ordered: bool, same: np.ndarray) -> None:
        ranks = np.unique(values, return_inverse=True)[1]
        subjects = ranks[np.append(True, ~same)]
        within, between = np.diff(ranks)[same], np.diff(subjects)
        anyone = np.diff(np.random.default_rng(0).permutation(subjects))
        self._within, self._between, self._anyone = (
            float(np.sum(np.abs(steps) if is_ordered else steps != 0)) / max(len(steps), 1)
            for steps in (within, between, anyone)
        )
        returning = np.random.default_rng(0).permutation(ranks[np.append(same, False) | np.append(False, same)])
        self._expected_differences = np.count_nonzero(np.diff(returning)[: len(within)])
        self._subjects = len(subjects)
        # As a weekday is in a day's number: the next subject seldom has the same value, though many others do.
        by_chance = np.count_nonzero(anyone == 0)
        self.is_cyclic = bool(by_chance >= _FEWEST_DIFFERENCES and np.count_nonzero(between == 0) < by_chance / 3)

    @property
    def likeness(self) -> float:
        return 1 - self._within / self._between if self._between else 0.0

    @property
    def can_tell(self) -> bool:
        """Not if the column hardly varies, or follows from the key's size as an area does from a width."""
        return bool(self._expected_differences >= _FEWEST_DIFFERENCES and self._between >= _ORDERED * self._anyone)

    @property
    def is_sorted(self) -> bool:
        """Whether neighbouring subjects share a category more often than chance allows."""
        return bool(self._anyone - self._between > _STANDARD_ERRORS * np.sqrt(2 * self._anyone / self._subjects))
