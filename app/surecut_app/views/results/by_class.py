"""The by-class table and the confusion matrix, at the threshold."""

import math
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QSplitter

from surecut.classifiers.base import REJECTED
from surecut.presentation.tables import by_class
from surecut.presentation.wording import percent
from surecut.promise.answers import Tally
from surecut.runtime.phrases import quoted
from surecut_app.state.row_list import MatrixCell
from surecut_app.state.runs import Outcome
from surecut_app.theme import colours, faded
from surecut_app.views.results.figure_view import FigureView
from surecut_app.views.widgets.basic import ShortLabel, column, holding
from surecut_app.views.widgets.tables import CellModel, CellView, ModelIndex, Role, StyledCell


class _ConfusionModel(CellModel):
    def show_tally(self, tally: Tally | None) -> bool:
        header: tuple[str, ...] = ()
        if tally:
            undecided = {"To review": tally.review} | ({"Rejected": tally.rejected} if tally.rejected.any() else {})
            header = (*tally.classes, *undecided)
            self._counts = np.column_stack([tally.confusion, *undecided.values()])
            self._totals = self._counts.sum(axis=1)
        if reshaped := header != self.header:
            self.beginResetModel()
        self.header, self.row_count = header, len(tally.classes) if tally else 0
        if reshaped:
            self.endResetModel()
        elif tally:
            self.dataChanged.emit(self.index(0, 0), self.index(self.row_count - 1, len(header) - 1))
        return reshaped

    def cell(self, row: int, column: int) -> StyledCell:
        count, c = int(self._counts[row, column]), colours()
        if not count:
            return StyledCell("0", 0, ink=faded(c.muted, 0.6))
        share = count / self._totals[row]
        if column < self.row_count:
            fill = faded(c.series[row != column], 0.08 + 0.4 * math.sqrt(share))
            fate = f"are decided as {quoted(self.header[column])}"
        else:
            fill = faded(c.muted, 0.08 + 0.2 * math.sqrt(share))
            fate = "go to review" if column == self.row_count else "get no answer"
        tip = f"{percent(share)} of the {quoted(self.header[row])} rows {fate}."
        return StyledCell(f"{count:,}", count, fill=fill, tip=tip)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return self.header[section] if role == Role.DisplayRole and section < self.row_count else None
        return super().headerData(section, orientation, role)


class ByClass(QSplitter):
    cell_chosen = Signal(MatrixCell)

    def __init__(self) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=10)
        self.table = FigureView("By class")
        self._matrix = _ConfusionModel()
        self.matrix = CellView("Confusion matrix", self._matrix, sortable=False)
        self.matrix.setAlternatingRowColors(False)
        self.matrix.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.matrix.verticalHeader().show()
        self.matrix.clicked.connect(self._choose)
        self.matrix.activated.connect(self._choose)
        self.caption, self._matrix_caption = ShortLabel("muted"), ShortLabel("muted")
        for view, caption in ((self.table, self.caption), (self.matrix, self._matrix_caption)):
            self.addWidget(holding(column(caption, view, margin=4, spacing=1)))
        self.setSizes([580, 420])

    def show_outcome(self, outcome: Outcome | None) -> None:
        shown = outcome.shown if outcome else None
        tally = shown.tally if shown else None
        self.table.show_block(by_class(shown) if shown else None)
        self.caption.setText(shown.counted_on if shown else "")
        listed = "tested rows like them" if shown and shown.promised else "its rows"
        self._matrix_caption.setText(f"True class down, decision across. Click for {listed}.")
        if self._matrix.show_tally(tally) and tally:
            width = self.fontMetrics().horizontalAdvance
            margin = 18 if len(tally.classes) > 5 else 36
            narrowest = width(f"{max(line.rows for line in tally.by_class()):,}") + margin
            self.matrix.verticalHeader().setFixedWidth(min(max(map(width, tally.classes)) + 18, 140))
            for place, name in enumerate(self._matrix.header):
                self.matrix.setColumnWidth(place, min(max(narrowest, width(name) + 18), 130))

    def _choose(self, index: ModelIndex) -> None:
        undecided = {self._matrix.row_count: None, self._matrix.row_count + 1: REJECTED}
        self.cell_chosen.emit(MatrixCell(index.row(), undecided.get(index.column(), index.column())))
