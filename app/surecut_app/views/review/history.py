"""A model's scored files and audits, as a chart and a table."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from surecut.presentation.wording import percent, target_percent
from surecut.promise.confirmation import Standing
from surecut.review.history import Entry
from surecut_app.theme import colours
from surecut_app.views.widgets.basic import column, describe, having, label, resize_font
from surecut_app.views.widgets.tables import ListView, StyledCell, share_cell

CHARTED = 16  # the latest files
CENTRED = Qt.AlignmentFlag.AlignCenter
HEADER = ("Date", "File", "Rows", "Automatic", "By a person", "Audit", "Checked", "Wrong", "Right")


def _outcome(entry: Entry) -> str:
    audit = entry.standing.value if entry.standing and entry.checked else "none"
    return f"{audit}; put on hold" if entry.on_hold else audit


class HistoryChart(QWidget):
    def __init__(self, entries: Sequence[Entry]) -> None:
        super().__init__()
        describe(self, "Chart of the model's files", "The table below has the same figures.")
        resize_font(self, 0.9)
        self.setMinimumHeight(280)
        self._entries = entries[-CHARTED:]

    def paintEvent(self, event: QPaintEvent) -> None:
        line = self.fontMetrics().height()
        half, step = (self.height() - line) / 2, self.width() / max(len(self._entries), 6)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_accuracy(painter, QRectF(0, 2.5 * line, step, half - 3 * line))
            self._paint_shares(painter, QRectF(0, half + 2.5 * line, step, half - 2.5 * line))
            for place, entry in enumerate(self._entries):
                name = self.fontMetrics().elidedText(entry.file, Qt.TextElideMode.ElideMiddle, int(step) - 6)
                painter.drawText(QRectF(place * step, self.height() - line, step, line), CENTRED, name)

    def _paint_title(self, painter: QPainter, first: QRectF, title: str) -> None:
        painter.setPen(QColor(colours().muted))
        painter.drawText(QPointF(0, first.top() - 1.6 * self.fontMetrics().height()), title)
        painter.setPen(QColor(colours().text))

    def _paint_figure(self, painter: QPainter, first: QRectF, place: int, top: float, figure: str) -> None:
        line = self.fontMetrics().height()
        painter.drawText(QRectF(place * first.width(), top - line, first.width(), line), CENTRED, figure)

    def _paint_accuracy(self, painter: QPainter, first: QRectF) -> None:
        """`first` is the room of the first file."""
        target = self._entries[-1].target
        audits = [(place, each.accuracy) for place, each in enumerate(self._entries) if each.accuracy is not None]
        floor = min([target or 0.9, *(accuracy for _, accuracy in audits)]) - 0.02

        def height(accuracy: float) -> float:
            return first.bottom() - first.height() * (accuracy - floor) / (1 - floor)

        title = "Accuracy of the automatic rows, by their audit; hollow while there are too few to tell"
        if target:
            title += f". Dashed: the target, {target_percent(target)}"
            painter.setPen(QPen(QColor(colours().faint), 1, Qt.PenStyle.DashLine))
            painter.drawLine(QPointF(0, height(target)), QPointF(self.width(), height(target)))
        self._paint_title(painter, first, title)
        for place, accuracy in audits:
            fills = {Standing.CONFIRMED: colours().of(2), Standing.FAILED: colours().warning}
            painter.setBrush(QColor(fills.get(self._entries[place].standing or Standing.TOO_FEW, colours().window)))
            painter.drawEllipse(QPointF((place + 0.5) * first.width(), height(accuracy)), 4, 4)
            self._paint_figure(painter, first, place, height(accuracy) - 4, percent(accuracy))

    def _paint_shares(self, painter: QPainter, first: QRectF) -> None:
        self._paint_title(painter, first, "Rows decided automatically")
        painter.fillRect(QRectF(0, first.bottom(), self.width(), 1), QColor(colours().border))
        for place, entry in enumerate(self._entries):
            share = entry.auto / max(entry.rows, 1)
            top = first.bottom() - share * first.height()
            bar = QRectF((place + 0.3) * first.width(), top, 0.4 * first.width(), first.bottom() - top)
            painter.fillRect(bar, QColor(colours().of(0)))
            self._paint_figure(painter, first, place, top, percent(share, 0))


class HistoryDialog(QDialog):
    def __init__(self, entries: Sequence[Entry], parent: QWidget) -> None:
        super().__init__(parent)
        having(self, windowTitle="The model's history")
        self.table = ListView("Scored files")
        rows = [
            (
                f"{each.when:%Y-%m-%d %H:%M}",
                each.file,
                each.rows,
                share_cell(each.auto / max(each.rows, 1)),
                each.person,
                StyledCell(_outcome(each)),
                each.checked,
                each.wrong,
                share_cell(each.accuracy),
            )
            for each in reversed(entries)
        ]
        self.table.fill(HEADER, rows)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        chart = HistoryChart(entries) if entries else label("This model has scored no file in this window yet.")
        self.setLayout(column(chart, self.table, buttons, margin=14, spacing=10, grow=self.table))
        self.resize(860, 540)
