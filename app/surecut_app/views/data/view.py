"""The open table: its columns with their types and roles, its rows, and the notes on how it was read."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QScrollArea, QSplitter, QStackedWidget, QTabBar, QWidget

from surecut.io.notes import Note
from surecut.io.options import CLEAN_UPS
from surecut.runtime.errors import SurecutError
from surecut_app.tasks import Task, Tasks
from surecut_app.views.data.tables import ColumnsView, RowsModel
from surecut_app.views.widgets.basic import (
    STRETCH,
    button,
    column,
    combo,
    describe,
    empty_out,
    having,
    holding,
    label,
    row,
)
from surecut_app.views.widgets.tables import CellView

if TYPE_CHECKING:
    from surecut.table.table import Table

_ROLE_UNDO = {"feature": "Use it as a feature", "ignored": "Ignore it"}
_GROUP_UNDO = {"off": "Do not group the splits", "on": "Group the splits"}


class DataView(QWidget):
    table_edited = Signal(object)  # the Table with a new type or role
    options_edited = Signal(object)  # ReadOptions to read the file with again

    def __init__(self, tasks: Tasks, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._tasks = tasks
        self._table: Table | None = None
        self._editing: Task | None = None
        self._pending: dict[str, dict[str, str]] = {}

        self.columns, self._rows = ColumnsView(), RowsModel()
        self.rows = CellView("Rows of the table", self._rows, sortable=False)
        self.columns.chosen.connect(self.edit)
        self.pages, pages = QTabBar(drawBase=False, expanding=False), QStackedWidget()
        describe(self.pages, "Columns or rows")
        for title, view in (("Columns", self.columns), ("Rows as typed", self.rows)):
            self.pages.addTab(title)
            pages.addWidget(view)
        self.pages.currentChanged.connect(pages.setCurrentIndex)
        self.sheet = combo("Sheet", "The workbook's sheet to read.", 14)
        self.sheet.textActivated.connect(lambda sheet: self._reread(sheet=sheet, header_row=None))
        self._sheet_row = holding(row(label("Sheet", "muted"), self.sheet, 6))
        self._sheet_row.hide()
        self.problem = label(role="warning", wrap=True)
        self.problem.hide()

        self._notes = column(margin=8, spacing=2)
        self.notes = having(QScrollArea(), widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        self.notes.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.notes.setMinimumWidth(190)
        self.notes.setWidget(holding(self._notes))
        describe(self.notes, "Notes on the data")
        splitter = QSplitter(childrenCollapsible=False)
        top = row(self.pages, STRETCH, self._sheet_row)
        splitter.addWidget(holding(column(top, self.problem, pages, spacing=0, grow=pages)))
        splitter.addWidget(self.notes)
        splitter.setSizes([6800, 3200])
        self.setLayout(column(splitter))

    @property
    def editing(self) -> bool:
        return bool(self._editing and self._editing.active)

    def set_table(self, table: "Table") -> None:
        if table is self._table:
            return
        if self._editing:
            self._editing.abandon()
        is_edit = self._table is not None and table.grid is self._table.grid
        self._table, self._editing, self._pending = table, None, {}
        self.problem.hide()
        self.columns.menu.close()
        self.columns.columns.show(table, is_edit)
        self._rows.show(table)
        self.rows.fit_columns(30)
        if not is_edit:
            self.columns.fit_columns()
        self.sheet.clear()
        self.sheet.addItems(table.sheets)
        self.sheet.setCurrentText(table.grid.options.sheet or "")
        self._sheet_row.setVisible(len(table.sheets) > 1)
        self._show_notes(table)

    def _show_notes(self, table: "Table") -> None:
        empty_out(self._notes)
        self._notes.addWidget(label("Notes", bold=True))
        for note in table.notes:
            self._add_note(note, "warning" if note.is_warning else "", *self.undo_of(note))
        for undone in table.options.keep:
            redo = partial(self._reread, keep=tuple(other for other in table.options.keep if other != undone))
            self._add_note(f"You chose: {CLEAN_UPS[undone]}.", "muted", "Tidy them again", redo)
        if not table.notes and not table.options.keep:
            self._add_note("Nothing was skipped, merged or left out.", "muted")
        self._notes.addStretch(1)

    def undo_of(self, note: Note) -> tuple[Any, ...]:
        assert self._table
        if not note.undo:
            return ()
        if "keep" in note.undo:
            return "Undo", partial(self._reread, keep=(*self._table.options.keep, note.undo["keep"]))
        if note.kind == "group" or "group" in note.undo:
            grouping = note.undo.get("group", "off")
            return _GROUP_UNDO[grouping], partial(self.edit, {"splits": {"group": grouping}})
        return _ROLE_UNDO[note.undo["role"]], partial(self.edit, {"roles": {note.column or "": note.undo["role"]}})

    def _add_note(self, text: str, role: str, undo_title: str = "", undo: Any = None) -> None:
        self._notes.addSpacing(5)
        self._notes.addWidget(label(str(text), role, wrap=True))
        if undo:
            self._notes.addWidget(button(undo_title, text, undo, "link"), alignment=Qt.AlignmentFlag.AlignLeft)

    def _reread(self, **changes: Any) -> None:
        assert self._table
        self.options_edited.emit(replace(self._table.options, **changes))

    def edit(self, choices: dict[str, dict[str, str]]) -> None:
        assert self._table
        # On a large table an edit takes a moment, and one that is still under way must not be lost.
        if self._editing and self._editing.active:
            self._editing.abandon()
            choices = {part: self._pending.get(part, {}) | choices.get(part, {}) for part in {*self._pending, *choices}}
        self._pending = choices
        work = partial(self._table.with_choices, choices)
        self._editing = self._tasks.start(work, done=self._edited, failed=self._refused, title="Checking the columns")

    def _edited(self, table: "Table") -> None:
        self.set_table(table)
        self.table_edited.emit(table)

    def _refused(self, error: BaseException) -> None:
        if not isinstance(error, SurecutError):
            raise error
        self.problem.setText(str(error))
        self.problem.show()
