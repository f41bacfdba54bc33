"""Before scoring: the terms, and where the rows go. After it: what came of them."""

from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFrame, QGridLayout, QSpinBox, QWidget

from surecut.api.model import Model
from surecut.api.summary import Summary
from surecut.io.options import ReadOptions
from surecut.model.top_reasons import MOST_REASONS
from surecut.runtime.phrases import counted
from surecut.table.table import Table
from surecut_app.tasks import Tasks
from surecut_app.views.data.import_dialog import ImportDialog
from surecut_app.views.dialogs import Dialogs
from surecut_app.views.widgets.basic import (
    STRETCH,
    ShortLabel,
    button,
    column,
    describe,
    having,
    label,
    open_outside,
    row,
)
from surecut_app.views.widgets.tables import ListView

OUTPUTS = {".csv": "CSV files", ".xlsx": "Excel workbooks", ".parquet": "Parquet files"}
PREVIEW_ROWS, PREVIEW_COLUMNS = 100, 30
Button, ButtonRole = QDialogButtonBox.StandardButton, QDialogButtonBox.ButtonRole


def _banner(text: str, warns: bool, scale: float = 1) -> QFrame:
    frame = having(QFrame(), objectName="notice" if warns else "banner")
    frame.setLayout(column(label(text, scale=scale, bold=scale > 1, wrap=True), margin=10))
    return frame


def _unused(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-{number}") if number > 1 else path for number in count(1))
    return next(name for name in names if not name.exists())


class ScoreDialog(QDialog):
    """Without a source, it is the open table's unlabelled rows that are scored."""

    def __init__(self, model: Model, source: Path | None, suggested: Path, tasks: Tasks, dialogs: Dialogs) -> None:
        super().__init__(dialogs.parent)
        having(self, windowTitle="Score")
        self._source, self._tasks, self._dialogs = source, tasks, dialogs
        self.output = _unused(suggested)
        self.options: ReadOptions | None = None
        rows, self._shown_output = ShortLabel(), ShortLabel(elide_start=True)
        rows.setText(source.name if source else "The rows that have no label")
        self._shown_output.setText(str(self.output))
        form = QGridLayout()
        form.setColumnStretch(1, 1)
        for place, (title, value) in enumerate((("Score", rows), ("Save as", self._shown_output))):
            form.addWidget(label(title, "muted"), place, 0)
            form.addWidget(value, place, 1)
        if source:
            form.addWidget(button("&Import options…", "Change how the file is read.", self._choose_options), 0, 2)
        form.addWidget(button("C&hange…", "Save as CSV, Excel or Parquet, under any name.", self.choose_output), 1, 2)
        self.name_neighbours = QCheckBox("Add the IDs of the &training rows that voted, up to")
        describe(self.name_neighbours, "Add the neighbours' IDs", "So that a reviewer can look up similar cases.")
        self._count = having(QSpinBox(), minimum=1, maximum=100, value=3, accessibleName="How many neighbours")
        for widget in (self.name_neighbours, self._count):
            widget.setEnabled(model.pipeline.names_neighbours)
        if not model.pipeline.names_neighbours:
            self.name_neighbours.setToolTip("This model has no evidence: it cannot name its training rows.")
        self.give_reasons = QCheckBox("Add each row's top &reasons, up to")
        describe(self.give_reasons, "Add the top reasons", "The cells that weigh most. Scoring takes much longer.")
        self._reasons = having(QSpinBox(), minimum=1, maximum=MOST_REASONS, value=3, accessibleName="How many reasons")
        for widget in (self.give_reasons, self._reasons):
            widget.setEnabled(model.pipeline.gives_reasons)
        buttons = QDialogButtonBox(Button.Cancel)
        score = buttons.addButton("&Score", ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        terms = _banner(model.terms[0], not model.policy.promised)
        what = label("Every row is written as typed, with its prediction, confidence, decision and reason.", "muted")
        neighbours = row(self.name_neighbours, self._count, STRETCH)
        reasons = row(self.give_reasons, self._reasons, STRETCH)
        self.setLayout(column(terms, form, reasons, neighbours, what, STRETCH, buttons, margin=14, spacing=10))
        score.setDefault(True)
        score.setFocus()

    @property
    def neighbours(self) -> int:
        return self._count.value() if self.name_neighbours.isChecked() else 0

    @property
    def reasons(self) -> int:
        return self._reasons.value() if self.give_reasons.isChecked() else 0

    def choose_output(self) -> None:
        if path := self._dialogs.file_to_save("Save the scored rows", self.output.stem, OUTPUTS):
            self.output = path
            self._shown_output.setText(str(path))

    def _choose_options(self) -> None:
        assert self._source
        dialog = ImportDialog(self._source, self.options, self._tasks, self)
        if self._dialogs.run(dialog):
            self.options = dialog.options()


class ScoredDialog(QDialog):
    def __init__(self, output: Path, summary: Summary, start: Table | None, parent: QWidget) -> None:
        super().__init__(parent)
        having(self, windowTitle="Scored")
        self.summary, self.released, self.wants_review = summary, False, False
        lead, *rest = summary.sentences
        news = [_banner(text, True) if text in summary.warnings else label(text, wrap=True) for text in rest]
        self.preview = ListView("The first scored rows")
        self.preview.setVisible(False)
        saved = ShortLabel("muted", elide_start=True)
        saved.setText(f"Saved as {output}")
        buttons = QDialogButtonBox(Button.Close)
        buttons.rejected.connect(self.reject)
        for title, path in (("&Open the file", output), ("Show its &folder", output.parent)):
            buttons.addButton(button(title, str(path), partial(open_outside, path)), ButtonRole.ActionRole)
        self.release = button("&Release the rows", "Decide them all the same, marked as not promised.", self._release)
        buttons.addButton(self.release, ButtonRole.ActionRole)
        self.release.setVisible(summary.on_hold)
        title = (
            f"Re&view {counted(summary.review, 'row')}"
            if summary.review and not summary.on_hold
            else "Re&view and audit"
        )
        tip = "Answer the rows for review at the desk, and check the others on a random sample."
        self.review = button(title, tip, self._review, "primary")
        buttons.addButton(self.review, ButtonRole.ActionRole)
        parts = _banner(lead, summary.on_hold, 1.15), *news, self.preview, saved, buttons
        self.setLayout(column(*parts, margin=14, spacing=10, grow=self.preview))
        self.review.setDefault(True)
        self.review.setFocus()
        self.setMinimumWidth(640)
        if start and "confidence" in start.grid.names:
            self._show_start(start)

    def _review(self) -> None:
        self.wants_review = True
        self.accept()

    def _release(self) -> None:
        self.released = True
        self.accept()

    def _show_start(self, start: Table) -> None:
        """The added columns come first here, as they are the news."""
        names, added = start.grid.names, start.grid.names.index("confidence") - 1
        names = (*names[added:], *names[:added])[:PREVIEW_COLUMNS]
        rows = start.text(range(min(start.row_count, PREVIEW_ROWS)), names)
        self.preview.fill(names, [[answer, float(sure) if sure else "", *rest] for answer, sure, *rest in rows])
        self.preview.show()
        self.resize(860, 520)
