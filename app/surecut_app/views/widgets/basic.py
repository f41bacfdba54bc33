"""Small parts that every panel uses. Users' text goes through these, so that it is never read as markup."""

import html
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

Widget = TypeVar("Widget", bound=QWidget)
STRETCH = None
LayoutPart = QWidget | QLayout | int | None  # an int is a gap in pixels


def having(widget: Widget, **properties: object) -> Widget:
    """The widget, with these Qt properties. PySide's type stubs let a constructor take no inherited ones."""
    for name, value in properties.items():
        if not widget.setProperty(name, value):
            raise TypeError(f"{type(widget).__name__} has no property {name}")
    return widget


def resize_font(widget: QWidget, scale: float, bold: bool = False) -> None:
    font = widget.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setWeight(QFont.Weight.Bold if bold else QFont.Weight.Normal)
    widget.setFont(font)


def label(text: str = "", role: str = "", *, scale: float = 1, bold: bool = False, wrap: bool = False) -> QLabel:
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    result.setProperty("role", role)
    if wrap:
        result.setMinimumWidth(1)  # one long word must not widen the window
    resize_font(result, scale, bold)
    return result


class ShortLabel(QLabel):
    """One line that ends in an ellipsis when it does not fit. New text does not lay the window out afresh."""

    def __init__(self, role: str = "", elide_start: bool = False) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._text, self._elide = "", Qt.TextElideMode.ElideLeft if elide_start else Qt.TextElideMode.ElideRight
        self.setProperty("role", role)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setAccessibleName(text)
            self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(20, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self._text, self._elide, self.width())
        self.setToolTip("" if text == self._text else tooltip(self._text))
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class Collapsible(QWidget):
    """A heading that shows or hides what is under it."""

    def __init__(self, title: str, help_text: str, body: QWidget) -> None:
        super().__init__()
        self._title, self._body = title, body
        self.toggle = having(QToolButton(), objectName="fold", checkable=True)
        describe(self.toggle, title, help_text)
        self.toggle.toggled.connect(self._refresh)
        self.setLayout(column(self.toggle, body, spacing=3))
        self._refresh()

    def set_title(self, title: str) -> None:
        self._title = title
        self._refresh()

    def _refresh(self) -> None:
        self.toggle.setText(f"{'▾' if self.toggle.isChecked() else '▸'} {self._title}")
        self._body.setVisible(self.toggle.isChecked())


def open_outside(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(str(path.absolute())))


def rule() -> QFrame:
    line = having(QFrame(), objectName="rule")
    line.setFixedHeight(1)
    return line


def tooltip(text: str) -> str:
    """Wrapped by Qt, and shown as typed."""
    return f"<p>{html.escape(text).replace(chr(10), '<br>')}</p>" if text else ""


def literal(text: str) -> str:
    """For a button, tab or menu, where & would mark a shortcut."""
    return text.replace("&", "&&")


def describe(widget: QWidget, name: str, help_text: str = "") -> None:
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(help_text)
    widget.setToolTip(tooltip(help_text))


def button(text: str, help_text: str, clicked: Callable[[], object], style: str = "") -> QPushButton:
    """The style is "primary", "link" or nothing."""
    result = having(QPushButton(text), objectName=style)
    describe(result, text.replace("&&", "\0").replace("&", "").replace("\0", "&").rstrip("…"), help_text)
    result.clicked.connect(lambda: clicked())
    if style == "link":
        result.setCursor(Qt.CursorShape.PointingHandCursor)
    return result


class _WheelGuard(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Wheel and isinstance(watched, QWidget) and not watched.hasFocus():
            event.ignore()
            return True
        return False


def guard_from_wheel(field: QWidget) -> None:
    """Scrolling past a field must not change it."""
    field.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    field.installEventFilter(_WheelGuard(field))


def combo(name: str, help_text: str, characters: int = 8) -> QComboBox:
    """Long items do not widen it."""
    result = QComboBox(minimumContentsLength=characters, maxVisibleItems=20)
    result.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    describe(result, name, help_text)
    guard_from_wheel(result)
    return result


def set_state(widget: QWidget, name: str, value: bool) -> None:
    """Change a property that the style sheet looks at."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)
        widget.update()


def _filled(
    layout: QBoxLayout, parts: tuple[LayoutPart, ...], margin: int, spacing: int, grow: LayoutPart
) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part, int(part is grow))
        else:
            layout.addWidget(part, int(part is grow))
    return layout


def row(*parts: LayoutPart, margin: int = 0, spacing: int = 6, grow: LayoutPart = None) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing, grow)


def column(*parts: LayoutPart, margin: int = 0, spacing: int = 6, grow: LayoutPart = None) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing, grow)


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def empty_out(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
