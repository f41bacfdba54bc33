"""Opening, resuming and closing the desk."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile

from surecut.api.model import Model
from surecut.io.options import ReadOptions
from surecut.model.mistakes import Mistake, likely_mistakes
from surecut.promise.goal import NO_GOAL, Goal
from surecut.review import history
from surecut.review.session import Session
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import counted
from surecut.table.reading import read_table
from surecut.table.table import Table
from surecut_app.actions.context import ActionContext
from surecut_app.state.correction_desk import CorrectionDesk
from surecut_app.state.desk import Desk, ReviewDesk
from surecut_app.state.events import Event
from surecut_app.state.review_terms import ReviewTerms
from surecut_app.state.workspace import stem_of
from surecut_app.tasks import Task
from surecut_app.views.review.dialogs import BacklogDialog

USUAL_TARGET = 0.95
NOT_OPENED = "The desk could not be opened."


def _lock(terms: ReviewTerms) -> QLockFile:
    """Two windows must not write to one journal. The lock of a killed window is taken over."""
    terms.file.parent.mkdir(0o700, parents=True, exist_ok=True)
    lock = QLockFile(str(terms.file.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    if not lock.tryLock(0) and lock.error() == QLockFile.LockError.LockFailedError:
        raise SurecutError(f"{terms.table.name} is being reviewed in another window. Close the desk there first.")
    return lock


class Reviewing:
    def __init__(self, context: ActionContext) -> None:
        self.switched = Event()  # to another desk, or to none
        self.desk: Desk | None = None
        self._context, self._workspace, self._dialogs = context, context.workspace, context.dialogs
        self._task: Task | None = None
        self._lock: QLockFile | None = None
        self._workspace.replaced.connect(self.close)

    @property
    def review(self) -> ReviewDesk | None:
        """The desk, if it is a file's review and can be worked on now."""
        return self.desk if isinstance(self.desk, ReviewDesk) and not self.desk.is_paused else None

    def review_scored(
        self, model: Model, source: Path | Table, options: ReadOptions | None, past: Table | None
    ) -> None:
        goal = model.policy.goal
        if not goal.has_conditions:
            goal = Goal(self._workspace.goal.target or USUAL_TARGET)

        def terms(job: Job) -> ReviewTerms:
            table = read_table(source, options, job) if isinstance(source, Path) else source
            return ReviewTerms(table, goal, model, past, model.pipeline.schema.label or "")

        self._open(source.name, terms)

    def label_backlog(self) -> None:
        if not (table := self._workspace.table):
            return
        dialog = BacklogDialog(table, self._workspace.goal.target or USUAL_TARGET, self._dialogs.parent)
        if self._dialogs.run(dialog):
            goal = self._workspace.goal if dialog.label == table.label else NO_GOAL  # its miss limits name classes
            goal = replace(goal, target=round(dialog.target.value() / 100, 3))
            terms = ReviewTerms(table, goal, label=dialog.label, classes=dialog.listed_classes)
            self._open(table.name, lambda _: terms)

    def correct_mistakes(self) -> None:
        if not (run := self._workspace.current):
            return

        def show(mistakes: tuple[Mistake, ...]) -> None:
            run.mistakes = mistakes
            try:
                self._switch(CorrectionDesk(self._workspace, run, mistakes))
            except SurecutError as error:
                self._context.refuse(NOT_OPENED, error)

        self._start(
            "Looking for labelling mistakes",
            lambda job: run.mistakes or likely_mistakes(run.table, run.result, job),
            show,
        )

    def resume(self, path: Path) -> None:
        self._open(path.stem, partial(ReviewTerms.load, path))

    def offer_to_resume(self) -> None:
        """At launch, once any recovered project is back, which would close the desk."""
        path = self._context.preferences.open_review

        def offer(_: object) -> None:
            question = f"Carry on with your review of {stem_of(Path(path).name)}?"
            if self._dialogs.ask(question, "Every answer was kept. It is also under Open recent.", ["Resume"], "Later"):
                self.resume(Path(path))

        if os.path.isfile(path):  # noqa: PTH113 - never raises
            self._context.tasks.start(lambda _: None, done=offer, after=self._context.tasks.shown())

    def close(self) -> None:
        if self._task:
            self._task.abandon()
        if self.desk:
            self._switch(None)

    def leave(self) -> None:
        """As the window closes. An unfinished review is offered at the next launch."""
        if isinstance(self.desk, ReviewDesk) and self.desk.is_complete:
            self._context.preferences.open_review = ""
        self._put_away()

    def _open(self, name: str, find_terms: Callable[[Job], ReviewTerms]) -> None:
        if isinstance(self.desk, ReviewDesk):
            self.close()  # it may be the same review, whose lock this window holds

        def work(job: Job) -> tuple[ReviewTerms, Session, QLockFile]:
            terms = find_terms(job)
            lock = _lock(terms)
            try:
                session = terms.open_session(job)
                if not terms.saved_as:
                    terms.save(job)
                return terms, session, lock
            except BaseException:
                lock.unlock()
                raise

        def show(opened: tuple[ReviewTerms, Session, QLockFile]) -> None:
            terms, session, lock = opened
            self._switch(ReviewDesk(terms, session), lock)
            self._context.preferences.remember(terms.file)
            if terms.table.path:  # what is saved next belongs beside the data
                self._context.preferences.folder = str(terms.table.path.parent)
            if session.lost_answers:
                lost = counted(session.lost_answers, "earlier answer")
                self._context.say(f"Left out {lost}, as the rows of {terms.table.name} have changed.")

        self._start(f"Opening {name} for review", work, show)

    def _start(self, title: str, work: Callable[[Job], object], show: Callable[..., object]) -> None:
        earlier = [self._task] if self._task and not self._task.finished else []
        for task in earlier:
            task.abandon()
        self._context.say("")
        self._task = self._context.attempt(title, work, show, NOT_OPENED, earlier)

    def _switch(self, desk: Desk | None, lock: QLockFile | None = None) -> None:
        self._put_away()
        self.desk, self._lock = desk, lock
        self._context.preferences.open_review = str(desk.terms.file) if isinstance(desk, ReviewDesk) else ""
        self._context.preferences.save()
        self.switched.emit()

    def _put_away(self) -> None:
        if self._lock:
            self._lock.unlock()
        if isinstance(self.desk, ReviewDesk):
            history.record(self.desk.session)
