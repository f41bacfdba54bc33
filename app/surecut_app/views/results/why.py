"""Why this row: its text, the rows that voted, each model's share, and the column profile."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFrame, QSplitter

from surecut.model.explain import Explanation
from surecut.presentation.shortlist_words import shortlist_texts
from surecut.presentation.wording import percent
from surecut.runtime.phrases import counted, quoted
from surecut_app.errors import cause_or_raise
from surecut_app.state.row_list import answers_of
from surecut_app.state.runs import Outcome, Run
from surecut_app.state.workspace import Workspace
from surecut_app.tasks import Task, Tasks
from surecut_app.theme import colours, faded
from surecut_app.views.results.message import Message
from surecut_app.views.results.profile import Profile
from surecut_app.views.widgets.basic import ShortLabel, button, column, having, holding, label, resize_font, row
from surecut_app.views.widgets.tables import ListView, StyledCell, share_cell

SHOWN_COLUMNS = 60


class Why(QFrame):
    export_asked = Signal(Run, int)

    def __init__(self, workspace: Workspace, tasks: Tasks) -> None:
        super().__init__()
        having(self, objectName="card", accessibleName="Why this row", visible=False)
        self._workspace, self._tasks = workspace, tasks
        self._asked: tuple[Run, int] | None = None
        self._task: Task | None = None
        self._names: Mapping[str, str] = {}
        self.explanation: Explanation | None = None
        self.title = ShortLabel()
        resize_font(self.title, 1.15, bold=True)
        close = button("✕", "Close this panel.", self.dismiss, "link")
        close.setAccessibleName("Close")
        self.verdict, self.note = label(wrap=True), label("", "muted", scale=0.92, wrap=True)
        self.caption = ShortLabel("muted")
        self.export = button("Export…", "Save all these training rows, as CSV.", self._export, "link")
        self.neighbours, self.profile = ListView("Neighbours", sortable=False), Profile()
        self._voted = holding(column(row(self.caption, self.export, grow=self.caption), self.neighbours, spacing=0))
        tables = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=8)
        self.message = Message()
        tables.addWidget(self.message)
        tables.addWidget(self._voted)
        tables.addWidget(self.profile)
        tables.setSizes([1600, 1000, 900])
        top = row(self.title, close, grow=self.title)
        self.setLayout(column(top, self.verdict, self.note, tables, margin=9, spacing=3, grow=tables))
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 54)
        workspace.threshold_changed.connect(self._follow)

    def explain(self, table_row: int) -> None:
        run = self._workspace.current
        if run and self._asked != (run, table_row):
            self._asked, self.explanation = (run, table_row), None
            self._start()
            if self.isHidden():
                self._show_words(_title(run.tested_table.ids([table_row])[0]), "Looking…")
                self.show()

    def dismiss(self) -> None:
        self._asked = self.explanation = None
        if self._task:
            self._task.abandon()
        self._task = None
        self.hide()

    def recolour(self) -> None:
        if self.explanation:
            self._show(self.explanation)

    def _start(self) -> None:
        """One at a time, so that holding an arrow key down does not start a thread for each step."""
        if self._task or not (asked := self._asked):
            return

        def ended(value: Explanation | BaseException) -> None:
            self._task = None
            if asked != self._asked:
                self._start()
            elif isinstance(value, Explanation):
                self._show(value)
            else:
                self._show_words("This row cannot be explained", cause_or_raise(value))

        run, table_row = asked
        self._task = self._tasks.start(lambda job: run.explainer.explain(table_row, job), done=ended, failed=ended)

    def _show_words(self, title: str, verdict: str) -> None:
        self.title.setText(title)
        self.verdict.setText(verdict)
        self.note.hide()
        self.message.hide()
        self._voted.hide()
        self.profile.show()
        self.profile.show_profile(())

    def _show(self, why: Explanation) -> None:
        assert self._workspace.outcome
        self.explanation, shown = why, self._workspace.outcome.shown
        self._names = shown.class_names
        self.title.setText(_title(why.id))
        shares = ", ".join(f"{name} {percent(share, 0)}" for name, share in why.voters.items())
        reasons = why.reasons and f"What counted most: {'; '.join(why.reasons)}."
        sentences = reasons, shares and f"Each model's share of the answer: {shares}.", why.note
        self.note.setText(" ".join(sentence for sentence in sentences if sentence))
        self.note.setVisible(bool(self.note.text()))
        self.caption.setText(_on_neighbours(why))
        self.message.show_text(why, shown.name)
        self.message.setVisible(bool(why.texts))
        has_other_columns = len(why.profile) > len(why.texts)
        self.profile.setVisible(has_other_columns)
        self._voted.setVisible(bool(why.neighbours) and (why.rows_voted or not why.texts))
        tint, against = faded(colours().accent, 0.14), QColor(colours().warning)
        figures = ("Distance", "Weight") if why.rows_voted else ("Distance",)
        own = [StyledCell("This row", fill=tint), StyledCell(shown.name(why.truth), fill=tint)]
        own += [StyledCell("", 0, fill=tint) for _ in figures]
        own += [StyledCell(value, fill=tint) for value in why.values[:SHOWN_COLUMNS]]
        rows = [
            (
                n.id,
                StyledCell(shown.name(n.label), ink=None if n.label == why.prediction else against),
                StyledCell(f"{n.distance:.3g}", n.distance),
                *([share_cell(n.weight)] if why.rows_voted else []),
                *n.values[:SHOWN_COLUMNS],
            )
            for n in why.neighbours
        ]
        self.neighbours.fill(("Row", "Label", *figures, *why.columns[:SHOWN_COLUMNS]), [own, *rows])
        for place in (0, 1):  # long names must leave room for the vote
            self.neighbours.setColumnWidth(place, min(self.neighbours.columnWidth(place), self.width() // 3 - 10))
        self.profile.show_profile(why.profile)
        self._follow()

    def _follow(self) -> None:
        outcome, why = self._workspace.outcome, self.explanation
        if self._asked and (outcome is None or outcome.run is not self._asked[0]):
            self.dismiss()
        elif outcome and why and outcome.class_names != self._names:
            self._show(why)
        elif outcome and why:
            self.verdict.setText(_verdict(why, outcome))

    def _export(self) -> None:
        if self._asked:
            self.export_asked.emit(*self._asked)


def _title(row_id: str) -> str:
    return f"Row {row_id}" if row_id.isdigit() else row_id


def _on_neighbours(why: Explanation) -> str:
    if not why.rows_voted:
        return "Similar rows; they did not vote"
    listed = f"; {len(why.neighbours)} listed" if why.voter_count > len(why.neighbours) else ""
    return f"{counted(why.voter_count, 'row')} voted{listed}"


def _verdict(why: Explanation, outcome: Outcome) -> str:
    answers, names = answers_of(outcome), outcome.shown.result.classes
    own = answers.take(np.searchsorted(answers.rows, [why.row]))
    (given,), (decided,) = own.under(outcome.policy)
    truth, listed = quoted(outcome.shown.name(why.truth)), shortlist_texts(why.likeliest, names)[0].as_py()
    likeliest = f"\nLikeliest: {listed}" if listed and not decided else ""
    if why.prediction is None:
        return f"It got no answer, so it goes to review. Its true class is {truth}.{likeliest}"
    fate = "so it is decided automatically" if decided else "so it goes to review"
    if given != own.labels[0]:
        fate = f"so it is decided as {quoted(names[given])}, which costs less"
    elif own.screened is not None and own.screened[0]:
        fate = "but it is unusual, so it goes to review"
    judged = "right" if own.truth[0] == given else f"wrong: its true class is {truth}"
    predicted, confidence = quoted(outcome.shown.name(why.prediction)), why.confidences[outcome.confidence]
    return f"Predicted {predicted} with confidence {confidence:.4g}, {fate}. That is {judged}.{likeliest}"
