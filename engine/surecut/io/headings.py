"""Headers of two or three rows, as merged cells and survey tools make them, joined into one name for each column."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from surecut.io.names import key

MOST_ROWS = 3
_SURVEY_ID = re.compile(r'\{["\']ImportId["\']')  # Qualtrics' last row
_SURVEY_ANSWER = re.compile(r"(Open-Ended )?Response")  # SurveyMonkey's, under a question with one column
_SAYS_NOTHING = re.compile(rf"{_SURVEY_ID.pattern}.*|{_SURVEY_ANSWER.pattern}|Unnamed: \d+.*|:?[-=]+:?")

Cells = Sequence[str]  # a row, stripped and as wide as the table


def is_survey_ids(cells: Cells) -> bool:
    return any(map(_SURVEY_ID.match, cells))


def is_survey_answers(cells: Cells) -> bool:
    """The respondent's ID comes first, and has no second heading."""
    return not cells[0] and any(map(_SURVEY_ANSWER.fullmatch, cells))


def interlock(upper: Cells, lower: Cells) -> bool:
    """Whether `lower` is filled exactly under the headings that span several columns, while others stand alone."""
    groups = _spread(upper)
    alone = [
        group not in (left, right) for left, group, right in zip(["", *groups], groups, [*groups[1:], ""], strict=False)
    ]
    has_own = [bool(below) and below != cell for cell, below in zip(upper, lower, strict=True)]
    return bool(upper[0]) and any(alone) and any(has_own) and has_own == [not is_alone for is_alone in alone]


def has_gaps(cells: Cells) -> bool:
    """Whether the row cannot name the columns on its own. The first may lack a name, as an index does."""
    names = _said(cells)
    return not all(names[1:]) or len(set(names)) < len(names)


def fills_gaps(upper: Cells, lower: Cells) -> bool:
    return has_gaps(upper) and all(cell or below for cell, below in zip(upper[1:], lower[1:], strict=True))


def tells_apart(upper: Cells, lower: Cells) -> bool:
    """Whether `upper` holds groups that tell equal names in `lower` apart."""
    named = [(group, name) for group, name in zip(_spread(upper), lower, strict=True) if name]
    only_counts_columns = "1 2 3 4 5" in " ".join(upper)
    return not only_counts_columns and len(set(named)) > len({name for _, name in named})


def _spread(cells: Cells) -> list[str]:
    """A merged cell is saved as its text and then blanks."""
    spread = [cells[0]]
    for cell in cells[1:]:
        spread.append(cell or spread[-1])
    return spread


def _said(cells: Cells) -> list[str]:
    return ["" if _SAYS_NOTHING.fullmatch(cell) else cell for cell in cells]


def joined_names(rows: Sequence[Cells], known: Collection[str]) -> list[str]:
    """Each column's headings from the top down, or as few of them as make it distinct.

    A blank may belong to the heading on its left or to none. That is clear only if the columns outside the groups have
    their names in the top row. Otherwise a heading is added only to names that would be equal without it.
    """
    rows = list(map(_said, rows))
    paths = []
    for own, spread in zip(zip(*rows, strict=True), zip(*map(_spread, rows), strict=True), strict=True):
        last = max((level for level, cell in enumerate(own) if cell), default=-1)
        paths.append([cell for cell in dict.fromkeys(spread[: last + 1]) if cell])
    whole = [" ".join(path) for path in paths]
    short = [" ".join(path[-1:]) for path in paths]
    for levels in range(2, len(rows) + 1):
        counts = Counter(short)
        short = [
            " ".join(path[-levels:]) if counts[name] > 1 else name for name, path in zip(short, paths, strict=True)
        ]
    is_clear = any(top and bottom in ("", top) for top, bottom in zip(rows[0], rows[-1], strict=True))
    return max([whole, short] if is_clear else [short, whole], key=lambda names: count_known(names, known))


def count_known(names: Sequence[str], known: Collection[str]) -> int:
    return len(set(map(key, known)).intersection(map(key, names))) if known else 0
