"""A project's file as one window last saw it, so that saving never discards what another has saved since."""

import zipfile
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from surecut.project.project import Project, save_project
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job


class ChangedOnDisk(SurecutError):
    pass


@dataclass
class ProjectFile:
    path: Path
    seen: str  # the fingerprint of the version that was opened or last saved

    @classmethod
    def as_it_is(cls, path: Path) -> "ProjectFile":
        """Call before reading the file: a save in between then counts as a change."""
        return cls(path, _fingerprint(path))

    def save(self, project: Project, job: Job, replace_changes: bool = False) -> None:
        if not replace_changes and self.path.is_file() and _fingerprint(self.path) != self.seen:
            raise ChangedOnDisk(f"{self.path.name} has been changed since this window opened or saved it.")
        save_project(self.path, project, job)
        self.seen = _fingerprint(self.path)


def _fingerprint(path: Path) -> str:
    """From the checksums in the zip's index, so a large file is not read, and a new date alone is no change."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [(member.filename, member.file_size, member.CRC) for member in archive.infolist()]
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return "unreadable"
    return sha256(repr(members).encode()).hexdigest()
