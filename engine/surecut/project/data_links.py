"""How a project refers to its data, and finds it again after it has moved or changed."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path, PureWindowsPath

from surecut.io.options import ReadOptions
from surecut.project.row_prints import RowPrint, first_rows
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.state import State, checked, optional
from surecut.table.reading import file_hash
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
    rows: int = 0
    row_print: RowPrint | None = None  # format 1 had none

    @classmethod
    def of(cls, table: Table, folder: Path, job: Job) -> "DataLink":
        if table.path is None:
            if table.pasted is None:
                raise SurecutError(f"{table.name} is not in a file, so a project cannot refer to it. Save it first.")
            return cls(table.options, pasted=table.pasted)
        relative, size = "", 0
        with suppress(ValueError):  # it is on another drive
            relative = Path(os.path.relpath(table.path, folder)).as_posix()
        with suppress(OSError):
            size = table.path.stat().st_size
        row_print = RowPrint.of(table, job)
        return cls(table.options, str(table.path), relative, size, table.sha256 or "", None, table.row_count, row_print)

    def state(self) -> State:
        place = {"path": self.path, "relative": self.relative, "size": self.size, "sha256": self.sha256}
        rows = {"rows": self.rows, "row_print": self.row_print and self.row_print.state()}
        return {"options": self.options.to_json(), "pasted": self.pasted, **place, **rows}

    @classmethod
    def restore(cls, state: State) -> "DataLink":
        options = ReadOptions(**checked(state, "options", dict))
        path, relative, sha256 = (checked(state, key, str) for key in ("path", "relative", "sha256"))
        size, pasted = checked(state, "size", int), optional(state, "pasted", str)
        row_print = RowPrint.restore(saved) if (saved := optional(state, "row_print", dict)) else None
        return cls(options, path, relative, size, sha256, pasted, optional(state, "rows", int) or 0, row_print)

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

    def as_it_was(self, now: Table, job: Job) -> Table | None:
        """The rows that were linked to, if the changed file still begins with them."""
        if not 0 < self.rows <= now.row_count:
            return None
        before = replace(first_rows(now, self.rows), sha256=self.sha256)
        if self.row_print:
            return before if self.row_print.matches(before, job) else None
        return before if now.path and self._begins(now.path, job) else None

    def _begins(self, place: Path, job: Job) -> bool:
        """Whether some lines at the start of the file are the very bytes that it had, with or without a line's end."""
        digest = hashlib.sha256()
        with suppress(OSError), place.open("rb") as file:
            for line in file:
                job.check()
                cells = line.rstrip(b"\r\n")
                for part in (cells, line[len(cells) :]):
                    digest.update(part)
                    if digest.hexdigest() == self.sha256:
                        return True
        return False
