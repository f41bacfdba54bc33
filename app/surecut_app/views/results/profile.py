"""The column profile: where this row and its nearest neighbour lie in each column's training range."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem

from surecut.model.explain import ColumnProfile
from surecut_app.theme import colours
from surecut_app.views.widgets.tables import ListView, ModelIndex, StyledCell

RANGE_COLUMN = 3


class _RangeBar(QStyledItemDelegate):
    def __init__(self, view: "Profile") -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        super().paint(painter, option, index)
        entry, c = self._view.entries[index.row()], colours()
        if entry.position is None and entry.nearest_position is None:
            return
        area = option.rect.adjusted(12, 0, -12, 0)

        def at(position: float) -> QPointF:
            beyond = 7 / max(area.width(), 1)  # a value outside the range sits just off the end of the bar
            position = -beyond if position < 0 else 1 + beyond if position > 1 else position
            return QPointF(area.left() + position * area.width(), area.center().y() + 1)

        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(c.border), 4, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(at(0), at(1))
        if entry.nearest_position is not None:
            painter.setPen(QPen(QColor(c.series[1]), 1.6))
            painter.drawEllipse(at(entry.nearest_position), 5.5, 5.5)
        if entry.position is not None:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(c.series[0]))
            painter.drawEllipse(at(entry.position), 3.6, 3.6)
        painter.restore()


class Profile(ListView):
    def __init__(self) -> None:
        super().__init__("Column profile", sortable=False)
        self.entries: Sequence[ColumnProfile] = ()
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.setItemDelegateForColumn(RANGE_COLUMN, _RangeBar(self))

    def show_profile(self, entries: Sequence[ColumnProfile]) -> None:
        self.entries = entries
        ranges = [f"Training rows run from {e.low} to {e.high}." if e.low or e.high else "" for e in entries]
        rows = [(e.name, e.value, e.nearest, StyledCell("", tip=tip)) for e, tip in zip(entries, ranges, strict=True)]
        tips = (
            "",
            "This row: the dot.",
            "The nearest neighbour: the ring.",
            "From the lowest to the highest value in the training rows.",
        )
        self.list.fill(("Column", "● Row", "○ Near", "Range"), rows, tips)
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Interactive)
        widest = max((self.fontMetrics().horizontalAdvance(e.name) for e in entries), default=0)
        self.setColumnWidth(0, min(max(widest, 50) + 14, max(100, self.width() // 3)))
