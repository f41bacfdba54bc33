"""The by-class table and the confusion matrix, at the threshold."""

import math
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QSplitter

from surecut.presentation.wording import percent
from surecut.promise.answers import Tally
from surecut_app.state.row_list import MatrixCell
from surecut_app.state.runs import Outcome
from surecut_app.theme import colours, faded
from surecut_app.views.widgets.basic import ShortLabel, column, holding
from surecut_app.views.widgets.tables import CellModel, CellView, ListView, ModelIndex, Role, StyledCell, share_cell

COLUMNS = {
    "Class": "",
    "Rows": "Tested rows that truly belong to the class.",
    "Decided": "The share of them that is decided automatically, rightly or not.",
    "Missed": "How many of them are waved through as another class.",
    "Review": "How many of them were answered, but not surely enough.",
    "Rejected": "How many of them got no answer.",
    "Decided as it": "Rows of any class that are decided as this one.",
    "Right": "The share of those that truly belong to it.",
    "Threshold": "The confidence that an answer of this class needs.",
}


class _ConfusionModel(CellModel):
    tally: Tally | None = None

    def show_tally(self, tally: Tally | None) -> bool:
        header = (*tally.classes, "Review") if tally else ()
        if reshaped := header != self.header:
            self.beginResetModel()
        self.tally, self.header, self.row_count = tally, header, max(len(header) - 1, 0)
        self._totals = tally.confusion.sum(axis=1) + tally.review + tally.rejected if tally else ()
        if reshaped:
            self.endResetModel()
        elif tally:
            self.dataChanged.emit(self.index(0, 0), self.index(self.row_count - 1, self.row_count))
        return reshaped

    def cell(self, row: int, column: int) -> StyledCell:
        assert self.tally
        tally, c = self.tally, colours()
        review = column == self.row_count
        count = int(tally.review[row] + tally.rejected[row] if review else tally.confusion[row, column])
        if not count:
            return StyledCell("0", 0, ink=faded(c.muted, 0.6))
        share = count / self._totals[row]
        fill = faded(c.muted if review else c.series[row != column], 0.08 + (0.2 if review else 0.4) * math.sqrt(share))
        fate = "go to review" if review else f"are decided as '{tally.classes[column]}'"
        return StyledCell(
            f"{count:,}", count, fill=fill, tip=f"{percent(share)} of the '{tally.classes[row]}' rows {fate}."
        )

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return self.header[section] if role == Role.DisplayRole and section < self.row_count else None
        return super().headerData(section, orientation, role)


class ByClass(QSplitter):
    cell_chosen = Signal(MatrixCell)

    def __init__(self) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=10)
        self.table = ListView("By class")
        self._matrix = _ConfusionModel()
        self.matrix = CellView("Confusion matrix", self._matrix, sortable=False)
        self.matrix.setAlternatingRowColors(False)
        self.matrix.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.matrix.verticalHeader().show()
        self.matrix.verticalHeader().setMaximumWidth(140)
        self.matrix.clicked.connect(self._choose)
        self.matrix.activated.connect(self._choose)
        captions = "Tested rows, at this threshold", "True class down, decision across. Click a cell for its rows."
        for view, words in zip((self.table, self.matrix), captions, strict=True):
            caption = ShortLabel("muted")
            caption.setText(words)
            self.addWidget(holding(column(caption, view, margin=4, spacing=1)))
        self.setSizes([580, 420])

    def show_outcome(self, outcome: Outcome | None) -> None:
        tally = outcome.tally if outcome else None
        rows, names = [], []
        if outcome and tally:
            unused = {"Rejected": not tally.rejected.any(), "Threshold": len(set(outcome.thresholds)) == 1}
            names = [name for name in COLUMNS if not unused.get(name)]
            for line, threshold in zip(tally.by_class(), outcome.thresholds, strict=True):
                accuracy = share_cell(line.accuracy)
                if line.accuracy is not None and line.accuracy < (outcome.goal.target or 0):
                    accuracy.ink, accuracy.tip = QColor(colours().warning), "Below the target."
                bar = StyledCell(f"{threshold:.4g}" if math.isfinite(threshold) else "never", threshold)
                counts = line.waved_through, line.review, line.rejected, line.decided_as
                cells = line.name, line.rows, share_cell(line.decided), *counts, accuracy, bar
                rows.append([cell for name, cell in zip(COLUMNS, cells, strict=True) if name in names])
        if self.table.list.fill(names, rows, [COLUMNS[name] for name in names]):
            self.table.fit_columns()
            roomy = self.fontMetrics().horizontalAdvance(max("99.99%", f"{tally.rows if tally else 0:,}", key=len)) + 18
            for place in range(1, len(names)):  # a drag changes the figures, and must not move the columns
                self.table.setColumnWidth(place, max(self.table.columnWidth(place), roomy))
        if self._matrix.show_tally(tally) and tally:
            width = self.fontMetrics().horizontalAdvance
            narrowest = width(f"{max(line.rows for line in tally.by_class()):,}") + (
                18 if len(tally.classes) > 5 else 36
            )
            for place, name in enumerate(self._matrix.header):
                self.matrix.setColumnWidth(place, min(max(narrowest, width(name) + 18), 130))

    def _choose(self, index: ModelIndex) -> None:
        predicted = None if index.column() == self._matrix.row_count else index.column()
        self.cell_chosen.emit(MatrixCell(index.row(), predicted))
