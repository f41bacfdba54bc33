"""What a model remembers of its training table, so that it reads other rows in the same way."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np

from surecut.io import limits
from surecut.io.cells import Cells, NumberCells
from surecut.io.frames import grid_of_frame
from surecut.io.grid import Grid, SparseBlock
from surecut.io.names import is_numbered, is_positional, key, positional
from surecut.io.options import CLEAN_UPS
from surecut.runtime.batches import CACHED_CELLS, batch_rows, batches
from surecut.runtime.errors import SurecutError
from surecut.runtime.phrases import counted, listed, quoted
from surecut.runtime.state import Damaged, State, checked, checked_items
from surecut.runtime.threads import for_chunks
from surecut.table.faults import Cause, Faults
from surecut.table.features import Features, Matrix
from surecut.table.messages import Messages
from surecut.table.spellings import BLANK, Vocabulary
from surecut.table.types import TYPES, Field
from surecut.table.types.number_field import NumberField
from surecut.table.types.text import TextField

_FEWEST_BLOCK_ROWS = 4096  # in a wide table, shorter blocks would spend their time in Python


@dataclass(frozen=True)
class SparseFields:
    width: int
    first_index: int
    names: tuple[str, ...]  # none where the file only numbers its columns
    ignored: tuple[int, ...]

    def aligned(self, block: SparseBlock) -> tuple[Matrix, Sequence[str]]:
        """The block with the training columns, and the names of those that it lacks."""
        from scipy.sparse import csr_array

        matrix = block.matrix
        if self.names and block.names and tuple(block.names) != self.names:
            places = {name: place for place, name in enumerate(block.names)}
            if lacking := [name for name in self.names if name not in places]:
                return None, lacking
            matrix = matrix[:, [places[name] for name in self.names]]
            matrix.sort_indices()
        elif (shift := self._shift(block)) or matrix.shape[1] != self.width:
            # A column that training never had was zero in every training row, so it says nothing of the class.
            shape = (matrix.shape[0], max(self.width, matrix.shape[1]) + 2)
            matrix = csr_array((matrix.data, matrix.indices + shift + 1, matrix.indptr), shape)[:, 1 : self.width + 1]
        return (matrix[:, np.delete(np.arange(self.width), self.ignored)] if self.ignored else matrix), ()

    def _shift(self, block: SparseBlock) -> int:
        """A file's columns go by their numbers, and an array's by their places."""
        if block.is_numbered:
            return block.first_index - self.first_index
        # An array of a file that counts from 1 may have been loaded with an empty column 0.
        is_padded = self.first_index == 1 and block.matrix.shape[1] == self.width + 1 and block.matrix.indices.all()
        return -1 if is_padded else 0

    def feature_names(self) -> tuple[str, ...]:
        names, ignored = self.names or [f"x{j + self.first_index}" for j in range(self.width)], set(self.ignored)
        return tuple(name for place, name in enumerate(names) if place not in ignored)


@dataclass(frozen=True)
class Applied:
    features: Features
    labels: np.ndarray | None  # int32: -1 for none, -2 for a class that training never saw
    faults: tuple[Faults, ...]  # in the order of the fields; a row may be in several
    empty: np.ndarray  # bool: rows with nothing in any column that the model reads
    asides: Mapping[int, str]  # rows that hold no data, each with what it is instead


@dataclass(frozen=True)
class Schema:
    fields: tuple[Field, ...]
    label: str | None = None
    classes: tuple[str, ...] = ()
    sparse: SparseFields | None = None
    decimal: str | None = None  # these two settle what a new file leaves open
    day_first: bool | None = None
    keep: tuple[str, ...] = ()
    unnamed: int = 0  # how many columns the training file had, if it had no header

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        if self.sparse:
            return self.sparse.feature_names()
        return tuple(name for field in self.fields for name in field.feature_names)

    @cached_property
    def _field_of(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields for _ in field.feature_names)

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """The table's column behind each feature."""
        return self.feature_names if self.sparse else tuple(field.name for field in self._field_of)

    @cached_property
    def levels(self) -> np.ndarray:
        if self.sparse:
            return np.zeros(self.sparse.width - len(self.sparse.ignored), np.int64)
        return np.array([field.levels for field in self._field_of], np.int64)

    @cached_property
    def texts(self) -> dict[int, TextField]:
        """The text columns, by their place among the features."""
        return {place: field for place, field in enumerate(self._field_of) if isinstance(field, TextField)}

    def describe(self, feature: int, value: float) -> str:
        """A feature's value as a person would write it: a number, a date or a category's name."""
        if self.sparse:
            return NumberField("").describe(value)
        field = self._field_of[feature]
        return field.describe(value, feature - self.sources.index(field.name))

    def vocabulary(self, feature: int) -> tuple[str, ...]:
        return () if self.sparse else self._field_of[feature].vocabulary

    def matrix(self, values_of: Callable[[slice], Mapping[str, np.ndarray]], rows: int) -> np.ndarray:
        """The features, from each field's values. They are filled in blocks, so that transposing stays in the cache."""
        matrix = np.empty((rows, len(self.feature_names)))
        step = max(batch_rows(matrix.shape[1], CACHED_CELLS), _FEWEST_BLOCK_ROWS)

        def fill(first: int, last: int) -> None:
            for batch in batches(last - first, step):
                block = slice(first + batch.start, first + batch.stop)
                values = values_of(block)
                matrix[block] = np.array([column for field in self.fields for column in field.features(values)]).T

        for_chunks(fill, rows, least=step)
        return matrix

    def features(self, matrix: Matrix, messages: Mapping[str, Messages] | None = None) -> Features:
        texts = {place: messages[field.name] for place, field in self.texts.items()} if messages else {}
        return Features(matrix, self.feature_names, self.levels, np.arange(matrix.shape[0]), texts)

    def apply(self, rows: Any) -> Applied:
        """Read a Table, a chunk or a DataFrame as the training table was read."""
        grid = rows if isinstance(rows, Grid) else getattr(rows, "grid", None)
        if not isinstance(grid, Grid):
            grid = grid_of_frame(rows)
        if self.unnamed and is_numbered(grid.names):
            grid = replace(grid, names=self._names_by_place(grid))
        if self.sparse:
            matrix, faults, empty = self._sparse_matrix(grid)
            features = self.features(matrix)
        else:
            features, faults, empty = self._dense_features(_made_dense(grid, self.sources) if grid.sparse else grid)
        label = _find(grid.names, [self.label] if self.label else []).get(self.label or "")
        labels = None if label is None else self.class_codes(grid.cells[label])
        if labels is not None and (labels == BLANK).all():
            labels = None
        return Applied(features, labels, faults, empty, grid.asides)

    def class_codes(self, cells: Cells) -> np.ndarray:
        return self._classes.codes(cells, self.keep)

    def _names_by_place(self, grid: Grid) -> tuple[str, ...]:
        """With no names to go by, the columns must be those of training, with or without the label."""
        if len(grid.names) not in (self.unnamed, self.unnamed - 1):
            raise SurecutError(
                f"{grid.name} has {counted(len(grid.names), 'column')} and no header, and the training file had "
                f"{self.unnamed:,}. Give the same columns in the same order, with or without the label."
            )
        names = map(positional, range(self.unnamed))
        return tuple(name for name in names if name != self.label or len(grid.names) == self.unnamed)

    @cached_property
    def _classes(self) -> Vocabulary:
        return Vocabulary(self.classes)

    def _dense_features(self, grid: Grid) -> tuple[Features, tuple[Faults, ...], np.ndarray]:
        places = self._places(grid, [field.name for field in self.fields])
        day_first = self.day_first if grid.options.day_first is None else grid.options.day_first
        options = replace(
            grid.options, decimal=grid.options.decimal or self.decimal, day_first=day_first, keep=self.keep
        )
        values, faults, empty = {}, [], np.ones(len(grid), bool)
        messages, faulty = dict[str, Messages](), dict[str, dict[Cause, np.ndarray]]()
        for field in self.fields:
            cells = grid.cells[places[field.name]]
            if isinstance(field, TextField):
                messages[field.name] = field.messages(cells)
                values[field.name] = field.codes(messages[field.name])
            else:
                values[field.name], faulty[field.name] = field.read(cells, options)
            empty &= np.isnan(values[field.name])
            for cause, rows in faulty.get(field.name, {}).items():
                if len(rows):
                    faults.append(Faults(field.name, cause, rows, cells.take(rows).coded(), field.expected_unit))
                    empty[rows] = False
        matrix = self.matrix(lambda rows: {name: column[rows] for name, column in values.items()}, len(grid))
        return self.features(matrix, messages), tuple(faults), empty

    def _sparse_matrix(self, grid: Grid) -> tuple[Matrix, tuple[Faults, ...], np.ndarray]:
        from scipy.sparse import csr_array

        assert self.sparse
        if grid.sparse is None:
            numbers = Schema(tuple(map(NumberField, self.feature_names)), decimal=self.decimal)
            features, faults, empty = numbers._dense_features(grid)
            return csr_array(np.nan_to_num(features.matrix)), faults, empty
        block = grid.sparse
        if block.is_numbered and block.first_index < self.sparse.first_index and not block.matrix.indices.all():
            raise SurecutError(
                f"{grid.name} has a column 0, and the model's columns count from 1. Save it with one-based indices."
            )
        matrix, lacking = self.sparse.aligned(block)
        if lacking:
            raise _lacks(grid, lacking, grid.sparse.all_names())
        return matrix, (), np.diff(matrix.indptr) == 0

    def _places(self, grid: Grid, wanted: Sequence[str]) -> dict[str, int]:
        places = _find(grid.names, wanted)
        if len(places) < len(wanted):
            spare = [name for place, name in enumerate(grid.names) if place not in set(places.values())]
            raise _lacks(grid, [name for name in wanted if name not in places], spare)
        for name in wanted:
            if f"{grid.names[places[name]]} (2)" in grid.names and f"{name} (2)" not in places:
                raise SurecutError(f"{grid.name} has two columns called {quoted(name)}. Remove or rename one.")
        return places

    def state(self) -> State:
        sparse = self.sparse and {k: list(v) if isinstance(v, tuple) else v for k, v in vars(self.sparse).items()}
        fields = [{"name": field.name, "type": field.type, **field.state()} for field in self.fields]
        plain = {name: getattr(self, name) for name in ("label", "decimal", "day_first", "unnamed")}
        return plain | {"fields": fields, "sparse": sparse, "classes": list(self.classes), "keep": list(self.keep)}

    @classmethod
    def restore(cls, state: State) -> "Schema":
        fields, sparse = [], None
        for entry in checked_items(state, "fields", dict):
            if (kind := checked(entry, "type", str)) not in TYPES:
                raise Damaged("fields")
            fields.append(TYPES[kind].restore_field(entry))
        kinds = {field.name: field.type for field in fields}
        if any(kinds.get(name) != field.type for field in fields for name in field.needs):
            raise Damaged("fields")
        if state.get("sparse") is not None:
            entry = checked(state, "sparse", dict)
            width, first = checked(entry, "width", int), checked(entry, "first_index", int)
            names, ignored = (
                checked_items(entry, "names", str),
                tuple(sorted(set(checked_items(entry, "ignored", int)))),
            )
            if not 0 < width <= limits.SPARSE_COLUMNS or first not in (0, 1) or len(names) not in (0, width):
                raise Damaged("sparse")
            if not all(0 <= place < width for place in ignored):
                raise Damaged("sparse")
            sparse = SparseFields(width, first, names, ignored)
        label, decimal, day_first = state.get("label"), state.get("decimal"), state.get("day_first")
        keep = checked_items(state, "keep", str)
        if bool(fields) == bool(sparse) or not isinstance(label, str | None) or not set(keep) <= set(CLEAN_UPS):
            raise Damaged("schema")
        if decimal not in (None, ".", ",") or not isinstance(day_first, bool | None):
            raise Damaged("schema")
        classes, unnamed = checked_items(state, "classes", str), checked(state, "unnamed", int)
        return cls(tuple(fields), label, classes, sparse, decimal, day_first, keep, unnamed)


