"""The empty window: a drop zone, the samples and recent files."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QKeySequence
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from surecut.table.samples import SAMPLES
from surecut_app.views.about import PITCH
from surecut_app.views.widgets.basic import (
    STRETCH,
    ShortLabel,
    button,
    column,
    empty_out,
    having,
    holding,
    label,
    literal,
    row,
    set_state,
)

CENTRED = Qt.AlignmentFlag.AlignCenter


class Welcome(QWidget):
    chosen = Signal(Path)

    def __init__(self, icon: QIcon, browse: Callable[[], object]) -> None:
        super().__init__()
        logo = label()
        logo.setPixmap(icon.pixmap(52, 52))
        name = row(
            logo, column(label("Surecut", scale=2, bold=True), label(PITCH, "muted"), spacing=2), STRETCH, spacing=14
        )

        self._zone = having(QFrame(), objectName="dropZone")
        paste = QKeySequence(QKeySequence.StandardKey.Paste).toString(QKeySequence.SequenceFormat.NativeText)
        lines = (
            label("Drop a table here", scale=1.5, bold=True),
            label("One row for each case, with a column of known answers, or a backlog to label.", "muted"),
            label(f"CSV, Excel, Parquet, ARFF and more, or cells pasted with {paste}", "muted"),
        )
        for line in lines:
            line.setAlignment(CENTRED)
        self.open_button = button("Open a file…", "Open a table, a project or a model.", browse, "primary")
        choose = row(STRETCH, self.open_button, STRETCH)
        self._zone.setLayout(column(STRETCH, lines[0], lines[1], 10, choose, 10, lines[2], STRETCH, margin=18))
        self._zone.setMaximumHeight(260)

        self._samples, self._recent = QGridLayout(), QGridLayout()
        self._list(self._samples, [(s.title, s.path, s.description, s.credit) for s in SAMPLES])
        lists = row(spacing=30)
        for title, grid in (("Try a sample", self._samples), ("Recent files", self._recent)):
            heading = label(title, bold=True)
            heading.setIndent(5)
            grid.setVerticalSpacing(0)
            grid.setColumnStretch(1, 1)
            lists.addLayout(column(heading, grid, STRETCH), 8 if grid is self._samples else 5)
        page = holding(column(name, 10, self._zone, 10, lists, spacing=8, grow=self._zone))
        page.setMaximumWidth(880)
        across = row(STRETCH, page, STRETCH)
        across.setStretchFactor(page, 8)
        down = column(STRETCH, across, STRETCH, margin=20)
        down.setStretchFactor(across, 4)
        self.setLayout(down)

    def show_recent(self, paths: Sequence[Path]) -> None:
        self._list(self._recent, [(path.name, path, str(path.parent), str(path)) for path in paths])
        if not paths:
            nothing = label("Files that you open will be listed here.", "muted")
            nothing.setMargin(4)
            self._recent.addWidget(nothing, 0, 0)

    def show_hovering(self, hovering: bool) -> None:
        set_state(self._zone, "hovering", hovering)

    def _list(self, grid: QGridLayout, entries: list[tuple[str, Path, str, str]]) -> None:
        empty_out(grid)
        for position, (title, path, detail, tip) in enumerate(entries):
            title = self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, 220)
            grid.addWidget(button(literal(title), tip, partial(self.chosen.emit, path), "link"), position, 0)
            note = ShortLabel("muted")
            note.setText(detail)
            grid.addWidget(note, position, 1)
