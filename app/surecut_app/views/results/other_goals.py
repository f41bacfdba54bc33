"""What each target or miss limit would decide. A click adopts one."""

from collections.abc import Iterator
from dataclasses import replace

from PySide6.QtWidgets import QSplitter, QWidget

from surecut.presentation.goal_tables import options_table
from surecut.presentation.promise_words import MANY_LOOKS
from surecut.promise.goal import Goal
from surecut.promise.options import Option, other_goals
from surecut.runtime.jobs import Job
from surecut_app.state.runs import Outcome
from surecut_app.state.workspace import Workspace
from surecut_app.tasks import Task, Tasks
from surecut_app.views.results.figure_view import FigureView
from surecut_app.views.results.option_chart import OptionChart
from surecut_app.views.widgets.basic import column, label

NOT_CALIBRATED = "Set a goal and let a run finish, to see what other goals would decide."


class OtherGoals(QWidget):
    def __init__(self, workspace: Workspace, tasks: Tasks) -> None:
        super().__init__()
        self._workspace, self._tasks = workspace, tasks
        self._outcome: Outcome | None = None
        self._options: tuple[Option, ...] = ()
        self._task: Task | None = None
        self._working_on: tuple[object, ...] = ()
        self.table, self.chart = FigureView("Other goals"), OptionChart()
        self.table.setSortingEnabled(False)
        self.table.setSelectionMode(self.table.SelectionMode.SingleSelection)
        self.table.clicked.connect(lambda index: self._adopt(index.row()))
        self.table.activated.connect(lambda index: self._adopt(index.row()))
        self.chart.chosen.connect(self._adopt)
        self.caption = label("", "muted", scale=0.92, wrap=True)
        parts = QSplitter(childrenCollapsible=False, handleWidth=10)
        parts.addWidget(self.table)
        parts.addWidget(self.chart)
        parts.setSizes([5500, 4500])
        self.chart.setMinimumWidth(self.fontMetrics().averageCharWidth() * 20)
        self.setLayout(column(self.caption, parts, margin=4, spacing=2, grow=parts))

    def show_outcome(self, outcome: Outcome | None) -> None:
        self._outcome = outcome
        self._refresh()

    def _refresh(self) -> None:
        outcome, goals = self._outcome, []
        if outcome and outcome.goal and outcome.run.result.calibration:
            goals = other_goals(outcome.goal)
        known = [outcome.run.options.get((goal, outcome.confidence)) for goal in goals] if outcome else []
        self._options = tuple(filter(None, known))
        is_whole = len(self._options) == len(goals)
        self._find(None if is_whole else outcome, goals)
        hint = "Click a goal to use it." if is_whole else "Working out each goal…"
        self.caption.setText(f"{hint} {MANY_LOOKS}" if goals else NOT_CALIBRATED if outcome else "")
        self.table.show_block(options_table(replace(outcome.shown, typed_options=self._options)) if outcome else None)
        listed = [option.goal for option in self._options]
        current = listed.index(outcome.goal) if outcome and outcome.goal in listed else None
        self.chart.show_options(self._options, current)
        if current is None:
            self.table.clearSelection()
        else:
            self.table.selectRow(current)

    def _find(self, outcome: Outcome | None, goals: list[Goal]) -> None:
        """One task at a time: one for goals that are no longer wanted is stopped, and the next starts as it ends."""
        wanted = (outcome.run, outcome.confidence, goals) if outcome else ()
        if self._task and not self._task.finished:
            if wanted != self._working_on:
                self._task.cancel()
            return
        self._working_on = wanted
        if outcome is None:
            return

        def work(job: Job) -> Iterator[Goal]:
            for goal in goals:
                if job.cancelled:
                    return
                outcome.run.find_option(goal, outcome.confidence)
                yield goal

        self._task = self._tasks.start(work, each=lambda _: self._refresh(), done=lambda _: self._refresh())

    def _adopt(self, place: int) -> None:
        if self._outcome and place < len(self._options):
            self._workspace.adopt_goal(self._outcome.run, self._options[place].goal)
