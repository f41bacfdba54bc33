"""Saving the project, and asking before unsaved work is lost."""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile

from surecut.project.project import Project
from surecut.project.project_file import ChangedOnDisk, ProjectFile
from surecut.runtime.jobs import Job
from surecut.runtime.suffixes import PROJECT_SUFFIX
from surecut_app.actions.context import NOT_SAVED, ActionContext

LONG_RUN_SECONDS = 15
LOCK_POLL_SECONDS = 0.05
SAVE_ELSEWHERE, REPLACE = "Save as another file…", "Replace it"

Then = Callable[[], object]


def _save_in_turn(file: ProjectFile, project: Project, replace_changes: bool, job: Job) -> None:
    """Two windows that saved at the same moment would each find the file unchanged."""
    target = Path(os.path.realpath(file.path))
    lock = QLockFile(str(target.with_name(f".{target.name}.lock")))
    while not lock.tryLock(0) and lock.error() == QLockFile.LockError.LockFailedError:  # the save names other errors
        job.report(f"Waiting for another window to save {file.path.name}")
        time.sleep(LOCK_POLL_SECONDS)
    try:
        file.save(project, job, replace_changes)
    finally:
        lock.unlock()


class Projects:
    def __init__(self, context: ActionContext) -> None:
        self._context, self._workspace = context, context.workspace

    def save(self, then: Then | None = None) -> None:
        if self._workspace.file:
            self._write(self._workspace.file, then)
        else:
            self.save_as(then)

    def save_as(self, then: Then | None = None, stem: str = "") -> None:
        kinds, own = {PROJECT_SUFFIX: "Surecut projects"}, self._workspace.file
        if not (path := self._context.dialogs.file_to_save("Save the project", stem or self._workspace.stem, kinds)):
            return
        if own and os.path.realpath(own.path) == os.path.realpath(path):
            self._write(own, then)
        else:
            self._write(ProjectFile.as_it_is(path), then, replace_changes=True)  # the dialog has asked

    def before_discarding(self, then: Then) -> None:
        """`then` is called once the work is saved or given up, and not at all if the user cancels or the save fails."""
        live = self._workspace.live
        if not self._workspace.unsaved:
            worth_asking = live and not live.stopped and time.monotonic() - live.began > LONG_RUN_SECONDS
            if not worth_asking or self._context.dialogs.ask("Stop the run?", "It has not finished.", ["Stop it"]):
                then()
            return
        question = f"Save your work on {self._workspace.stem}?"
        detail = "Its runs and column choices are lost unless you save them as a project."
        answer = self._context.dialogs.ask(question, detail, ["Save", "Discard"])
        if answer == "Save":
            self.save(then)
        elif answer:
            then()

    def _write(self, file: ProjectFile, then: Then | None, replace_changes: bool = False) -> None:
        workspace = self._workspace
        if workspace.table is None:
            return
        opening, revision = workspace.opening, workspace.revision

        def saved(_: object) -> None:
            self._context.preferences.remember(file.path)
            if workspace.opening == opening:
                workspace.mark_saved(file, revision)
                if then:
                    self.before_discarding(then)  # a run may have ended during the save

        def failed(error: BaseException) -> None:
            if isinstance(error, ChangedOnDisk) and workspace.opening == opening:
                self._settle_conflict(str(error), file, then)
            else:
                self._context.refuse(NOT_SAVED, error)

        work = partial(_save_in_turn, file, workspace.project(), replace_changes)
        self._context.write(file.path, work, saved, failed)

    def _settle_conflict(self, conflict: str, file: ProjectFile, then: Then | None) -> None:
        detail = "Another window or person may have saved runs in it, and replacing it discards those."
        answer = self._context.dialogs.ask(conflict, f"{detail} Another file keeps both.", [SAVE_ELSEWHERE, REPLACE])
        if answer == SAVE_ELSEWHERE:
            self.save_as(then, f"{self._workspace.stem}-copy")
        elif answer == REPLACE:
            self._write(file, then, replace_changes=True)
        else:
            self._context.say(NOT_SAVED)
