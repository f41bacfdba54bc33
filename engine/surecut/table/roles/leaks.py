"""Columns that give the label away. A sample of the rows clears most columns, and all the rows judge the rest."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from surecut.io.names import label_rank
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import quoted
from surecut.table.content import ColumnContent
from surecut.table.roles.names import is_akin
from surecut.table.types import ColumnType

_FEWEST_ROWS = 30  # with fewer, a perfect match may be luck
_FEWEST_SURPRISES = 12  # as it may if chance would break the pattern in fewer rows than this
_SAMPLE_CELLS, _SAMPLE_ROWS = 500_000, (1000, 5000)
_SLACK = 3  # a sample clears a column only if it is this many times further from a leak than is allowed
_SLIPS = 0.02  # the share of rows in which a copy of the label may differ, as people type both
_SLIPS_IF_CALLED_LABEL = 0.2

_CLASS_ROWS, _CLASS_ROWS_ALIKE = 15, 11  # drawn from each class, to find its one value if it has one
_SMALLEST_CLASS = 5  # a smaller one may have a value to itself by luck
_LEAST_MARKED = 0.01  # of the rows: among many classes, a rare one may well have a true sign of its own

_FILLED_PURITY = 0.97  # of the filled rows are of one class,
_FILLED_REACH = 0.1  # and are at least this share of it,
_FILLED_LIFT = 10  # and other classes are this many times rarer there than overall,
_FILLED_SURPRISES = 20  # where chance would have put this many rows of theirs
_VALUES_A_CLASS, _ROWS_A_VALUE = 5, 10  # a finer form of the label has a few common values for each class

_BLANK = np.inf  # unlike NaN, it equals itself


@dataclass(frozen=True)
class Leak:
    column: str
    evidence: str
    is_sure: bool  # no measurement behaves so, and it is safe to leave out unasked


def find_leaks(features: Mapping[str, ColumnType], label: ColumnContent, job: Job) -> Iterator[Leak]:
    labels = _Labels(label, len(features))
    if len(labels.rows) < _FEWEST_ROWS:
        return
    for name, column in features.items():
        job.check()
        if evidence := labels.marked_by(column) or labels.shown_by_being_filled(column):
            yield Leak(name, evidence, True)
        elif (share := labels.missed_by(column, label_rank(name) == 0)) is not None:
            classes, values = len(labels.classes), column.distinct
            is_finer = not column.is_ordered and not share and values <= labels.most_values
            is_named = label_rank(name) == 0 or (is_akin(name, label.name) and values == classes)
            evidence = "on its own it tells the classes apart in " + ("nearly every row" if share else "every row")
            yield Leak(name, evidence, is_named or is_finer)


def _values(column: ColumnType, rows: np.ndarray) -> np.ndarray:
    return np.fmin(column.values(rows), _BLANK)


class _Labels:
    def __init__(self, label: ColumnContent, columns: int) -> None:
        self.classes: Sequence[str] = label.categories.names.to_pylist()
        self.codes = label.categories.codes
        self.rows = np.flatnonzero(self.codes >= 0)
        self.sizes = np.bincount(self.codes[self.rows], minlength=len(self.classes))
        self.most_values = min(_VALUES_A_CLASS * len(self.classes), len(self.rows) // _ROWS_A_VALUE)
        random = np.random.default_rng(0)
        size = min(len(self.rows), int(np.clip(_SAMPLE_CELLS // max(columns, 1), *_SAMPLE_ROWS)))
        self.sample = random.choice(self.rows, size, replace=False)
        by_class = self.rows[np.argsort(self.codes[self.rows].astype(np.int16), kind="stable")]
        places = self.sizes[:, None] * np.arange(_CLASS_ROWS) // _CLASS_ROWS
        places += random.integers(np.maximum(self.sizes[:, None] // _CLASS_ROWS, 1), size=places.shape)
        self.class_rows = by_class[(np.cumsum(self.sizes) - self.sizes)[:, None] + places]

    def marked_by(self, column: ColumnType) -> str | None:
        """Evidence that a blank, or one value, is in the rows of a class and in no others."""
        drawn = np.sort(_values(column, self.class_rows.ravel()).reshape(self.class_rows.shape))
        marks = drawn[:, _CLASS_ROWS // 2]
        if (marks == marks[0]).all():
            return None
        suspects = np.count_nonzero(drawn == marks[:, None], axis=1) >= _CLASS_ROWS_ALIKE
        if not suspects.any():
            return None
        slips, room = self._slips(column, marks, self.sample)
        if not (suspects & (slips <= _SLACK * (_SLIPS * room + 1))).any():
            return None
        slips, room = self._slips(column, marks, self.rows)
        if (slips <= _SLIPS * room).all() and self.sizes.sum() - self.sizes.max() >= _SMALLEST_CLASS:
            return "it restates the label in other words"
        # A true sign of one class among several may come close, so it takes a blank to be forgiven any slips.
        allowed = np.where((marks == _BLANK) | (len(marks) == 2), _SLIPS, 0)
        marked = (slips <= allowed * room) & (room >= _SMALLEST_CLASS)
        least = max(_FEWEST_SURPRISES, _LEAST_MARKED * len(self.rows) if len(self.classes) > 2 else 0)
        if self.sizes[marked].sum() < least:
            return None
        code = int(np.argmax(self.sizes * marked))
        mark = "a blank" if marks[code] == _BLANK else "one value"
        return f"{mark} in it marks the rows of the class {quoted(self.classes[code])}, and no others"

    def _slips(self, column: ColumnType, marks: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each class, the rows where it and its mark disagree, and the lesser of its rows and all others."""
        values, codes = _values(column, rows), self.codes[rows]
        sizes = np.bincount(codes, minlength=len(marks))
        hits = np.bincount(codes, values == marks[codes], len(marks))
        values.sort()
        anywhere = np.searchsorted(values, marks, "right") - np.searchsorted(values, marks)
        return sizes + anywhere - 2 * hits, np.minimum(sizes, len(rows) - sizes)

    def shown_by_being_filled(self, column: ColumnType) -> str | None:
        """Evidence that the column is filled in only once the outcome is known, as a lifeboat's number is."""
        if not column.gaps.missing:
            return None

        def filled(rows: np.ndarray) -> np.ndarray:
            return np.bincount(self.codes[rows][~np.isnan(column.values(rows))], minlength=len(self.classes))

        among = filled(self.sample)
        if among.sum() - among.max() > _SLACK * ((1 - _FILLED_PURITY) * among.sum() + 1):
            return None
        among = filled(self.rows)
        top, count = int(among.argmax()), int(among.sum())
        if count == 0 or among[top] < _FILLED_PURITY * count or among[top] < _FILLED_REACH * self.sizes[top]:
            return None
        share, base = among[top] / count, self.sizes[top] / len(self.rows)
        if _FILLED_LIFT * (1 - share) > 1 - base or count * (1 - base) < _FILLED_SURPRISES:
            return None
        name = quoted(self.classes[top])
        return f"{share:.0%} of the rows that have a value in it are {name}, against {base:.0%} of all rows"

    def missed_by(self, column: ColumnType, is_called_label: bool) -> float | None:
        """If the column alone predicts nearly every row, how often neighbours in its order differ, against chance."""
        by_chance = 1 - ((self.sizes / len(self.rows)) ** 2).sum()
        if by_chance * len(self.rows) < _FEWEST_SURPRISES:
            return None
        allowed = _SLIPS_IF_CALLED_LABEL if is_called_label else _SLIPS

        # From one class to the next is no miss, nor from one common value to the next.
        is_coded = not column.is_ordered and column.distinct <= self.most_values
        steps = max(len(self.classes), column.distinct if is_coded else 0)

        def changes(values: np.ndarray, codes: np.ndarray) -> int:
            ordered = codes[np.argsort(values, kind="stable")]
            return max(0, int(np.count_nonzero(ordered[1:] != ordered[:-1])) - (steps - 1))

        seen = changes(column.values(self.sample), self.codes[self.sample])
        if seen > _SLACK * (allowed * by_chance * len(self.sample) + 1):
            return None
        # Ties are shuffled in a way that the order of the file has no part in.
        values, codes = column.values(self.rows), self.codes[self.rows]
        order = np.random.default_rng(0).permutation(np.lexsort((codes, values)))
        share = changes(values[order], codes[order]) / (by_chance * len(self.rows))
        return share if share <= allowed else None
