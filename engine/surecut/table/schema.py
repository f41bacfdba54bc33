"""What a model remembers of its training table, so that it reads other rows in the same way."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import numpy as np

from surecut.io import limits
from surecut.io.cells import Cells
from surecut.io.dates import DATE_PARTS, date_part, parse_dates, read_dates
from surecut.io.frames import grid_of_frame
from surecut.io.grid import Grid, SparseBlock
from surecut.io.names import is_numbered, is_positional, key, positional
from surecut.io.numbers import read_numbers, without_unit
from surecut.io.options import CLEAN_UPS
from surecut.runtime.errors import SurecutError
from surecut.runtime.phrases import counted, listed, quoted
from surecut.runtime.state import Damaged, State, checked
from surecut.table.features import Features, Matrix
from surecut.table.types.categories import BLANK, UNKNOWN, Vocabulary


@dataclass(frozen=True)
class Field:
    """A column that the model reads."""

    name: str
    type: str  # number, category or date
    vocabulary: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()  # of a date, each a feature after the date itself
    percent: float = 1.0  # what 100% is in a number column: 1 or 100
    unit: str = ""  # that its numbers may be followed by

    def fill(self, columns: np.ndarray, values: np.ndarray) -> None:
        columns[0] = values
        for place, part in enumerate(self.parts, 1):
            columns[place] = date_part(values, part)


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
        elif (shift := block.first_index - self.first_index) or matrix.shape[1] != self.width:
            # A column that training never had was zero in every training row, so it says nothing of the class.
            shape = (matrix.shape[0], max(self.width, matrix.shape[1]) + 2)
            matrix = csr_array((matrix.data, matrix.indices + shift + 1, matrix.indptr), shape)[:, 1 : self.width + 1]
        return (matrix[:, np.delete(np.arange(self.width), self.ignored)] if self.ignored else matrix), ()

    def feature_names(self) -> tuple[str, ...]:
        names, ignored = self.names or [f"x{j + self.first_index}" for j in range(self.width)], set(self.ignored)
        return tuple(name for place, name in enumerate(names) if place not in ignored)


@dataclass(frozen=True)
class Applied:
    features: Features
    labels: np.ndarray | None  # int32: -1 for none, -2 for a class that training never saw
    reasons: np.ndarray  # of str: why the row cannot be trusted to the model, or ""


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
        return tuple(name for f in self.fields for name in (f.name, *(f"{f.name} ({part})" for part in f.parts)))

    @cached_property
    def _field_of(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields for _ in range(1 + len(field.parts)))

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """The table's column behind each feature."""
        return self.feature_names if self.sparse else tuple(field.name for field in self._field_of)

    @cached_property
    def levels(self) -> np.ndarray:
        if self.sparse:
            return np.zeros(self.sparse.width - len(self.sparse.ignored), np.int64)
        return np.array([len(field.vocabulary) for field in self._field_of], np.int64)

    def vocabulary(self, feature: int) -> tuple[str, ...]:
        return () if self.sparse else self._field_of[feature].vocabulary

    def features(self, matrix: Matrix) -> Features:
        return Features(matrix, self.feature_names, self.levels, np.arange(matrix.shape[0]))

    def apply(self, rows: Any) -> Applied:
        """Read a Table, a chunk or a DataFrame as the training table was read."""
        grid = rows if isinstance(rows, Grid) else getattr(rows, "grid", None)
        if not isinstance(grid, Grid):
            grid = grid_of_frame(rows)
        if self.unnamed and is_numbered(grid.names):
            grid = replace(grid, names=self._names_by_place(grid))
        reasons = np.full(len(grid), "", object)
        if self.sparse:
            matrix = self._sparse_matrix(grid, reasons)
        else:
            matrix = self._dense_matrix(_made_dense(grid, self.sources) if grid.sparse else grid, reasons)
        for row, reason in grid.asides.items():
            reasons[row] = reason
        label = _find(grid.names, [self.label] if self.label else []).get(self.label or "")
        labels = None if label is None else self.class_codes(grid.cells[label])
        return Applied(self.features(matrix), None if labels is None or (labels == BLANK).all() else labels, reasons)

    def class_codes(self, cells: Cells) -> np.ndarray:
        return self._classes.codes(cells)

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
        return Vocabulary(self.classes, self.keep)

    @cached_property
    def _vocabularies(self) -> dict[str, Vocabulary]:
        return {f.name: Vocabulary(f.vocabulary, self.keep) for f in self.fields if f.type == "category"}

    def _dense_matrix(self, grid: Grid, reasons: np.ndarray) -> np.ndarray:
        places = self._places(grid, [field.name for field in self.fields])
        columns, place = np.empty((len(self.feature_names), len(grid))), 0
        for field in self.fields:
            cells = grid.cells[places[field.name]]
            values, faulty = self._read(field, cells, grid)
            field.fill(columns[place:], values)
            place += 1 + len(field.parts)
            if len(faulty := faulty[reasons[faulty] == ""]):
                typed = cells.take(faulty).coded()
                reasons[faulty] = np.array(_faults(field, typed.texts), object)[typed.codes]
        reasons[np.isnan(columns).all(axis=0) & (reasons == "")] = "the row is empty"
        return np.ascontiguousarray(columns.T)

    def _read(self, field: Field, cells: Cells, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
        if field.type == "category":
            codes = self._vocabularies[field.name].codes(cells)
            values = np.where(codes == BLANK, np.nan, np.maximum(codes, Features.UNSEEN))
            return values, np.flatnonzero(codes == UNKNOWN)
        if field.type == "date":
            return read_dates(cells, self.day_first if grid.options.day_first is None else grid.options.day_first)
        cells = without_unit(cells.coded(), field.unit) if field.unit else cells
        values, strays = read_numbers(cells, grid.options.decimal or self.decimal, field.percent)
        if (infinite := np.isinf(values)).any():
            return np.where(infinite, np.nan, values), np.union1d(strays, np.flatnonzero(infinite))
        return values, strays

    def _sparse_matrix(self, grid: Grid, reasons: np.ndarray) -> Matrix:
        from scipy.sparse import csr_array

        assert self.sparse
        if grid.sparse is None:
            numbers = Schema(tuple(Field(name, "number") for name in self.feature_names), decimal=self.decimal)
            return csr_array(np.nan_to_num(numbers._dense_matrix(grid, reasons)))
        matrix, lacking = self.sparse.aligned(grid.sparse)
        if lacking:
            raise _lacks(grid, lacking, grid.sparse.all_names())
        reasons[np.diff(matrix.indptr) == 0] = "the row is empty"
        return matrix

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
        fields = [asdict(f) | {"vocabulary": list(f.vocabulary), "parts": list(f.parts)} for f in self.fields]
        plain = {name: getattr(self, name) for name in ("label", "decimal", "day_first", "unnamed")}
        return plain | {"fields": fields, "sparse": sparse, "classes": list(self.classes), "keep": list(self.keep)}

    @classmethod
    def restore(cls, state: State) -> "Schema":
        fields, sparse = [], None
        for entry in _items(state, "fields", dict):
            kind, parts = checked(entry, "type", str), _items(entry, "parts", str)
            if (percent := entry.get("percent")) not in (1, 100):
                raise Damaged("fields")
            if "\\" in (unit := checked(entry, "unit", str)):
                raise Damaged("fields")
            field = Field(checked(entry, "name", str), kind, _items(entry, "vocabulary", str), parts, percent, unit)
            if kind not in ("number", "category", "date") or not set(parts) <= set(DATE_PARTS):
                raise Damaged("fields")
            if (parts and kind != "date") or (field.vocabulary and kind != "category"):
                raise Damaged("fields")
            fields.append(field)
        if state.get("sparse") is not None:
            entry = checked(state, "sparse", dict)
            width, first = checked(entry, "width", int), checked(entry, "first_index", int)
            names, ignored = _items(entry, "names", str), tuple(sorted(set(_items(entry, "ignored", int))))
            if not 0 < width <= limits.SPARSE_COLUMNS or first not in (0, 1) or len(names) not in (0, width):
                raise Damaged("sparse")
            if not all(0 <= place < width for place in ignored):
                raise Damaged("sparse")
            sparse = SparseFields(width, first, names, ignored)
        label, decimal, day_first = state.get("label"), state.get("decimal"), state.get("day_first")
        keep = _items(state, "keep", str)
        if bool(fields) == bool(sparse) or not isinstance(label, str | None) or not set(keep) <= set(CLEAN_UPS):
            raise Damaged("schema")
        if decimal not in (None, ".", ",") or not isinstance(day_first, bool | None):
            raise Damaged("schema")
        classes, unnamed = _items(state, "classes", str), checked(state, "unnamed", int)
        return cls(tuple(fields), label, classes, sparse, decimal, day_first, keep, unnamed)


def _items(state: State, name: str, kind: type) -> tuple[Any, ...]:
    items = checked(state, name, list)
    if not all(isinstance(item, kind) for item in items):
        raise Damaged(name)
    return tuple(items)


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


def _faults(field: Field, texts: Any) -> list[str]:
    name, typed = quoted(field.name), [quoted(text.strip()) for text in texts.to_pylist()]
    if field.type == "category":
        return [f"{name} is {text}, which training never saw" for text in typed]
    unsure = parse_dates(texts, None)[1] if field.type == "date" else np.zeros(len(typed), bool)
    causes = np.where(unsure, "could have the day or the month first", f"is not a usable {field.type}")
    return [f"{name} is {text}, which {cause}" for text, cause in zip(typed, causes, strict=True)]


def _made_dense(grid: Grid, wanted: Sequence[str]) -> Grid:
    from surecut.io.cells import NumberCells

    assert grid.sparse
    places = _find(grid.sparse.all_names(), wanted)
    columns = grid.sparse.matrix[:, list(places.values())].toarray().T
    return replace(grid, names=(*places, *grid.names), cells=(*map(NumberCells, columns), *grid.cells), sparse=None)
