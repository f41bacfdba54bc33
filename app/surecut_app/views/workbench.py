"""The open project, from left to right: what to do, what came of it, and why."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QPushButton, QSplitter, QWidget

from surecut_app.state.workspace import Workspace
from surecut_app.tasks import Tasks
from surecut_app.views.menus import Menus
from surecut_app.views.plots.curves_panel import CurvesPanel
from surecut_app.views.results.headline import Headline
from surecut_app.views.results.tabs import ResultTabs
from surecut_app.views.results.why import Why
from surecut_app.views.setup.sidebar import Sidebar
from surecut_app.views.widgets.basic import column, describe, having, holding, row


class Workbench(QWidget):
    def __init__(self, workspace: Workspace, tasks: Tasks, menus: Menus) -> None:
        super().__init__()
        self._workspace = workspace
        self.tabs = ResultTabs(workspace, tasks)
        self.sidebar = Sidebar(workspace, menus, self.tabs.data)
        self.headline, self.curves, self.why = Headline(workspace), CurvesPanel(workspace), Why(workspace, tasks)
        self.score, self.export = menus.button("score"), having(QPushButton("Export"), enabled=False)
        describe(self.export, "Export", "Save a report, the predictions, the curves, the plots or the model.")
        self.export.setMenu(menus.menus["export"])
        menus.actions["html"].enabledChanged.connect(self.export.setEnabled)
        self.tabs.setCornerWidget(holding(row(self.score, self.export, margin=1)))

        self._down = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=6)
        self._down.addWidget(self.curves)
        self._down.addWidget(self.tabs)
        self._down.setSizes([6000, 4000])
        self._across = QSplitter(childrenCollapsible=False, handleWidth=8)
        for part in (self.sidebar, holding(column(self.headline, self._down, grow=self._down)), self.why):
            self._across.addWidget(part)
        self._across.setStretchFactor(1, 1)
        self._across.setSizes([self.sidebar.minimumWidth(), 700, self.why.minimumWidth()])
        self.setLayout(column(self._across))
        self.setContentsMargins(8, 6, 8, 0)

        self.tabs.rows.row_chosen.connect(self.why.explain)
        self.sidebar.table.notes_asked.connect(lambda: self.tabs.setCurrentWidget(self.tabs.data))
        workspace.runs_changed.connect(lambda: self.curves.setVisible(bool(workspace.shown)))
        workspace.replaced.connect(self.curves.start_afresh)

    def show_comparison(self) -> None:
        self.curves.show_trade_off()
        self.tabs.setCurrentWidget(self.tabs.runs)

    def recolour(self) -> None:
        self.curves.recolour()
        self.tabs.recolour()
        self.why.recolour()

    def layout_to_save(self) -> dict[str, str]:
        return {name: bytes(part.saveState().toHex().data()).decode() for name, part in self._splitters().items()}

    def restore_layout(self, saved: dict[str, str]) -> None:
        for name, splitter in self._splitters().items():
            splitter.restoreState(QByteArray.fromHex(saved.get(name, "").encode()))

    def _splitters(self) -> dict[str, QSplitter]:
        return {"across": self._across, "down": self._down}
