"""A tinted box that is as tall as its words. Short of room it scrolls, and never enlarges the window."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QSizePolicy

from surecut_app.views.widgets.basic import STRETCH, column, having, holding, label, row, set_state

FEWEST_LINES = 3


class Banner(QScrollArea):
    def __init__(self, name: str, button: QPushButton) -> None:
        super().__init__()
        having(self, objectName="banner", accessibleName=name, widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.lines = (
            label(scale=1.3, bold=True, wrap=True),
            label(wrap=True),
            label("", "muted", scale=0.92, wrap=True),
        )
        for line in self.lines:
            line.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        lead = row(self.lines[0], button, spacing=12, grow=self.lines[0])
        lead.setAlignment(button, Qt.AlignmentFlag.AlignTop)
        self._body = holding(column(lead, *self.lines[1:], STRETCH, spacing=3))
        self._body.setContentsMargins(14, 9, 12, 9)
        self.setWidget(self._body)
        self._body.setAutoFillBackground(False)
        self.viewport().setAutoFillBackground(False)
        self._wanted_height = 0

    def text(self) -> str:
        return " ".join(line.text() for line in self.lines)

    def show_words(self, words: Sequence[str], is_warning: bool, may_shrink: bool = True) -> None:
        """The lead, then perhaps more news and the small print."""
        for line, text in zip(self.lines, (*words, "", ""), strict=False):
            line.setText(text)
            line.setVisible(bool(text))
        set_state(self, "warning", is_warning)
        self._fit(may_shrink)

    def sizeHint(self) -> QSize:
        return QSize(0, self._wanted_height)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, min(self._wanted_height, FEWEST_LINES * self.fontMetrics().height()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            QTimer.singleShot(0, self, self._fit)

    def _fit(self, may_shrink: bool = True) -> None:
        needed = self._body.heightForWidth(self.width())
        if needed > self._wanted_height or (may_shrink and needed < self._wanted_height):
            self._wanted_height = needed
            self.updateGeometry()
