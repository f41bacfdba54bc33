"""Columns that name rows or subjects. A model that learns from them only remembers who it has met."""

from collections.abc import Collection, Sequence
from itertools import islice

import numpy as np
import pyarrow.compute as pc

from surecut.io.cells import TextCells, matches
from surecut.io.names import is_positional
from surecut.runtime.jobs import Job
from surecut.table.content import ColumnContent
from surecut.table.messages import UNSPACED
from surecut.table.related.families import are_the_classes
from surecut.table.roles.likeness import subject_likeness
from surecut.table.roles.names import may_be_id, says_id, says_person, says_subject
from surecut.table.types import Date, Number, Text
from surecut.table.types.wordless import A_WORD, says_thing

_NEARLY_UNIQUE = 0.85  # distinct values for each row
_MISSING_COLLISIONS = 10  # numbers that chance would repeat this often, and that never repeat, were handed out
_FEWEST_SUBJECTS, _MOST_ROWS_EACH = 15, 500
_LARGEST_SUBJECT = 0.15  # of the rows; the commonest town or shop has more
_FEW_ROWS_EACH = 20  # with more on average, a code that fixes a few columns is a category, such as a product
_FIXED = 0.9  # the likeness of a column that belongs to the subject
_MANY_FIXED = 4  # more such columns than a town or a product has, as its region or its price
_ALIKE, _ALIKE_WITH_LABEL = 0.8, 0.3  # the median likeness of repeated measurements, and if the label is fixed too
_NAME_WORDS = 3
_RETURNING = 0.02  # a smaller share of repeats is slips
_MOST_TRIED = 12  # columns, those with the most values, so that a wide table of counts costs little
_MOST_NUMBERED_KEYS = 2  # more columns of evenly spread numbers are measurements, in rows that repeat
_LONG_NUMBER = 1e6  # amounts this large seldom all have one number of digits
_WORDS = rf"\S\s+\S|{UNSPACED}{{4}}"
_SENTENCE = rf"(\S+\s+){{7}}|{UNSPACED}{{12}}"
_RECORDING = r"[-_./ ][A-Za-z]{0,5}\d{1,3}$"  # what follows the subject in S01_2


def is_id(content: ColumnContent, is_first: bool) -> bool:
    """Whether the column looks like a name or number that a row was given."""
    rows, name = content.present, content.name
    if content.type is Date or rows < 2 or (content.type is Number and not content.is_whole):
        return False
    if (rows < 0.5 * len(content.cells) and not says_id(name)) or content.distinct < _NEARLY_UNIQUE * rows:
        return False
    if (
        content.type is Text
        and not says_id(name)
        and _share_like(content, A_WORD if says_thing(name) else _SENTENCE) > 0.7
    ):
        return False
    if says_id(name) or (may_be_id(name) and rows >= 5):
        return True
    if content.type is not Number:
        return content.type is Text and not content.declared_type and _share_like(content, _WORDS) <= 0.2
    values = content.typed.values()
    values = values[~np.isnan(values)]
    unique = content.distinct == rows
    if not content.read_as(Number).fits_floats or _has_leading_zeros(content):
        return unique
    if unique and np.ptp(values) + 1 <= 1.1 * rows:  # a count of the rows, in any order
        return rows >= 20 or may_be_id(name) or (is_first and is_positional(name) and rows >= 4)
    if is_first and unique and rows**2 / (2 * np.ptp(values)) >= _MISSING_COLLISIONS:
        return True
    # Without a header: long numbers that are not round, like those on a form.
    return is_positional(name) and rows >= 20 and np.quantile(values, 0.05) >= 1e5 and not _are_round(values)


def subject_codes(content: ColumnContent) -> np.ndarray:
    """A number for each row's subject, or -1. Where every row has its own name, S01_1 and S01_2 share a subject."""
    if content.is_whole and content.read_as(Number).fits_floats:
        return content.read_as(Number).codes()
    categories = content.categories
    if content.type is Number or len(categories.names) < content.present:
        return categories.codes
    stems = TextCells.of(pc.replace_substring_regex(categories.names, rf"^(.*\d.*){_RECORDING}", r"\1"))
    return np.append(stems.codes.astype(np.int32), np.int32(-1))[categories.codes]


