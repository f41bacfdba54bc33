"""A loaded table. It never changes: an edit gives a new table that shares the cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from surecut.io.grid import Grid
from surecut.io.names import key
from surecut.io.notes import Note
from surecut.io.options import ReadOptions
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import listed, quoted
from surecut.runtime.state import State
from surecut.table.content import ColumnContent
from surecut.table.corrections import Corrections, corrected
from surecut.table.features import Features
from surecut.table.matrix import build_features
from surecut.table.related.note import note_of_no_grouping, notes_on
from surecut.table.related.relatives import Finder, Relatives, SparseFeatures, subjects_only
from surecut.table.remarks import describe
from surecut.table.roles.assign import ROLES, Column, assign_roles
from surecut.table.roles.label import class_problem
from surecut.table.saved_reading import SavedReading, reading_state
from surecut.table.schema import Schema
from surecut.table.types import TYPES, ColumnType, Number

__all__ = ["ROLES", "TYPES", "Column", "Table"]


class _Verdict(NamedTuple):
    columns: dict[str, Column]
    notes: tuple[Note, ...]
    relatives: Relatives
    event_date: str | None


@dataclass(frozen=True, eq=False)
class Table:
    grid: Grid
    contents: Mapping[str, ColumnContent]  # by name; the columns of a sparse block have none
    path: Path | None = None
    options: ReadOptions = field(default_factory=ReadOptions)  # as asked for; `grid.options` is as found
    sheets: tuple[str, ...] = ()
    pasted: str | None = None  # the text, if the table came from the clipboard
    sha256: str | None = None  # of the file when it was read
    declared_roles: Mapping[str, str] = field(default_factory=dict)
    chosen_roles: Mapping[str, str] = field(default_factory=dict)
    chosen_types: Mapping[str, str] = field(default_factory=dict)
    is_grouped: bool = True  # whether the splits keep related rows together
    finder: Finder = field(default_factory=Finder)
    saved: SavedReading | None = None  # if set, it stands in for every heuristic
    corrections: Corrections = field(default_factory=Corrections)  # of labels; the cells stay as typed
    only_trains: np.ndarray | None = None  # bool: rows that were picked, and so cannot stand for new rows in a test

    @property
    def name(self) -> str:
        return self.grid.name

    @property
    def row_count(self) -> int:
        return len(self.grid)

    def settled(self, job: Job | None = None) -> "Table":
        """Work out the types, roles and notes now, so that looking at them costs nothing later."""
        if "_verdict" not in self.__dict__:
            self.__dict__["_verdict"] = self._judge(job or Job())
        return self

    @cached_property
    def _verdict(self) -> _Verdict:
        return self._judge(Job())

    def _judge(self, job: Job) -> _Verdict:
        if self.saved:
            return self._saved_verdict(self.saved)
        taken = {"label", "group"} & set(self.chosen_roles.values())
        given = {name: role for name, role in self.declared_roles.items() if role not in taken} | {**self.chosen_roles}
        dense = {name: role for name, role in given.items() if name in self.contents}
        contents = list(self.contents.values())
        columns, notes, event_date = assign_roles(contents, self._types, dense, bool(self.grid.sparse), job)
        group = next((column.name for column in columns if column.role == "group"), None)
        if self.is_grouped:
            relatives = self.finder.find(columns, self.contents, self._sparse_features(), job)
            notes += notes_on(relatives, group)
        else:
            relatives = Relatives()
            columns = [replace(column, role="ignored") if column.name == group else column for column in columns]
            notes.append(note_of_no_grouping(group))
        notes += describe(self.grid, columns, self.contents)
        notes.sort(key=lambda note: not note.is_warning)
        return _Verdict({column.name: column for column in columns}, (*notes, *self.grid.notes), relatives, event_date)

    def _sparse_features(self) -> SparseFeatures | None:
        if not self.grid.sparse:
            return None
        ignored = [name for name, role in self.chosen_roles.items() if role != "feature" and name not in self.contents]
        return SparseFeatures(self.grid.sparse.matrix, tuple(sorted(self._places[name] for name in ignored)))

    @property
    def _types(self) -> dict[str, type[ColumnType]]:
        return {name: TYPES[kind] for name, kind in self.chosen_types.items()}

    def _saved_verdict(self, saved: SavedReading) -> _Verdict:
        columns = {}
        for name, content in self.contents.items():
            kind, role = saved.columns[name]
            columns[name] = Column(name, kind, role, content.read_as(TYPES[kind]).gaps.missing)
        group = next((name for name, column in columns.items() if column.role == "group"), None)
        relatives = subjects_only(self.contents[group] if group else None)
        if saved.notes is not None:
            return _Verdict(columns, saved.notes, relatives, saved.event_date)
        remarks = describe(self.grid, list(columns.values()), self.contents)
        return _Verdict(columns, (*notes_on(relatives, group), *remarks, *self.grid.notes), relatives, None)

    def reading(self) -> State:
        """The schema, every column's type and role, and the notes, as plain JSON."""
        return reading_state(self.schema(), list(self._verdict.columns.values()), self.notes, self.event_date)

    def as_read(self, reading: State) -> "Table":
        """The same cells, read exactly as they were when `reading()` was saved. An edit brings the heuristics back."""
        saved = SavedReading.restore(reading)
        if lacking := [quoted(name) for name in saved.columns if name not in self.contents]:
            raise SurecutError(f"{self.name} lacks {listed(lacking, 8)}, which it had when the run was made.")
        if bool(saved.schema.sparse) != bool(self.grid.sparse):
            raise SurecutError(f"{self.name} does not have the columns that it had when the run was made.")
        others = [self.column(name) for name in self.contents if name not in saved.columns]
        unused = {column.name: (column.type, "id" if column.role == "id" else "ignored") for column in others}
        roles = {name: role for name, role in self.chosen_roles.items() if name in self.contents}
        if sparse := saved.schema.sparse:
            roles |= {self.names[place]: "ignored" for place in sparse.ignored if place < len(self.names)}
        return replace(self, saved=replace(saved, columns=saved.columns | unused), chosen_roles=roles)

    @property
    def notes(self) -> tuple[Note, ...]:
        return self._verdict.notes

    @cached_property
    def names(self) -> tuple[str, ...]:
        return (*(self.grid.sparse.all_names() if self.grid.sparse else ()), *self.grid.names)

    @cached_property
    def columns(self) -> Sequence[Column]:
        return _Columns(self) if self.grid.sparse else tuple(self._verdict.columns.values())

    def column(self, name: str) -> Column:
        """The column of this name, whatever its letter case and spacing."""
        return self._column(self._exact(name))

    def _column(self, name: str) -> Column:
        return self._verdict.columns.get(name) or Column(name, Number.name, self.chosen_roles.get(name, "feature"), 0)

    def _exact(self, name: str) -> str:
        if name in self.contents or name in self.names:
            return name
        names = self.names[-5000:]
        if len(same := [other for other in names if key(other) == key(name)]) == 1:
            return same[0]
        close = get_close_matches(name, names, 3)
        hint = f"Did you mean {quoted(close[0])}?" if close else f"It has {listed([quoted(n) for n in names], 12)}."
        raise SurecutError(f"{self.name} has no column {quoted(name)}. {hint}")

    def _first(self, role: str) -> str | None:
        return next((column.name for column in self._verdict.columns.values() if column.role == role), None)

    @property
    def label(self) -> str | None:
        return self._first("label")

    @property
    def label_is_guess(self) -> bool:
        """Whether the user should confirm the label: nobody chose it, and its name does not settle it."""
        return any(note.kind == "label" for note in self.notes)

    @property
    def event_date(self) -> str | None:
        """The column that says when each row arose, whether or not it is a feature. Some rows may lack the date."""
        return self._verdict.event_date

    @property
    def group(self) -> str | None:
        return self._first("group")

    @property
    def id_column(self) -> str | None:
        return self._first("id") or self.group

    def with_label(self, name: str) -> "Table":
        return self.with_role(name, "label")

    def with_role(self, name: str, role: str) -> "Table":
        return self.with_choices({"roles": {name: role}})

    def with_type(self, name: str, type: str) -> "Table":
        return self.with_choices({"types": {name: type}})

    def choices(self) -> dict[str, dict[str, str]]:
        """What the user has set. Everything else follows from the file."""
        splits = {} if self.is_grouped else {"splits": {"group": "off"}}
        corrections = {"corrections": self.corrections.as_choice()} if self.corrections.labels else {}
        return {"roles": dict(self.chosen_roles), "types": dict(self.chosen_types), **splits, **corrections}

    def with_choices(self, choices: Mapping[str, Any], job: Job | None = None) -> "Table":
        """These choices on top of the present ones."""
        roles, types = dict(self.chosen_roles), dict(self.chosen_types)
        for name, role in choices.get("roles", {}).items():
            name = self._editable(name, role, ROLES, ("feature", "ignored"))
            if role == "feature" and self.grid.sparse and name in self.contents:
                raise SurecutError(f"{quoted(name)} cannot be a feature, as it is not one of the sparse columns.")
            if role in ("label", "group"):
                roles = {other: had for other, had in roles.items() if had != role}
            roles[name] = role
        for name, kind in choices.get("types", {}).items():
            types[self._editable(name, kind, sorted(TYPES), (Number.name,))] = kind
        is_grouped = self.is_grouped or "group" in choices.get("roles", {}).values()
        if grouping := choices.get("splits", {}).get("group"):
            is_grouped = grouping != "off"
        corrections = self.corrections
        if "corrections" in choices:
            corrections = Corrections.of_choice(choices["corrections"], self.row_count)
        edited = replace(self, chosen_roles=roles, chosen_types=types, is_grouped=is_grouped, corrections=corrections)
        return replace(edited, saved=None).settled(job)

    def with_corrected_labels(self, labels: Mapping[int, str]) -> "Table":
        """These rows' labels in place of any earlier corrections to them. Nothing is worked out again."""
        assert self.label
        given = self.corrections.labels | {(self.label, row): name for row, name in labels.items()}
        typed = dict(zip(labels, self.text(list(labels), [self.label]), strict=True))
        kept = {(column, row): name for (column, row), name in given.items() if typed.get(row) != [name]}
        table = replace(self, corrections=Corrections(kept))
        table.__dict__["_verdict"] = self._verdict
        return table

    def _editable(self, name: str, value: str, allowed: Sequence[str], if_sparse: Sequence[str]) -> str:
        name = self._exact(name)
        allowed = allowed if name in self.contents else if_sparse
        if value not in allowed:
            raise SurecutError(f"{quoted(name)} cannot be set to {quoted(str(value))}; use {' or '.join(allowed)}.")
        return name

    @cached_property
    def _features(self) -> tuple[Features, Schema]:
        if self.saved:
            used = [name for name, (_, role) in self.saved.columns.items() if role == "feature"]
            grid = replace(self.grid, names=tuple(used), cells=tuple(self.contents[name].cells for name in used))
            return replace(self.saved.schema, unnamed=0).apply(grid).features, self.saved.schema
        ignored = {name for name, role in self.chosen_roles.items() if role != "feature"}
        return build_features(self.grid, list(self._verdict.columns.values()), self.contents, ignored, self.event_date)

    def features(self) -> Features:
        return self._features[0]

    def schema(self) -> Schema:
        return replace(self._features[1], label=self.label, classes=self.labels()[1])

    def labels(self) -> tuple[np.ndarray, tuple[str, ...]]:
        """Each row's class, or -1, and the classes' names."""
        if self.label is None:
            raise SurecutError(f"{self.name}: no column is the label. Choose the one to predict.")
        if self.saved:
            return self._saved_labels, self.saved.schema.classes
        content = self._label_content
        if problem := class_problem(content, self._types.get(self.label)):
            raise SurecutError(f"{self.name}: {problem}.")
        return content.categories.codes, tuple(content.categories.names.to_pylist())

    @cached_property
    def _label_content(self) -> ColumnContent:
        assert self.label
        return corrected(self.contents[self.label], self.corrections)

    @cached_property
    def _saved_labels(self) -> np.ndarray:
        assert self.saved and self.label
        return np.maximum(self.saved.schema.class_codes(self._label_content.cells), -1)

    def groups(self) -> np.ndarray | None:
        """Each row's family, from 0: its subject's rows, its copies and its near-copies. None if no row has any."""
        return self._verdict.relatives.families

    def copies(self) -> np.ndarray | None:
        """Whether each row repeats an unmarked row of its family, in features and label. None if no row does."""
        return self._verdict.relatives.copies

    def numbers(self, name: str) -> np.ndarray:
        """A column as floats, NaN where it is blank: its numbers, its dates in days, or its categories' codes."""
        column = self.column(name)
        if column.name in self.contents:
            return self.contents[column.name].read_as(column.type_class).values()
        assert self.grid.sparse
        return self.grid.sparse.matrix[:, [self.names.index(column.name)]].toarray().ravel()

    def ids(self, rows: Sequence[int] | np.ndarray) -> list[str]:
        """What to call these rows: the ID column as typed, or else their numbers from 1."""
        rows = np.asarray(rows, np.int64)
        if self.id_column is None:
            return list(map(str, (rows + 1).tolist()))
        return self.contents[self.id_column].cells.text(rows).to_pylist()

    def text(self, rows: Sequence[int] | np.ndarray, columns: Sequence[str] | None = None) -> list[list[str]]:
        """These rows' cells, as typed."""
        rows = np.asarray(rows, np.int64)
        names = self.names if columns is None else columns
        cells = {name: self.contents[name].cells.text(rows).to_pylist() for name in names if name in self.contents}
        if others := [name for name in names if name not in cells]:
            places = [self._places[name] for name in others]
            assert self.grid.sparse
            for name, values in zip(others, self.grid.sparse.matrix[rows][:, places].toarray().T.tolist(), strict=True):
                cells[name] = [repr(value).removesuffix(".0") for value in values]
        return [[cells[name][i] for name in names] for i in range(len(rows))]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}


class _Columns(Sequence[Column]):
    """A sparse table's columns, made when asked for, as there may be a million."""

    def __init__(self, table: Table) -> None:
        self._table = table

    def __len__(self) -> int:
        return len(self._table.names)

    def __getitem__(self, index: Any) -> Any:
        names = self._table.names[index]
        return self._table._column(names) if isinstance(names, str) else [self._table._column(n) for n in names]
