"""Pens, dots and words that keep their size at any zoom. pyqtgraph's own marks take milliseconds to move."""

from dataclasses import dataclass

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPen, QTransform
from PySide6.QtWidgets import QGraphicsEllipseItem, QGraphicsItem, QGraphicsSimpleTextItem

from surecut_app.state.pictures import Trace
from surecut_app.theme import Colours, faded

UNSCALED = QGraphicsItem.GraphicsItemFlag.ItemIgnoresTransformations
DASHES = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine
GAP = 5  # pixels between words and their point


@dataclass(frozen=True)
class Inks:
    colours: Colours
    sharpness: float  # pens are measured in the device's own pixels, and would be thin on a dense screen

    def pen(self, colour: str | QColor, width: float = 1, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
        return pg.mkPen(colour, width=width * self.sharpness, style=style)

    def of_trace(self, trace: Trace, leading: bool) -> QPen:
        """When the colours run out, they come round again with dashes. The leading curve is thick and solid."""
        dash = 0 if leading else trace.dash or trace.colour // len(self.colours.series)
        width = 1.1 if trace.faint else 2.4 if leading else 1.6
        colour = faded(self.colours.of(trace.colour), 0.7 if trace.faint else 1)
        return self.pen(colour, width, DASHES[dash % len(DASHES)])


class Dot(QGraphicsEllipseItem):
    def __init__(self, fill: str, edge: str) -> None:
        super().__init__(-4.5, -4.5, 9, 9)
        self.setFlag(UNSCALED)
        self.setBrush(QColor(fill))
        self.setPen(QPen(QColor(edge), 1.5))


class Annotation(QGraphicsSimpleTextItem):
    def __init__(self, text: str, colour: str) -> None:
        super().__init__(text)
        self.setFlag(UNSCALED)
        self.setBrush(QColor(colour))

    def place(self, x: float, y: float, leftwards: bool, above: bool = True) -> None:
        size = self.boundingRect()
        self.setPos(x, y)
        across, down = -size.width() - GAP if leftwards else GAP, -size.height() - 1 if above else 1
        self.setTransform(QTransform.fromTranslate(across, down))
