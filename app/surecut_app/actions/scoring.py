"""Saving a model, and deciding new rows with it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from surecut.api.model import Model
from surecut.api.scoring import score_file, unlabelled_rows
from surecut.api.summary import Summary
from surecut.io.options import ReadOptions
from surecut.review import history
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.suffixes import MODEL_SUFFIX
from surecut.table.reading import preview_table
from surecut.table.table import Table
from surecut_app.actions.context import ActionContext
from surecut_app.actions.reviewing import Reviewing
from surecut_app.state.runs import Outcome
from surecut_app.state.workspace import stem_of
from surecut_app.views.review.history import HistoryDialog
from surecut_app.views.scoring.dialogs import ScoredDialog, ScoreDialog
from surecut_app.views.scoring.save_model import SaveModelDialog

PREVIEWED_SHEET_ROWS = 20_000  # a workbook cannot be read in part
REVIEW, HISTORY, SCORE = "Review a file…", "History…", "Score a file…"


def _model_of(outcome: Outcome, _: Job) -> Model:
    run = outcome.run
    return Model.from_run(run.table, run.result, outcome.settled_promise(), confidence=outcome.confidence)


class Scoring:
    def __init__(self, context: ActionContext, reviewing: Reviewing) -> None:
        self._context, self._workspace, self._dialogs = context, context.workspace, context.dialogs
        self._reviewing = reviewing

    def save_model(self) -> None:
        self._with_model(partial(self.save, self._workspace.stem))

    def score_file(self) -> None:
        if run := self._workspace.current:
            self._with_model(lambda model: self._choose_source(model, run.table))

    def review_file(self) -> None:
        if run := self._workspace.current:
            self._with_model(lambda model: self._choose_for_review(model, run.table))

    def show_history(self) -> None:
        self._with_model(self.show_history_of)

    def show_history_of(self, model: Model) -> None:
        def show(entries: list[history.Entry]) -> None:
            self._dialogs.run(HistoryDialog(entries, self._dialogs.parent))

        self._context.attempt(
            "Reading the history", lambda _: history.history_of(model.pipeline), show, "There is no history."
        )

    def score_unlabelled(self) -> None:
        if run := self._workspace.current:
            self._with_model(lambda model: self._score(model, run.table, run.table))

    def offer_model(self, path: Path, model: Model) -> None:
        """A model from a file scores beside the open project, and leaves it alone."""
        answer = self._dialogs.ask(path.name, "\n\n".join(model.description), [REVIEW, HISTORY, SCORE], "Close")
        if answer == REVIEW:
            self._choose_for_review(model, None)
        elif answer == HISTORY:
            self.show_history_of(model)
        elif answer == SCORE:
            self._choose_source(model, None)

    def _with_model(self, use: Callable[[Model], object]) -> None:
        if outcome := self._workspace.outcome:
            self._context.attempt("Preparing the model", partial(_model_of, outcome), use, "There is no model.")

    def save(self, stem: str, model: Model) -> None:
        dialog = SaveModelDialog(model, self._dialogs.parent)
        if not self._dialogs.run(dialog):
            return
        save = dialog.chosen.save
        if path := self._dialogs.file_to_save("Save the model", stem, {MODEL_SUFFIX: "Surecut models"}):
            self._context.write(path, partial(save, path), lambda _: self._context.preferences.remember(path))

    def _choose_for_review(self, model: Model, past: Table | None) -> None:
        if path := self._dialogs.file_to_open("Choose the file to review"):
            self._reviewing.review_scored(model, path, None, past)

    def _choose_source(self, model: Model, past: Table | None) -> None:
        if path := self._dialogs.file_to_open("Choose the file to score"):
            self._score(model, path, past)

    def _score(self, model: Model, source: Path | Table, past: Table | None) -> None:
        """`past` is the table that the model learnt from, if that is at hand."""
        folder = source.parent if isinstance(source, Path) else self._dialogs.folder()
        suggested = folder / f"{stem_of(source.name)}-scored.csv"
        file = source if isinstance(source, Path) else None
        dialog = ScoreDialog(model, file, suggested, self._context.tasks, self._dialogs)
        if not self._dialogs.run(dialog):
            return
        output, options = dialog.output, dialog.options
        score = partial(score_file, model, options=options, neighbours=dialog.neighbours, reasons=dialog.reasons)

        def work(hold: bool, job: Job) -> tuple[Summary, Table | None]:
            rows = source if isinstance(source, Path) else unlabelled_rows(source)
            summary = score(rows, output, job, hold=hold)
            history.record_scored(model.pipeline, source.name, summary.rows, summary.decided, summary.on_hold)
            return summary, _start_of(output, summary)

        def show(scored: tuple[Summary, Table | None]) -> None:
            outcome = ScoredDialog(output, *scored, self._dialogs.parent)
            self._dialogs.run(outcome)
            if outcome.released:
                self._context.write(output, partial(work, False), show)
            elif outcome.wants_review:
                self._reviewing.review_scored(model, source, options, past)

        self._context.write(output, partial(work, True), show)


def _start_of(output: Path, summary: Summary) -> Table | None:
    """The file is written by now, so neither Cancel nor a failure to read it back may pass for a failure to score."""
    if output.suffix.lower() == ".xlsx" and summary.rows > PREVIEWED_SHEET_ROWS:
        return None
    try:
        return preview_table(output, ReadOptions(), Job())
    except SurecutError:
        return None
