"""How to read a file, with a preview that follows each change."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QGridLayout, QPlainTextEdit, QSpinBox, QWidget

from surecut.io.options import DATE_ORDERS, DECIMALS, SEPARATORS, ReadOptions
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.table.reading import first_lines, preview_table, sheet_names
from surecut.table.table import Table
from surecut_app.tasks import Task, Tasks
from surecut_app.views.data.tables import RowsModel
from surecut_app.views.widgets.basic import column, combo, describe, having, label, set_state
from surecut_app.views.widgets.tables import CellView

_ENCODINGS = {
    "Unicode (UTF-8)": "utf-8",
    "Unicode (UTF-16)": "utf-16",
    "Western (Windows)": "cp1252",
    "Western (Mac)": "mac-roman",
    "Central European": "cp1250",
    "Cyrillic": "cp1251",
    "Greek": "cp1253",
    "Turkish": "cp1254",
    "Hebrew": "cp1255",
    "Arabic": "cp1256",
    "Japanese": "cp932",
    "Chinese (simplified)": "gb18030",
    "Chinese (traditional)": "big5",
    "Korean": "cp949",
}
# For each option: its title, its help, and its values by the words that show them.
_LISTS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "separator": ("&Separator", "What stands between the values of a row.", SEPARATORS),
    "sheet": ("Shee&t", "The workbook's sheet to read.", {}),
    "decimal": ("&Decimal mark", "Whether 1,234 is a little over one or over a thousand.", DECIMALS),
    "day_first": ("D&ates", "Whether 01/02/2024 is in February or January.", DATE_ORDERS),
    "encoding": ("&Encoding", "Change this if accents look wrong.", _ENCODINGS),
}


class ImportDialog(QDialog):
    def __init__(self, path: Path, options: ReadOptions | None, tasks: Tasks, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._path, self._given, self._tasks = Path(path), options or ReadOptions(), tasks
        self._task: Task | None = None
        self.setWindowTitle(f"Import {self._path.name}")

        self.lists = {name: self._list(name) for name in _LISTS}
        self.header_row = having(
            QSpinBox(), minimum=-1, maximum=9999, specialValueText="Automatic", keyboardTracking=False
        )
        describe(self.header_row, "Header row", "The line that holds the column names, or 0 if there is none.")
        self.header_row.setValue(-1 if self._given.header_row is None else self._given.header_row)
        self.header_row.valueChanged.connect(self._refresh)
        fields: list[tuple[str, QWidget]] = [(_LISTS[name][0], box) for name, box in self.lists.items()]
        fields.insert(1, ("&Header row (0 for none)", self.header_row))
        form = QGridLayout()
        for place, (title, field) in enumerate(fields):
            caption = label(title)
            caption.setBuddy(field)
            form.addWidget(caption, place // 3 * 2, place % 3)
            form.addWidget(field, place // 3 * 2 + 1, place % 3)
            form.setColumnStretch(place % 3, 1)

        self.lines = QPlainTextEdit(
            readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap, tabChangesFocus=True
        )
        self.lines.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.lines.setFixedHeight(7 * self.lines.fontMetrics().lineSpacing())
        describe(self.lines, "The file's first lines")
        self.lines.hide()
        self.rows = RowsModel()
        self.preview = CellView("Preview", self.rows, sortable=False)
        self.message = label(role="muted", wrap=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Open | QDialogButtonBox.StandardButton.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        parts = (form, 4, self.lines, self.preview, self.message, self.buttons)
        self.setLayout(column(*parts, margin=14, spacing=8, grow=self.preview))
        self.resize(820, 600)
        self._refresh()

    def options(self) -> ReadOptions:
        chosen = {name: box.currentData() for name, box in self.lists.items()}
        row = self.header_row.value()
        return replace(self._given, header_row=None if row < 0 else row, **chosen)

    def done(self, result: int) -> None:
        if self._task:
            self._task.abandon()
        super().done(result)

    def _list(self, name: str) -> QComboBox:
        title, help_text, values = _LISTS[name]
        box, given = combo(title.replace("&", ""), help_text, 18), getattr(self._given, name)
        box.addItem("Automatic", None)
        for words, value in values.items():
            box.addItem(words[0].upper() + words[1:].replace("-first", " first"), value)
        if given is not None:
            if box.findData(given) < 0:
                box.addItem(given, given)
            box.setCurrentIndex(box.findData(given))
        box.currentIndexChanged.connect(self._refresh)
        return box

    def _refresh(self) -> None:
        path, options = self._path, self.options()

        def look(job: Job) -> tuple[list[str], Sequence[str], Table | SurecutError]:
            lines = first_lines(path, options.encoding)
            try:
                table = preview_table(path, options, job)
            except SurecutError as error:
                return lines, sheet_names(path, job), error
            return lines, table.sheets, table

        if self._task:
            self._task.abandon()
        self._say("Reading…", "muted")
        self._task = self._tasks.start(look, done=lambda seen: self._show(*seen))

    def _show(self, lines: list[str], sheets: Sequence[str], table: Table | SurecutError) -> None:
        for sheet in sheets:
            if self.lists["sheet"].findData(sheet) < 0:
                self.lists["sheet"].addItem(sheet, sheet)
        self.lists["sheet"].setEnabled(bool(sheets))
        self.lines.setPlainText("\n".join(f"{number:>3}  {line}" for number, line in enumerate(lines, 1)))
        self.lines.setVisible(bool(lines))
        self.buttons.button(QDialogButtonBox.StandardButton.Open).setEnabled(not isinstance(table, SurecutError))
        if isinstance(table, SurecutError):
            self.rows.clear()
            self._say(str(table), "warning")
            return
        self.rows.show(table, with_types=True)
        self.preview.fit_columns(30)
        self._say("\n".join([note for note in table.notes if note.kind in ("reading", "stray")][:3]), "muted")
        found = table.grid.options
        for name, box in self.lists.items():
            value = getattr(found, name)
            box.setEnabled(value is not None or name in ("decimal", "day_first"))
            if box.currentIndex() == 0:
                words = box.itemText(box.findData(value)) or value
                box.setItemText(0, "Automatic" if value is None else f"Automatic: {words}")
        self.header_row.setEnabled(found.header_row is not None)
        if self.header_row.value() < 0 and found.header_row is not None:
            self.header_row.setSpecialValueText(f"Automatic: {found.header_row or 'none'}")

    def _say(self, text: str, role: str) -> None:
        self.message.setText(text)
        set_state(self.message, "role", role)  # type: ignore[arg-type]
