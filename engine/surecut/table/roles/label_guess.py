"""Which column is probably the label. Its name, its place and how much the other columns tell of it all count."""

from collections.abc import Sequence

import numpy as np

from surecut.io.names import is_positional, key, label_rank
from surecut.table.content import ColumnContent, stirred
from surecut.table.roles.label import is_suitable
from surecut.table.roles.names import says_attribute, says_id, says_outcome
from surecut.table.types import Category, Text

# Points, roughly the log odds of being the label. They were set on public tables whose labels are known.
_LABEL_NAMES = (6.0, 4.5, 4.0, 3.5)  # by label_rank
_OUTCOME_WORD, _ATTRIBUTE_WORD, _ID_WORD = 3.0, -3.0, -6.0
_LAST, _FIRST, _LAST_POSSIBLE, _FIRST_POSSIBLE = 2.5, 1.5, 1.5, 1.0  # of all columns, or of those that could be labels
_UNNAMED_LAST = 2.0  # more, as files without a header nearly always end with the label
_WORDS = 1.0  # not numbers
_CLASS_DOUBLED = -0.6
_ALL_BLANK = -4.0  # and in proportion: remarks and flags that few rows have are seldom labels
_BEST_EXPLAINED = 2.0

_ROWS, _COLUMNS, _BINS = 1000, 24, 8  # that are measured
_SIGNIFICANT = 3  # standard deviations


def guess_label(contents: Sequence[ColumnContent]) -> ColumnContent | None:
    if contents and label_rank(contents[-1].name) == 0 and is_suitable(contents[-1]):
        return contents[-1]
    filled = [content for content in contents if content.present]
    if not filled:
        return None
    has_x = any(key(content.name) == "x" for content in contents)

    def rank(content: ColumnContent) -> int | None:
        is_coordinate = has_x and key(content.name) == "y" and content is not contents[-1]
        return None if is_coordinate else label_rank(content.name)

    # Refusing a column that is plainly meant as the label is better than predicting something else.
    meant = [content for content in contents if rank(content) == 0] + [c for c in contents[-1:] if rank(c) in (1, 2)]
    if meant and not any(map(is_suitable, meant)):
        return meant[0]
    candidates = [content for content in filled if is_suitable(content)]
    if not candidates:
        return filled[-1]
    points = np.array([_points(content, rank(content)) for content in candidates])
    points[0] += _FIRST if candidates[0] is filled[0] else _FIRST_POSSIBLE
    points[-1] += _LAST if candidates[-1] is filled[-1] else _LAST_POSSIBLE
    points[-1] += _UNNAMED_LAST if is_positional(candidates[-1].name) and is_positional(filled[0].name) else 0
    best = np.lexsort((-np.arange(len(points)), -points))[: _COLUMNS // 2]
    if len(best := best[points[best] > points.max() - _BEST_EXPLAINED]) > 1:
        explained = _explained([candidates[place] for place in best], filled)
        points[best] += _BEST_EXPLAINED * explained / max(explained.max(), 1)
    return candidates[best[points[best].argmax()]]


def is_sure(label: ColumnContent, contents: Sequence[ColumnContent]) -> bool:
    """Whether it is called a label, and has no rival: in the middle of a table, `class` may be a class of travel."""
    if (rank := label_rank(label.name)) not in (0, 1):
        return False
    rivals = [c for c in contents if c is not label and (label_rank(c.name) is not None or says_outcome(c.name))]
    return (rank == 0 and label is contents[-1]) or not any(map(is_suitable, rivals))


def _points(content: ColumnContent, rank: int | None) -> float:
    name = content.name
    if rank is not None:
        points = _LABEL_NAMES[rank]
    elif says_id(name):
        points = _ID_WORD
    elif says_attribute(name):
        points = _ATTRIBUTE_WORD
    else:
        points = _OUTCOME_WORD if says_outcome(name) else 0.0
    points += _WORDS if content.type is Category else 0
    # A column that is called a label is often blank in the rows that are yet to be decided.
    points += 0 if rank in (0, 1) else _ALL_BLANK * (1 - content.present / len(content.cells))
    return points + _CLASS_DOUBLED * (0 if rank == 0 else np.log2(content.distinct))


def _explained(candidates: Sequence[ColumnContent], contents: Sequence[ColumnContent]) -> np.ndarray:
    """How many other columns each depends on, by a chi-squared test. A table's columns were chosen for its label."""
    others = [content for content in contents if content not in candidates and content.type is not Text]
    measured = [*candidates, *others[:: len(others) // (_COLUMNS - len(candidates)) + 1]]
    rows = _rows_by_content(measured)
    bins = np.array([_binned(content, rows) for content in measured])
    counts = []
    for place in range(len(candidates)):
        cells = (np.arange(len(bins))[:, None] * _BINS + bins[place]) * _BINS + bins
        seen = np.bincount(cells.ravel(), minlength=len(bins) * _BINS**2).reshape(-1, _BINS, _BINS)
        own, other = seen.sum(axis=2, keepdims=True), seen.sum(axis=1, keepdims=True)
        expected = own * other / len(rows)
        squares = ((seen - expected) ** 2 / np.maximum(expected, 1)).sum(axis=(1, 2))
        freedom = (np.count_nonzero(own, axis=(1, 2)) - 1) * (np.count_nonzero(other, axis=(1, 2)) - 1)
        counts.append(np.delete(squares > freedom + _SIGNIFICANT * np.sqrt(2 * freedom) + 1, place).sum())
    return np.array(counts)


def _rows_by_content(contents: Sequence[ColumnContent]) -> np.ndarray:
    """A sample of the rows that has the same values in any order of the file."""
    hashes = np.zeros(len(contents[0].cells), np.uint64)
    if len(hashes) <= _ROWS:
        return np.arange(len(hashes))
    for content in contents:
        hashes = stirred(hashes, content.typed.values().view(np.uint64))
    return np.argpartition(hashes, _ROWS)[:_ROWS]


def _binned(content: ColumnContent, rows: np.ndarray) -> np.ndarray:
    _, codes, sizes = np.unique(content.typed.values(rows), return_inverse=True, return_counts=True)
    if len(sizes) > _BINS and content.type.is_ordered:
        return ((np.cumsum(sizes) - sizes) * _BINS // len(rows))[codes]
    return np.minimum(np.argsort(np.argsort(-sizes, kind="stable")), _BINS - 1)[codes]
