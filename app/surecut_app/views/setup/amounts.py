"""Fields for shares and costs, and a list of them by class."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from PySide6.QtCore import QSignalBlocker, QStringListModel, Signal
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from surecut.promise.goal import MOST_COST, ByClass
from surecut_app.views.widgets.basic import (
    STRETCH,
    button,
    column,
    combo,
    describe,
    guard_from_wheel,
    label,
    row,
)

THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


class PercentField(QDoubleSpinBox):
    """Takes a point or a comma, whatever the system's language."""

    def __init__(self, least: float, most: float) -> None:
        super().__init__(decimals=3, minimum=least, maximum=most, suffix="%")

    def amount(self) -> float:
        return round(self.value() / 100, 6)

    def set_amount(self, share: float) -> None:
        self.setValue(100 * share)

    def textFromValue(self, value: float) -> str:
        return f"{value:g}"

    def valueFromText(self, text: str) -> float:
        return float(text.replace(",", ".").strip(" %"))

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return _validity(self, text), text, position


class CostField(QDoubleSpinBox):
    """A comma is a decimal mark, unless it parts thousands, as in 1,500."""

    def __init__(self) -> None:
        super().__init__(decimals=6, minimum=0, maximum=MOST_COST)
        self.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0000000") + 12)

    def amount(self) -> float:
        return self.value()

    def set_amount(self, cost: float) -> None:
        self.setValue(cost)

    def textFromValue(self, value: float) -> str:
        return f"{value:f}".rstrip("0").rstrip(".")

    def valueFromText(self, text: str) -> float:
        return float(text.replace(",", "" if THOUSANDS.fullmatch(text.strip()) else "."))

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return _validity(self, text), text, position


def _validity(field: QDoubleSpinBox, text: str) -> QValidator.State:
    try:
        fits = field.minimum() <= field.valueFromText(text) <= field.maximum()
    except ValueError:
        fits = False
    return QValidator.State.Acceptable if fits else QValidator.State.Intermediate


@dataclass(frozen=True)
class Sentence:
    """How one class's line reads: an amount, a word, and the class."""

    word: str
    name: str  # of the amount
    help: str
    usual: float
    new_field: Callable[[], PercentField | CostField]


class _Line(QWidget):
    def __init__(self, sentence: Sentence, names: QStringListModel, place: int, amount: float) -> None:
        super().__init__()
        self.place = place
        self.choice, self.field = combo(f"{sentence.name}: class", "Type its first letters.", 3), sentence.new_field()
        self.choice.setModel(names)
        self.choice.setCurrentIndex(place)
        self.choice.view().setMinimumWidth(self.fontMetrics().averageCharWidth() * 36)
        self.field.set_amount(amount)
        describe(self.field, sentence.name, sentence.help)
        guard_from_wheel(self.field)
        self.remove = button("✕", "Remove this line.", lambda: None, "link")
        self.remove.setAccessibleName("Remove")
        self.setLayout(row(self.field, label(sentence.word), self.choice, self.remove, spacing=4, grow=self.choice))


class ClassAmounts(QWidget):
    """A line for each class that has an amount. Only those are widgets, so there may be any number of classes."""

    edited = Signal()

    def __init__(self, sentence: Sentence) -> None:
        super().__init__()
        self._sentence, self._names = sentence, QStringListModel(self)
        self._classes: Sequence[str] = ()
        self._rarest_first: Sequence[int] = ()
        self.lines: list[_Line] = []
        self.add = button("Add a class", "Add a line for another class.", self.add_line, "link")
        self._list = column(spacing=2)
        self.footer = row(STRETCH, self.add)
        self.setLayout(column(self._list, self.footer, spacing=0))

    def offer(self, classes: Sequence[str], names: Sequence[str], rarest_first: Sequence[int]) -> None:
        """Removes every line."""
        self.set_amounts(())
        self._classes, self._rarest_first = classes, rarest_first
        self._names.setStringList(list(names))
        self.add.setVisible(bool(classes))

    def amounts(self) -> ByClass:
        return tuple(sorted((self._classes[line.place], line.field.amount()) for line in self.lines))

    def set_amounts(self, amounts: ByClass) -> None:
        with QSignalBlocker(self):
            for line in list(self.lines):
                self._remove(line)
            for name, amount in amounts:
                if name in self._classes:
                    self._insert(self._classes.index(name), amount)

    def add_line(self) -> None:
        """The rarest class is most often the one that matters."""
        taken = {line.place for line in self.lines}
        if (place := next((place for place in self._rarest_first if place not in taken), None)) is not None:
            self._insert(place, self._sentence.usual)

    def _insert(self, place: int, amount: float) -> None:
        line = _Line(self._sentence, self._names, place, amount)
        line.field.valueChanged.connect(self.edited)
        line.choice.currentIndexChanged.connect(lambda place: self._choose(line, place))
        line.remove.clicked.connect(lambda: self._remove(line))
        before = self.lines[-1].remove if self.lines else self.add.previousInFocusChain()
        self.lines.append(line)
        self._list.addWidget(line)
        for earlier, later in pairwise([before or self.add, line.field, line.choice, line.remove]):
            self.setTabOrder(earlier, later)
        self._changed()

    def _choose(self, line: _Line, place: int) -> None:
        """A line that had this class takes the one that is now free."""
        for other in self.lines:
            if other is not line and other.place == place:
                other.place = line.place
                with QSignalBlocker(other.choice):
                    other.choice.setCurrentIndex(line.place)
        line.place = place
        self.edited.emit()

    def _remove(self, line: _Line) -> None:
        self.lines.remove(line)
        line.choice.blockSignals(True)
        line.hide()
        line.deleteLater()
        self._changed()

    def _changed(self) -> None:
        self.add.setVisible(len(self.lines) < len(self._classes))
        self.edited.emit()
