"""The desk's questions."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from surecut.io.names import key
from surecut.runtime.phrases import counted, quoted
from surecut.table.table import Table
from surecut_app.state.desk import ReviewDesk
from surecut_app.state.row_filter import rows_matching
from surecut_app.state.setup import LISTED_COLUMNS
from surecut_app.tasks import Task, Tasks
from surecut_app.views.widgets.basic import LayoutPart, ShortLabel, column, combo, having, label, row
from surecut_app.views.widgets.tables import ListView

PREVIEWED_ROWS, PREVIEWED_COLUMNS = 100, 20
NEW_COLUMN = "class"


class Question(QDialog):
    def __init__(self, title: str, verb: str, parent: QWidget, refusal: str = "Cancel") -> None:
        super().__init__(parent)
        having(self, windowTitle=title, minimumWidth=480)
        self._buttons = QDialogButtonBox()
        self._refuse = self._buttons.addButton(refusal, QDialogButtonBox.ButtonRole.RejectRole)
        self.confirm = self._buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)

    def lay_out(self, *parts: LayoutPart, first: QWidget, grow: LayoutPart = None) -> None:
        self.setLayout(column(*parts, self._buttons, margin=14, spacing=10, grow=grow))
        self.confirm.setDefault(True)
        first.setFocus()


class BacklogDialog(Question):
    def __init__(self, table: Table, target: float, parent: QWidget) -> None:
        super().__init__("Label a backlog", "Start", parent)
        self._table = table
        self.column = combo("Column for the classes", "A column with blanks to fill, or a name for a new one.", 20)
        self.column.setEditable(True)
        self.column.addItems(table.grid.names[-LISTED_COLUMNS:])
        self.column.setEditText(_likeliest_column(table))
        self.classes = having(QPlainTextEdit(), accessibleName="Classes", tabChangesFocus=True)
        self.classes.setPlaceholderText("One on each line. Those that the column already has need not be listed.")
        self.target = having(QDoubleSpinBox(), accessibleName="Target accuracy", decimals=1, suffix=" %")
        self.target.setRange(50, 99.9)
        self.target.setValue(100 * target)
        self.found = ShortLabel("muted")
        form = QFormLayout()
        for title, field in (
            ("C&olumn", self.column),
            ("", self.found),
            ("C&lasses", self.classes),
            ("&Target", self.target),
        ):
            form.addRow(title, field)
        what = (
            "You answer the rows that teach Surecut most. It decides the rest once it can guarantee the target on them."
        )
        self.lay_out(label(what, wrap=True), form, first=self.classes)
        self.column.editTextChanged.connect(self._describe)
        self.classes.textChanged.connect(self._describe)
        self._describe()

    @property
    def label(self) -> str:
        return self.column.currentText().strip()

    @property
    def listed_classes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(str.strip, self.classes.toPlainText().splitlines()))))

    def _describe(self) -> None:
        text, blanks, rows = "A new column. List its classes below.", self._table.row_count, self._table.row_count
        if own := next((name for name in self._table.grid.names if key(name) == key(self.label)), None):
            blanks = self._table.column(own).missing
            text = f"{counted(blanks, 'row')} to label, and {rows - blanks:,} already labelled."
        self.found.setText(text)
        self.confirm.setEnabled(bool(self.label and blanks and (blanks < rows or self.listed_classes)))


def _likeliest_column(table: Table) -> str:
    """The label if it has blanks, or else a column that is mostly blank."""
    if table.label and table.column(table.label).missing:
        return table.label
    blank = [name for name in table.grid.names if 2 * table.column(name).missing > table.row_count]
    return blank[-1] if blank else NEW_COLUMN


class NewClassDialog(Question):
    def __init__(self, typed: str, parent: QWidget) -> None:
        super().__init__("Add a class", "Add", parent)
        self.name = having(QLineEdit(typed), accessibleName="The class's name")
        self.name.textChanged.connect(lambda text: self.confirm.setEnabled(bool(text.strip())))
        self.confirm.setEnabled(bool(typed.strip()))
        self.lay_out(label("The name of the new class:"), self.name, first=self.name)


class HandOutDialog(Question):
    def __init__(self, most: int, parent: QWidget) -> None:
        super().__init__("Send rows to a colleague", "Save the workbook…", parent)
        self.count = having(QSpinBox(), accessibleName="How many rows", minimum=1, maximum=most, value=min(most, 100))
        what = "The workbook has a drop-down for each row. It can come back sorted, or only partly filled."
        self.lay_out(
            row(label("Rows to send"), self.count, grow=self.count), label(what, "muted", wrap=True), first=self.count
        )
        self.count.selectAll()


class ConflictsDialog(Question):
    def __init__(self, news: str, conflicts: Sequence[Sequence[str]], columns: Sequence[str], parent: QWidget) -> None:
        super().__init__("Conflicting answers", "Use &theirs for the selected rows", parent, "&Keep ours")
        self.table = ListView("Conflicts", sortable=False)
        self.table.fill(("Row", "Ours", "Theirs", *columns), conflicts)
        self.table.horizontalHeader().setStretchLastSection(True)
        what = "These rows have two different answers, and nothing was overwritten. Select any where theirs is right."
        self.lay_out(
            label(news, bold=True, wrap=True), label(what, wrap=True), self.table, first=self.table, grow=self.table
        )
        self._refuse.setDefault(True)
        self.resize(760, 420)

    @property
    def selected(self) -> list[int]:
        return sorted(index.row() for index in self.table.selectionModel().selectedRows())


class AnswerSetDialog(Question):
    def __init__(self, desk: ReviewDesk, tasks: Tasks, parent: QWidget) -> None:
        super().__init__("Answer a set of rows", "Answer them", parent)
        self._table, self._open, self._tasks = desk.table, desk.session.open_rows(), tasks
        self._search: Task | None = None
        self.rows = self._open[:0]
        self.column, self.test = combo("Column", "The column to look in.", 18), combo("Test", "How to compare.")
        self.column.addItems(desk.table.grid.names[:LISTED_COLUMNS])
        self.column.setCurrentText(next(iter(desk.brief_columns), ""))
        self.test.addItems(["contains", "is"])
        self.text = having(QLineEdit(), accessibleName="The text to look for")
        self.answer = combo("Class", "The class that all these rows get.", 24)
        self.answer.setPlaceholderText("Choose a class")
        self.answer.addItems(list(desk.classes))
        self.count, self.preview = label("Type what to look for.", "muted"), ListView("Matching rows", sortable=False)
        where = row(label("Open rows where"), self.column, self.test, self.text, grow=self.text)
        give = row(label("get the class"), self.answer, grow=self.answer)
        self.lay_out(where, give, self.count, self.preview, first=self.text, grow=self.preview)
        for changed in (self.column.currentIndexChanged, self.test.currentIndexChanged, self.text.textChanged):
            changed.connect(self._look)
        self.answer.currentIndexChanged.connect(self._offer)
        self.finished.connect(self._stop_looking)
        self._offer()
        self.resize(820, 480)

    def _look(self) -> None:
        self._stop_looking()
        self._show(self._open[:0])
        name, text, whole = self.column.currentText(), self.text.text(), self.test.currentText() == "is"
        if text.strip():
            table, rows = self._table, self._open
            self._search = self._tasks.start(lambda _: rows_matching(table, rows, name, text, whole), done=self._show)

    def _stop_looking(self) -> None:
        if self._search:
            self._search.abandon()

    def _show(self, rows: np.ndarray) -> None:
        self.rows = rows
        names = list(dict.fromkeys([self.column.currentText(), *self._table.grid.names[:PREVIEWED_COLUMNS]]))
        self.preview.fill(names, self._table.text(rows[:PREVIEWED_ROWS], names))
        self.count.setText(f"{len(rows):,} of {counted(len(self._open), 'open row')} match {quoted(self.text.text())}.")
        self._offer()

    def _offer(self) -> None:
        self.confirm.setEnabled(bool(len(self.rows)) and self.answer.currentIndex() >= 0)
