"""Columns that give the label away."""

from collections.abc import Sequence

import numpy as np

from surecut.io.names import label_rank
from surecut.runtime.phrases import quoted
from surecut.table.content import ColumnContent
from surecut.table.types import ColumnType, Number

_FEWEST_ROWS = 30  # with fewer, a perfect match may be luck


def rows_to_check(labels: np.ndarray, columns: int) -> np.ndarray:
    rows = np.flatnonzero(labels >= 0)
    most = int(np.clip(1_000_000 // max(columns, 1), 1000, 10_000))
    # In random order, or in a file that is sorted by its label every column of ties would look telling.
    return np.random.default_rng(0).choice(rows, min(most, len(rows)), replace=False)


def given_away_by_blanks(
    content: ColumnContent, rows: np.ndarray, labels: np.ndarray, classes: Sequence[str]
) -> str | None:
    """Evidence that the column is filled in only once the outcome is known, as a lifeboat's number is."""
    if len(rows) < _FEWEST_ROWS or not content.typed.gaps.missing:
        return None
    filled = ~np.isnan(content.typed.values(rows))
    everyone = np.bincount(labels, minlength=len(classes))
    among = np.bincount(labels[filled], minlength=len(classes))
    top, count = int(among.argmax()), int(filled.sum())
    if count == 0 or among[top] < 0.97 * count or among[top] < 0.1 * everyone[top]:
        return None
    share, base = among[top] / count, everyone[top] / len(labels)
    # Other classes are ten times rarer among the filled rows than overall, by more than luck allows.
    if 1 - share > 0.1 * (1 - base) or count * (1 - base) < 20:
        return None
    return f"{share:.0%} of the rows that have a value in it are {quoted(classes[top])}, against {base:.0%} of all rows"


def given_away_by_values(
    content: ColumnContent, kind: type[ColumnType], rows: np.ndarray, labels: np.ndarray
) -> str | None:
    """Evidence that the column alone predicts nearly every row: rows next to each other in its order agree."""
    shares = np.bincount(labels) / max(len(labels), 1)
    by_chance = 1 - (shares**2).sum()
    if len(rows) < _FEWEST_ROWS or by_chance * len(rows) < 12:
        return None
    ordered = labels[np.argsort(content.read_as(kind).values(rows), kind="stable")]
    changes = np.count_nonzero(np.diff(ordered)) - (np.count_nonzero(shares) - 1)
    allowed = 0.2 if label_rank(content.name) == 0 else 0.02
    if changes > allowed * by_chance * len(rows):
        return None
    return "on its own it tells the classes apart in " + ("nearly every row" if changes else "every row")


def class_marked(content: ColumnContent, rows: np.ndarray, labels: np.ndarray) -> int | None:
    """The class that a column of two values marks exactly, as one column of a one-hot code does."""
    if len(rows) < _FEWEST_ROWS or content.type is not Number or len(content.read_as(Number).some_numbers) != 2:
        return None
    marked = content.typed.values(rows) == content.read_as(Number).some_numbers[1]
    if np.count_nonzero(marked) < 5:
        return None
    code = int(labels[marked.argmax()])
    return code if np.array_equal(marked, labels == code) else None
