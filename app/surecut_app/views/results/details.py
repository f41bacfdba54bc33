"""What a run did and found: its summary in words, and each of its tables."""

from contextlib import suppress
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFrame, QListWidget, QStackedWidget, QTextEdit, QWidget

from surecut.classifiers.base import Finding
from surecut.evaluation.result import RunResult
from surecut.presentation.run_words import peak_table, protocol_text, run_notes, summary_text, work_text
from surecut_app.state.runs import Outcome
from surecut_app.views.widgets.basic import button, column, having, label, row
from surecut_app.views.widgets.tables import ListView, StyledCell


def show_finding(view: ListView, finding: Finding) -> None:
    """Figures that come as text, such as 12.5%, still sort and align as numbers."""

    def cell(value: str | float | None, first: bool) -> StyledCell | str | float | None:
        if isinstance(value, str) and not first:
            if value == "–":
                return StyledCell(value, -1)
            with suppress(ValueError):
                return StyledCell(value, float(value.rstrip("%x× ms").replace(",", "")))
        return value

    view.fill(finding.header, [[cell(value, not place) for place, value in enumerate(line)] for line in finding.rows])


class Details(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._result: RunResult | None = None
        self._findings: list[Finding] = []
        self.contents = having(QListWidget(), accessibleName="Details of the run", wordWrap=True, spacing=2)
        self.contents.setFixedWidth(self.fontMetrics().averageCharWidth() * 38)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.contents.currentRowChanged.connect(self._show)
        self.summary = having(QTextEdit(), readOnly=True, accessibleName="Summary", tabChangesFocus=True)
        self.summary.setFrameShape(QFrame.Shape.NoFrame)
        self.table = ListView("Findings")
        self._stack = QStackedWidget()
        self._stack.addWidget(self.summary)
        self._stack.addWidget(self.table)
        self.setLayout(row(self.contents, self._stack, margin=4))

    def show_outcome(self, outcome: Outcome | None) -> None:
        result = outcome.run.result if outcome else None
        if result is self._result:
            return
        self._result, self._findings = result, []
        self.contents.clear()
        self.summary.clear()
        if result:
            lines = (
                result.description,
                summary_text(result),
                protocol_text(result),
                work_text(result),
                *run_notes(result),
            )
            self.summary.setHtml("".join(f"<p style='margin: 4px 8px'>{escape(line)}</p>" for line in lines if line))
            self._findings = [peak_table(result), *result.findings]
            self.contents.addItems(["Summary", *(finding.title for finding in self._findings)])
            self.contents.setCurrentRow(0)

    def _show(self, position: int) -> None:
        self._stack.setCurrentIndex(position > 0)
        if 0 < position <= len(self._findings):
            show_finding(self.table, self._findings[position - 1])


class FindingDialog(QDialog):
    def __init__(self, finding: Finding, words: str, parent: QWidget) -> None:
        super().__init__(parent)
        having(self, windowTitle="Surecut")
        self.table = ListView(finding.title)
        show_finding(self.table, finding)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.addButton(button("&Copy", "Copy the table.", self.table.copy), QDialogButtonBox.ButtonRole.ActionRole)
        buttons.rejected.connect(self.reject)
        title = label(finding.title, scale=1.2, bold=True, wrap=True)
        self.setLayout(column(title, label(words, wrap=True), self.table, buttons, margin=14, spacing=10))
        self.resize(max(560, self.table.horizontalHeader().length() + 40), 320)
