"""Dots and words that keep their size at any zoom. pyqtgraph's own take milliseconds to move."""

from PySide6.QtGui import QColor, QPen, QTransform
from PySide6.QtWidgets import QGraphicsEllipseItem, QGraphicsItem, QGraphicsSimpleTextItem

UNSCALED = QGraphicsItem.GraphicsItemFlag.ItemIgnoresTransformations
GAP = 5  # pixels between words and their point


class Dot(QGraphicsEllipseItem):
    def __init__(self, fill: str, edge: str) -> None:
        super().__init__(-4.5, -4.5, 9, 9)
        self.setFlag(UNSCALED)
        self.setBrush(QColor(fill))
        self.setPen(QPen(QColor(edge), 1.5))


class Words(QGraphicsSimpleTextItem):
    def __init__(self, text: str, colour: str) -> None:
        super().__init__(text)
        self.setFlag(UNSCALED)
        self.setBrush(QColor(colour))

    def place(self, x: float, y: float, leftwards: bool, above: bool = True) -> None:
        size = self.boundingRect()
        self.setPos(x, y)
        across, down = -size.width() - GAP if leftwards else GAP, -size.height() - 1 if above else 1
        self.setTransform(QTransform.fromTranslate(across, down))
