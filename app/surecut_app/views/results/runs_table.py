"""Every run side by side. A click shows one, and a tick overlays its curves."""

from typing import Any

from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtGui import QAction, QColor, QKeyEvent, QKeySequence

from surecut.presentation.run_words import protocol_text
from surecut.presentation.shown import ShownRun
from surecut.presentation.tables import run_comparison
from surecut_app.state.runs import LiveRun, Run, same_data
from surecut_app.state.workspace import Workspace
from surecut_app.theme import colours
from surecut_app.views.results.figure_view import styled_rows
from surecut_app.views.widgets.tables import ListModel, ListView, ModelIndex, Role, StyledCell

MEANINGS = {
    "Overlay": "Tick a run to draw its curves beside those of the run that is shown.",
    "Settings": "Those that differ from the defaults, or what the algorithm chose.",
}


class _RunsModel(ListModel):
    ticked_column = 0

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.runs: list[Run | LiveRun] = []

    def run_at(self, row: int) -> Run | None:
        run = self.runs[self.order[row]]
        return run if isinstance(run, Run) else None

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        tickable = index.column() == 0 and self.run_at(index.row())
        return super().flags(index) | (Qt.ItemFlag.ItemIsUserCheckable if tickable else Qt.ItemFlag.NoItemFlags)

    def data(self, index: ModelIndex, role: int = Role.DisplayRole) -> Any:
        if role == Role.CheckStateRole and index.column() == 0 and (run := self.run_at(index.row())):
            return Qt.CheckState.Checked if run.overlaid else Qt.CheckState.Unchecked
        return super().data(index, role)

    def setData(self, index: ModelIndex, value: Any, role: int = Role.EditRole) -> bool:
        if run := self.run_at(index.row()):
            self._workspace.overlay(run, not run.overlaid)
        return run is not None


def _naming(run: Run | LiveRun) -> tuple[StyledCell, StyledCell]:
    swatch = QColor(colours().of(run.number - 1))
    return StyledCell(str(run.number), run.number), StyledCell(run.spec.entry.title, swatch=swatch)


class RunsTable(ListView):
    def __init__(self, workspace: Workspace) -> None:
        self._model = _RunsModel(workspace)
        super().__init__("Runs", model=self._model)
        self._workspace = workspace
        self.horizontalHeader().setStretchLastSection(True)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        remove = QAction("&Remove run", self, shortcutContext=Qt.ShortcutContext.WidgetShortcut)
        remove.setShortcut(QKeySequence.StandardKey.Delete)
        remove.triggered.connect(workspace.remove_current_run)
        self.addAction(remove)
        self._refreshing = False
        self.moved_to.connect(self._choose)
        self.horizontalHeader().sortIndicatorChanged.connect(self.refresh)
        workspace.runs_changed.connect(self.refresh)

    def selected_spans(self) -> list[range]:
        return [range(self.cells.row_count)]  # one is always selected, and a copy is for comparing

    def mousePressEvent(self, event: Any) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.column() == 0 and event.button() == Qt.MouseButton.LeftButton:
            self._model.setData(index, None)  # a tick must not also switch to that run
        else:
            super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self._model.setData(self.currentIndex(), None)
        else:
            super().keyPressEvent(event)

    def _choose(self, row: int) -> None:
        if not self._refreshing:
            self._workspace.select(self._model.run_at(row))

    def refresh(self) -> None:
        workspace = self._workspace
        self._refreshing = True
        runs = self._model.runs = [*workspace.runs, *filter(None, [workspace.live])]
        shown = [self._shown(run) for run in workspace.runs]
        table = run_comparison(shown, [run.spec.entry.title for run in workspace.runs], workspace.goal)
        rows = [
            self._dressed(*each, table.header) for each in zip(workspace.runs, shown, styled_rows(table), strict=True)
        ]
        if live := workspace.live:
            waiting = StyledCell("cancelled" if live.stopped else "running…", -1)
            gaps = [StyledCell("", -1) for _ in table.header[2:]]
            rows.append([*_naming(live), waiting, *gaps, StyledCell(live.spec.settings_label())])
        header, meanings = ["Overlay", *table.header, "Settings"], MEANINGS | dict(table.meanings)
        self.fill(header, rows, [meanings.get(name, "") for name in header])
        self.setColumnWidth(len(header) - 1, 120)  # at least; it takes what room is left
        if workspace.shown:
            index = self._model.index(self._model.order.index(runs.index(workspace.shown)), 1)
            flags = QItemSelectionModel.SelectionFlag
            self.selectionModel().setCurrentIndex(index, flags.ClearAndSelect | flags.Rows)
        self._refreshing = False

    def _shown(self, run: Run) -> ShownRun:
        workspace, confidence = self._workspace, self._workspace.confidence_of(run)
        promise = run.known_promise(workspace.goal_for(run), confidence)
        return ShownRun(run.result, promise, confidence, workspace.class_names(run))

    def _dressed(self, run: Run, shown: ShownRun, cells: list[StyledCell], header: tuple[str, ...]) -> list[StyledCell]:
        cells[1].tip = shown.statement.headline if shown.promise else ""
        cells[header.index("Splits")].tip = protocol_text(run.result)
        settings = self._other_data(run), run.spec.settings_label() or run.result.description
        return [*_naming(run), *cells[1:], StyledCell(", ".join(filter(None, settings)))]

    def _other_data(self, run: Run) -> str:
        """Figures from other columns or rows must not pass for comparable."""
        now = self._workspace.table
        if now is None or same_data(run.table, now):
            return ""
        return f"predicts {run.table.label}" if run.table.label != now.label else "before the data was edited"
