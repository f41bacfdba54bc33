"""The classes to answer with: one key gives one, and typing finds one among hundreds."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QLineEdit, QWidget

from surecut.runtime.phrases import quoted
from surecut_app.state.class_choices import Choice, choices_for
from surecut_app.theme import colours
from surecut_app.views.widgets.basic import ShortLabel, column, describe, resize_font
from surecut_app.views.widgets.tables import ListView, StyledCell

Key = Qt.Key
LISTED = 60  # typing finds the others
RANKS = ("likeliest", "2nd", "3rd")


class ClassPicker(QWidget):
    chosen = Signal(str)
    paged = Signal(int)  # up is -1, and down 1

    def __init__(self) -> None:
        super().__init__()
        self._classes: Sequence[str] = ()
        self._likeliest: Sequence[str] = ()
        self.choices: list[Choice] = []
        self.finder = QLineEdit(placeholderText="Press a class's key, or type to find it")
        describe(self.finder, "Answer", "Enter gives the marked class, and the arrow keys move the mark.")
        self.list, self.hint = ListView("Classes", sortable=False), ShortLabel("muted")
        for widget in (self.finder, self.list):
            resize_font(widget, 1.15)
        self.list.horizontalHeader().hide()
        self.list.verticalHeader().setDefaultSectionSize(self.list.fontMetrics().height() + 8)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.clicked.connect(lambda index: self._give(index.row()))
        self.finder.textEdited.connect(self._offer)
        self.finder.installEventFilter(self)
        self.setFocusProxy(self.finder)
        self.setLayout(column(self.finder, self.list, self.hint, grow=self.list))

    def show_classes(self, classes: Sequence[str], likeliest: Sequence[str], same_row: bool) -> None:
        """For the same row nothing moves, as the reviewer's finger may be on its way."""
        if same_row and tuple(classes) == tuple(self._classes):
            return
        self._classes, self._likeliest = tuple(classes), likeliest
        self.finder.clear()
        self._offer()

    def find_class(self, typed: str) -> None:
        self.finder.setText(typed)
        self._offer()

    def recolour(self) -> None:
        self._offer()

    def _offer(self) -> None:
        typed = self.finder.text().strip()
        self.choices = choices_for(self._classes, self._likeliest, typed)[:LISTED]
        accent, muted = QColor(colours().accent), QColor(colours().muted)
        rows = [
            (StyledCell(choice.key.upper(), ink=accent), choice.name, StyledCell(_rank_of(choice), ink=muted))
            for choice in self.choices
        ]
        self.list.list.fill(("Key", "Class", "Likelihood"), rows)
        header, width = self.list.horizontalHeader(), self.list.fontMetrics().horizontalAdvance
        header.resizeSection(0, width("W") + 16)
        header.setSectionResizeMode(1, header.ResizeMode.Stretch)
        header.resizeSection(2, width(RANKS[0]) + 16)
        self.list.setCurrentIndex(self.list.list.index(-1, -1))
        self.list.clearSelection()
        self.list.scrollToTop()
        marked = 0 if typed else next((place for place, choice in enumerate(self.choices) if choice.rank == 0), -1)
        self._mark(marked)
        missing = f"No class has {quoted(typed)} in its name. You can add it."
        self.hint.setText("Enter gives the marked class." if self.choices or not typed else missing)

    def _mark(self, place: int) -> None:
        if 0 <= place < len(self.choices):
            self.list.selectRow(place)

    def _give(self, place: int) -> None:
        if 0 <= place < len(self.choices):
            self.chosen.emit(self.choices[place].name)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return False
        if event.type() == QEvent.Type.ShortcutOverride:  # the field would keep the keys of Undo and Skip
            return event.matches(QKeySequence.StandardKey.Undo) or event.matches(
                QKeySequence.StandardKey.DeleteEndOfLine
            )
        return event.type() == QEvent.Type.KeyPress and self._handle(event)

    def _handle(self, event: QKeyEvent) -> bool:
        key, marked = event.key(), self.list.currentIndex().row()
        keyed = [
            place for place, choice in enumerate(self.choices) if choice.key and choice.key == event.text().casefold()
        ]
        if key in (Key.Key_Up, Key.Key_Down):
            self._mark(marked + (1 if key == Key.Key_Down else -1))
        elif key in (Key.Key_PageUp, Key.Key_PageDown):
            self.paged.emit(1 if key == Key.Key_PageDown else -1)
        elif key == Key.Key_Escape:
            self.finder.clear()
            self._offer()
        elif keyed or key in (Key.Key_Return, Key.Key_Enter):
            if not event.isAutoRepeat():  # a key that is held down must not answer rows unseen
                self._give(keyed[0] if keyed else marked)
        else:
            return False
        return True


def _rank_of(choice: Choice) -> str:
    return RANKS[choice.rank] if choice.rank is not None and choice.rank < len(RANKS) else ""
