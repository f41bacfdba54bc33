"""Part of the queue as a workbook, for a colleague without Surecut, and the way back."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from surecut.io.options import CLEAN_UPS, ReadOptions
from surecut.io.writers.workbook import CELL_CHARACTERS, SHEET_COLUMNS, SHEET_ROWS, write_text
from surecut.model.column_names import names_beside
from surecut.review.ledger import How
from surecut.review.session import Session
from surecut.runtime.atomic import atomic_write, refuse_to_overwrite
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import quoted
from surecut.table.reading import read_chunks

ANSWER, LIKELIEST, KEY = "your answer", "likeliest", "row key"
_KEY = re.compile(r"row-([0-9a-f]{16})")


@dataclass(frozen=True)
class Conflict:
    row: int
    ours: str  # or, for a row that is in the workbook twice, its first answer there
    theirs: str


@dataclass(frozen=True)
class Returned:
    taken: int
    blank: int
    conflicts: tuple[Conflict, ...]  # none of these was taken
    unknown: tuple[tuple[int, str], ...]  # rows whose answer is not a class, and was not taken
    strangers: int  # answered rows that are not this file's, or have changed


def hand_out(session: Session, path: str | Path, count: int) -> int:
    """The next rows that nobody else has, which then come last in the queue. Gives how many there were."""
    if Path(path).suffix.lower() != ".xlsx":
        raise SurecutError(f"{path}: a workbook to answer must be saved as .xlsx.")
    refuse_to_overwrite(path, *session.inputs)
    if not (rows := session.spare_rows(min(count, SHEET_ROWS - 1))):
        raise SurecutError("No row is left to hand out: the others are answered, skipped or already with someone.")
    _write(session, Path(path), np.array(rows))
    session.records.hand_out(np.array(rows))
    return len(rows)


def _write(session: Session, path: Path, rows: np.ndarray) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    grid = session.table.grid.take(rows)
    own = names_beside(grid.written_names, [ANSWER, LIKELIEST, KEY])
    if len(own) + 3 > SHEET_COLUMNS:
        raise SurecutError(f"{path}: a workbook cannot hold more than {SHEET_COLUMNS:,} columns.")
    # Without figures, which would give away the rows of the audit.
    columns = {LIKELIEST: [" | ".join(name for name, _ in session.likeliest(row)) for row in rows]}
    columns |= {name: cells.text().to_pylist() for name, cells in zip(own, grid.written_cells(), strict=True)}
    columns[KEY] = [f"row-{key:016x}" for key in session.records.keys[rows].tolist()]
    columns.pop(session.source.label, None)
    with atomic_write(path) as file:
        try:
            with Workbook(file, {"in_memory": True}) as book:
                sheet, classes = book.add_worksheet("To answer"), book.add_worksheet("Classes")
                bold, wrapped = book.add_format({"bold": True}), book.add_format({"text_wrap": True, "valign": "top"})
                blank = book.add_format({"num_format": "@", "bg_color": "#fdf1e0", "valign": "top"})
                for place, name in enumerate(session.classes):
                    write_text(classes, place, 0, name)
                sheet.set_column(0, 0, _width([ANSWER, *session.classes]))
                write_text(sheet, 0, 0, ANSWER, bold)
                sheet.write_column(1, 0, [None] * len(rows), blank)
                for place, (name, texts) in enumerate(columns.items(), 1):
                    sheet.set_column(place, place, _width([name, *texts]))
                    write_text(sheet, 0, place, name, bold)
                    for number, text in enumerate(texts, 1):
                        write_text(sheet, number, place, text[:CELL_CHARACTERS], wrapped)
                choices = f"=Classes!$A$1:$A${max(len(session.classes), 1)}"
                sheet.data_validation(
                    1, 0, len(rows), 0, {"validate": "list", "source": choices, "error_type": "warning"}
                )
                sheet.freeze_panes(1, 1)
                sheet.autofilter(0, 0, len(rows), len(columns))
        except FileCreateError as error:
            raise error.args[0] from None


def _width(texts: list[str]) -> int:
    return min(max(map(len, texts)) + 4, 70)


def take_back(session: Session, path: str | Path) -> Returned:
    """In any order, and partly filled. What is taken is one step to undo."""
    lines = _answers_in(Path(path))
    filled = [(key, text) for key, text in lines if text]
    keys = np.array([key or 0 for key, _ in filled], np.uint64)
    rows = session.records.index.get_indexer(keys).tolist()
    names = {text: session.class_named(text) for text in {text for _, text in filled}}
    taken: dict[int, str] = {}
    conflicts, unknown = [], []
    for row, (_, text) in zip(rows, filled, strict=True):
        if row < 0:
            continue
        ours = session.label_of(row) or taken.get(row)
        if (theirs := names[text]) is None:
            unknown.append((row, text))
        elif ours not in (None, theirs):
            conflicts.append(Conflict(row, str(ours), theirs))
        elif session.ledger.how[row] not in (How.SINGLY, How.IN_FILE):
            taken[row] = theirs
    for conflict in conflicts:
        taken.pop(conflict.row, None)
    if lines and (session.records.index.get_indexer(np.array([key or 0 for key, _ in lines], np.uint64)) < 0).all():
        raise SurecutError(f"No row of {Path(path).name} is a row of {session.table.name}. Is it from another review?")
    session.answer(taken)
    return Returned(len(taken), len(lines) - len(filled), tuple(conflicts), tuple(unknown), rows.count(-1))


def _answers_in(path: Path) -> list[tuple[int | None, str]]:
    """Each line's key, if it has one, and its answer."""
    lines = []
    for grid in read_chunks(path, ReadOptions(header_row=1, keep=tuple(CLEAN_UPS)), Job()):
        columns = dict(zip(grid.names, grid.cells, strict=True))
        if lacking := [name for name in (ANSWER, KEY) if name not in columns]:
            raise SurecutError(f"{path.name} has no column {quoted(lacking[0])}, so its answers cannot be taken back.")
        for key, text in zip(columns[KEY].text().to_pylist(), columns[ANSWER].text().to_pylist(), strict=True):
            found = _KEY.fullmatch(key.strip())
            if found or text.strip():
                lines.append((int(found[1], 16) if found else None, text.strip()))
    return lines
