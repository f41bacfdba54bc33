"""Project files: a reference to the data, the column choices, the runs, and whatever the window wants back."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from surecut.evaluation.result import RunResult
from surecut.io.options import ReadOptions
from surecut.project.data_links import DataLink, DataProblem
from surecut.project.saved_runs import restore_result, result_state
from surecut.runtime.atomic import refuse_to_overwrite
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import counted
from surecut.runtime.state import Damaged, State, checked, checked_items, optional
from surecut.storage.container import blaming, read_container, write_container
from surecut.table.reading import read_pasted, read_table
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


def save_project(path: str | Path, project: Project, job: Job | None = None) -> None:
    tables, job = project.tables(), job or Job()
    refuse_to_overwrite(path, *(table.path for table in tables))
    links = [DataLink.of(table, Path(path).absolute().parent, job) for table in tables]
    distinct = tuple(dict.fromkeys(links))

    def place(table: Table | None) -> int | None:
        return tables.index(table) if table else None

    def run_state(run: SavedRun) -> State:
        job.check()
        return {
            "table": place(run.table),
            "test_table": place(run.test_table if run.result.spec.protocol == "file" else None),
            "reading": run.table.reading(),
            "rows": run.table.row_count,
            "result": result_state(run.result, run.table),
        }

    state = {
        "links": [link.state() for link in distinct],
        "tables": [
            {"link": distinct.index(link), "choices": table.choices(), "label": table.label}
            for link, table in zip(links, tables, strict=True)
        ],
        "test_table": place(project.test_table),
        "runs": [run_state(run) for run in project.runs],
        "view": project.view,
    }
    write_container(path, "project", state, job)


def load_project(
    path: str | Path,
    job: Job | None = None,
    *,
    located: Mapping[Path, Path] | None = None,
    accept_changed: bool = False,
) -> Project:
    """Raises DataProblem if a data file is missing or has changed, other than by gaining rows at its end.

    `located` then gives its new place, by the problem's `path`; `accept_changed` leaves out the runs made from it.
    """
    job = job or Job()
    state = read_container(path, "project", job)
    with blaming(path, "project"):
        links = [DataLink.restore(link) for link in checked_items(state, "links", dict)]
        saved_tables, saved_runs = checked_items(state, "tables", dict), checked_items(state, "runs", dict)
        main, folder = saved_tables[0]["link"], Path(path).absolute().parent
        found = [(None, True) if link.pasted is not None else link.find(folder, located or {}, job) for link in links]
    read = cache(lambda place, options: read_table(place, options, job))
    notes, files = [], []
    for number, (link, (place, unchanged)) in enumerate(zip(links, found, strict=True)):
        files.append(file := _open(link, place, unchanged, read, job))
        if file.before is None:
            _refuse_unless(accept_changed, Path(path).name, link, place, avoidable=bool(place) or number != main)
        notes += _news_of(link, place, file)
    with blaming(path, "project"):

        @cache
        def chosen(table: Table | None, number: int) -> Table | None:
            saved = saved_tables[number]
            return _as_chosen(table, saved, files[saved["link"]].before is not None, job)

        def now(number: int) -> Table | None:
            return chosen(files[saved_tables[number]["link"]].now, number)

        def intact(number: int) -> Table | None:
            return chosen(files[saved_tables[number]["link"]].before, number)

        runs = tuple(filter(None, (_restore_run(run, intact, job) for run in saved_runs)))
        if lost := len(saved_runs) - len(runs):
            notes.append(f"Left out {counted(lost, 'run')}, as the data is no longer what it was. Run again.")
        if (table := now(0)) is None:
            raise Damaged("tables")
        test_table = None if state["test_table"] is None else now(state["test_table"])
        return Project(table, runs, checked(state, "view", dict), test_table, tuple(dict.fromkeys(notes)), lost)


class _File(NamedTuple):
    now: Table | None
    before: Table | None  # the rows that the project was saved with, if the file still has them


def _open(
    link: DataLink, place: Path | None, unchanged: bool, read: Callable[[Path, ReadOptions], Table], job: Job
) -> _File:
    if place is None:
        pasted = None if link.pasted is None else read_pasted(link.pasted, link.options, job)
        return _File(pasted, pasted)
    try:
        now = read(place, link.options)
    except SurecutError as error:
        if unchanged:
            raise
        message = f"{place} has changed since the project was saved. {error}"
        raise DataProblem(message, Path(link.path), changed=True, avoidable=False) from None
    return _File(now, now if unchanged else link.as_it_was(now, job))


def _news_of(link: DataLink, place: Path | None, file: _File) -> list[str]:
    if file.now is None:
        return [f"{link.name} is gone."]
    if file.before is None:
        return [f"{link.name} has changed since the project was saved."]
    if gained := file.now.row_count - file.before.row_count:
        earlier = f"Earlier runs describe its first {counted(link.rows, 'row')}"
        return [f"{link.name} has gained {counted(gained, 'row')}. {earlier}; a new run learns from all."]
    if place and place != Path(link.path):
        return [f"{link.name} has moved. It was found, unchanged, at {place}."]
    return []


def _refuse_unless(accepted: bool, project: str, link: DataLink, place: Path | None, avoidable: bool) -> None:
    if accepted and avoidable:
        return
    if place:
        message = f"{place} has changed since {project} was saved, so the project's runs no longer describe it."
    else:
        message = f"{project} needs the data file {link.name}, which is no longer at {link.path}."
    raise DataProblem(message, Path(link.path), place is not None, avoidable)


def _as_chosen(table: Table | None, saved: State, same_rows: bool, job: Job) -> Table | None:
    """A changed file may have lost a column, and keeps the other choices. A label that was guessed stays the label."""
    if table is None:
        return None
    choices, names = checked(saved, "choices", dict), set(table.names)
    by_column = {
        kind: {name: made for name, made in choices[kind].items() if name in names} for kind in ("roles", "types")
    }
    if not same_rows:
        by_column["corrections"] = {}
    if any((choices | by_column).values()):
        table = table.with_choices(choices | by_column, job)
    label = optional(saved, "label", str)
    return table.with_choices({"roles": {label: "label"}}, job) if label in names and label != table.label else table


def _restore_run(saved: State, intact: Callable[[int], Table | None], job: Job) -> SavedRun | None:
    """A run reads its table by its own saved types and roles, whatever Surecut would make of the columns today."""
    job.report("Opening the runs")
    table, tested = intact(checked(saved, "table", int)), optional(saved, "test_table", int)
    test_table = None if tested is None else intact(tested)
    if table is None or (tested is not None and test_table is None) or table.row_count != checked(saved, "rows", int):
        return None
    reading = checked(saved, "reading", dict)
    if not _reads_as(table, reading):
        table = table.as_read(reading)
    return SavedRun(restore_result(checked(saved, "result", dict), table, test_table), table, test_table)


def _reads_as(table: Table, reading: State) -> bool:
    """Then its runs can share its features."""
    with suppress(SurecutError):
        return table.reading() == reading
    return False
