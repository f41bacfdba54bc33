"""Each column's role: the user's choice, else the file's declaration, else what is safest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from surecut.io.names import is_positional, key
from surecut.io.notes import Note
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import listed, quoted
from surecut.table.content import ColumnContent
from surecut.table.roles.label import class_problem, is_continuous
from surecut.table.roles.label_guess import guess_label, is_sure
from surecut.table.roles.leaks import Leak, find_leaks
from surecut.table.roles.names import says_id
from surecut.table.roles.outputs import answers_beside, own_outputs
from surecut.table.roles.subjects import group_columns, is_id
from surecut.table.roles.time import date_fields, find_event_date, tracks_time
from surecut.table.types import TYPES, Category, ColumnType, Date, Text

ROLES = ("feature", "label", "id", "group", "ignored")
_MOST_NOTES = 5  # of one kind, each with its undo; more columns share a note

TypeClass = type[ColumnType]
Types = Mapping[str, TypeClass]  # by column


@dataclass(frozen=True)
class Column:
    name: str
    type: str  # the name of its class, to show and to save
    role: str
    missing: int

    @property
    def type_class(self) -> TypeClass:
        return TYPES[self.type]


class Assignment(NamedTuple):
    columns: list[Column]
    notes: list[Note]
    event_date: str | None


def assign_roles(
    contents: Sequence[ColumnContent], types: Types, given: Mapping[str, str], is_sparse: bool, job: Job
) -> Assignment:
    """In a sparse table these columns stand beside the features, and are none themselves."""
    typed = {}
    for content in contents:
        job.check()
        typed[content.name] = content.read_as(types.get(content.name, content.type))
    roles, outputs = dict(given), own_outputs(contents)
    notes = _leave_out({c.name: "added by Surecut when it scored the file" for c in outputs}, roles)

    label = next((content for content in contents if roles.get(content.name) == "label"), None)
    others = [content for content in contents if content.name not in roles]
    if label is None and (label := answers_beside(outputs, others) or guess_label(others)):
        roles[label.name] = "label"
        if not is_sure(label, others):
            text = f"The label is a guess. Check that {quoted(label.name)} is the column to predict."
            notes.append(Note(text, "label", label.name))
    labels = label.categories.codes if label and not class_problem(label, types.get(label.name)) else None
    if label and label.name not in types:
        is_amount = label.type is Date or (labels is None and is_continuous(label))
        typed[label.name] = label.typed if is_amount else label.read_as(Category)

    notes += _find_subjects([c for c in contents if c.name not in roles], contents, types, labels, roles, job)
    if is_sparse:
        roles = dict.fromkeys(typed, "ignored") | roles
    notes += _leave_out(_unusable(typed, roles, job), roles)

    # A date that is no feature may still say when the row arose, but not if it follows from the label.
    dates = [
        name for name in typed if isinstance(typed[name], Date) and roles.get(name) in (None, "feature", "ignored")
    ]
    suspects = {name: typed[name] for name in (*_features(typed, roles), *dates)}
    leaks = list(find_leaks(suspects, label, job)) if label and labels is not None else []
    notes += _note_leaks(leaks, _features(typed, roles), roles)
    dates = [name for name in dates if not any(leak.is_sure and leak.column == name for leak in leaks)]
    event = find_event_date([typed[name].content for name in dates], [c for c in contents if roles.get(c.name) == "id"])
    event_date = event.name if event else None
    notes += _leave_out(_passing(typed, event_date, roles, job), roles)
    for name in (name for name in _features(typed, roles) if name not in types):
        content = typed[name].content
        if content.type is Category and not content.declared_type and content.read_as(Text).is_dirty_category():
            typed[name] = content.read_as(Text)

    columns = [Column(name, one.name, roles.get(name, "feature"), one.gaps.missing) for name, one in typed.items()]
    return Assignment(columns, notes, event_date)


def _features(typed: Mapping[str, ColumnType], roles: Mapping[str, str]) -> list[str]:
    return [name for name in typed if roles.get(name, "feature") == "feature"]


def _find_subjects(
    candidates: Sequence[ColumnContent],
    contents: Sequence[ColumnContent],
    types: Types,
    labels: np.ndarray | None,
    roles: dict[str, str],
    job: Job,
) -> list[Note]:
    ids = set()
    for content in candidates:
        job.check()
        if is_id(content, content is contents[0]):
            ids.add(content.name)
    groups = group_columns(candidates, ids, labels, job)
    for name in (content.name for content in candidates if content not in groups):
        if key(name) == "id" or (name in ids and (name not in types or says_id(name))):
            roles[name] = "id"
    # Splits keep one kind of subject together. The coarsest usually holds the others, as patients hold visits.
    notes = []
    for content in sorted(groups, key=lambda group: group.distinct):
        roles[content.name] = "ignored" if "group" in roles.values() else "group"
        if roles[content.name] == "ignored":
            text = f"Left out {quoted(content.name)}: it marks subjects, which a model could only remember."
            notes.append(Note(text, "left-out", content.name, {"role": "feature"}))
    if len(candidates) == 1 and roles.get(candidates[0].name) == "id" and not says_id(candidates[0].name):
        del roles[candidates[0].name]  # the only column there is must be meant as a feature
    return notes


def _unusable(typed: Mapping[str, ColumnType], roles: Mapping[str, str], job: Job) -> dict[str, str]:
    causes, has_names = {}, not all(map(is_positional, typed))
    for name in (name for name in typed if name not in roles):
        job.check()
        column = typed[name]
        if cause := column.why_unusable():
            causes[name] = cause
        elif column.is_constant:
            causes[name] = "the same value in every row"
        elif has_names and is_positional(name) and column.gaps.missing > len(column.cells) / 2:
            causes[name] = "no name and few values, like remarks beside a table"
    return causes


def _passing(typed: Mapping[str, ColumnType], event: str | None, roles: Mapping[str, str], job: Job) -> dict[str, str]:
    """The features whose values later rows will not have, unless there are no others."""
    features = _features(typed, roles)
    dates = [typed[name].content for name in features if isinstance(typed[name], Date)]
    fields, causes = date_fields(dates, event, roles), {}
    for name in (name for name in features if name not in roles):
        job.check()
        if isinstance(typed[name], Date):
            if name not in fields:
                causes[name] = "later rows will have later dates, and nothing in these recurs"
        elif event and not isinstance(typed[name], Text) and tracks_time(typed[name], typed[event].values()):
            causes[name] = f"the values only follow the date in {quoted(event)}, so later rows will have new ones"
    return causes if len(causes) < len(features) else {}


def _leave_out(causes: Mapping[str, str], roles: dict[str, str]) -> list[Note]:
    by_cause: dict[str, list[str]] = {}
    for name in (name for name in causes if name not in roles):
        roles[name] = "ignored"
        by_cause.setdefault(causes[name], []).append(name)
    notes = []
    for cause, names in by_cause.items():
        if len(names) <= _MOST_NOTES:
            notes += [
                Note(f"Left out {quoted(name)}: {cause}.", "left-out", name, {"role": "feature"}) for name in names
            ]
        else:
            notes.append(
                Note(f"Left out {listed([quoted(name) for name in names], 8)}: {cause}.", "left-out", names[0])
            )
    return notes


def _note_leaks(leaks: Sequence[Leak], features: Sequence[str], roles: dict[str, str]) -> list[Note]:
    """And leave out the sure ones, but for the last feature there is."""
    notes, left = [], set(features)
    for leak in (leak for leak in leaks if leak.column in left):
        name, start = leak.column, f"{quoted(leak.column)} gives the label away"
        if leak.is_sure and name not in roles and len(left) > 1:
            roles[name] = "ignored"
            left.remove(name)
            notes.append(Note(f"{start}, so it is left out: {leak.evidence}.", "leak", name, {"role": "feature"}))
        else:
            text = f"{start}: {leak.evidence}. Ignore it unless it is known before the label is."
            notes.append(Note(text, "leak", name, {"role": "ignored"}))
    if len(notes) > _MOST_NOTES:
        rest, notes = [str(note.column) for note in notes[_MOST_NOTES - 2 :]], notes[: _MOST_NOTES - 2]
        for ending, is_out in ((", and are left out", True), ("", False)):
            if names := [quoted(name) for name in rest if (name not in left) == is_out]:
                notes.append(Note(f"These also give the label away{ending}: {listed(names, 8)}.", "leak"))
    return notes
