"""Where a table's names and first row are, judged from the first rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from surecut.io import headings
from surecut.io.cells import texts_of
from surecut.io.dates import could_be_dates
from surecut.io.formats import orange
from surecut.io.names import is_positional, label_rank, positional, unique_names
from surecut.io.notes import Note
from surecut.io.numbers import is_marker, parse_numbers
from surecut.io.options import ReadOptions
from surecut.runtime.errors import SurecutError
from surecut.runtime.phrases import counted, quoted

HEAD_ROWS = 200  # that are examined; their lower half is taken to be data
TITLE_ROWS = 12  # the header is sought this far below the first full row, as export details seldom run longer
_STRAY_WORDS = 1  # over numbers, that a row of data may have; more make it a heading
_FEWEST_COUNTING = 3  # columns named 1, 2, 3 or by years; two numbers in a row are chance
_SURELY_COUNTING = 5  # so many are a heading, whatever is below them
_SURE_LABEL_RANKS = (0, 1)  # names such as class and outcome, which are no values
_FIRST_ROW_NAME = 20  # R's row numbers start near 1, even after rows with blanks are dropped
_WIDEST = 100  # columns at each end that are enough to tell a header from data
_PLACEHOLDER = re.compile(r"(?i)(x|v|var|col|column|field|f|q|a|attr)?[ _]?\d+|[a-z]|[\[(].*[\])]|%|unnamed.*")

Row = tuple[int, list[str]]  # its line or sheet row, and its cells


@dataclass
class TableStart:
    names: tuple[str, ...]
    header_row: int  # 0 if there is none
    first_row: int  # the data is on this line and after it
    notes: list[Note] = field(default_factory=list)
    types: dict[str, str] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    missing: str = ""  # the format's own marker for a missing value
    has_headings: bool = False  # that were kept as they stand, by choice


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


def find_layout(
    name: str, head: Sequence[Row], options: ReadOptions, unit: str, known: Collection[str], is_quoted: bool = False
) -> TableStart:
    """`known` are names that the header is expected to hold. `is_quoted` says that the first cells were in quotes."""
    find = partial(_layout, name, head, options.header_row, unit, known, is_quoted)
    layout = find(is_plain=False)
    found = headings.count_known(layout.names, known)
    if "headings" in options.keep:
        plain = replace(find(is_plain=True), missing="")
        return replace(plain, has_headings=plain != layout)
    # The model may have been trained on the names of one row.
    if found < len(known) and headings.count_known((plain := find(is_plain=True)).names, known) > found:
        in_training_order = [column for column in known if column in plain.names]
        if any(map(is_positional, known)) and sorted(in_training_order, key=plain.names.index) != in_training_order:
            raise SurecutError(
                f"{name} has its columns in another order than the training file, and the model knows some of them "
                "only by their place. Put them in that order, or train the model again."
            )
        notes = [Note("The model names its columns by one row of the header, so keep them in their order of training.")]
        layout = replace(plain, first_row=max(plain.first_row, layout.first_row), notes=notes)
    return replace(layout, missing="") if "markers" in options.keep else layout


def _layout(
    name: str,
    head: Sequence[Row],
    header_row: int | None,
    unit: str,
    known: Collection[str],
    is_quoted: bool,
    is_plain: bool,
) -> TableStart:
    rows = [row for row in head if extent(row[1]) and not is_border(row[1])]
    if not rows:
        raise SurecutError(f"{name} is empty.")
    if header_row is None and (declared := orange.find_header(name, head, is_plain)):
        line = head[0][0]
        return TableStart(
            declared.names, line, line + declared.rows, [], declared.types, declared.roles, orange.MISSING
        )
    joined = range(0)
    if header_row is None:
        votes = _Votes(rows)
        header, start = _find_header(rows, votes, known)
        if header is not None and not is_plain:
            enough, block = _whole_header(rows, votes, header, known)
            start = max(start, block.stop)
            if enough >= 0:
                header = enough
            elif len(block) > 1:
                joined = block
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
        cells = headings.joined_names(_padded(rows, joined), known) if joined else list(rows[header][1])
        if len(cells) == width - 1 and _are_row_names([row[0] for row in body], is_quoted):
            cells.insert(0, "")  # R gives them no heading
            roles[positional(0)] = "id"
        elif cells[0] == "#" and len(cells) == width + 1:
            del cells[0]
        elif cells[0].startswith("# "):
            cells[0] = cells[0][2:]  # NumPy writes the header as a comment
        width = max([extent(cells), *(extent(row[: len(cells)]) for row in body)])
        names, notes = unique_names(cells[:width]), []
    if joined:
        lines = f"{unit}s {rows[joined[0]][0]} to {rows[joined[-1]][0]}"
        notes.append(Note(f"Joined the headings in {lines} into names.", undo={"keep": "headings"}))
    if skipped := [row for place, row in enumerate(rows[:start]) if place != header and place not in joined]:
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
    return TableStart(names, 0 if header is None else rows[header][0], first_row, notes, roles=roles)


def _are_row_names(cells: Sequence[str], is_quoted: bool) -> bool:
    """Words or counts. Other numbers are more likely the first half of one that an unquoted comma has split."""
    numbers = parse_numbers(texts_of(cells), None)[0]
    steps, are_whole = np.diff(numbers), bool((numbers % 1 == 0).all())
    if len(set(cells)) < len(cells) or (len(cells) == 1 and not is_quoted):
        return False
    is_count = are_whole and (steps > 0).all() and (numbers[0] <= _FIRST_ROW_NAME or (steps == 1).all())
    return bool(np.isnan(numbers).all() or is_count or (are_whole and is_quoted))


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
        if self.data[row] == 0 or self.heading[row] > self.data[row] or self.words_over_numbers[row] > _STRAY_WORDS:
            return True
        if any(
            label_rank(cell) in _SURE_LABEL_RANKS and len(cell) > 1 for cell in self.cells[row][self._lone_words[row]]
        ):
            return True
        # Columns that are named 0, 1, 2 or by years.
        numbers = self.numbers[:, self.numeric]
        counting = (np.diff(numbers, axis=1) == 1).all(axis=1)
        unlike = self.heading[row] > 0 or numbers.shape[1] >= _SURELY_COUNTING or (numbers[row + 1 :] % 1 > 0).any()
        return bool(
            numbers.shape[1] >= _FEWEST_COUNTING
            and counting[row]
            and counting.sum() == 1
            and unlike
            and len(numbers) > 2
        )


def _find_header(rows: Sequence[Row], votes: _Votes, known: Collection[str]) -> tuple[int | None, int]:
    """The place of the header among the rows, if there is one, and of the first row of data."""
    filled = [_filled(cells) for _, cells in rows]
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
    for place in range(start + 1, min(start + TITLE_ROWS, len(rows) - 1)):
        if votes.is_surely_heading(place) and filled[place] > max(filled[start:place]):
            start = place
            break
    hits = [headings.count_known(cells, known) for _, cells in rows[: start + TITLE_ROWS]]
    if is_known := max(hits) > len(known) / 2:
        start = hits.index(max(hits))
    elif not (votes.is_surely_heading if known and all(map(is_positional, known)) else votes.is_heading)(start):
        # A header with most of its names missing, or a first row with most of its values missing.
        if start and filled[start - 1] > 1 and votes.is_surely_heading(start - 1) and len(rows[start - 1][1]) >= length:
            return start - 1, start
        while start and votes.data[start - 1] and len(rows[start - 1][1]) >= length:
            start -= 1
        return None, start
    end = start + 1
    while end < min(start + headings.MOST_ROWS, len(rows) - 1) and (
        # Rows to be scored all come back, so there a row of words is not taken for a second heading.
        _is_rule(rows[end][1]) or (votes.is_surely_heading(end) and not is_known)
    ):
        end += 1
    return max(range(start, start + 1 if is_known else end), key=lambda place: _naming_worth(rows[place][1])), end


def _whole_header(rows: Sequence[Row], votes: _Votes, header: int, known: Collection[str]) -> tuple[int, range]:
    """The row that can name the columns on its own, or -1, and the header with all the headings that belong to it."""
    near = range(max(header - headings.MOST_ROWS + 1, 0), min(header + headings.MOST_ROWS, len(rows)))
    cells = dict(zip(near, _padded(rows, near, max(extent(row) for _, row in rows[header:])), strict=True))
    top = bottom = header
    for place in range(header + 1, near.stop):
        above, row = cells[place - 1], cells[place]
        is_heading = (
            (headings.is_survey_answers(row) and not votes.number_count[place])
            or (headings.fills_gaps(above, row) and votes.words_over_numbers[place] and not votes.number_count[place])
            or headings.interlock(above, row)
        )
        if headings.is_survey_ids(row) or (is_heading and place == bottom + 1):
            bottom = place
    while top > near.start and rows[top][0] == rows[top - 1][0] + 1:
        upper, names = cells[top - 1], headings.joined_names([cells[place] for place in range(top, bottom + 1)], ())
        is_pair = _filled(upper) <= 2  # such as `Exported, 1 May`, which would interlock with an index's blank name
        if not headings.tells_apart(upper, names) and (is_pair or not headings.interlock(upper, names)):
            break
        top -= 1
    block = range(top, bottom + 1)
    worth = {
        place: (headings.count_known(cells[place], known), _naming_worth(cells[place]))
        for place in block
        if not headings.has_gaps(cells[place]) and (cells[place][0] or not cells[top][0])
    }
    return max(worth, key=worth.__getitem__, default=-1), block


def _padded(rows: Sequence[Row], places: range, width: int = 0) -> list[list[str]]:
    chosen = [[cell.strip() for cell in rows[place][1]] for place in places]
    width = width or max(map(len, chosen))
    return [[*cells, *[""] * width][:width] for cells in chosen]


def _is_comment(cells: Sequence[str], length: float) -> bool:
    return cells[0].startswith("#") and len(cells) - (cells[0] == "#") != length != len(cells)


def _is_rule(cells: Sequence[str]) -> bool:
    """A line under the names, or their units in brackets."""
    return all(re.fullmatch(r"\s*(:?[-=]+:?|[\[(]\D*[\])])?\s*", cell) for cell in cells)


def _naming_worth(cells: Sequence[str]) -> int:
    """Real names are all different, unlike units, and are not X1, X2 and X3."""
    return len({cell for cell in map(str.strip, cells) if cell and not _PLACEHOLDER.fullmatch(cell)})
