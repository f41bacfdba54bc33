"""Every run side by side. A click shows one, and a tick overlays its curves."""

from typing import Any

from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtGui import QAction, QColor, QKeyEvent, QKeySequence

from surecut.presentation.promise_words import statement
from surecut.presentation.run_words import protocol_text
from surecut.presentation.wording import target_percent
from surecut_app.state.runs import LiveRun, Run, same_data
from surecut_app.state.workspace import Workspace
from surecut_app.theme import colours
from surecut_app.views.widgets.tables import ListModel, ListView, ModelIndex, Role, StyledCell, share_cell

COLUMNS = {
    "Overlay": "Tick a run to draw its curves beside those of the run that is shown.",
    "Algorithm": "",
    "Promised": "The share of rows that is decided under the promise.",
    "Estimate": "The most rows that met the target on the tested rows. This is hindsight, not a promise.",
    "Accuracy": "Of all the rows that were answered, at any confidence.",
    "Answered": "The share of rows that were not rejected.",
    "AURC": "The mean error rate over every share of answered rows decided. Lower is better.",
    "Time": "",
    "Splits": "How many splits the figures are pooled over.",
    "Settings": "Those that differ from the defaults, or what the algorithm chose.",
}
KINDS = {"kfold": " folds", "ordered": " in order", "file": " file"}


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
        workspace, target = self._workspace, self._workspace.goal.target
        self._refreshing = True
        runs = self._model.runs = [*workspace.runs, *filter(None, [workspace.live])]
        header = [f"{c} at {target_percent(target)}" if target and c == "Promised" else c for c in COLUMNS]
        self.fill(header, [self._cells(run) for run in runs], list(COLUMNS.values()))
        self.setColumnWidth(len(COLUMNS) - 1, 120)  # at least; it takes what room is left
        if workspace.shown:
            index = self._model.index(self._model.order.index(runs.index(workspace.shown)), 1)
            flags = QItemSelectionModel.SelectionFlag
            self.selectionModel().setCurrentIndex(index, flags.ClearAndSelect | flags.Rows)
        self._refreshing = False

    def _cells(self, run: Run | LiveRun) -> list[StyledCell | str]:
        spec = run.spec
        number = StyledCell(str(run.number), run.number)
        title = StyledCell(spec.entry.title, swatch=QColor(colours().of(run.number - 1)))
        if isinstance(run, LiveRun):
            waiting = StyledCell("cancelled" if run.stopped else "running…", -1)
            return [number, title, waiting, *[StyledCell("", -1)] * 6, spec.settings_label()]
        result, confidence, goal = run.result, self._workspace.confidence_of(run), self._workspace.goal_for(run)
        curve, promise = result.curve(confidence), run.known_promise(goal, confidence)
        estimate = curve.loosest_at(goal.target) if goal.target else None
        promised = share_cell(None)
        if promise:
            refused = StyledCell(
                "cancelled" if result.cancelled else "no promise", 0, tip=statement(result, promise).headline
            )
            promised = share_cell(promise.decided, statement(result, promise).headline) if promise.promised else refused
        return [
            number,
            title,
            promised,
            share_cell(estimate.surviving if estimate else None),
            share_cell(result.accuracy),
            share_cell(result.answered),
            StyledCell("–", 2) if curve.aurc is None else StyledCell(f"{curve.aurc:.4f}", curve.aurc),
            StyledCell(f"{result.seconds:,.1f} s", result.seconds),
            StyledCell(
                f"{result.splits_done:,}" + KINDS.get(spec.protocol, ""), result.splits_done, tip=protocol_text(result)
            ),
            ", ".join(filter(None, [self._other_data(run), spec.settings_label() or result.description])),
        ]

    def _other_data(self, run: Run) -> str:
        """Figures from other columns or rows must not pass for comparable."""
        now = self._workspace.table
        if now is None or same_data(run.table, now):
            return ""
        return f"predicts {run.table.label}" if run.table.label != now.label else "before the data was edited"
