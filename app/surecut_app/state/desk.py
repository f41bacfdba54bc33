"""The row in front of the reviewer, and where the next comes from: a file's review, or a run's likely mistakes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from surecut.io.cells import flags
from surecut.presentation.review_words import audit_line, guarantee, progress_line
from surecut.promise.confirmation import Standing
from surecut.review.explanation import Similar
from surecut.review.session import Session
from surecut.runtime.jobs import Job
from surecut.table.table import Table
from surecut_app.state.events import Event
from surecut_app.state.review_terms import ReviewTerms

ROWS_AHEAD = 3
MOST_CELLS = 200
BRIEF_COLUMNS = 24
ON_HOLD = "This file differs from the rows that checked the model, so it is on hold until an audit confirms it."
LONGEST_VALUE, MEASURED_ROWS = 40, 100  # a column with more characters in one of its first rows holds texts


class RowCells(NamedTuple):
    """Each with its column's name."""

    texts: list[tuple[str, str]]
    values: list[tuple[str, str]]


class RowContext(NamedTuple):
    reasons: str = ""
    similar: Sequence[tuple[str, ...]] = ()  # each one's name, its class, and its cells in the desk's brief columns


@dataclass(frozen=True)
class Overview:
    words: tuple[str, str, str]  # the lead, the rest of the news, and the small print
    done: float  # from 0 to 1
    is_warning: bool = False


class Desk(ABC):
    def __init__(self, table: Table, label: str) -> None:
        self.changed = Event()
        self.evidence_found = Event()
        self.table, self.label = table, label
        self.row: int | None = None
        self.last = ""  # what the reviewer has just done
        self.is_learning = False
        self.is_paused = False  # while a worker reads the answers
        self.evidence: dict[int, RowContext] = {}
        self._columns = [name for name in table.grid.names if name not in (label, table.id_column)][:MOST_CELLS]
        first = table.text(range(min(table.row_count, MEASURED_ROWS)), self._columns)
        self._texts = {
            name
            for cells in first
            for name, cell in zip(self._columns, cells, strict=True)
            if len(cell) > LONGEST_VALUE
        }
        self.brief_columns = sorted(self._columns, key=lambda name: name not in self._texts)[:BRIEF_COLUMNS]

    @property
    @abstractmethod
    def classes(self) -> Sequence[str]: ...

    @abstractmethod
    def upcoming(self) -> list[int]: ...

    @abstractmethod
    def likeliest(self, row: int) -> list[str]: ...

    @abstractmethod
    def overview(self) -> Overview: ...

    @abstractmethod
    def when_empty(self) -> str:
        """What to say in place of a row."""

    @abstractmethod
    def explain(self, row: int, job: Job) -> RowContext:
        """For a worker."""

    @abstractmethod
    def _record(self, row: int, name: str) -> None: ...

    @abstractmethod
    def _skip(self, row: int) -> None: ...

    @abstractmethod
    def _undo(self) -> list[int]: ...

    @abstractmethod
    def add_class(self, name: str) -> str:
        """Its name, or that of the class which is already spelt like it."""

    def answer(self, name: str) -> None:
        if self.row is not None and not self.is_paused:
            self._record(self.row, name)
            self.move_on(f"{self.title_of(self.row)}: {name}")

    def skip(self) -> None:
        if self.row is not None:
            self._skip(self.row)
            self.move_on(f"{self.title_of(self.row)}: skipped")

    def undo(self) -> None:
        rows = self._undo()
        self.move_on("Undone" if rows else "Nothing to undo", rows[0] if len(rows) == 1 else None)

    def move_on(self, last: str = "", row: int | None = None) -> None:
        upcoming = self.upcoming()
        self.last, self.row = last, next(iter(upcoming), None) if row is None else row
        self.evidence = {each: found for each, found in self.evidence.items() if each in (self.row, *upcoming)}
        self.changed.emit()

    def unexplained(self) -> int | None:
        rows = [] if self.row is None else [self.row, *self.upcoming()]
        return next((row for row in rows if row not in self.evidence), None)

    @property
    def has_texts(self) -> bool:
        """They lead the brief columns."""
        return bool(self._texts)

    def title_of(self, row: int) -> str:
        name = self.table.ids([row])[0]
        return f"Row {name}" if name.isdigit() else name or f"Row {row + 1}"

    def cells(self, row: int) -> RowCells:
        cells = list(zip(self._columns, self.table.text([row], self._columns)[0], strict=True))
        if sparse := self.table.grid.sparse:
            cells.append(("features", sparse.text(np.array([row]))[0]))
        texts = [(name, value) for name, value in cells if name in self._texts or len(value) > LONGEST_VALUE]
        return RowCells(texts, [cell for cell in cells if cell not in texts])

    def brief(self, table: Table, row: int) -> list[str]:
        """A row of this table or a like one, on one line."""
        names = [name for name in self.brief_columns if name in table.contents]
        cells = dict(zip(names, table.text([row], names)[0], strict=True))
        return [" ".join(cells.get(name, "").split()) for name in self.brief_columns]


