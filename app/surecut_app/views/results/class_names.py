"""The dialog in which classes get names to be shown by."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QFrame, QLineEdit, QScrollArea, QWidget

from surecut.presentation.shown import checked_names
from surecut.runtime.errors import SurecutError
from surecut.runtime.phrases import quoted
from surecut_app.views.widgets.basic import column, having, holding, label

PURPOSE = "The window and the reports use these names. Scored files and CSV exports keep the classes as they are typed."


class ClassNamesDialog(QDialog):
    def __init__(self, classes: Sequence[str], names: Mapping[str, str], parent: QWidget) -> None:
        super().__init__(parent)
        having(self, windowTitle="Rename classes")
        self.fields: dict[str, QLineEdit] = {}
        form = QFormLayout()
        for typed in classes:
            field = having(QLineEdit(names.get(typed, "")), placeholderText=typed, accessibleName=f"Name for {typed}")
            field.textChanged.connect(self._check)
            form.addRow(label(quoted(typed, 30)), field)
            self.fields[typed] = field
        scroll = having(QScrollArea(), widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        scroll.setWidget(holding(form))
        self.problem = label("", "warning", wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.setLayout(column(label(PURPOSE, wrap=True), scroll, self.problem, buttons, margin=14, grow=scroll))
        self.resize(440, min(480, 170 + 36 * len(classes)))

    def names(self) -> dict[str, str]:
        return checked_names({typed: field.text() for typed, field in self.fields.items()}, list(self.fields))

    def _check(self) -> None:
        try:
            self.names()
            self.problem.clear()
        except SurecutError as error:
            self.problem.setText(str(error))
        self.ok.setEnabled(not self.problem.text())
