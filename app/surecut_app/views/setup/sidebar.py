"""The left side, read from the top: the data, the algorithm, the goal, and Run."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from surecut_app.state.workspace import Workspace
from surecut_app.views.data.view import DataView
from surecut_app.views.menus import Menus
from surecut_app.views.setup.algorithm_panel import AlgorithmPanel
from surecut_app.views.setup.goal_panel import GoalPanel
from surecut_app.views.setup.table_panel import TablePanel
from surecut_app.views.widgets.basic import STRETCH, column, having, holding, row, rule


class Sidebar(QWidget):
    def __init__(self, workspace: Workspace, menus: Menus, data: DataView) -> None:
        super().__init__()
        self.table = TablePanel(workspace, menus, data)
        self.algorithm = AlgorithmPanel(workspace, menus)
        self.goal = GoalPanel(workspace)
        choices = holding(column(self.table, rule(), self.algorithm, STRETCH, spacing=9))
        choices.setContentsMargins(0, 0, 4, 0)
        self.scroll_area = having(QScrollArea(), widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        self.scroll_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scroll_area.setWidget(choices)
        self.run, self.cancel = menus.button("run", "primary"), menus.button("cancel")
        self.finish, self.run_all = menus.button("finish", "link"), menus.button("run_all", "link")
        self.finish.hide()
        menus.actions["finish"].enabledChanged.connect(self._offer_finish)
        menus.actions["run"].enabledChanged.connect(self._take_focus_back)
        buttons = row(self.run, self.cancel, grow=self.run), row(self.run_all, self.finish, STRETCH)
        self.setLayout(column(self.scroll_area, rule(), self.goal, 2, *buttons, spacing=5, grow=self.scroll_area))
        self.setContentsMargins(4, 2, 0, 0)
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 43)

    def _take_focus_back(self, can_run: bool) -> None:
        """Run loses the focus while it is disabled, and the same key should run again."""
        if can_run and any(other.hasFocus() for other in (self.cancel, self.finish, self.run_all)):
            self.run.setFocus()

    def _offer_finish(self, possible: bool) -> None:
        self.run_all.setVisible(not possible)
        self.finish.setVisible(possible)
