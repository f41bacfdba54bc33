"""The notes on a table's columns and rows, once their types and roles are settled."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches

import numpy as np
import pyarrow.compute as pc

from surecut.io.cells import flags
from surecut.io.grid import Grid
from surecut.io.notes import Note
from surecut.runtime.phrases import counted, listed, quoted
from surecut.table.content import ColumnContent
from surecut.table.roles.assign import Column
from surecut.table.types import Category

_MOST_OF_A_KIND = 10
_COMMON_CLASS_ROWS = 10
_MANY_CLASSES = 100  # among so many, a class of one row is no surprise
_SLIP_LIKENESS = 0.75  # one wrong letter in four


def describe(grid: Grid, columns: Sequence[Column], contents: Mapping[str, ColumnContent]) -> Iterator[Note]:
    used = [column for column in columns if column.role in ("feature", "label")]
    yield from _ids(columns)
    yield from _strays(grid, used, contents)
    yield from _spellings([contents[column.name] for column in used if column.type_class is Category])
    for label in (column for column in used if column.role == "label" and column.type_class is Category):
        if 0 < label.missing < len(grid):
            text = f"Set aside {counted(label.missing, 'row')} without a label. The model can score them."
            yield Note(text, "unlabelled", label.name)
        yield from _odd_classes(grid, contents[label.name])


def _ids(columns: Sequence[Column]) -> Iterator[Note]:
    for name in (column.name for column in columns if column.role == "id"):
        yield Note(f"{quoted(name)} is an ID, so it is not a feature.", "id", name, {"role": "feature"})


def _strays(grid: Grid, columns: Sequence[Column], contents: Mapping[str, ColumnContent]) -> Iterator[Note]:
    affected = [column for column in columns if len(contents[column.name].read_as(column.type_class).gaps.unreadable)]
    for column in affected[:_MOST_OF_A_KIND]:
        content = contents[column.name]
        rows = content.read_as(column.type_class).gaps.unreadable
        typed = content.cells.text(rows)
        shown = flags(pc.sort_indices(typed)[:3])  # the same in any order of the rows
        examples = [
            f"{quoted(text)} on {grid.place(row)}" + (f" (data row {row + 1})" if grid.lines[row] != row + 1 else "")
            for row, text in zip(rows[shown], typed.take(shown).to_pylist(), strict=True)
        ]
        text = f"{quoted(column.name)} holds {column.type}s, so {listed(examples, 3, len(rows))} counted as missing."
        yield Note(text, "stray", column.name)
    if rest := [quoted(column.name) for column in affected[_MOST_OF_A_KIND:]]:
        yield Note(f"Unreadable values also counted as missing in {listed(rest)}.", "stray")


def _spellings(contents: Sequence[ColumnContent]) -> Iterator[Note]:
    for content in [content for content in contents if content.categories.merged][:_MOST_OF_A_KIND]:
        pairs = listed([f"{quoted(spelling)} into {quoted(name)}" for spelling, name in content.categories.merged], 4)
        yield Note(f"In {quoted(content.name)}, merged {pairs}.", "reading", content.name, {"keep": "spellings"})
    if marked := [content for content in contents if content.categories.markers]:
        markers = listed(sorted({quoted(marker) for content in marked for marker in content.categories.markers}))
        names = listed([quoted(content.name) for content in marked])
        yield Note(f"Read {markers} as missing in {names}.", undo={"keep": "markers"})


def _odd_classes(grid: Grid, label: ColumnContent) -> Iterator[Note]:
    """A class of one row that is nearly the name of a common one is a slip of the keyboard, or a file cut short."""
    codes, names = label.categories.codes, label.categories.names
    if len(names) > _MANY_CLASSES:
        return
    sizes, names = np.bincount(codes + 1, minlength=len(names) + 1)[1:], names.to_pylist()
    common = [
        name for name, size in zip(names, sizes, strict=True) if size >= _COMMON_CLASS_ROWS and not name[-1].isdigit()
    ]
    for code in np.flatnonzero(sizes == 1)[:_MOST_OF_A_KIND]:
        name, row = names[code], int(np.argmax(codes == code))
        is_cut = row == len(grid) - 1 and any(other.startswith(name) for other in common)
        if close := get_close_matches(name, common, 1, 0.0 if is_cut else _SLIP_LIKENESS):
            cause = "the file may be cut off" if is_cut else f"it may be a slip for {quoted(close[0])}"
            yield Note(f"The class {quoted(name)} is only on {grid.place(row)}: {cause}.", "stray", label.name)
