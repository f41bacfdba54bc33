"""Columns that name rows or subjects. A model that learns from them only remembers who it has met."""

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from surecut.io.cells import TextCells, matches
from surecut.io.names import is_positional
from surecut.table.content import ColumnContent
from surecut.table.roles.names import may_be_id, says_id, says_person, says_subject
from surecut.table.types import Category, Date, Number, Text

_MOST_ROWS = 20_000  # that are compared to see whether a subject's rows are alike


def is_id(content: ColumnContent, is_first: bool) -> bool:
    """Whether the column looks like a name or number that a row was given."""
    rows, name = content.present, content.name
    if content.type is Date or rows < 2 or (content.type is Number and not content.is_whole):
        return False
    if rows < 0.5 * len(content.cells) and not says_id(name):
        return False
    if (
        content.type is Number
        and content.read_as(Number).fits_floats
        and len(content.read_as(Number).some_numbers) < min(0.85 * rows, 4000)
    ):
        return False
    if content.distinct < 0.85 * rows:
        return False
    if says_id(name):
        return True
    if content.type is not Number:
        assert isinstance(content.cells, TextCells)
        has_spaces = matches(content.cells.texts[:200], r"\S\s+\S").mean() > 0.2
        return (may_be_id(name) and rows >= 5) or (
            content.type is Text and not has_spaces and not content.declared_type
        )
    values = content.read_as(Number).values()
    values = values[~np.isnan(values)]
    unique = content.distinct == rows
    if not content.read_as(Number).fits_floats:
        return unique
    if unique and np.ptp(values) + 1 <= 1.1 * rows:  # a count of the rows, in any order
        return rows >= 20 or may_be_id(name) or (is_first and is_positional(name) and rows >= 4)
    if may_be_id(name) and rows >= 5:
        return True
    if isinstance(content.cells, TextCells) and matches(content.cells.texts[:200], r"^\s*0\d\d+\s*$").any():
        return unique
    if is_first and unique and rows >= 50 and (np.diff(values) > 0).all():
        return True
    # Without a header: long numbers that are not round, like those on a form.
    return is_positional(name) and rows >= 20 and np.quantile(values, 0.05) >= 1e5 and (values % 10 == 0).mean() < 0.3


def subject_codes(content: ColumnContent) -> np.ndarray:
    """A number for each row's subject, or -1. Where every row has its own name, S01_1 and S01_2 share a subject."""
    if content.is_whole and content.read_as(Number).fits_floats:
        return content.read_as(Number).codes()
    categories = content.categories
    if content.type is Number or len(categories.names) < content.present:
        return categories.codes
    stems = TextCells.of(pc.replace_substring_regex(categories.names, r"^(.*\d.*)[-_./ ][A-Za-z]{0,5}\d{1,3}$", r"\1"))
    return np.append(stems.codes.astype(np.int32), np.int32(-1))[categories.codes]


def is_group(
    content: ColumnContent, numbered: bool, labels: np.ndarray | None, others: Sequence[ColumnContent]
) -> bool:
    """Whether the column marks subjects with several rows each. `numbered` says that it looks like an ID."""
    if content.type is Date or (content.type is Number and not content.is_whole):
        return False
    if numbered:
        if content.present - content.distinct >= max(0.02 * content.present, 5):
            return True  # an ID that comes back is a subject who does
        if not matches(content.cells.text(slice(100)), r"\d.*[-_./ ][A-Za-z]{0,5}\d{1,3}$").all():
            return False
    elif content.distinct > 0.85 * content.present or content.present < 0.5 * len(content.cells):
        return False
    elif says_subject(content.name) and content.distinct >= (6 if says_id(content.name) else 15):
        return True
    elif says_person(content.name) and content.distinct >= 5 and matches(content.cells.text(slice(100)), r"\d").all():
        return True  # numbered, unlike the subjects of a school
    elif says_id(content.name) and content.distinct >= max(30, content.present / 100):
        return True  # with fewer values it is the code of a category, such as a region
    elif content.distinct < max(15, content.present / 500) or _is_mostly_single(content):
        return False
    return _behaves_as_subjects(content, labels, others)


def _is_mostly_single(content: ColumnContent) -> bool:
    return isinstance(content.cells, TextCells) and bool(np.median(content.cells.counts()) < 2)


def _behaves_as_subjects(content: ColumnContent, labels: np.ndarray | None, others: Sequence[ColumnContent]) -> bool:
    """Many groups of like size, in which rows resemble each other far more than they do the groups next in order."""
    codes = subject_codes(content)
    sizes = np.bincount(codes[codes >= 0])
    if len(sizes) < 10 or np.median(sizes) < 2 or sizes.max() > 20 * np.median(sizes):
        return False
    rows = np.flatnonzero((codes >= 0) & (codes < max(50, _MOST_ROWS / sizes.mean())))[: 5 * _MOST_ROWS]
    rows = rows[np.argsort(codes[rows], kind="stable")]
    same = np.diff(codes[rows]) == 0
    if not same.any() or same.all():
        return False

    def likeness(values: np.ndarray, is_number: bool) -> float:
        """1 where a subject's rows agree, and 0 where they differ as much as neighbouring subjects do."""
        steps = np.abs(np.diff(values))
        steps = np.where(np.isfinite(steps), steps if is_number else steps > 0, 0)
        between = steps[~same].mean()
        return 1 - steps[same].mean() / between if between > 0 else np.nan

    compared = [other for other in others if other is not content and other.type in (Number, Category)][:30]
    scores = np.array([likeness(other.typed.values(rows), other.type is Number) for other in compared])
    scores = scores[~np.isnan(scores)]
    alike = float(np.median(scores)) if len(scores) else 0.0
    one_label = labels is not None and likeness(labels[rows], False) > 0.9
    return (one_label and alike > 0.3) or (len(scores) >= 3 and alike > 0.8)
