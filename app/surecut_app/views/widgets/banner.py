"""A tinted box that is as tall as its words. Short of room it scrolls, and never enlarges the window."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QSizePolicy

from surecut_app.views.widgets.basic import STRETCH, button, column, having, holding, label, row, set_state

FEWEST_LINES = 3


class Banner(QScrollArea):
    def __init__(self, name: str, switch: QPushButton, offer: QPushButton | None = None) -> None:
        """The switch stands beside the lead, and the offer under the news."""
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
        self.details = button("Details", "Show or hide the small print.", self._toggle_details, "link")
        self._words: tuple[str, ...] = ("", "", "")
        self._unfolded = False
        lead = row(self.lines[0], switch, spacing=12, grow=self.lines[0])
        lead.setAlignment(switch, Qt.AlignmentFlag.AlignTop)
        news = row(self.lines[1], self.details, grow=self.lines[1])
        news.setAlignment(self.details, Qt.AlignmentFlag.AlignBottom)
        offers = [row(offer, STRETCH)] if offer else []
        self._column = column(lead, news, *offers, self.lines[2], STRETCH, spacing=3)
        self._body = holding(self._column)
        self._body.setContentsMargins(14, 9, 12, 9)
        self.setWidget(self._body)
        self._body.setAutoFillBackground(False)
        self.viewport().setAutoFillBackground(False)
        self._wanted_height = 0

    def text(self) -> str:
        """With the small print, even while that is folded away."""
        return " ".join(self._words)

    def show_words(self, words: Sequence[str], is_warning: bool, may_shrink: bool = True) -> None:
        """The lead, then perhaps more news and the small print."""
        self._words = (*words, "", "")[:3]
        set_state(self, "warning", is_warning)
        self._lay_out(may_shrink)

    def _toggle_details(self) -> None:
        self._unfolded = not self._unfolded
        self._lay_out()

    def _lay_out(self, may_shrink: bool = True) -> None:
        lead, news, small_print = self._words
        for line, text in zip(self.lines, (lead, news, small_print if self._unfolded else ""), strict=True):
            line.setText(text)
            line.setVisible(bool(text))
        self.details.setText("Details ▾" if self._unfolded else "Details ▸")
        self.details.setVisible(bool(small_print))
        self._fit(may_shrink)

    def sizeHint(self) -> QSize:
        return QSize(0, self._wanted_height)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, min(self._wanted_height, FEWEST_LINES * self.fontMetrics().height()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._offer_scrolling()
        if event.size().width() != event.oldSize().width():
            QTimer.singleShot(0, self, self._fit)

    def _fit(self, may_shrink: bool = True) -> None:
        self._column.activate()  # or a button that has just gone still counts
        needed = self._body.heightForWidth(self.width())
        if needed > self._wanted_height or (may_shrink and needed < self._wanted_height):
            self._wanted_height = needed
            self.updateGeometry()
        self._offer_scrolling()

    def _offer_scrolling(self) -> None:
        """Left to itself, a bar narrows the words until they need it."""
        policy = Qt.ScrollBarPolicy
        is_short = self.height() < self._wanted_height
        self.setVerticalScrollBarPolicy(policy.ScrollBarAsNeeded if is_short else policy.ScrollBarAlwaysOff)
