"""How a project refers to its data, and finds it again after it has moved or changed."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PureWindowsPath

from surecut.io.options import ReadOptions
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.state import State, checked, optional
from surecut.table.reading import file_hash, read_pasted, read_table
from surecut.table.samples import SAMPLES
from surecut.table.table import Table


class DataProblem(SurecutError):
    """A project's data file is missing or has changed. `avoidable` says whether `accept_changed` would open it."""

    def __init__(self, message: str, path: Path, changed: bool, avoidable: bool) -> None:
        super().__init__(message)
        self.path, self.changed, self.avoidable = path, changed, avoidable


@dataclass(frozen=True)
class DataLink:
    options: ReadOptions
    path: str = ""
    relative: str = ""  # from the project's folder
    size: int = 0
    sha256: str = ""
    pasted: str | None = None  # cells that are in no file are kept in the project

    @classmethod
    def of(cls, table: Table, folder: Path) -> "DataLink":
        if table.path is None:
            if table.pasted is None:
                raise SurecutError(f"{table.name} is not in a file, so a project cannot refer to it. Save it first.")
            return cls(table.options, pasted=table.pasted)
        relative, size = "", 0
        with suppress(ValueError):  # it is on another drive
            relative = Path(os.path.relpath(table.path, folder)).as_posix()
        with suppress(OSError):
            size = table.path.stat().st_size
        return cls(table.options, str(table.path), relative, size, table.sha256 or "")

    def state(self) -> State:
        place = {"path": self.path, "relative": self.relative, "size": self.size, "sha256": self.sha256}
        return {"options": self.options.to_json(), "pasted": self.pasted, **place}

    @classmethod
    def restore(cls, state: State) -> "DataLink":
        options = ReadOptions(**checked(state, "options", dict))
        path, relative, sha256 = (checked(state, key, str) for key in ("path", "relative", "sha256"))
        return cls(options, path, relative, checked(state, "size", int), sha256, optional(state, "pasted", str))

    @property
    def name(self) -> str:
        return PureWindowsPath(self.path).name  # which takes the separators of either system

    def find(self, folder: Path, located: Mapping[Path, Path], job: Job) -> tuple[Path | None, bool]:
        """Where the file is now, and whether it is unchanged. An unchanged copy is preferred."""
        job.report(f"Looking for {self.name}")
        chosen = located.get(Path(self.path))
        places = [chosen] if chosen else [folder / self.relative, Path(self.path), folder / self.name]
        present = [place for place in dict.fromkeys(places) if os.path.isfile(place)]  # noqa: PTH113 - never raises
        for place in chain(present, () if chosen else self._lookalikes(folder)):
            with suppress(OSError):
                if file_hash(place, job) == self.sha256:
                    return Path(os.path.normpath(place)), True
        return (Path(os.path.normpath(present[0])) if present else None), False

    def _lookalikes(self, folder: Path) -> Iterator[Path]:
        """A sample, which moves with the installation, and files that may be this one renamed."""
        yield from (sample.path for sample in SAMPLES if sample.path.name == self.name)
        for parent in {folder, Path(self.path).parent}:
            with suppress(OSError), os.scandir(parent) as entries:
                for entry in entries:
                    with suppress(OSError):
                        if entry.name != self.name and entry.is_file() and entry.stat().st_size == self.size:
                            yield Path(entry.path)

    def read(self, place: Path | None, job: Job) -> Table:
        if self.pasted is not None:
            return read_pasted(self.pasted, self.options, job)
        assert place
        return read_table(place, self.options, job)
