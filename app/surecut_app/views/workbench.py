"""The open project, from left to right: what to do, what came of it, and why."""

from PySide6.QtCore import QByteArray, QEvent, QObject, QSize, Qt
from PySide6.QtGui import QResizeEvent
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

SMALLEST = QSize(740, 470)  # fixed, so that nothing which is shown can enlarge the window
NARROWEST_RESULTS = 90  # characters; with less, the sidebar and then the plots make way for the why panel
PLOTS_AND_TABLES = [6000, 4000]


class Workbench(QWidget):
    def __init__(self, workspace: Workspace, tasks: Tasks, menus: Menus) -> None:
        super().__init__()
        self._workspace = workspace
        self.tabs = ResultTabs(workspace, tasks, menus)
        self.sidebar = Sidebar(workspace, menus, self.tabs.data)
        self.headline, self.curves, self.why = Headline(workspace), CurvesPanel(workspace), Why(workspace, tasks)
        self.score, self.export = menus.button("score"), having(QPushButton("Export"), enabled=False)
        describe(self.export, "Export", "Save a report, the predictions, the curves, the plots or the model.")
        self.export.setMenu(menus.menus["export"])
        menus.actions["html"].enabledChanged.connect(self.export.setEnabled)
        self.plots_toggle = menus.button("toggle_plots", "link")
        self.plots_toggle.setText("▲")
        self.tabs.setCornerWidget(holding(row(self.plots_toggle, self.score, self.export, margin=1)))

        self._down = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=6)
        self._down.addWidget(self.curves)
        self._down.addWidget(self.tabs)
        self._down.setCollapsible(0, True)
        self._down.setSizes(PLOTS_AND_TABLES)
        self._down.splitterMoved.connect(lambda position: self._note_plots_hidden(position == 0))
        self._sizes_with_plots = PLOTS_AND_TABLES
        self._plots_hidden = self._plots_made_way = False
        self._across = QSplitter(childrenCollapsible=False, handleWidth=8)
        for part in (self.sidebar, holding(column(self.headline, self._down, grow=self._down)), self.why):
            self._across.addWidget(part)
        self._across.setStretchFactor(1, 1)
        self._across.setSizes([self.sidebar.minimumWidth(), 700, self.why.minimumWidth()])
        self.why.installEventFilter(self)
        self.setLayout(column(self._across))
        self.setContentsMargins(8, 6, 8, 0)
        self.setMinimumSize(SMALLEST)

        self.tabs.rows.row_chosen.connect(self.why.explain)
        self.sidebar.table.notes_asked.connect(lambda: self.tabs.setCurrentWidget(self.tabs.data))
        workspace.runs_changed.connect(lambda: self.curves.setVisible(bool(workspace.shown)))
        workspace.replaced.connect(self.curves.start_afresh)
        workspace.replaced.connect(self._show_plots)

    def toggle_plots(self) -> None:
        """Without them, the tables take the full height."""
        if self._plots_hidden:
            self._show_plots()
        else:
            self._hide_plots()

    def show_comparison(self) -> None:
        self._show_plots()
        self.curves.show_trade_off()
        self.tabs.setCurrentWidget(self.tabs.runs)

    def recolour(self) -> None:
        self.curves.recolour()
        self.tabs.recolour()
        self.why.recolour()

    def layout_to_save(self) -> dict[str, str]:
        self._show_plots()  # the next launch must not seem to have none
        return {name: bytes(part.saveState().toHex().data()).decode() for name, part in self._splitters().items()}

    def restore_layout(self, saved: dict[str, str]) -> None:
        for name, splitter in self._splitters().items():
            splitter.restoreState(QByteArray.fromHex(saved.get(name, "").encode()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_way_for_why()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self._make_way_for_why()
        return False

    def _make_way_for_why(self) -> None:
        spare = self.width() - self.why.minimumWidth() - NARROWEST_RESULTS * self.fontMetrics().averageCharWidth()
        self.sidebar.setVisible(self.why.isHidden() or spare >= self.sidebar.minimumWidth())
        if self.why.isHidden() or spare >= 0:
            if self._plots_made_way:
                self._show_plots()
        elif not self._plots_hidden:
            self._hide_plots()
            self._plots_made_way = True

    def _hide_plots(self) -> None:
        self._sizes_with_plots = self._down.sizes()
        self._down.setSizes([0, 1])
        self._note_plots_hidden(True)

    def _show_plots(self) -> None:
        if self._plots_hidden:
            self._note_plots_hidden(False)
            self._down.setSizes(self._sizes_with_plots)

    def _note_plots_hidden(self, hidden: bool) -> None:
        self._plots_hidden, self._plots_made_way = hidden, False
        self.plots_toggle.setText("▼" if hidden else "▲")
        self._down.setMinimumHeight(self.tabs.minimumSizeHint().height() if hidden else 0)  # Qt counts them even so

    def _splitters(self) -> dict[str, QSplitter]:
        return {"across": self._across, "down": self._down}
