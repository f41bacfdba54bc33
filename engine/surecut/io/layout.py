"""Where a table's names and first row are, judged from the first rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from surecut.io.cells import texts_of
from surecut.io.dates import could_be_dates
from surecut.io.formats import orange
from surecut.io.names import is_positional, key, label_rank, positional, unique_names
from surecut.io.notes import Note
from surecut.io.numbers import is_marker, parse_numbers
from surecut.runtime.errors import SurecutError
from surecut.runtime.phrases import counted, quoted

HEAD_ROWS = 200
_WIDEST = 100  # columns at each end that are enough to tell a header from data
_PLACEHOLDER = re.compile(r"(?i)(x|v|var|col|column|field|f|q|a|attr)?[ _]?\d+|[a-z]|[\[(].*[\])]|%|unnamed.*")

Row = tuple[int, list[str]]  # its line or sheet row, and its cells


@dataclass
class Layout:
    names: tuple[str, ...]
    header_row: int  # 0 if there is none
    first_row: int  # the data is on this line and after it
    notes: list[Note] = field(default_factory=list)
    types: dict[str, str] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)


def extent(cells: Sequence[str]) -> int:
    """How many cells there are, up to the last that holds something."""
    return next((place for place in range(len(cells), 0, -1) if cells[place - 1].strip()), 0)


def _filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def refuse_if_unsplit(name: str, head: Sequence[Row]) -> None:
    """A spreadsheet that expects another separator puts each line of a CSV file into one cell."""
    rows = [cells for _, cells in head if extent(cells)]
    for mark in ",;\t:" if len(rows) > 2 and all(extent(cells) == 1 for cells in rows) else "":
        if len(counts := {cells[0].count(mark) for cells in rows}) == 1 and counts != {0}:
            raise SurecutError(
                f"{name} has each row in a single cell, such as {quoted(rows[0][0], 40)}. Choose {mark!r} as the "
                "separator or, if a spreadsheet saved the file, split it there with Text to Columns."
            )


def find_layout(name: str, head: Sequence[Row], header_row: int | None, unit: str, known: Collection[str]) -> Layout:
    """`known` are names that the header is expected to hold."""
    rows = [row for row in head if extent(row[1]) and not is_border(row[1])]
    if not rows:
        raise SurecutError(f"{name} is empty.")
    if header_row is None and (declared := orange.find_header(name, head)):
        names, first_row, types, declared_roles = declared
        return Layout(names, head[0][0], first_row, types=types, roles=declared_roles)
    if header_row is None:
        header, start = _find_header(rows, known)
    elif header_row == 0:
        header, start = None, 0
    else:
        header = next((place for place, row in enumerate(rows) if row[0] == header_row), None)
        if header is None:
            raise SurecutError(f"{name}: {unit} {header_row} is empty or too far down to be the header.")
        start = header + 1

    roles: dict[str, str] = {}
    body = [cells for _, cells in rows[start:]]
    width = Counter(map(extent, body)).most_common(1)[0][0] if body else 0
    if header is None:
        usual = Counter(map(len, body)).most_common(1)[0][0]
        names = unique_names([""] * max(extent(cells) for cells in body if len(cells) == usual))
        notes = [Note("There is no header row, so the columns are named by their place.")]
    else:
        cells = list(rows[header][1])
        if len(cells) == width - 1 and _are_row_names([row[0] for row in body]):
            cells.insert(0, "")  # R gives them no heading
            roles[positional(0)] = "id"
        elif cells[0] == "#" and len(cells) == width + 1:
            del cells[0]
        elif cells[0].startswith("# "):
            cells[0] = cells[0][2:]  # NumPy writes the header as a comment
        width = max([extent(cells), *(extent(row[: len(cells)]) for row in body)])
        names, notes = unique_names(cells[:width]), []
    if skipped := [row for place, row in enumerate(rows[:start]) if place != header]:
        text = " ".join(cell.strip() for cell in skipped[0][1] if cell.strip())
        notes.append(
            Note(
                f"Skipped {counted(len(skipped), unit)} of titles or extra headings, from {unit} {skipped[0][0]}: "
                f"{quoted(text, 40)}. To change this, set the header row."
            )
        )
    first_row = rows[0][0]
    if start:  # a name may take several lines
        first_row = next((line for line, _ in head if line > rows[start - 1][0]), 0)
        first_row = first_row or rows[start - 1][0] + 1 + "".join(rows[start - 1][1]).count("\n")
    return Layout(names, 0 if header is None else rows[header][0], first_row, notes, roles=roles)


def _are_row_names(cells: Sequence[str]) -> bool:
    """Words or rising counts. Other numbers are more likely the first half of one that an unquoted comma has split."""
    numbers = parse_numbers(texts_of(cells), None)[0]
    is_count = (np.diff(numbers) > 0).all() and (numbers % 1 == 0).all() and numbers[0] <= 20
    return len(set(cells)) == len(cells) > 1 and bool(np.isnan(numbers).all() or is_count)


def is_border(cells: Sequence[str]) -> bool:
    """The lines that a database client draws around its table, and a code fence."""
    return len(cells) == 1 and bool(re.fullmatch(r"\s*(```\w*|[-=]*\+[-+=]{3,})\s*", cells[0]))


class _Votes:
    """For each row, how many of its cells look like the data below, and how many like a heading over it."""

    def __init__(self, rows: Sequence[Row]) -> None:
        width = max(len(cells) for _, cells in rows)
        places = sorted({*range(min(width, _WIDEST)), *range(max(width - _WIDEST, 0), width)})
        texts = [cells[place].strip() if place < len(cells) else "" for _, cells in rows for place in places]
        flat, shape = texts_of(texts), (len(rows), len(places))
        self.cells = np.array(texts, object).reshape(shape)
        self.numbers = parse_numbers(flat, None)[0].reshape(shape)
        number = ~np.isnan(self.numbers) | could_be_dates(flat).reshape(shape)
        word = ~number & ~is_marker(flat).reshape(shape)
        lower = slice(len(rows) // 2, None)
        self.numeric = number[lower].sum(axis=0) > word[lower].sum(axis=0)
        recurs, repetitive = np.zeros(shape, bool), np.zeros(len(places), bool)
        self.words_over_numbers = (word & self.numeric).sum(axis=1)
        self.number_count = (number & self.numeric).sum(axis=1)
        # A header that is repeated further down, as on each page of a print-out, does not make its own words recur.
        copies = Counter(map(tuple, self.cells))
        own = np.where(self.words_over_numbers > 0, [copies[tuple(row)] for row in self.cells], 1)
        for column in np.flatnonzero(~self.numeric):
            counts = Counter(self.cells[:, column])
            recurs[:, column] = [counts[cell] for cell in self.cells[:, column]] > own
            repetitive[column] = len(counts) <= len(rows) / 2
        self.data = self.number_count + (recurs & word).sum(axis=1)
        self.heading = self.words_over_numbers + (word & ~recurs & repetitive).sum(axis=1)
        self._lone_words = word & ~recurs

    def is_surely_heading(self, row: int) -> bool:
        return bool(self.words_over_numbers[row] > 0 and self.data[row] == 0)

    def is_heading(self, row: int) -> bool:
        if self.data[row] == 0 or self.heading[row] > self.data[row] or self.words_over_numbers[row] >= 2:
            return True
        if any(label_rank(cell) in (0, 1) and len(cell) > 1 for cell in self.cells[row][self._lone_words[row]]):
            return True
        # Columns that are named 0, 1, 2 or by years.
        numbers = self.numbers[:, self.numeric]
        counting = (np.diff(numbers, axis=1) == 1).all(axis=1)
        unlike = self.heading[row] > 0 or numbers.shape[1] >= 5 or (numbers[row + 1 :] % 1 > 0).any()
        return bool(numbers.shape[1] >= 3 and counting[row] and counting.sum() == 1 and unlike and len(numbers) > 2)


def _find_header(rows: Sequence[Row], known: Collection[str]) -> tuple[int | None, int]:
    """The place of the header among the rows, if there is one, and of the first row of data."""
    votes, filled = _Votes(rows), [_filled(cells) for _, cells in rows]
    lower = slice(len(rows) // 2, None)
    usual, length = np.median(filled[lower]), np.median([len(cells) for _, cells in rows[lower]])
    start = next(
        (
            place
            for place, (_, cells) in enumerate(rows)
            if filled[place] > usual / 2 and len(cells) >= length - 1 and not _is_comment(cells, length)
        ),
        0,
    )
    # Lines such as `Exported, 1 May` are nearly as wide as a narrow table, but a fuller heading follows them.
    for place in range(start + 1, min(start + 12, len(rows) - 1)):
        if votes.is_surely_heading(place) and filled[place] > max(filled[start:place]):
            start = place
            break
    wanted = {key(name) for name in known}
    hits = [len(wanted.intersection(map(key, cells))) if wanted else 0 for _, cells in rows[: start + 12]]
    if is_known := max(hits) > len(wanted) / 2:
        start = hits.index(max(hits))
    elif not (votes.is_surely_heading if known and all(map(is_positional, known)) else votes.is_heading)(start):
        # A header with most of its names missing, or a first row with most of its values missing.
        if start and filled[start - 1] > 1 and votes.is_surely_heading(start - 1) and len(rows[start - 1][1]) >= length:
            return start - 1, start
        while start and votes.data[start - 1] and len(rows[start - 1][1]) >= length:
            start -= 1
        return None, start
    end = start + 1
    while end < min(start + 3, len(rows) - 1) and (
        # Rows to be scored all come back, so there a row of words is not taken for a second heading.
        _is_rule(rows[end][1]) or (votes.is_surely_heading(end) and not is_known)
    ):
        end += 1
    return max(range(start, start + 1 if is_known else end), key=lambda place: _naming_worth(rows[place][1])), end


def _is_comment(cells: Sequence[str], length: float) -> bool:
    return cells[0].startswith("#") and len(cells) - (cells[0] == "#") != length != len(cells)


def _is_rule(cells: Sequence[str]) -> bool:
    """A line under the names, or their units in brackets."""
    return all(re.fullmatch(r"\s*(:?[-=]+:?|[\[(]\D*[\])])?\s*", cell) for cell in cells)


def _naming_worth(cells: Sequence[str]) -> int:
    """Real names are all different, unlike units, and are not X1, X2 and X3."""
    return len({cell for cell in map(str.strip, cells) if cell and not _PLACEHOLDER.fullmatch(cell)})
