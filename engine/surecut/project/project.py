"""Project files: a reference to the data, the column choices, the runs, and whatever the window wants back."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from surecut.evaluation.result import RunResult
from surecut.project.data_links import DataLink, DataProblem
from surecut.project.saved_runs import restore_result, result_state
from surecut.runtime.atomic import refuse_to_overwrite
from surecut.runtime.container import blaming, read_container, write_container
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import counted
from surecut.runtime.records import record_state, restore_record
from surecut.runtime.state import Damaged, State, checked
from surecut.table.schema import Schema
from surecut.table.table import Table

__all__ = ["DataProblem", "Project", "SavedRun", "load_project", "save_project"]


@dataclass(frozen=True)
class SavedRun:
    result: RunResult
    table: Table  # as it was for this run
    test_table: Table | None = None


@dataclass(frozen=True)
class Project:
    table: Table
    runs: tuple[SavedRun, ...] = ()
    view: State = field(default_factory=dict)  # the threshold and the like; it comes back unchecked
    test_table: Table | None = None
    notes: tuple[str, ...] = ()  # what opening it found
    lost_runs: int = 0  # left out on opening, as their data has changed; saving over the file would lose them for good

    def tables(self) -> list[Table]:
        """Each once, its own first."""
        of_runs = (table for run in self.runs for table in (run.table, run.test_table))
        return list(dict.fromkeys(filter(None, (self.table, self.test_table, *of_runs))))


@dataclass(frozen=True)
class _SavedTable:
    link: int
    choices: dict[str, dict[str, str]]


@dataclass(frozen=True)
class _SavedRun:
    table: int
    test_table: int | None
    schema: State  # with the next two, how the table was read; a release that reads it otherwise cannot use the run
    rows: int
    group: str | None
    result: State


@dataclass(frozen=True)
class _SavedProject:
    links: tuple[DataLink, ...]
    tables: tuple[_SavedTable, ...]
    test_table: int | None
    runs: tuple[_SavedRun, ...]
    view: State


def save_project(path: str | Path, project: Project, job: Job | None = None) -> None:
    tables, job = project.tables(), job or Job()
    refuse_to_overwrite(path, *(table.path for table in tables))
    links = [DataLink.of(table, Path(path).absolute().parent) for table in tables]
    distinct = tuple(dict.fromkeys(links))

    def place(table: Table | None) -> int | None:
        return tables.index(table) if table else None

    def saved_run(run: SavedRun) -> _SavedRun:
        job.check()
        table, test_table = run.table, run.test_table if run.result.spec.protocol == "file" else None
        reading = table.schema().state(), table.row_count, table.group
        return _SavedRun(tables.index(table), place(test_table), *reading, result_state(run.result, table))

    saved_tables = tuple(map(_SavedTable, map(distinct.index, links), (table.choices() for table in tables)))
    runs = tuple(map(saved_run, project.runs))
    saved = _SavedProject(distinct, saved_tables, place(project.test_table), runs, project.view)
    write_container(path, "project", record_state(saved), job)


def load_project(
    path: str | Path,
    job: Job | None = None,
    *,
    located: Mapping[Path, Path] | None = None,
    accept_changed: bool = False,
) -> Project:
    """Raises DataProblem if a data file is missing or has changed.

    `located` then gives its new place, by the problem's `path`; `accept_changed` leaves out the runs made from it.
    """
    job = job or Job()
    state = read_container(path, "project", job)
    with blaming(path, "project"):
        saved = restore_record(_SavedProject, state)
        main, folder = saved.tables[0].link, Path(path).absolute().parent
        found = [
            (None, True) if link.pasted is not None else link.find(folder, located or {}, job) for link in saved.links
        ]
    notes, files = [], []
    for number, (link, (place, unchanged)) in enumerate(zip(saved.links, found, strict=True)):
        if not unchanged:
            _refuse_unless(accept_changed, Path(path).name, link, place, avoidable=bool(place) or number != main)
            notes.append(f"{link.name} has changed since the project was saved." if place else f"{link.name} is gone.")
        elif place and place != Path(link.path):
            notes.append(f"{link.name} has moved. It was found, unchanged, at {place}.")
    for link, (place, unchanged) in zip(saved.links, found, strict=True):
        files.append(link.read(place, job) if place or unchanged else None)
    with blaming(path, "project"):
        tables = [_with_choices(files[table.link], table.choices, job) for table in saved.tables]
        intact = {n: table for n, table in enumerate(tables) if table and found[saved.tables[n].link][1]}
        if any(not 0 <= (n or 0) < len(tables) for run in saved.runs for n in (run.table, run.test_table)):
            raise Damaged("runs")
        runs = tuple(filter(None, (_restore_run(run, intact, job) for run in saved.runs)))
        if lost := len(saved.runs) - len(runs):
            notes.append(f"Left out {counted(lost, 'run')}, as the data no longer reads as it did. Run again.")
        test_table = None if saved.test_table is None else tables[saved.test_table]
        return Project(checked({"table": tables[0]}, "table", Table), runs, saved.view, test_table, tuple(notes), lost)


def _refuse_unless(accepted: bool, project: str, link: DataLink, place: Path | None, avoidable: bool) -> None:
    if accepted and avoidable:
        return
    if place:
        message = f"{place} has changed since {project} was saved, so the project's runs no longer describe it."
    else:
        message = f"{project} needs the data file {link.name}, which is no longer at {link.path}."
    raise DataProblem(message, Path(link.path), place is not None, avoidable)


def _with_choices(table: Table | None, choices: dict[str, dict[str, str]], job: Job) -> Table | None:
    """A changed file may have lost a column, and keeps the other choices."""
    if table is None or not any(choices.values()):
        return table
    with suppress(SurecutError):
        return table.with_choices(choices, job)
    names = set(table.names)
    return table.with_choices({kind: {n: c for n, c in made.items() if n in names} for kind, made in choices.items()})


def _restore_run(saved: _SavedRun, intact: dict[int, Table], job: Job) -> SavedRun | None:
    job.report("Opening the runs")
    if saved.table not in intact or (saved.test_table is not None and saved.test_table not in intact):
        return None
    table, test_table = intact[saved.table], None if saved.test_table is None else intact[saved.test_table]
    if (Schema.restore(saved.schema), saved.rows, saved.group) != (table.schema(), table.row_count, table.group):
        return None
    return SavedRun(restore_result(saved.result, table, test_table), table, test_table)
