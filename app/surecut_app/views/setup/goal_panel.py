"""What the user needs: an accuracy, limits on misses, and what mistakes and reviews cost."""

import numpy as np
from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import QCheckBox, QFrame, QScrollArea, QSizePolicy, QWidget

from surecut.promise.goal import USUAL_COST, Goal
from surecut_app.state.setup import classes_of
from surecut_app.state.workspace import FIRST_GOAL, Workspace
from surecut_app.views.setup.amounts import ClassAmounts, CostField, PercentField, Sentence
from surecut_app.views.widgets.basic import (
    STRETCH,
    column,
    combo,
    describe,
    guard_from_wheel,
    having,
    holding,
    label,
    resize_font,
    row,
)

MOST_LINES, FEWEST_LINES = 19, 3  # of text; beyond these it scrolls
UNITS = ("", "minutes", "$", "€", "£")
MISS_LIMIT = Sentence(
    word="of",
    name="Miss limit",
    help="The most of this class's rows that may be decided as another class. A row sent to review is not missed.",
    usual=0.05,
    new_field=lambda: PercentField(0.001, 99),
)
COST = Sentence(
    word="for",
    name="Cost of a mistake",
    help="The cost of deciding a row that is truly of this class as another.",
    usual=10,
    new_field=CostField,
)


def _heading(text: str, name: str, help_text: str) -> QCheckBox:
    box = QCheckBox(text)
    resize_font(box, 1, bold=True)
    describe(box, name, help_text)
    return box


class GoalPanel(QScrollArea):
    """Every change applies at once. A part that is unticked keeps what was typed into it."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        having(self, accessibleName="Goal", widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._workspace, self._loading = workspace, False
        self._offered: object = None
        self._body = holding(column(self._target_part(), self._misses_part(), self._costs_part(), STRETCH, spacing=5))
        self.setWidget(self._body)
        for box in (self.wanted, self.per_class, self.limited, self.costed):
            box.toggled.connect(self._store)
        for edited in (self.percent.valueChanged, self.review.valueChanged, self.misses.edited, self.costs.edited):
            edited.connect(self._store)
        self.unit.currentTextChanged.connect(self._store)
        workspace.data_changed.connect(self._refresh)
        workspace.runs_changed.connect(self._refresh)
        self._refresh()

    def _target_part(self) -> QWidget:
        self.wanted = _heading("Target accuracy", "Use a target accuracy", "Promise how often decisions are right.")
        self.percent = PercentField(10, 99.999)
        self.percent.set_amount(FIRST_GOAL.target or 0)
        resize_font(self.percent, 1.1, bold=True)
        self.percent.setMinimumWidth(60)  # it gives way to a scroll bar
        need = "The share of the automatic decisions that must be right. Changing it needs no new run."
        describe(self.percent, "Target accuracy", need)
        self.per_class = QCheckBox("In each predicted class")
        each = "Meet the target within every predicted class, not just overall. This decides fewer rows."
        describe(self.per_class, "Target for each predicted class", each)
        return holding(column(row(self.wanted, STRETCH, self.percent), self.per_class, spacing=2))

    def _misses_part(self) -> QWidget:
        self.limited = _heading("Miss at most…", "Limit misses", "Promise how few rows of a class slip through.")
        self.misses = ClassAmounts(MISS_LIMIT)
        return holding(column(self.limited, self.misses, spacing=2))

    def _costs_part(self) -> QWidget:
        cheapest = "Pick the cheapest way to keep the promises. Costs alone guarantee nothing."
        self.costed = _heading("Count costs", "Count costs", cheapest)
        self.review, self.costs = CostField(), ClassAmounts(COST)
        self.review.set_amount(USUAL_COST)
        describe(self.review, "Cost of a review", "What it costs to have a person decide one row.")
        guard_from_wheel(self.review)
        self.unit = combo("Unit of the costs", "Money or time. It only labels the figures.", 4)
        self.unit.setEditable(True)
        self.unit.setMinimumWidth(40)
        self.unit.addItems(UNITS)
        if field := self.unit.lineEdit():
            field.setPlaceholderText("unit")
            field.setMaxLength(20)
        self.costs.footer.insertWidget(0, label(f"{USUAL_COST:g} for other classes", "muted", scale=0.92))
        review = row(label("A review costs"), self.review, self.unit, spacing=4, grow=self.unit)
        self._prices = holding(column(review, label("Getting a row wrong costs"), self.costs, spacing=2))
        return holding(column(self.costed, self._prices, spacing=2))

    def sizeHint(self) -> QSize:
        return QSize(0, min(self._body.sizeHint().height(), MOST_LINES * self.fontMetrics().height()))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, FEWEST_LINES * self.fontMetrics().height())

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().viewportEvent(event)

    def _goal(self) -> Goal:
        target = self.percent.amount() if self.wanted.isChecked() else None
        per_class = bool(target) and self.per_class.isChecked()
        max_miss = self.misses.amounts() if self.limited.isChecked() else ()
        if not self.costed.isChecked():
            return Goal(target, per_class, max_miss)
        unit = self.unit.currentText().strip()
        return Goal(target, per_class, max_miss, self.costs.amounts(), self.review.amount(), unit)

    def _refresh(self) -> None:
        self._loading = True
        self._offer_classes()
        if (goal := self._workspace.goal) != self._goal():
            self._load(goal)
        self._loading = False
        self._show_parts()

    def _offer_classes(self) -> None:
        table = self._workspace.table
        classes = classes_of(table) if table and not self._workspace.obstacle else ()
        names = [self._workspace.class_name(typed) for typed in classes]
        if (offered := (table and table.label, classes, names)) == self._offered:
            return
        self._offered, rarest_first = offered, []
        if table and classes:
            rarest_first = np.argsort(np.bincount(table.labels()[0] + 1, minlength=len(classes) + 1)[1:]).tolist()
        for amounts in (self.misses, self.costs):
            amounts.offer(classes, names, rarest_first)
        self.limited.setChecked(False)
        for box in (self.limited, self.costed):
            box.setEnabled(bool(classes))

    def _load(self, goal: Goal) -> None:
        self.wanted.setChecked(goal.target is not None)
        if goal.target:
            self.percent.set_amount(goal.target)
        self.per_class.setChecked(goal.per_class)
        self.limited.setChecked(bool(goal.max_miss))
        self.costed.setChecked(goal.has_costs)
        if goal.max_miss and goal.max_miss != self.misses.amounts():
            self.misses.set_amounts(goal.max_miss)
        if goal.has_costs:
            self.review.set_amount(goal.cost_of_review)
            self.unit.setEditText(goal.cost_unit)
            if goal.costs != self.costs.amounts():
                self.costs.set_amounts(goal.costs)

    def _show_parts(self) -> None:
        for widget in (self.percent, self.per_class):
            widget.setEnabled(self.wanted.isChecked())
        self.misses.setVisible(self.limited.isChecked())
        self._prices.setVisible(self.costed.isChecked())

    def _store(self) -> None:
        if self._loading:
            return
        for box, amounts in ((self.limited, self.misses), (self.costed, self.costs)):
            if self.sender() is box and box.isChecked() and not amounts.lines:
                with QSignalBlocker(amounts):
                    amounts.add_line()
        if not self.misses.lines:
            with QSignalBlocker(self.limited):
                self.limited.setChecked(False)
        self._show_parts()
        self._workspace.set_goal(self._goal())
