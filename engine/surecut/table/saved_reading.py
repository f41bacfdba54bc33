"""How a table was read for a run. It is saved with the run, so that later heuristics cannot change what the run saw."""

from collections.abc import Sequence
from dataclasses import dataclass

from surecut.io.notes import Note
from surecut.runtime.state import Damaged, State, checked, checked_items
from surecut.table.roles.assign import ROLES, Column
from surecut.table.schema import Schema
from surecut.table.types import TYPES, Category


@dataclass(frozen=True)
class SavedReading:
    schema: Schema
    columns: dict[str, tuple[str, str]]  # each one's type and role
    notes: tuple[Note, ...] | None
    event_date: str | None = None

    @classmethod
    def restore(cls, state: State) -> "SavedReading":
        """A state may have just the schema and the group's name."""
        schema = Schema.restore(checked(state, "schema", dict))
        used = {field.name: (field.type, "feature") for field in schema.fields}
        used[checked(state["schema"], "label", str)] = (Category.name, "label")
        if "columns" not in state:
            group = {} if state.get("group") is None else {checked(state, "group", str): (Category.name, "group")}
            return cls(schema, group | used, None)
        columns = {
            checked(entry, "name", str): (checked(entry, "type", str), checked(entry, "role", str))
            for entry in checked_items(state, "columns", dict)
        }
        if not all(kind in TYPES and role in ROLES for kind, role in columns.values()):
            raise Damaged("columns")
        if {name for name, (_, role) in columns.items() if role in ("feature", "label")} != used.keys():
            raise Damaged("columns")
        if (event_date := state.get("event_date")) not in (None, *columns):
            raise Damaged("event_date")
        return cls(schema, columns, tuple(map(_restore_note, checked_items(state, "notes", dict))), event_date)


def reading_state(schema: Schema, columns: Sequence[Column], notes: Sequence[Note], event_date: str | None) -> State:
    return {
        "schema": schema.state(),
        "event_date": event_date,
        "columns": [{"name": column.name, "type": column.type, "role": column.role} for column in columns],
        "notes": [{"text": str(note), "kind": note.kind, "column": note.column, "undo": note.undo} for note in notes],
    }


def _restore_note(entry: State) -> Note:
    column, undo = entry.get("column"), entry.get("undo")
    if not isinstance(column, str | None) or not isinstance(undo, dict | None):
        raise Damaged("notes")
    return Note(checked(entry, "text", str), checked(entry, "kind", str), column, undo)
