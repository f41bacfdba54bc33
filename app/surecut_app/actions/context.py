"""What every action works with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from surecut.runtime.atomic import refuse_to_overwrite
from surecut.runtime.jobs import Job
from surecut.runtime.suffixes import MODEL_SUFFIX, PROJECT_SUFFIX
from surecut_app.errors import cause_or_raise
from surecut_app.state.preferences import Preferences
from surecut_app.state.workspace import Workspace
from surecut_app.tasks import Callback, Task, Tasks
from surecut_app.views.dialogs import Dialogs

NOT_SAVED = "Nothing was saved."


@dataclass
class ActionContext:
    workspace: Workspace
    tasks: Tasks
    dialogs: Dialogs
    preferences: Preferences
    say: Callable[..., object]  # a message for the status bar, and perhaps a file to offer
    _writing: list[tuple[Path, Task]] = field(default_factory=list)

    def attempt(
        self, title: str, work: Callable[[Job], Any], done: Callback, failure: str, after: Sequence[Task] = ()
    ) -> Task:
        """Work with progress and Cancel. Bad input gets a message under the heading `failure`."""
        return self.tasks.start(work, done=done, failed=partial(self.refuse, failure), title=title, after=after)

    def refuse(self, failure: str, error: BaseException) -> None:
        self.dialogs.refuse(failure, cause_or_raise(error))

    def write(
        self, path: Path, work: Callable[[Job], Any], done: Callback | None = None, failed: Callback | None = None
    ) -> Task:
        """No output may replace a data file of the project, and of two writes to one file the later wins."""
        inputs = self.workspace.data_files()
        self._writing = [(target, task) for target, task in self._writing if not task.finished]
        earlier = [task for target, task in self._writing if target == path]

        def guarded(job: Job) -> Any:
            refuse_to_overwrite(path, *inputs)
            return work(job)

        def written(value: Any) -> None:
            self.say(f"Saved {path}", None if path.suffix in (PROJECT_SUFFIX, MODEL_SUFFIX) else path)
            if done:
                done(value)

        self.say("")
        failed = failed or partial(self.refuse, NOT_SAVED)
        task = self.tasks.start(guarded, done=written, failed=failed, title=f"Writing {path.name}", after=earlier)
        self._writing.append((path, task))
        return task

    def may_stop_writing(self) -> bool:
        path = next((path for path, task in self._writing if task.active), None)
        detail = "If you quit now, it will not be saved."
        return not path or bool(self.dialogs.ask(f"{path.name} is still being written.", detail, ["Quit"], "Wait"))
