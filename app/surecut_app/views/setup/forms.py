"""A form for any list of catalog parameters."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from surecut.classifiers.algorithm import Parameter
from surecut_app.views.widgets.basic import combo, describe, guard_from_wheel, label, tooltip

LARGEST_SPIN = 2**31 - 1
NO_CLASS = "(all classes)"


class Form(QWidget):
    """Gives values as they were typed; the catalog checks them."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, QWidget] = {}
        self._rows = QFormLayout(self)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self._rows.setVerticalSpacing(5)
        self._rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def build(self, parameters: Sequence[Parameter], values: Mapping[str, Any], classes: Sequence[str] = ()) -> None:
        while self._rows.rowCount():
            self._rows.removeRow(0)
        self.fields = {}
        for parameter in parameters:
            field = self._field(parameter, values.get(parameter.name, parameter.default), classes)
            describe(field, parameter.title, parameter.help)
            title = label(parameter.title, wrap=True)
            title.setFixedWidth(self.fontMetrics().averageCharWidth() * 15)
            title.setToolTip(tooltip(parameter.help))
            self._rows.addRow(title, field)
            self.fields[parameter.name] = field

    def values(self) -> dict[str, Any]:
        return {name: _value(field) for name, field in self.fields.items()}

    def _field(self, parameter: Parameter, value: Any, classes: Sequence[str]) -> QWidget:
        if parameter.kind == "integer" and not parameter.choices:
            least, most = max(parameter.least, -LARGEST_SPIN), min(parameter.most, LARGEST_SPIN)
            spin = QSpinBox(minimum=int(least), maximum=int(most), value=int(value))
            spin.setMinimumWidth(60)
            guard_from_wheel(spin)
            spin.valueChanged.connect(self.edited)
            return spin
        if parameter.kind == "number" and not parameter.choices:
            line = QLineEdit(str(value))
            line.textChanged.connect(self.edited)
            return line
        box = combo(parameter.title, parameter.help, 6)
        if parameter.kind == "class":
            box.addItem(NO_CLASS, "")
        for choice in classes if parameter.kind == "class" else parameter.choices:
            box.addItem(choice, choice)
        box.setCurrentIndex(max(0, box.findData(value)))
        if parameter.kind in ("integer", "number"):  # a word from the list, or any number
            box.setEditable(True)
            box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            box.setEditText(str(value))
        box.currentTextChanged.connect(self.edited)
        return box


def _value(field: QWidget) -> Any:
    if isinstance(field, QComboBox):
        return field.currentText().strip() if field.isEditable() else field.currentData()
    return field.value() if isinstance(field, QSpinBox) else field.property("text").strip()
