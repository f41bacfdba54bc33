"""What a review is of. Kept beside its answers in the user's folder, so that it can be resumed from nothing else."""

from dataclasses import dataclass
from pathlib import Path

from surecut.api.model import Model
from surecut.project.project import Project, load_project, save_project
from surecut.promise.goal import Goal
from surecut.review.journal import journal_for
from surecut.review.session import Session
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.state import checked, checked_items, optional
from surecut.storage.container import blaming
from surecut.table.table import Table
from surecut_app.state.workspace import stem_of

REVIEW_SUFFIX = ".surecut-review"


@dataclass(frozen=True)
class ReviewTerms:
    table: Table
    goal: Goal
    model: Model | None = None  # a backlog has none
    past: Table | None = None  # what the model learnt from, if that is known
    label: str = ""
    classes: tuple[str, ...] = ()
    saved_as: Path | None = None  # once resumed; the data file may have been renamed since

    @property
    def journal(self) -> Path:
        if self.saved_as:
            return Path(f"{self.saved_as.parent}.jsonl")
        if self.table.path is None:
            raise SurecutError(f"{self.table.name} is not in a file, so answers could not be kept. Save it first.")
        return journal_for(self.table.path, self.label)

    @property
    def file(self) -> Path:
        return self.saved_as or self.journal.with_suffix("") / f"{stem_of(self.table.name)}{REVIEW_SUFFIX}"

    def open_session(self, job: Job) -> Session:
        if self.model:
            return Session.of_scored(self.table, self.model.pipeline, self.goal, journal=self.journal, job=job)
        return Session.of_backlog(
            self.table, self.goal, label=self.label, classes=self.classes, journal=self.journal, job=job
        )

    def save(self, job: Job) -> None:
        """As a project without runs, which finds its data again when that has moved or grown."""
        model = self.model and self.model.state()
        view = {"goal": self.goal.state(), "model": model, "label": self.label, "classes": self.classes}
        save_project(self.file, Project(self.table, (), view, self.past), job)

    @classmethod
    def load(cls, path: Path, job: Job) -> "ReviewTerms":
        project = load_project(path, job, accept_changed=True)
        with blaming(path, "project"):
            view = project.view
            goal, model = Goal.restore(checked(view, "goal", dict)), optional(view, "model", dict)
            label, classes = checked(view, "label", str), checked_items(view, "classes", str)
            restored = Model.restore(model) if model else None
            return cls(project.table, goal, restored, project.test_table, label, classes, path)
