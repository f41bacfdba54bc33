"""Saving the project, and asking before unsaved work is lost."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from surecut.project.project import save_project
from surecut.runtime.suffixes import PROJECT_SUFFIX
from surecut_app.actions.context import ActionContext

LONG_RUN_SECONDS = 15

Then = Callable[[], object]


class Projects:
    def __init__(self, context: ActionContext) -> None:
        self._context, self._workspace = context, context.workspace

    def save(self, then: Then | None = None) -> None:
        if self._workspace.path:
            self._write(self._workspace.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Then | None = None) -> None:
        kinds = {PROJECT_SUFFIX: "Surecut projects"}
        if path := self._context.dialogs.file_to_save("Save the project", self._workspace.stem, kinds):
            self._write(path, then)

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

    def _write(self, path: Path, then: Then | None) -> None:
        workspace = self._workspace
        if workspace.table is None:
            return
        opening, revision = workspace.opening, workspace.revision

        def saved(_: object) -> None:
            self._context.preferences.remember(path)
            if workspace.opening == opening:
                workspace.mark_saved(path, revision)
                if then:
                    self.before_discarding(then)  # a run may have ended during the save

        self._context.write(path, partial(save_project, path, workspace.project()), saved)
