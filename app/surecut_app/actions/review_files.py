"""What leaves the desk or comes back to it: workbooks, the complete file, the report and a better model."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from surecut.api.relearning import Relearned, relearn
from surecut.presentation.report.review_page import review_report
from surecut.presentation.review_words import comparison_line
from surecut.review import history
from surecut.review.finished_file import write_finished
from surecut.review.handout import Returned, hand_out, take_back
from surecut.runtime.atomic import refuse_to_overwrite
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import counted, listed, quoted
from surecut_app.actions.context import ActionContext
from surecut_app.actions.exporting import REPORTS
from surecut_app.actions.reviewing import Reviewing
from surecut_app.actions.scoring import Scoring
from surecut_app.export import export_report
from surecut_app.state.desk import ReviewDesk
from surecut_app.state.workspace import stem_of
from surecut_app.tasks import Task
from surecut_app.views.dialogs import Kinds
from surecut_app.views.review.dialogs import ConflictsDialog, HandOutDialog
from surecut_app.views.scoring.dialogs import OUTPUTS

WORKBOOKS = {".xlsx": "Excel workbooks"}


def _news_of(returned: Returned) -> str:
    news = [f"Took {counted(returned.taken, 'answer')}."]
    if returned.blank:
        news.append(f"{counted(returned.blank, 'row')} came back blank.")
    if returned.unknown:
        names = listed([quoted(text) for text in dict.fromkeys(text for _, text in returned.unknown)], 5)
        news.append(f"Left out {counted(len(returned.unknown), 'answer')} with no such class: {names}.")
        news.append("Add the class, and take the workbook back again.")
    if returned.strangers:
        news.append(f"Left out {counted(returned.strangers, 'row')} that this file does not have.")
    return " ".join(news)


class ReviewFiles:
    def __init__(self, context: ActionContext, reviewing: Reviewing, scoring: Scoring) -> None:
        self._context, self._dialogs, self._reviewing, self._scoring = context, context.dialogs, reviewing, scoring
        self._paused: dict[Task, ReviewDesk] = {}
        context.tasks.ended.connect(self._carry_on)

    def hand_out(self) -> None:
        if not (desk := self._reviewing.review):
            return
        dialog = HandOutDialog(max(desk.progress.open, 1), self._dialogs.parent)
        if self._dialogs.run(dialog):
            count = dialog.count.value()
            self._write(desk, "to-answer", WORKBOOKS, lambda path, _: hand_out(desk.session, path, count))

    def take_back(self) -> None:
        if (desk := self._reviewing.review) and (path := self._dialogs.file_to_open("Take a workbook back", WORKBOOKS)):
            title, show = f"Reading {path.name}", partial(self._show_returned, desk)
            task = self._context.attempt(title, lambda _: take_back(desk.session, path), show, "No answer was taken.")
            self._pause(desk, task)

    def save_finished(self) -> None:
        def write(path: Path, job: Job) -> None:
            assert desk
            write_finished(desk.session, path, job)
            history.record(desk.session)

        if desk := self._reviewing.review:
            self._write(desk, "complete" if desk.is_complete else "so-far", OUTPUTS, write)

    def save_report(self) -> None:
        if desk := self._reviewing.review:
            kinds = {".pdf": REPORTS[".pdf"]} | REPORTS
            self._write(desk, "review", kinds, lambda path, job: export_report(path, review_report(desk.session), job))

    def relearn(self) -> None:
        if desk := self._reviewing.review:
            work = partial(relearn, desk.session, desk.terms.model, desk.terms.past)
            show = partial(self._show_relearned, desk)
            self._pause(desk, self._context.attempt("Learning from the answers", work, show, "Nothing was learnt."))

    def show_history(self) -> None:
        if (desk := self._reviewing.review) and desk.terms.model:
            history.record(desk.session)
            self._scoring.show_history_of(desk.terms.model)
        else:
            self._scoring.show_history()

    def _show_relearned(self, desk: ReviewDesk, relearned: Relearned) -> None:
        comparison = relearned.comparison
        if comparison and not comparison.better:
            self._dialogs.tell("Keep the model that you have.", comparison_line(comparison))
            return
        headline = "The new model is better." if comparison else "A model has been learnt from your answers."
        detail = "\n\n".join([*([comparison_line(comparison)] if comparison else []), relearned.model.terms[0]])
        if self._dialogs.ask(headline, detail, ["Save the new model…"], "Close"):
            self._scoring.save(f"{stem_of(desk.table.name)}-learnt", relearned.model)

    def _show_returned(self, desk: ReviewDesk, returned: Returned) -> None:
        conflicts = returned.conflicts
        if not conflicts:
            self._dialogs.tell("The workbook is back.", _news_of(returned))
            return
        lines = [
            (desk.title_of(each.row), each.ours, each.theirs, *desk.brief(desk.table, each.row)) for each in conflicts
        ]
        dialog = ConflictsDialog(_news_of(returned), lines, desk.brief_columns, self._dialogs.parent)
        if self._dialogs.run(dialog) and dialog.selected:
            desk.session.answer({conflicts[place].row: conflicts[place].theirs for place in dialog.selected})

    def _write(self, desk: ReviewDesk, ending: str, kinds: Kinds, write: Callable[[Path, Job], Any]) -> None:
        if not (path := self._dialogs.file_to_save("Save", f"{stem_of(desk.table.name)}-{ending}", kinds)):
            return

        def work(job: Job) -> None:
            refuse_to_overwrite(path, desk.table.path, desk.terms.past.path if desk.terms.past else None)
            write(path, job)

        self._pause(desk, self._context.write(path, work))

    def _pause(self, desk: ReviewDesk, task: Task) -> None:
        """The answers stand still while a worker has them."""
        desk.is_paused, self._paused[task] = True, desk
        desk.changed.emit()

    def _carry_on(self, task: Task) -> None:
        if desk := self._paused.pop(task, None):
            desk.is_paused = False
            desk.move_on(desk.last)
