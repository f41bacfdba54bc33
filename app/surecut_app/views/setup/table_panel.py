"""The open table in brief: its size, the column to predict, and the notes that bear on trust."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QWidget

from surecut.encoders.download import BYTES
from surecut.encoders.installed import encoder_in_use
from surecut.runtime.phrases import counted, quoted
from surecut.table.table import Table
from surecut_app.state.setup import LISTED_COLUMNS, classes_of
from surecut_app.state.workspace import Workspace
from surecut_app.views.data.view import DataView
from surecut_app.views.menus import Menus
from surecut_app.views.widgets.basic import (
    ShortLabel,
    button,
    column,
    combo,
    empty_out,
    having,
    label,
    resize_font,
    row,
)

SHOWN_WARNINGS = 2
ENCODER_OFFER = (
    "A sentence encoder often helps with English text. "
    f"It is fetched from huggingface.co ({BYTES / 1e6:.0f} MB), and none of your data is sent."
)


class TablePanel(QWidget):
    notes_asked = Signal()
    encoder_asked = Signal()

    def __init__(self, workspace: Workspace, menus: Menus, data: DataView) -> None:
        super().__init__()
        self._workspace, self._menus, self._data = workspace, menus, data
        self.name, self.size_text = ShortLabel(), ShortLabel("muted")
        resize_font(self.name, 1.1, bold=True)
        self.label = combo("Predict", "The column that holds the known answer for each row.")
        self.label.setPlaceholderText("Choose a column")
        self.label.textActivated.connect(self._choose_label)
        self.notices = column(spacing=5)
        top = row(self.name, menus.button("open", "link"), grow=self.name)
        predict = row(label("Predict"), self.label, grow=self.label)
        self.setLayout(column(top, self.size_text, 4, predict, 4, self.notices, spacing=2))
        workspace.data_changed.connect(self.refresh)

    def refresh(self) -> None:
        table = self._workspace.table
        empty_out(self.notices)
        self.label.clear()
        if table is None:
            return
        self.name.setText(table.name)
        sizes = [counted(table.row_count, "row"), counted(len(table.names), "column")]
        classes = len(classes_of(table))
        self.size_text.setText(", ".join([*sizes, f"{classes:,} classes"] if classes > 1 else sizes))
        self.label.addItems(list(dict.fromkeys([*table.grid.names[-LISTED_COLUMNS:], *filter(None, [table.label])])))
        self.label.setCurrentIndex(self.label.findText(table.label or ""))
        self._show_notes(table)

    def _choose_label(self, name: str) -> None:
        self._data.edit({"roles": {name: "label"}})

    def _show_notes(self, table: Table) -> None:
        if self._workspace.obstacle and self._workspace.shown:  # the headline is taken by a run
            self.notices.addWidget(_notice(" ".join(self._workspace.obstacle)))
        elif table.label and table.label_is_guess:
            question = f"{quoted(table.label)} is a guess. Is it the column that holds the answer?"
            self.notices.addWidget(_notice(question, "Yes, predict it", partial(self._choose_label, table.label)))
        shown = [note for note in table.notes if note.is_warning and note.kind != "label"][:SHOWN_WARNINGS]
        for note in shown:
            self.notices.addWidget(_notice(str(note), *self._data.undo_of(note)))
        if _has_text(table) and not encoder_in_use():
            self.notices.addWidget(_notice(ENCODER_OFFER, "Install the encoder", self.encoder_asked.emit))
        links = []
        if others := len(table.notes) - len(shown):
            title = counted(others, "more note" if shown else "note") + " on the data"
            links.append(button(title, "What was skipped, merged or left out.", self.notes_asked.emit, "link"))
        if any(note.kind == "unlabelled" for note in table.notes):
            links.append(self._menus.button("score_unlabelled", "link"))
        if table.label_is_guess or self._workspace.obstacle or any(note.kind == "unlabelled" for note in table.notes):
            links.append(self._menus.button("backlog", "link"))
        for link in links:
            self.notices.addWidget(link, alignment=Qt.AlignmentFlag.AlignLeft)


def _has_text(table: Table) -> bool:
    return not table.grid.sparse and any((each.type, each.role) == ("text", "feature") for each in table.columns)


def _notice(text: str, remedy: str = "", apply: Callable[[], object] | None = None) -> QFrame:
    lines = column(label(text, scale=0.92, wrap=True), margin=7, spacing=0)
    if apply:
        lines.addWidget(button(remedy, text, apply, "link"), alignment=Qt.AlignmentFlag.AlignLeft)
    notice = having(QFrame(), objectName="notice")
    notice.setLayout(lines)
    return notice