class ReviewDesk(Desk):
    def __init__(self, terms: ReviewTerms, session: Session) -> None:
        super().__init__(session.table, terms.label)
        self.terms, self.session = terms, session
        session.pauses_on_promise = True
        self.move_on()

    def move_on(self, last: str = "", row: int | None = None) -> None:
        self.progress = self.session.progress()
        super().move_on(last, row)

    @property
    def classes(self) -> Sequence[str]:
        return self.session.classes

    @property
    def is_complete(self) -> bool:
        """Every row has its class, by an audit or by the model's promise."""
        return self.progress.finished or self.progress.can_audit_further

    def upcoming(self) -> list[int]:
        return self.session.next_rows(ROWS_AHEAD)

    def likeliest(self, row: int) -> list[str]:
        """Without their shares, which would give an audit row away."""
        return [name for name, _ in self.session.likeliest(row)]

    def overview(self) -> Overview:
        progress, goal = self.progress, self.session.goal
        words = progress_line(progress), audit_line(progress, goal), guarantee(progress, goal)
        if self.is_complete:  # the guarantee is then the news
            words = words[0], words[2], words[1]
        elif self.session.on_hold and not progress.auto:
            words = words[0], f"{ON_HOLD} {words[1]}", words[2]
        to_go = progress.open if progress.to_go is None else progress.to_go
        done = 1 if self.is_complete else progress.answers / max(progress.answers + to_go, 1)
        has_failed = progress.verdict and progress.verdict.standing is Standing.FAILED
        return Overview(words, done, bool(has_failed or self.session.on_hold) and not progress.finished)

    def when_empty(self) -> str:
        if self.progress.finished:
            return "Every row has its class. Save the complete file, and the report if you need one."
        if self.progress.can_audit_further:
            return "Every row has its class. Save the complete file, or audit further to confirm it on this very file."
        if self.is_learning:
            return "Surecut is learning from your answers. The next row will show in a moment."
        return "Only rows that you skipped are left. Go back to them, or send them to a colleague."

    def explain(self, row: int, job: Job) -> RowContext:
        why = self.session.explain(row, job)
        reasons = f"What counted most: {'; '.join(why.reasons).rstrip('.')}." if why.reasons else ""
        return RowContext(reasons, [self._described(each) for each in why.similar])

    def _described(self, similar: Similar) -> tuple[str, ...]:
        """A model keeps only the names of its training rows, so those are looked up in its table."""
        past = self.terms.past
        if similar.row is not None:
            return similar.name, similar.label or "", *self.brief(self.table, similar.row)
        if past and (row := _row_named(past, similar.name)) is not None:
            codes, classes = past.labels()
            return similar.name, classes[codes[row]] if codes[row] >= 0 else "", *self.brief(past, row)
        return similar.name, "", *("" for _ in self.brief_columns)

    def add_class(self, name: str) -> str:
        return self.session.add_class(name)

    def _record(self, row: int, name: str) -> None:
        self.session.answer({row: name})

    def _skip(self, row: int) -> None:
        self.session.skip(row)

    def _undo(self) -> list[int]:
        return self.session.undo()


def _row_named(table: Table, name: str) -> int | None:
    """None unless just one row has that name."""
    if table.id_column is None:
        return int(name) - 1 if name.isdecimal() and 0 < int(name) <= table.row_count else None
    rows = np.flatnonzero(flags(pc.equal(table.contents[table.id_column].cells.text(), name)))
    return int(rows[0]) if len(rows) == 1 else None
