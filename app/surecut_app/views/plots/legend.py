"""The curves' names, in lines under the plots, where they cover nothing."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen
from PySide6.QtWidgets import QApplication

SAMPLE, GAP, MARGIN = 26, 14, 10
MOST_LINES = 3
WIDEST_NAME = 300


class Legend(pg.GraphicsWidget):
    def __init__(self, ink: str) -> None:
        super().__init__()
        self.entries: Sequence[tuple[str, QPen]] = ()
        self._ink, self._font = QColor(ink), QApplication.font()
        self._font.setPointSizeF(self._font.pointSizeF() * 0.92)
        self._metrics = QFontMetricsF(self._font)
        self._placed: list[tuple[QRectF, str, QPen | None]] = []
        self.geometryChanged.connect(self._arrange)
        self._arrange()

    def show_entries(self, entries: Sequence[tuple[str, QPen]]) -> None:
        if entries != self.entries:
            self.entries = entries
            self._arrange()

    def _arrange(self) -> None:
        height, room = self._metrics.height() + 2, self.size().width() - MARGIN
        reserved = self._metrics.horizontalAdvance("and 00 more") + GAP
        self._placed, x, line = [], float(MARGIN), 0
        for position, (name, pen) in enumerate(self.entries):
            name = self._metrics.elidedText(name, Qt.TextElideMode.ElideRight, WIDEST_NAME)
            width, left = SAMPLE + 5 + self._metrics.horizontalAdvance(name), len(self.entries) - position
            if x + width > room and position and line + 1 < MOST_LINES:
                x, line = MARGIN, line + 1
            if line + 1 == MOST_LINES and x + width + reserved * (left > 1) > room:
                self._placed.append((QRectF(x, line * height, reserved, height), f"and {left} more", None))
                break
            self._placed.append((QRectF(x, line * height, width, height), name, pen))
            x += width + GAP
        if self.maximumHeight() != (line + 1) * height:
            self.setFixedHeight((line + 1) * height)
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setFont(self._font)
        for area, name, pen in self._placed:
            if pen:
                painter.setPen(pen)
                painter.drawLine(QLineF(area.left(), area.center().y(), area.left() + SAMPLE, area.center().y()))
            painter.setPen(self._ink)
            painter.drawText(area.adjusted(SAMPLE + 5 if pen else 0, 0, GAP, 0), Qt.AlignmentFlag.AlignVCenter, name)
