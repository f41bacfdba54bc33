"""The families of a table's rows: its subjects, joined by its copies and near-copies."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pyarrow.compute as pc

from surecut.runtime.jobs import Job
from surecut.table.content import ColumnContent
from surecut.table.related.copies import (
    Variable,
    equal_rows,
    equal_sparse_rows,
    fingerprints,
    mixed,
    sparse_fingerprints,
)
from surecut.table.related.families import (
    are_the_classes,
    family_sizes,
    has_relatives,
    numbered,
    parted,
    representatives,
    united,
)
from surecut.table.related.linkage import near_copies
from surecut.table.related.templates import templated_rows
from surecut.table.roles.assign import Column
from surecut.table.roles.subjects import subject_codes
from surecut.table.spellings import BLANK
from surecut.table.types import Text


@dataclass(frozen=True)
class Relatives:
    families: np.ndarray | None = None  # each row's, from 0
    copies: np.ndarray | None = None  # whether a row repeats an unmarked one of its family, in features and label
    subjects: np.ndarray | None = None  # the families that the group column alone gives
    has_near_copies: bool = False


@dataclass(frozen=True)
class SparseFeatures:
    matrix: Any
    ignored: tuple[int, ...]


def subjects_only(group: ColumnContent | None) -> Relatives:
    """A row that names no subject is one of its own."""
    if group is None:
        return Relatives()
    codes = subject_codes(group).copy()
    alone = codes < 0
    codes[alone] = codes.max() + 1 + np.arange(alone.sum())
    return Relatives(codes, None, codes)


class Finder:
    """Shared by a table and its edits. It keeps each step's last result, which an edit redoes only if it must."""

    def __init__(self) -> None:
        self._last: dict[str, tuple[Hashable, Any]] = {}

    def find(
        self,
        columns: Sequence[Column],
        contents: Mapping[str, ColumnContent],
        sparse: SparseFeatures | None,
        job: Job,
    ) -> Relatives:
        named = {column.role: contents[column.name] for column in columns if column.role in ("group", "label")}
        subjects = subjects_only(named.get("group")).subjects
        features = [column for column in columns if column.role == "feature"]
        if sparse:
            hashes, equal = self._step("copies", sparse.ignored, lambda: _sparse_copies(sparse, job))
            others, has_near_copies = None, False
        elif features:
            hashes, equal = self._step("copies", _key(features), lambda: _copies(features, contents, job))
            clues = [column for column in columns if _is_clue(column, contents[column.name])]
            others, has_near_copies = self._step(
                "others",
                (_key(clues), named.get("group")),
                lambda: _others(clues, contents, (hashes, equal) if clues == features else None, subjects, job),
            )
        else:
            return subjects_only(named.get("group"))

        labels = named["label"].categories.codes if "label" in named else np.full(len(hashes), BLANK)
        if others is not None and has_near_copies and are_the_classes(others, labels):
            others, has_near_copies = None, False
        templated = None
        if message := _message_column(features, contents):
            templated = self._step("templates", message, lambda: templated_rows(message.cells.coded(), job))
            if are_the_classes(templated, labels):
                templated = None
            elif (hashes[representatives(templated)[templated]] != hashes).any():
                has_near_copies = True
        families = subjects
        for more in (others, templated, equal):
            job.check()
            if more is not None and more is not families and has_relatives(more):
                families = more if families is None else united(families, more)
        if families is None or not has_relatives(families):
            return Relatives(subjects=subjects)
        return Relatives(families, _marked_copies(hashes, families, labels), subjects, has_near_copies)

    def _step(self, name: str, key: Hashable, work: Callable[[], Any]) -> Any:
        last = self._last.get(name)
        if last is None or last[0] != key:
            last = self._last[name] = key, work()
        return last[1]


def _key(columns: Sequence[Column]) -> Hashable:
    return tuple((column.name, column.type) for column in columns)


def _message_column(features: Sequence[Column], contents: Mapping[str, ColumnContent]) -> ColumnContent | None:
    """The longest prose. A short title beside it is the same in rows that have nothing else in common."""
    texts = [contents[column.name].read_as(Text) for column in features if column.type_class is Text]
    prose = [text for text in texts if not text.recurring]
    return max(prose, key=lambda text: text.words).content if prose else None


def _is_clue(column: Column, content: ColumnContent) -> bool:
    """Any column but the label may show that rows are related, unless it gives each row a name of its own."""
    if column.role == "id" or column.type_class is Text:
        return column.role != "label" and content.distinct < content.present
    return column.role != "label"


def _variables(columns: Sequence[Column], contents: Mapping[str, ColumnContent]) -> list[Variable]:
    variables = []
    for column in columns:
        content = contents[column.name]
        typed = content.read_as(column.type_class)
        read = _text_ranks(content) if column.type_class is Text else typed.values
        variables.append(Variable(read, typed.is_ordered and column.role not in ("id", "group"), typed.distinct))
    return variables


def _text_ranks(content: ColumnContent) -> Callable[[], np.ndarray]:
    cells = content.cells.coded()
    return cache(lambda: pc.rank(cells.texts, tiebreaker="dense").to_numpy().astype(np.int32)[cells.codes])


def _copies(
    columns: Sequence[Column], contents: Mapping[str, ColumnContent], job: Job
) -> tuple[np.ndarray, np.ndarray]:
    variables = _variables(columns, contents)
    hashes = fingerprints(variables, len(contents[columns[0].name].cells), job)
    return hashes, equal_rows(variables, hashes, job)


def _sparse_copies(sparse: SparseFeatures, job: Job) -> tuple[np.ndarray, np.ndarray]:
    matrix = sparse.matrix
    if sparse.ignored:
        matrix = matrix[:, np.delete(np.arange(matrix.shape[1]), sparse.ignored)]
    hashes = sparse_fingerprints(matrix, job)
    return hashes, equal_sparse_rows(matrix, hashes, job)


def _others(
    clues: Sequence[Column],
    contents: Mapping[str, ColumnContent],
    copies: tuple[np.ndarray, np.ndarray] | None,
    subjects: np.ndarray | None,
    job: Job,
) -> tuple[np.ndarray | None, bool]:
    """The families that all the clues together give, and whether those hold near-copies as well as exact ones."""
    if not clues:
        return None, False
    hashes, equal = copies or _copies(clues, contents, job)
    near = near_copies(_variables(clues, contents), hashes, subjects, job)
    if near is None:
        return equal, False
    are_common = family_sizes(numbered(hashes)) > family_sizes(equal)  # patterns that chance explains stay apart
    return parted(near, np.flatnonzero(are_common)), True


def _marked_copies(hashes: np.ndarray, families: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
    marked = np.ones(len(hashes), bool)
    marked[representatives(numbered(mixed(mixed(hashes.copy(), families), labels)))] = False
    return marked if marked.any() else None
