"""A column for each goal: the share of rows that it decides and, under that, what it costs."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from surecut.presentation.cells import cell_text
from surecut.presentation.goal_tables import cost_heading, cost_of, option_name
from surecut.presentation.wording import percent
from surecut.promise.options import Option
from surecut_app.theme import colours, faded
from surecut_app.views.widgets.basic import describe, resize_font

Bars = list[tuple[float, str]]  # a height from 0 to 1, and its figure
CENTRED = Qt.AlignmentFlag.AlignCenter


def _panels(options: Sequence[Option]) -> dict[str, Bars]:
    panels = {"Rows decided": [(each.decided, percent(each.decided, 0) if each.promised else "–") for each in options]}
    if any(option.costs for option in options):
        costs = [cost_of(option) for option in options]
        most = max(cost or 0 for cost in costs) or 1
        panels[cost_heading(options[0].goal)] = [((cost or 0) / most, cell_text(cost)) for cost in costs]
    return panels


class OptionChart(QWidget):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        describe(self, "Chart of what each goal would decide", "Click a column to use its goal.")
        resize_font(self, 0.85)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._options: Sequence[Option] = ()
        self._current: int | None = None

    def show_options(self, options: Sequence[Option], current: int | None) -> None:
        self._options, self._current = options, current
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (
            self._options
            and event.button() == Qt.MouseButton.LeftButton
            and self.rect().contains(event.position().toPoint())
        ):
            self.chosen.emit(int(event.position().x() * len(self._options) / self.width()))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._options:
            return
        panels, line, step = _panels(self._options), self.fontMetrics().height(), self.width() / len(self._options)
        height = (self.height() - line) / len(panels)
        with QPainter(self) as painter:
            if self._current is not None:
                painter.fillRect(QRectF(self._current * step, 0, step, self.height()), faded(colours().accent, 0.14))
            for place, (title, bars) in enumerate(panels.items()):
                self._paint_bars(painter, QRectF(0, place * height, self.width(), height), title, bars, place)
            names = [cell_text(option_name(option.goal)) for option in self._options]
            if not self._fit(names):
                names = [name.replace("%", "") for name in names]
            for place, name in enumerate(names):
                painter.drawText(QRectF(place * step, self.height() - line, step, line), CENTRED, name)

    def _fit(self, texts: Sequence[str]) -> bool:
        return max(map(self.fontMetrics().horizontalAdvance, texts)) < self.width() / len(self._options)

    def _paint_bars(self, painter: QPainter, area: QRectF, title: str, bars: Bars, colour: int) -> None:
        line, step, floor = self.fontMetrics().height(), area.width() / len(bars), area.bottom() - 2
        painter.setPen(QColor(colours().muted))
        painter.drawText(area.adjusted(4, 0, 0, 0), Qt.AlignmentFlag.AlignLeft, title)
        painter.fillRect(QRectF(0, floor, area.width(), 1), QColor(colours().border))
        painter.setPen(QColor(colours().text))
        has_room = self._fit([figure for _, figure in bars])
        for place, (size, figure) in enumerate(bars):
            top = floor - size * max(area.height() - 2 * line - 2, 0)
            painter.fillRect(QRectF((place + 0.2) * step, top, 0.6 * step, floor - top), QColor(colours().of(colour)))
            if has_room or place == self._current:
                painter.drawText(QRectF((place - 1) * step, top - line, 3 * step, line), CENTRED, figure)
