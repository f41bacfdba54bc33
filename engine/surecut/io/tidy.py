"""Rows that hold no data: empty rows, totals, footnotes and repeats of the header."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from surecut.io.cells import Cells, TextCells, flags, matches, texts_of
from surecut.io.grid import Grid
from surecut.io.notes import Note
from surecut.io.numbers import parse_numbers, read_numbers
from surecut.runtime.phrases import counted, listed

EMPTY, TOTALS, FOOTNOTE, HEADER = "the row is empty", "a totals row", "a footnote", "a repeat of the header"
_UNDO = {EMPTY: "empty-rows", TOTALS: "totals", FOOTNOTE: "totals", HEADER: "repeated-headers"}
_NOUNS = {EMPTY: "empty row", TOTALS: "totals row", FOOTNOTE: "footnote", HEADER: "repeated header"}
_TOTAL = (
    r"(?i)^\s*(?:(?:grand|sub)[- ]?)?(?:totals?|totale|totaal|totaux|sum|summe|somme|suma|gesamt\w*|合计|合計|итого)"
)
_SUMMARY = re.compile(rf"{_TOTAL}(?:\W.*)?$|^\s*(?:average|avg|mean|median|count|min|max|std)\W*$")
_SOURCE = re.compile(r"(?i)\s*(?:[*†©(]|(?:sources?|notes?|generated|exported|printed|end of|page)\b)")
_TAIL = 30  # rows at the end that may be summaries or footnotes


def is_remark(cells: Sequence[str], after_gap: bool) -> bool:
    """Whether a line with too few cells is a footnote, as opposed to a damaged row."""
    first = cells[0].strip()
    is_prose = bool(re.search(r"[^\W\d]{2}.* .*\w", first)) and (after_gap or len(first.split()) >= 4)
    counts_rows = bool(re.match(r"[\d,]+ (rows?|records?|lines?)\b", first))
    return (
        bool(_SOURCE.match(first) or _SUMMARY.match(first))
        or counts_rows
        or (is_prose and (after_gap or len(cells) == 1))
    )


def find_asides(grid: Grid, is_last: bool) -> dict[int, str]:
    if grid.sparse or not len(grid):
        return {}
    asides = dict.fromkeys(grid.empty_rows().tolist(), EMPTY)
    if grid.options.header_row is not None:  # formats with typed columns have no such rows
        asides |= dict.fromkeys(_repeated_headers(grid).tolist(), HEADER)
        for cells in grid.cells[:2]:
            if isinstance(cells, TextCells) and (found := matches(cells.texts, r"(?i)^\s*sub-?total\b")).any():
                asides |= dict.fromkeys(np.flatnonzero(found[cells.codes]).tolist(), TOTALS)
        if is_last:
            asides |= _tail(grid, asides)
    return {row: what for row, what in asides.items() if _UNDO[what] not in grid.options.keep}


def _repeated_headers(grid: Grid) -> np.ndarray:
    rows = None
    for name, cells in list(zip(grid.names, grid.cells, strict=True))[-3:]:
        typed = cells if isinstance(cells, TextCells) else cells.rest
        same = flags(pc.equal(pc.utf8_trim_whitespace(typed.texts), name))
        found = np.flatnonzero(same[typed.codes] if same.any() else [])
        found = found if isinstance(cells, TextCells) else cells.text_rows[found]
        rows = found if rows is None else np.intersect1d(rows, found)
    return rows if rows is not None and len(grid.names) > 1 else np.empty(0, np.int64)


def _tail(grid: Grid, asides: dict[int, str]) -> Iterator[tuple[int, str]]:
    """The summaries and footnotes that end the table."""
    used = np.delete(np.arange(len(grid)), list(asides))[-2 * _TAIL :]
    if len(used) < 3:
        return
    columns = [cells.text(used) for cells in grid.cells[:200]]
    texts = [[cell.strip() for cell in row] for row in zip(*(column.to_pylist() for column in columns), strict=True)]
    filled = np.array([sum(map(bool, row)) for row in texts])
    usual = np.median(filled[: max(len(used) // 2, 2)])
    gaps = np.flatnonzero(np.diff(used, prepend=used[0] - 1) > 1)
    for place in range(len(used) - 1, max(len(used) - _TAIL, 1), -1):
        column, first = next(((j, cell) for j, cell in enumerate(texts[place]) if cell), (0, ""))
        is_short, is_new = filled[place] < usual, _occurs_once(grid.cells[column], first)
        after_gap = len(gaps) > 0 and gaps[-1] <= place and (filled[gaps[-1] :] <= usual / 2).all()
        over_numbers = parse_numbers(columns[column][:place], None)[1].mean() < 0.5
        is_alone = filled[place] == 1 and usual > (1 if over_numbers else 2)
        captions = [j for j, cell in enumerate(texts[place]) if re.fullmatch(rf"{_TOTAL}\W*", cell)]
        is_captioned = (is_new and _SUMMARY.match(first) and (is_short or over_numbers)) or any(
            _occurs_once(grid.cells[j], texts[place][j]) for j in captions
        )
        # Someone called Max has words in other columns too.
        if is_captioned and (
            (over_numbers and _SUMMARY.match(first)) or parse_numbers(texts_of(texts[place]), None)[1].sum() == 1
        ):
            yield int(used[place]), TOTALS
        elif (is_alone and is_new and is_remark([first], True)) or (after_gap and usual >= 5):
            yield int(used[place]), FOOTNOTE
        elif is_short and _adds_up(grid, int(used[place])):
            yield int(used[place]), TOTALS
        else:
            return


def _occurs_once(cells: Cells, text: str) -> bool:
    """A category may be called Total."""
    typed = cells if isinstance(cells, TextCells) else cells.rest
    return bool(typed.counts()[flags(pc.equal(pc.utf8_trim_whitespace(typed.texts), text))].sum() == 1)


def _adds_up(grid: Grid, row: int) -> bool:
    """Whether the row's numbers are the sums of those above, as in a totals row that has no caption."""
    sums = []
    for cells in grid.cells[:20]:
        values = read_numbers(cells, grid.options.decimal)[0]
        if np.isfinite(values[row]) and values[row] != 0:
            sums.append(np.isclose(values[row], np.nansum(values[:row]), rtol=1e-4))
            if sums.count(False) > 1:
                return False
    return row >= 5 and sum(sums) >= 2


def without_asides(grid: Grid) -> Grid:
    """The grid's rows of data, with a note on each kind of row that was skipped."""
    asides = find_asides(grid, True)
    if not asides:
        return grid
    notes = []
    for what, noun in _NOUNS.items():
        if rows := sorted(row for row, kind in asides.items() if kind == what):
            places = f"{grid.unit}{'s' * (len(rows) > 1)} {listed(grid.lines[rows[:5]].tolist(), 5, len(rows))}"
            notes.append(Note(f"Skipped {counted(len(rows), noun)}: {places}.", undo={"keep": _UNDO[what]}))
    return replace(grid.take(np.delete(np.arange(len(grid)), list(asides))), notes=(*grid.notes, *notes))
