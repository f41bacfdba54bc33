"""Answers at the desk, and the work behind it that the reviewer never waits for: explaining and learning."""

from collections.abc import Callable
from functools import partial
from typing import Any

from surecut.runtime.phrases import counted
from surecut_app.actions.context import ActionContext
from surecut_app.actions.reviewing import Reviewing
from surecut_app.errors import cause_or_raise
from surecut_app.state.desk import Desk, ReviewDesk, RowContext
from surecut_app.tasks import Task
from surecut_app.views.review.dialogs import AnswerSetDialog, NewClassDialog
from surecut_app.views.review.page import DeskPage


class Answering:
    def __init__(self, context: ActionContext, reviewing: Reviewing, page: DeskPage) -> None:
        self._context, self._dialogs, self._reviewing, self._page = context, context.dialogs, reviewing, page
        self._explaining: Task | None = None
        self._learning: Task | None = None
        self._held_back: Callable[[], object] | None = None  # what was learnt while the desk was paused
        reviewing.switched.connect(self._follow)
        page.picker.chosen.connect(self.answer)

    def answer(self, name: str) -> None:
        if desk := self._reviewing.desk:
            desk.answer(name)

    def skip(self) -> None:
        if desk := self._reviewing.desk:
            desk.skip()

    def undo(self) -> None:
        if desk := self._reviewing.desk:
            desk.undo()

    def revisit(self) -> None:
        if desk := self._reviewing.review:
            desk.session.revisit_skipped()
            desk.move_on()

    def audit_further(self) -> None:
        if desk := self._reviewing.review:
            desk.session.audit_further()
            desk.move_on()

    def add_class(self) -> None:
        dialog = NewClassDialog(self._page.picker.finder.text(), self._dialogs.parent)
        if (desk := self._reviewing.desk) and self._dialogs.run(dialog) and (name := dialog.name.text().strip()):
            name = desk.add_class(name)
            desk.move_on(f"Added the class {name}", desk.row)
            self._page.picker.find_class(name)

    def answer_set(self) -> None:
        if not (desk := self._reviewing.review):
            return
        dialog = AnswerSetDialog(desk, self._context.tasks, self._dialogs.parent)
        if self._dialogs.run(dialog) and dialog.confirm.isEnabled():
            desk.session.answer_all(dialog.rows, name := dialog.answer.currentText())
            desk.move_on(f"{counted(len(dialog.rows), 'row')}: {name}")

    def _follow(self) -> None:
        for task in filter(None, (self._explaining, self._learning)):
            task.abandon()
        self._explaining = self._learning = self._held_back = None
        if desk := self._reviewing.desk:
            desk.changed.connect(partial(self._keep_ahead, desk))
        self._page.show_desk(desk)
        if desk:
            self._keep_ahead(desk)

    def _keep_ahead(self, desk: Desk) -> None:
        if desk is not self._reviewing.desk or desk.is_paused:
            return
        if adopt := self._held_back:
            self._held_back = None
            adopt()
        if isinstance(desk, ReviewDesk) and not desk.is_learning:
            self._learn(desk)
        self._explain(desk)

    def _explain(self, desk: Desk) -> None:
        """One row at a time: that in view, and then those to come."""
        if self._explaining or (row := desk.unexplained()) is None:
            return

        def found(evidence: RowContext) -> None:
            self._explaining, desk.evidence[row] = None, evidence
            if row == desk.row:
                desk.evidence_found.emit()
            self._explain(desk)

        def failed(error: BaseException) -> None:
            found(RowContext())
            self._context.say(f"{desk.title_of(row)} cannot be explained. {cause_or_raise(error)}")

        self._explaining = self._context.tasks.start(partial(desk.explain, row), done=found, failed=failed)

    def _learn(self, desk: ReviewDesk) -> None:
        if not (lesson := desk.session.lesson()):
            return

        def adopt(learned: Any) -> None:
            if desk.is_paused:
                self._held_back = partial(adopt, learned)
                return
            desk.is_learning = False
            desk.session.adopt(learned)
            desk.move_on(desk.last, desk.row if desk.upcoming() else None)

        def failed(error: BaseException) -> None:
            desk.is_learning = False  # the next answer tries again
            self._page.refresh()
            self._context.say(f"Surecut could not learn from the answers so far. {cause_or_raise(error)}")

        desk.is_learning = True
        self._learning = self._context.tasks.start(lesson.run, done=adopt, failed=failed)
        self._page.refresh()
