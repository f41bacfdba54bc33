"""The plots, the choice of confidence, and the read-out at the threshold."""

import math
from contextlib import suppress

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QStackedWidget, QTabBar

from surecut.presentation.wording import percent
from surecut_app.state import pictures
from surecut_app.state.workspace import Workspace
from surecut_app.theme import colours
from surecut_app.views.plots.board import PlotBoard
from surecut_app.views.plots.curve_plot import ACCURACY, SURVIVING, TRADE_OFF
from surecut_app.views.widgets.basic import (
    STRETCH,
    ShortLabel,
    button,
    column,
    combo,
    describe,
    having,
    label,
    row,
    tooltip,
)

BOARDS = (
    ("Curves", (ACCURACY, SURVIVING), "Accuracy and the share of rows decided, at each confidence threshold."),
    ("Trade-off", (TRADE_OFF,), "Accuracy against the share of rows decided. Any runs and confidences compare here."),
)


class CurvesPanel(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        having(self, objectName="card")
        self._workspace = workspace
        self._boards = [PlotBoard(shows, colours()) for _, shows, _ in BOARDS]
        self._stack = QStackedWidget()
        for board in self._boards:
            board.dragged.connect(self._drag)
            board.stepped.connect(self._step)
            self._stack.addWidget(board)
        self._boards[0].grab()  # the first painting is slow, and would stall the first run
        self.tabs = having(QTabBar(), drawBase=False, expanding=False, usesScrollButtons=False, accessibleName="Plot")
        for position, (title, _, help_text) in enumerate(BOARDS):
            self.tabs.addTab(title)
            self.tabs.setTabToolTip(position, tooltip(help_text))
        self.tabs.currentChanged.connect(self._switch)
        self.confidence = combo("Confidence", "Which measure of confidence ranks the rows. No new run is needed.", 11)
        self.confidence.activated.connect(lambda: workspace.set_confidence(self.confidence.currentData()))
        self.overlay = QCheckBox("Overlay all")
        describe(self.overlay, "Overlay all confidences", "Draw the curves of every confidence together.")
        self.overlay.clicked.connect(workspace.show_all_confidences)
        self._choice = (label("Confidence"), self.confidence, self.overlay)
        zoom_help = "Scroll over a plot to zoom, and drag to move. A double click resets it too."
        self.reset = button("Reset zoom", zoom_help, lambda: self.board.reset_zoom(), "link")
        self.threshold = QLineEdit()
        self.threshold.setFixedWidth(self.fontMetrics().horizontalAdvance("0.0000000"))
        describe(
            self.threshold, "Threshold", "Rows with at least this confidence are decided. Type it, or drag the line."
        )
        self.threshold.editingFinished.connect(self._typed)
        self.read_out = ShortLabel()
        top = row(self.tabs, STRETCH, *self._choice, 6, self.reset)
        bottom = row(6, label("Threshold"), self.threshold, 4, self.read_out, grow=self.read_out)
        self.setLayout(column(top, self._stack, bottom, margin=5, spacing=2, grow=self._stack))
        workspace.runs_changed.connect(self._show_confidences)
        workspace.curves_changed.connect(self._show_curves)
        workspace.threshold_changed.connect(self._show_threshold)

    @property
    def board(self) -> PlotBoard:
        return self._boards[self.tabs.currentIndex()]

    def show_trade_off(self) -> None:
        self.reset_zoom()
        self.tabs.setCurrentIndex(1)

    def start_afresh(self) -> None:
        self.tabs.setCurrentIndex(0)
        self.reset_zoom()

    def recolour(self) -> None:
        for board in self._boards:
            board.set_colours(colours())

    def reset_zoom(self) -> None:
        for board in self._boards:
            board.reset_zoom()

    def _switch(self) -> None:
        self._stack.setCurrentWidget(self.board)
        self._show_curves()
        self._show_threshold()

    def _show_confidences(self) -> None:
        shown = self._workspace.shown
        confidences = shown.confidences if shown else ()
        for widget in self._choice:
            widget.setVisible(len(confidences) > 1)
        self.confidence.clear()
        for position, confidence in enumerate(confidences):
            self.confidence.addItem(confidence.title, confidence.name)
            self.confidence.setItemData(position, tooltip(confidence.help), Qt.ItemDataRole.ToolTipRole)
        if shown:
            self.confidence.setCurrentIndex(self.confidence.findData(self._workspace.confidence_of(shown)))
        self.overlay.setChecked(self._workspace.all_confidences)

    def _show_curves(self) -> None:
        self.board.show_picture(pictures.picture_of(self._workspace))

    def _show_threshold(self) -> None:
        workspace, cut = self._workspace, pictures.cut_of(self._workspace)
        self.board.show_cut(cut)
        threshold, by_class = pictures.threshold_of(workspace), pictures.differs_by_class(workspace)
        self.threshold.setEnabled(cut is not None)
        if not self.threshold.isModified():
            self.threshold.setText(f"{threshold:.4g}" if math.isfinite(threshold) and not by_class else "")
        self.threshold.setPlaceholderText("by class" if by_class else "none")
        self.read_out.setText(self._words(threshold))

    def _words(self, threshold: float) -> str:
        """A finished run's figures are the tables' own. While it is live there are only the curves."""
        curve, outcome = self._workspace.curve, self._workspace.outcome
        if not curve:
            return "" if curve is None else "Every tested row was rejected."
        if outcome and outcome.shown.in_force:
            tally, rows = outcome.shown.tally, outcome.shown.counted_rows
            decided, accuracy = tally.decided, tally.accuracy
        else:
            reading, rows = curve.at(threshold), "tested rows"
            decided, accuracy = reading.surviving, reading.accuracy
        if accuracy is None:
            return "No row is decided. Drag the line to try a threshold."
        marked = (
            "; Trade-off marks it"
            if pictures.differs_by_class(self._workspace) and not self.tabs.currentIndex()
            else ""
        )
        return f"decides {percent(decided)} of the {rows}, {percent(accuracy)} right{marked}"

    def _drag(self, axis: str, value: float) -> None:
        if curve := self._workspace.curve:
            self._workspace.set_threshold(pictures.snapped(curve, axis, value))

    def _step(self, steps: int) -> None:
        if curve := self._workspace.curve:
            self._workspace.set_threshold(pictures.stepped(curve, pictures.threshold_of(self._workspace), steps))

    def _typed(self) -> None:
        if self.threshold.isModified():
            self.threshold.setModified(False)
            text = self.threshold.text().strip().replace(",", ".")
            with suppress(ValueError):  # anything but a number puts the old threshold back
                if not text or math.isfinite(float(text)):
                    self._workspace.set_threshold(float(text) if text else None)
            self._show_threshold()