def _find(names: Sequence[str], wanted: Sequence[str]) -> dict[str, int]:
    """The place of each wanted name: as it is written, or else of the only name that differs just in style."""
    exact = {name: place for place, name in enumerate(names)}
    places = {name: exact[name] for name in wanted if name in exact}
    if len(places) < len(wanted):
        loose: dict[str, list[int]] = {}
        for name in exact.keys() - places.keys():
            loose.setdefault(key(name), []).append(exact[name])
        for name in wanted:
            if name not in places and len(loose.get(key(name), ())) == 1:
                places[name] = loose.pop(key(name))[0]
    return places


def _lacks(grid: Grid, lacking: Sequence[str], spare: Sequence[str]) -> SurecutError:
    lowered = {name.lower(): name for name in spare[:5000]}
    named = []
    for name in lacking[:8]:
        close = get_close_matches(name.lower(), lowered, 1)
        named.append(quoted(name) + (f" (is it {quoted(lowered[close[0]])}?)" if close else ""))
    columns = "the column" if len(lacking) == 1 else "the columns"
    text = f"{grid.name} lacks {columns} {listed(named, 8, len(lacking))}, which the model was trained on."
    if all(map(is_positional, grid.names)) and not is_positional(lacking[0]):
        text += " It seems to have no header row."
    return SurecutError(text)


def _made_dense(grid: Grid, wanted: Sequence[str]) -> Grid:
    assert grid.sparse
    places = _find(grid.sparse.all_names(), wanted)
    columns = grid.sparse.matrix[:, list(places.values())].toarray().T
    return replace(grid, names=(*places, *grid.names), cells=(*map(NumberCells, columns), *grid.cells), sparse=None)