def group_columns(
    contents: Sequence[ColumnContent], ids: Collection[str], labels: np.ndarray | None, job: Job
) -> list[ColumnContent]:
    """The columns that mark subjects with several rows each. Those named in `ids` look like IDs."""
    named, unsure = [], []
    for content in contents:
        job.check()
        if content.type is Date or (content.type is Number and not content.is_whole):
            continue
        if content.name in ids:
            if content.present - content.distinct >= max(_RETURNING * content.present, 5):
                named.append(content)  # an ID that comes back is a subject who does
            elif content.type is not Number and _share_like(content, rf"\d.*{_RECORDING}") == 1:
                unsure.append(content)
        elif content.present >= 0.5 * len(content.cells) and content.distinct <= (1 - _RETURNING) * content.present:
            if content.distinct <= _NEARLY_UNIQUE * content.present and _is_named_as_subject(content):
                named.append(content)
            elif content.distinct >= max(_FEWEST_SUBJECTS, content.present / _MOST_ROWS_EACH):
                unsure.append(content)
    tried = islice(filter(_could_be_key, sorted(unsure, key=lambda content: -content.distinct)), _MOST_TRIED)
    measured = [content for content in tried if _behaves_as_subjects(content, labels, contents, job)]
    if sum(content.type is Number for content in measured) > _MOST_NUMBERED_KEYS:
        measured = [
            content for content in measured if content.type is not Number or _count_up(_distinct_numbers(content))
        ]
    return named + measured


def _is_named_as_subject(content: ColumnContent) -> bool:
    name, distinct = content.name, content.distinct
    if says_thing(name) and _share_like(content, r"\pL\s+\pL") > 0.5:
        return False  # the subject of an e-mail
    if says_subject(name) and distinct >= (6 if says_id(name) else _FEWEST_SUBJECTS):
        return True
    if says_person(name) and distinct >= 5 and _share_like(content, r"\d") == 1:
        return True  # numbered, unlike the subjects of a school
    # With fewer values it is the code of a category, such as a region.
    return says_id(name) and distinct >= max(30, content.present / 100)


def _could_be_key(content: ColumnContent) -> bool:
    """Amounts and sentences repeat wherever rows do, so it must hold codes or short names."""
    if content.type is Number:
        return _is_code(content)
    return _share_like(content, rf"(\S+\s+){{{_NAME_WORDS}}}\S") <= 0.2


def _behaves_as_subjects(
    content: ColumnContent, labels: np.ndarray | None, contents: Sequence[ColumnContent], job: Job
) -> bool:
    """Many small sets of rows, in which other columns stay fixed or nearly so."""
    job.check()
    codes = subject_codes(content)
    sizes = np.bincount(codes[codes >= 0])
    if len(sizes) < 10 or sizes.max() > _LARGEST_SUBJECT * sizes.sum() or len(sizes) > (1 - _RETURNING) * sizes.sum():
        return False
    if labels is not None and are_the_classes(codes, labels):
        return False
    likeness = subject_likeness(codes, [other for other in contents if other is not content], labels)
    if content.type is Number and likeness.label_follows_order and not _count_up(_distinct_numbers(content)):
        return False
    if likeness.only_copies:
        return _is_code(content)
    alike = float(np.median(likeness.columns)) if len(likeness.columns) else 0.0
    if (len(likeness.columns) >= 3 and alike > _ALIKE) or (likeness.label > _FIXED and alike > _ALIKE_WITH_LABEL):
        return True
    fixed = np.count_nonzero(likeness.columns > _FIXED) + (likeness.label > _FIXED)
    is_small, is_code = sizes.mean() <= _FEW_ROWS_EACH, _is_code(content)
    if fixed >= _MANY_FIXED:
        return bool(is_small or is_code or likeness.label > _FIXED)
    return bool(fixed and is_small and is_code)


def _is_code(content: ColumnContent) -> bool:
    """Whether the values look handed out and not measured: counted off, drawn evenly, long, or letters with digits."""
    if content.type is not Number:
        return _share_like(content, r"^\s*\S*[\d@]\S*\s*$") > 0.9
    if not content.read_as(Number).fits_floats or _has_leading_zeros(content):
        return True
    numbers = _distinct_numbers(content)
    if _count_up(numbers):
        return True
    if numbers[0] < 0 or _are_round(numbers):
        return False
    unevenness = np.abs((numbers - numbers[0]) / np.ptp(numbers) - np.linspace(0, 1, len(numbers))).max()
    is_even = unevenness < 0.05 + 1.4 / np.sqrt(len(numbers))  # Kolmogorov's test, with some slack
    return bool(is_even or (numbers[0] >= _LONG_NUMBER and len(f"{numbers[0]:.0f}") == len(f"{numbers[-1]:.0f}")))


def _count_up(numbers: np.ndarray) -> bool:
    return bool(np.mean(np.diff(numbers) == 1) >= 0.95)


def _distinct_numbers(content: ColumnContent) -> np.ndarray:
    values = content.typed.values()
    return np.unique(values[np.isfinite(values)])


def _are_round(numbers: np.ndarray) -> bool:
    return bool(np.mean(numbers % 10 == 0) >= 0.3)


def _has_leading_zeros(content: ColumnContent) -> bool:
    return isinstance(content.cells, TextCells) and _share_like(content, r"^\s*0\d\d+\s*$") > 0


def _share_like(content: ColumnContent, pattern: str) -> float:
    """Of the column's spellings, a blank apart."""
    texts = content.glance.texts
    return float(matches(texts, pattern).sum() / max(matches(texts, r"\S").sum(), 1))
