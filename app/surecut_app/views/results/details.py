"""What a run did and found: its summary in words, and each of its tables."""

from html import escape

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFrame, QListWidget, QStackedWidget, QTextEdit, QWidget

from surecut.classifiers.base import Finding
from surecut.presentation import tables
from surecut.presentation.document import BarChart, FigureTable
from surecut.presentation.run_words import protocol_text, run_notes, summary_text, work_text
from surecut_app.state.runs import Outcome
from surecut_app.views.results.figure_view import FigureView
from surecut_app.views.widgets.basic import ShortLabel, button, column, having, holding, label, row

SUMMARY = "Summary"


class Details(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._blocks: list[FigureTable | BarChart] = []
        self.contents = having(QListWidget(), accessibleName="Details of the run", wordWrap=True, spacing=2)
        self.contents.setFixedWidth(self.fontMetrics().averageCharWidth() * 38)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.contents.currentRowChanged.connect(self._show)
        self.summary = having(QTextEdit(), readOnly=True, accessibleName=SUMMARY, tabChangesFocus=True)
        self.summary.setFrameShape(QFrame.Shape.NoFrame)
        self.table, self.caption = FigureView("Findings"), ShortLabel("muted")
        self._stack = QStackedWidget()
        self._stack.addWidget(self.summary)
        self._stack.addWidget(holding(column(self.caption, self.table, spacing=1)))
        self.setLayout(row(self.contents, self._stack, margin=4))

    def show_outcome(self, outcome: Outcome | None) -> None:
        """The table in view stays in view, if the new outcome has it too."""
        chosen = self.contents.currentItem().text() if self.contents.count() else SUMMARY
        self._blocks = tables.details(outcome.shown) if outcome else []
        titles = [SUMMARY, *(tables.table_of(block).title for block in self._blocks)]
        with QSignalBlocker(self.contents):
            self.contents.clear()
            self.contents.addItems(titles)
        self.contents.setCurrentRow(titles.index(chosen) if chosen in titles else 0)
        self.summary.clear()
        if outcome:
            result = outcome.shown.result
            lines = (
                result.description,
                summary_text(result),
                protocol_text(result),
                work_text(result),
                *run_notes(result),
            )
            self.summary.setHtml("".join(f"<p style='margin: 4px 8px'>{escape(line)}</p>" for line in lines if line))

    def _show(self, position: int) -> None:
        self._stack.setCurrentIndex(position > 0)
        if position > 0:
            table = tables.table_of(block := self._blocks[position - 1])
            self.table.show_block(block)
            self.caption.setText(table.footnote(len(table.rows)))
            self.caption.setVisible(bool(table.footnote(len(table.rows))))


class FindingDialog(QDialog):
    def __init__(self, finding: Finding, words: str, parent: QWidget) -> None:
        super().__init__(parent)
        having(self, windowTitle="Surecut")
        self.table = FigureView(finding.title)
        self.table.show_block(tables.of_finding(finding))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.addButton(button("&Copy", "Copy the table.", self.table.copy), QDialogButtonBox.ButtonRole.ActionRole)
        buttons.rejected.connect(self.reject)
        title = label(finding.title, scale=1.2, bold=True, wrap=True)
        self.setLayout(column(title, label(words, wrap=True), self.table, buttons, margin=14, spacing=10))
        self.resize(max(560, self.table.horizontalHeader().length() + 40), 320)
