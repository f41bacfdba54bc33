"""Shows any of the presentation layer's tables or bar charts."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from surecut.presentation.cells import cell_text
from surecut.presentation.document import BarChart, FigureTable, Strip
from surecut.presentation.tables import table_of
from surecut_app.theme import colours
from surecut_app.views.widgets.tables import ListView, ModelIndex, StyledCell

BAR_COLUMN, BAR_WIDTH = 2, 220


def styled_rows(table: FigureTable) -> list[list[StyledCell]]:
    """Words and gaps in a column of figures sort before any of them."""
    gaps = [-1 if is_figures else None for is_figures in table.figure_columns]
    return [
        [
            StyledCell(cell_text(cell), cell if isinstance(cell, int | float) else gap)
            for cell, gap in zip(row, gaps, strict=True)
        ]
        for row in table.rows
    ]


class _Bars(QStyledItemDelegate):
    def __init__(self, view: ListView) -> None:
        super().__init__(view)
        self._model = view.list

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        super().paint(painter, option, index)
        area = QRectF(option.rect.adjusted(4, 4, -8, -4))
        area.setWidth(area.width() * (self._model.cell(index.row(), index.column()).number or 0))
        painter.fillRect(area, QColor(colours().of(0)))


class FigureView(ListView):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._plain, self._bars = self.itemDelegate(), _Bars(self)

    def show_block(self, block: FigureTable | BarChart | None) -> None:
        """Columns keep their widths while the table keeps its shape, so that a drag does not make them jump."""
        table = table_of(block) if block else FigureTable("", (), ())
        header, rows = list(table.header), styled_rows(table)
        bars: Sequence[Strip] = block.strips if isinstance(block, BarChart) else ()
        if bars:
            header.insert(BAR_COLUMN, "")
            for cells, ((length, _),) in zip(rows, bars, strict=True):
                cells.insert(BAR_COLUMN, StyledCell("", length))
        self.setItemDelegateForColumn(BAR_COLUMN, self._bars if bars else self._plain)
        if self.list.fill(header, rows, [table.meanings.get(name, "") for name in header]):
            self.fit_columns()
            longest = max((row[1].text for row in rows), key=len, default="")
            roomy = self.fontMetrics().horizontalAdvance(max("99.99%", longest[:9], key=len)) + 18
            for place in range(1, len(header)):
                self.setColumnWidth(place, max(self.columnWidth(place), roomy))
        if bars:
            self.setColumnWidth(BAR_COLUMN, BAR_WIDTH)
