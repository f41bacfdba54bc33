"""The tabs under the plots. Only the one in front follows the threshold; another catches up when it is shown."""

from PySide6.QtWidgets import QTabWidget

from surecut_app.state.row_list import MatrixCell
from surecut_app.state.runs import Run
from surecut_app.state.workspace import Workspace
from surecut_app.tasks import Tasks
from surecut_app.views.data.view import DataView
from surecut_app.views.menus import Menus
from surecut_app.views.results.by_class import ByClass
from surecut_app.views.results.details import Details
from surecut_app.views.results.drivers import Drivers
from surecut_app.views.results.mistakes import Mistakes
from surecut_app.views.results.other_goals import OtherGoals
from surecut_app.views.results.rows import RowsTab
from surecut_app.views.results.runs_table import RunsTable
from surecut_app.views.widgets.basic import having, tooltip


class ResultTabs(QTabWidget):
    def __init__(self, workspace: Workspace, tasks: Tasks, menus: Menus) -> None:
        super().__init__()
        having(self, accessibleName="Data and results")
        self._workspace = workspace
        self._run: Run | None = None
        self._has_runs: bool | None = None
        self.data, self.runs, self.by_class = DataView(tasks), RunsTable(workspace), ByClass()
        self.rows, self.details, self.mistakes = RowsTab(tasks), Details(), Mistakes(tasks, menus)
        self.goals, self.drivers = OtherGoals(workspace, tasks), Drivers()
        self._followers = self.by_class, self.goals, self.drivers, self.rows, self.details, self.mistakes
        for page, title, help_text in (
            (self.data, "Data", "The table's columns and rows, and notes on how it was read."),
            (self.runs, "Runs", "Every run side by side."),
            (self.by_class, "By class", "How each class fares at the threshold, and the confusion matrix."),
            (self.goals, "Goals", "What each target or miss limit would decide, and cost."),
            (self.drivers, "Drivers", "The columns that matter most to the answers, and which way each points."),
            (self.rows, "Rows", "Each tested row's answer. Select one to see why."),
            (
                self.details,
                "Details",
                "What the run did and found: each decision, other thresholds, and what the fit chose.",
            ),
            (self.mistakes, "Likely mistakes", "Training rows whose labels their neighbours contradict."),
        ):
            self.setTabToolTip(self.addTab(page, title), tooltip(help_text))
        self.tabBar().setAccessibleName(self.accessibleName())
        self.currentChanged.connect(self._follow)
        self.by_class.cell_chosen.connect(self._list_cell)
        self.data.table_edited.connect(workspace.edit_table)
        workspace.data_changed.connect(lambda: self.data.set_table(workspace.table) if workspace.table else None)
        workspace.replaced.connect(self._start_afresh)
        workspace.runs_changed.connect(self._offer_tabs)
        workspace.threshold_changed.connect(self._follow)

    def show_next(self) -> None:
        self.setCurrentIndex((self.currentIndex() + 1) % self.count())
        self.tabBar().setFocus()

    def recolour(self) -> None:
        self.runs.refresh()
        self._follow()

    def _start_afresh(self) -> None:
        self._has_runs = None

    def _offer_tabs(self) -> None:
        workspace = self._workspace
        if (has_runs := bool(workspace.shown)) != self._has_runs:
            self._has_runs = has_runs
            self.setCurrentWidget(self.runs if has_runs else self.data)
            for position in range(1, self.count()):
                self.setTabEnabled(position, has_runs)
        first_result = workspace.current and not self._run and len(workspace.runs) == 1 and not workspace.live
        if first_result and self.currentWidget() is self.runs and not workspace.runs[0].overlaid:
            self.setCurrentWidget(self.by_class)

    def _follow(self) -> None:
        outcome, run = self._workspace.outcome, self._workspace.current
        for page in self._followers:
            if page is self.currentWidget():
                page.show_outcome(outcome)
            elif run is not self._run:
                page.show_outcome(None)
        self._run = run

    def _list_cell(self, cell: MatrixCell) -> None:
        self.setCurrentWidget(self.rows)
        self.rows.show_cell(cell)
