"""What a project file holds, read from the file alone: its data may have changed or be gone."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from surecut.evaluation.curves import Curve
from surecut.evaluation.spec import RunSpec
from surecut.model.fitted import restore_classifier
from surecut.project.data_links import DataLink
from surecut.project.saved_runs import restore_figures, saved_classifiers
from surecut.promise.promise import Promise
from surecut.runtime.jobs import Job
from surecut.runtime.state import State, checked, checked_items, optional
from surecut.storage.container import blaming, read_container
from surecut.table.schema import Schema


@dataclass(frozen=True)
class DataFile:
    name: str
    path: str | None  # where it was found, or else where it was; None for pasted cells
    sha256: str | None
    status: Literal["unchanged", "changed", "missing", "pasted"]


@dataclass(frozen=True)
class RunContents:
    data: DataFile
    schema: Schema
    spec: RunSpec
    curve: Curve  # of its first confidence
    promise: Promise | None  # for the goal that it was run with; None if no rows were there to check one
    holds_rows: bool


@dataclass(frozen=True)
class ProjectContents:
    label: str | None
    data_files: tuple[DataFile, ...]
    runs: tuple[RunContents, ...]

    @property
    def holds_rows(self) -> bool:
        return any(run.holds_rows for run in self.runs) or any(file.status == "pasted" for file in self.data_files)


def project_contents(path: Path, job: Job) -> ProjectContents:
    state = read_container(path, "project", job)
    with blaming(path, "project"):
        links = map(DataLink.restore, checked_items(state, "links", dict))
        files = [_data_file(link, path.absolute().parent, job) for link in links]
        tables = checked_items(state, "tables", dict)
        runs = tuple(_run(run, files[tables[run["table"]]["link"]]) for run in checked_items(state, "runs", dict))
        return ProjectContents(optional(tables[0], "label", str), tuple(dict.fromkeys(files)), runs)


def _data_file(link: DataLink, folder: Path, job: Job) -> DataFile:
    if link.pasted is not None:
        return DataFile("Pasted cells", None, None, "pasted")
    place, unchanged = link.find(folder, {}, job)
    if place is None:
        return DataFile(link.name, link.path, link.sha256, "missing")
    return DataFile(link.name, str(place), link.sha256, "unchanged" if unchanged else "changed")


def _run(saved: State, data: DataFile) -> RunContents:
    schema, result = Schema.restore(checked(saved, "reading", dict)["schema"]), checked(saved, "result", dict)
    spec, curve, promise = restore_figures(result, checked(saved, "rows", int))
    classifiers = (restore_classifier(each, spec.algorithm, schema)[0] for each in saved_classifiers(result))
    return RunContents(data, schema, spec, curve, promise, any(each.holds_rows for each in classifiers))
