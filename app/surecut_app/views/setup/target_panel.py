"""The accuracy that the user needs."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QWidget

from surecut.promise.goal import Goal
from surecut_app.state.workspace import FIRST_GOAL, Workspace
from surecut_app.views.widgets.basic import STRETCH, column, describe, resize_font, row


class _Percent(QDoubleSpinBox):
    """Takes a point or a comma, whatever the system's language."""

    def textFromValue(self, value: float) -> str:
        return f"{value:g}"

    def valueFromText(self, text: str) -> float:
        return float(text.replace(",", ".").strip(" %"))

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        try:
            fits = self.minimum() <= self.valueFromText(text) <= self.maximum()
        except ValueError:
            fits = False
        return QValidator.State.Acceptable if fits else QValidator.State.Intermediate, text, position


class TargetPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.wanted = QCheckBox("Target accuracy")
        resize_font(self.wanted, 1, bold=True)
        lock = "With a target, some rows are locked away to check the promise. Without one, every row is tested."
        describe(self.wanted, "Use a target accuracy", lock)
        self.percent = _Percent(decimals=3, minimum=10, maximum=99.999, suffix="%")
        resize_font(self.percent, 1.1, bold=True)
        need = "The share of the automatic decisions that must be right. Changing it needs no new run."
        describe(self.percent, "Target accuracy", need)
        self.per_class = QCheckBox("In each predicted class")
        each = "Meet the target within every predicted class, not just overall. This decides fewer rows."
        describe(self.per_class, "Target for each predicted class", each)
        self.setLayout(column(row(self.wanted, STRETCH, self.percent), self.per_class, spacing=2))
        self._refresh()
        for changed in (self.wanted.toggled, self.percent.valueChanged, self.per_class.toggled):
            changed.connect(self._store)
        workspace.data_changed.connect(self._refresh)

    def _refresh(self) -> None:
        goal = self._workspace.goal
        with QSignalBlocker(self.wanted), QSignalBlocker(self.percent), QSignalBlocker(self.per_class):
            self.wanted.setChecked(goal.target is not None)
            self.percent.setValue(100 * (goal.target or FIRST_GOAL.target or 0))
            self.per_class.setChecked(goal.per_class)
        self._enable()

    def _enable(self) -> None:
        for widget in (self.percent, self.per_class):
            widget.setEnabled(self.wanted.isChecked())

    def _store(self) -> None:
        self._enable()
        target = round(self.percent.value() / 100, 6) if self.wanted.isChecked() else None
        self._workspace.set_goal(Goal(target, bool(target) and self.per_class.isChecked()))
