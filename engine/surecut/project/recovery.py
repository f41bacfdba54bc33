"""A copy of unsaved work, which outlives a crash.

Each window keeps two files: the project, written only when its tables or runs change, and a small one with the view.
They are named for the process, so the next start can tell the files of a crashed copy from those of a running one.
"""

import os
import secrets
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import psutil

from surecut.project.project import Project, load_project, save_project
from surecut.project.project_file import ProjectFile
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.state import State, checked
from surecut.runtime.suffixes import PROJECT_SUFFIX
from surecut.storage.container import read_container, write_container

VIEW_SUFFIX = ".view"
CLOCK_SLACK_SECONDS = 5  # a process's start time moves a little when the system's clock is set


class Recovery:
    def __init__(self, folder: Path) -> None:
        owner = f"{os.getpid()}-{round(psutil.Process().create_time())}"
        self._file = folder / f"{owner}-{secrets.token_hex(4)}{PROJECT_SUFFIX}"
        self._kept: list[object] = []
        self._lock = threading.Lock()
        self._writing: Job | None = None

    def keep(self, project: Project, saved: ProjectFile | None, job: Job) -> None:
        content: list[object] = [project.table, project.test_table, *(run.result for run in project.runs)]
        with self._lock:
            self._writing = job
            with suppress(OSError):  # writing then names the cause
                self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
            if list(map(id, content)) != list(map(id, self._kept)):
                save_project(self._file, project, job)
                self._kept = content
            about = {"name": project.table.name, "path": "", "runs": len(project.runs), "view": project.view}
            if saved:
                about |= {"name": saved.path.name, "path": str(saved.path.absolute()), "seen": saved.seen}
            write_container(self._file.with_suffix(VIEW_SUFFIX), "view", about, job)
            self._writing = None

    def discard(self) -> None:
        """Also cancels a `keep` that is under way, which would bring the files back."""
        if writing := self._writing:
            writing.cancel()
        with self._lock:
            self._kept, self._writing = [], None
            _remove(self._file)


@dataclass(frozen=True)
class Abandoned:
    file: Path
    saved_at: datetime
    name: str = "Unsaved work"
    saved: ProjectFile | None = None  # where it was last saved
    about: State | None = None

    def load(
        self, job: Job | None = None, *, located: Mapping[Path, Path] | None = None, accept_changed: bool = False
    ) -> Project:
        project = load_project(self.file, job, located=located, accept_changed=accept_changed)
        # After a crash between the two writes, the view in the project is the newer one.
        if self.about and self.about.get("runs") == len(project.runs) + project.lost_runs:
            return replace(project, view=self.about["view"])
        return project

    def discard(self) -> None:
        _remove(self.file)


def abandoned(folder: Path) -> list[Abandoned]:
    """The work of processes that ended without discarding it, the newest first."""
    found = []
    for file in folder.glob(f"*-*-*{PROJECT_SUFFIX}"):
        with suppress(OSError, ValueError, OverflowError):
            if not _is_running(*map(int, file.name.split("-")[:2])):
                found.append(_describe(file))
    return sorted(found, key=lambda work: work.saved_at, reverse=True)


def _describe(file: Path) -> Abandoned:
    view = file.with_suffix(VIEW_SUFFIX)
    with suppress(SurecutError):
        about = read_container(view, "view", Job())
        name, path, _ = checked(about, "name", str), checked(about, "path", str), checked(about, "view", dict)
        saved = ProjectFile(Path(path), str(about.get("seen"))) if path else None
        return Abandoned(file, datetime.fromtimestamp(view.stat().st_mtime), name, saved, about)
    return Abandoned(file, datetime.fromtimestamp(file.stat().st_mtime))


def _is_running(process_id: int, began: int) -> bool:
    try:
        process = psutil.Process(process_id)
        return abs(process.create_time() - began) < CLOCK_SLACK_SECONDS and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _remove(file: Path) -> None:
    for path in (file, file.with_suffix(VIEW_SUFFIX)):
        with suppress(OSError):
            path.unlink()
