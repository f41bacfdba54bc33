"""Opening tables, projects and models. What is open stays until its successor has been read without fault."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QGuiApplication

from surecut.api.loading import load_model
from surecut.classifiers.svm.libsvm import is_libsvm_model
from surecut.io.options import ReadOptions
from surecut.project.project import DataProblem, Project, load_project
from surecut.project.project_file import ProjectFile
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.suffixes import MODEL_SUFFIX, PROJECT_SUFFIX
from surecut.storage.container import kind_of
from surecut.table.reading import read_pasted, read_table
from surecut.table.samples import SAMPLES
from surecut.table.table import Table
from surecut_app.actions.context import ActionContext
from surecut_app.actions.projects import Projects
from surecut_app.actions.reviewing import Reviewing
from surecut_app.actions.scoring import Scoring
from surecut_app.errors import cause_or_raise
from surecut_app.state.review_terms import REVIEW_SUFFIX
from surecut_app.tasks import Callback, Task
from surecut_app.views.data.import_dialog import ImportDialog

FIND, USE_CHANGED, DO_WITHOUT = "Find the file…", "Use it, without its runs", "Go on without it"


class Opening:
    def __init__(self, context: ActionContext, projects: Projects, scoring: Scoring, reviewing: Reviewing) -> None:
        self._context, self._projects, self._scoring, self._reviewing = context, projects, scoring, reviewing
        self._workspace, self._dialogs = context.workspace, context.dialogs
        self._task: Task | None = None

    @property
    def busy(self) -> bool:
        return bool(self._task and self._task.active)

    def browse(self) -> None:
        if path := self._dialogs.file_to_open("Open a table, a project or a model"):
            self.open(path)

    def browse_with_options(self) -> None:
        if path := self._dialogs.file_to_open("Open a table"):
            self._open_with_options(path)

    def browse_for_model(self) -> None:
        kinds = {MODEL_SUFFIX: "Surecut models", ".model": "LIBSVM models"}
        if path := self._dialogs.file_to_open("Open a model", kinds):
            self._open_model(path)

    def browse_for_test_file(self) -> None:
        if path := self._dialogs.file_to_open("Choose a test file"):
            self._load(path.name, partial(read_table, path, None), self._workspace.set_test_table)

    def open(self, path: Path) -> None:
        kind = kind_of(path) or {PROJECT_SUFFIX: "project", MODEL_SUFFIX: "model"}.get(path.suffix.lower())
        if path.suffix == REVIEW_SUFFIX:
            self._reviewing.resume(path)
        elif kind == "project":
            self.open_project(path.name, partial(load_project, path), ProjectFile.as_it_is(path))
        elif kind == "model" or is_libsvm_model(path):
            self._open_model(path)
        else:
            self._open_table(path, None)

    def paste(self) -> None:
        data = QGuiApplication.clipboard().mimeData()
        if data and data.urls() and data.urls()[0].isLocalFile():
            self.open(Path(data.urls()[0].toLocalFile()))
        elif data and (text := data.text()).strip():
            self._load("the pasted cells", partial(read_pasted, text, None), self._show_table)
        else:
            self._dialogs.refuse("There is nothing to paste.", "Copy the cells of a table first, with their header.")

    def close(self) -> None:
        """The desk, if it is open, and otherwise the project."""
        if self._reviewing.desk:
            self._reviewing.close()
            return
        self._projects.before_discarding(lambda: self._replace(partial(self._workspace.start_with, None), None))

    def change_options(self) -> None:
        table = self._workspace.table
        if table and table.path and (options := self._ask_for_options(table.path, table.options)):
            self.reread(options)

    def reread(self, options: ReadOptions) -> None:
        """The runs stay, and so do the choices for the columns that are still there."""
        table = self._workspace.table
        if table is None:
            return

        def work(job: Job) -> Table:
            fresh = (
                read_table(table.path, options, job) if table.path else read_pasted(table.pasted or "", options, job)
            )
            kept = table.choices()
            for part in ("roles", "types"):
                kept[part] = {name: value for name, value in kept[part].items() if name in fresh.contents}
            if (fresh.sha256, fresh.options.sheet, fresh.row_count) != (
                table.sha256,
                table.options.sheet,
                table.row_count,
            ):
                kept.pop("corrections", None)  # they name rows by their places
            return fresh.with_choices(kept, job) if any(kept.values()) else fresh

        self._load(table.name, work, self._workspace.edit_table)

    def open_project(
        self,
        name: str,
        load: Callable[..., Project],
        file: ProjectFile | None,
        recovered: Callable[[], object] | None = None,
    ) -> None:
        """`load` takes the job and the options of `load_project`. Recovered work is still to be saved."""

        def attempt(located: dict[Path, Path], accept_changed: bool) -> None:
            work = partial(load, located=located, accept_changed=accept_changed)
            self._load(name, work, show, partial(failed, located, accept_changed))

        def failed(located: dict[Path, Path], accept_changed: bool, error: BaseException) -> None:
            if not isinstance(error, DataProblem):
                self._context.refuse(f"{name} could not be opened.", error)
                return
            answers = [FIND, USE_CHANGED if error.changed else DO_WITHOUT] if error.avoidable else [FIND]
            answer = self._dialogs.ask("The project's data is not as it was.", str(error), answers)
            if answer in (USE_CHANGED, DO_WITHOUT):
                attempt(located, True)
            elif answer and (found := self._dialogs.file_to_open(f"Find {error.path.name}")):
                attempt(located | {error.path: found}, accept_changed)

        def show(project: Project) -> None:
            self._projects.before_discarding(
                lambda: self._replace(partial(restore, project), file.path if file else None)
            )

        def restore(project: Project) -> None:
            # Saving over the old project would lose its runs for good.
            self._workspace.restore(project, None if project.lost_runs else file, not (recovered or project.lost_runs))
            self._context.say(" ".join(project.notes))
            if recovered:
                recovered()

        attempt({}, False)

    def _open_table(self, path: Path, options: ReadOptions | None) -> None:
        def failed(error: BaseException) -> None:
            headline = f"{path.name} could not be opened."
            if not (isinstance(error, SurecutError) and path.is_file() and path.stat().st_size):
                self._context.refuse(headline, error)
            elif self._dialogs.refuse(headline, cause_or_raise(error), "Import options…"):
                self._open_with_options(path, options)

        self._load(path.name, partial(read_table, path, options), self._show_table, failed)

    def _open_with_options(self, path: Path, options: ReadOptions | None = None) -> None:
        if options := self._ask_for_options(path, options):
            self._open_table(path, options)

    def _ask_for_options(self, path: Path, options: ReadOptions | None) -> ReadOptions | None:
        dialog = ImportDialog(path, options, self._context.tasks, self._dialogs.parent)
        return dialog.options() if self._dialogs.run(dialog) else None

    def _open_model(self, path: Path) -> None:
        def show(model: Any) -> None:
            self._context.preferences.remember(path)
            self._scoring.offer_model(path, model)

        self._load(path.name, partial(load_model, path), show)

    def _load(self, name: str, work: Callable[[Job], Any], done: Callback, failed: Callback | None = None) -> None:
        """The latest request wins."""
        self._abandon()
        self._context.say("")
        failed = failed or partial(self._context.refuse, f"Surecut could not open {name}.")
        self._task = self._context.tasks.start(work, done=done, failed=failed, title=f"Opening {name}")

    def _abandon(self) -> None:
        if self._task:
            self._task.abandon()

    def _show_table(self, table: Table) -> None:
        self._projects.before_discarding(lambda: self._replace(partial(self._workspace.start_with, table), table.path))

    def _replace(self, show: Callable[[], object], path: Path | None) -> None:
        self._abandon()
        self._context.say("")
        show()
        if path and path not in [sample.path for sample in SAMPLES]:
            self._context.preferences.remember(path)
