"""Each column's role: the user's choice, else the file's declaration, else what is safest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from surecut.io.names import is_positional, key, label_rank
from surecut.io.notes import Note
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import listed, quoted
from surecut.table.content import ColumnContent
from surecut.table.roles import leaks
from surecut.table.roles.label import class_problem, guess_label, is_continuous
from surecut.table.roles.names import is_akin, says_id
from surecut.table.roles.subjects import is_group, is_id
from surecut.table.types import TYPES, Category, ColumnType, Date

ROLES = ("feature", "label", "id", "group", "ignored")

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


def assign_roles(
    contents: Sequence[ColumnContent], types: Types, given: Mapping[str, str], is_sparse: bool, job: Job
) -> tuple[list[Column], list[Note]]:
    """In a sparse table these columns stand beside the features, and are none themselves."""
    kinds = {}
    for content in contents:
        job.check()
        kinds[content.name] = types.get(content.name, content.type)
    roles, notes = dict(given), list[Note]()

    label = next((content for content in contents if roles.get(content.name) == "label"), None)
    if label is None and (label := guess_label([content for content in contents if content.name not in roles])):
        roles[label.name] = "label"
        if label_rank(label.name) is None and label is not contents[-1]:
            text = f"The label is a guess: {quoted(label.name)} is the last column that could hold classes."
            notes.append(Note(text, "label", label.name))
    labels = None
    if label and not class_problem(label, types.get(label.name)):
        labels = label.categories.codes
    if (
        label
        and label.name not in types
        and label.type is not Date
        and (labels is not None or not is_continuous(label))
    ):
        kinds[label.name] = Category

    open_columns = [content for content in contents if content.name not in roles]
    notes += _find_subjects(open_columns, contents, types, labels, roles, job)
    if is_sparse:
        roles = dict.fromkeys(kinds, "ignored") | roles
    notes += _leave_out_unusable([content for content in open_columns if content.name not in roles], kinds, roles)
    if label and labels is not None:
        features = [content for content in contents if roles.get(content.name, "feature") == "feature"]
        notes += _find_leaks(features, label, kinds, roles, job)

    columns = []
    for content in contents:
        job.check()
        kind = kinds[content.name]
        columns.append(
            Column(content.name, kind.name, roles.get(content.name, "feature"), content.read_as(kind).gaps.missing)
        )
    return columns, notes


def _find_subjects(
    candidates: Sequence[ColumnContent],
    contents: Sequence[ColumnContent],
    types: Types,
    labels: np.ndarray | None,
    roles: dict[str, str],
    job: Job,
) -> list[Note]:
    groups = []
    for content in candidates:
        job.check()
        numbered = is_id(content, content is contents[0])
        if is_group(content, numbered, labels, candidates):
            groups.append(content)
        elif key(content.name) == "id" or (numbered and (content.name not in types or says_id(content.name))):
            roles[content.name] = "id"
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


def _leave_out_unusable(contents: Sequence[ColumnContent], kinds: Types, roles: dict[str, str]) -> list[Note]:
    causes: dict[str, list[str]] = {}
    has_names = not all(map(is_positional, kinds))
    for content in contents:
        cause = content.read_as(kinds[content.name]).why_unusable()
        if not cause and has_names and is_positional(content.name) and content.present < len(content.cells) / 2:
            cause = "no name and few values, like remarks beside a table"
        if cause:
            roles[content.name] = "ignored"
            causes.setdefault(cause, []).append(content.name)
    return [
        Note(f"Left out {listed([quoted(name) for name in names], 8)}: {cause}.", "left-out", names[0])
        for cause, names in causes.items()
    ]


def _find_leaks(
    features: Sequence[ColumnContent], label: ColumnContent, kinds: Types, roles: dict[str, str], job: Job
) -> list[Note]:
    rows = leaks.rows_to_check(label.categories.codes, len(features))
    labels, classes = label.categories.codes[rows], label.categories.names.to_pylist()
    marks = {content.name: leaks.class_marked(content, rows, labels) for content in features if len(classes) > 2}
    is_spelled_out = len(set(marks.values()) - {None}) >= max(2, len(classes) // 2)
    notes, left = [], len(features)
    for content in features:
        job.check()
        name, is_sure = content.name, True
        # No measurement is missing for just one class or restates the label, so these are safe to leave out unasked.
        if is_spelled_out and (code := marks[name]) is not None:
            evidence: str | None = f"it marks exactly the rows of the class {quoted(classes[code])}"
        elif not (evidence := leaks.given_away_by_blanks(content, rows, labels, classes)):
            evidence = leaks.given_away_by_values(content, kinds[name], rows, labels)
            is_sure = label_rank(name) == 0 or (is_akin(name, label.name) and content.distinct == len(classes))
        if evidence and is_sure and name not in roles and left > 1:
            roles[name], left = "ignored", left - 1
            text = f"{quoted(name)} gives the label away, so it is left out: {evidence}."
            notes.append(Note(text, "leak", name, {"role": "feature"}))
        elif evidence:
            text = f"{quoted(name)} gives the label away: {evidence}. Ignore it unless it is known before the label is."
            notes.append(Note(text, "leak", name, {"role": "ignored"}))
    if len(notes) > 5:
        rest, notes = [str(note.column) for note in notes[3:]], notes[:3]
        for ending, is_out in ((", and are left out", True), ("", False)):
            if names := [quoted(name) for name in rest if (roles.get(name) == "ignored") == is_out]:
                notes.append(Note(f"These also give the label away{ending}: {listed(names, 8)}.", "leak"))
    return notes
