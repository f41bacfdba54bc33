"""NumPy archives: a matrix with a vector of labels, or one vector for each column. Pickles are never loaded."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from surecut.io import limits
from surecut.io.formats.base import FileToRead, Format
from surecut.io.frames import column_cells, sparse_block
from surecut.io.grid import Grid, Source
from surecut.io.names import unique_names
from surecut.io.notes import Note
from surecut.io.options import ReadOptions
from surecut.io.streams import Stream
from surecut.runtime.batches import batch_rows, batches
from surecut.runtime.errors import SurecutError
from surecut.runtime.phrases import listed, quoted

_FEWEST_ROWS = 1000  # in a chunk, as each of its columns has a fixed cost
_COLUMN_NAMES = ("feature_names", "columns", "column_names", "names", "header")
_SPARSE_PARTS = {"data", "shape", "indices", "indptr", "row", "col", "coords", "format"}


def _is_npz(file: FileToRead) -> bool:
    members = file.stream.members
    return file.stream.head.startswith(b"\x93NUMPY") or (
        bool(members) and all(m.filename.endswith(".npy") for m in members)
    )


def _open(file: FileToRead) -> Source:
    name, options, loaded = file.stream.name, file.options, _load(file.stream)
    if {"data", "shape"} <= loaded.keys() and loaded.keys() & {"indptr", "row", "coords", "format"}:
        return _open_sparse(name, loaded, options)
    if not (arrays := {key: array for key, array in loaded.items() if array.ndim and array.size}):
        raise SurecutError(f"{name} has no rows of data.")
    headings = [arrays.pop(key) for key in _COLUMN_NAMES if key in arrays and any(a.ndim > 1 for a in arrays.values())]
    matrices = tuple(key for key, array in arrays.items() if array.ndim > 1 and array.size > len(array))
    if options.sheet and options.sheet not in matrices:
        raise SurecutError(f"{name} has no matrix {quoted(options.sheet)}. It has {listed(list(map(quoted, arrays)))}.")
    chosen = options.sheet or max(matrices or arrays, key=lambda key: arrays[key].size)
    rows, columns = len(arrays[chosen]), list[tuple[str, np.ndarray]]()
    if chosen in matrices:
        matrix = arrays[chosen].reshape(rows, -1)  # images become rows
        limits.check_count(name, matrix.shape[1], limits.COLUMNS, "columns")
        names = next((h.astype(str).tolist() for h in headings if h.shape == matrix.shape[1:]), None)
        columns += zip(names or (f"x{j + 1}" for j in range(matrix.shape[1])), matrix.T, strict=True)
    vectors = [key for key, array in arrays.items() if array.size == len(array) == rows]
    part = re.search("train|test|val", chosen.lower())
    vectors = [key for key in vectors if part and part[0] in key.lower()] or vectors
    for key in vectors:
        vector = arrays[key].ravel()
        # y_train and y_test are both y, so that a model of one part scores the other.
        title = re.sub(rf"(?i)_?{part[0]}[a-z]*(?<!_)_?", "", key) if part else key
        columns += [(field, vector[field]) for field in vector.dtype.names] if vector.dtype.names else [(title, vector)]
    unused = [quoted(key) for key in arrays if key != chosen and key not in vectors]
    notes = [Note(f"Read {quoted(chosen)}. The archive also has {listed(unused)}.")] if unused else []
    found = replace(options, sheet=chosen if len(matrices) > 1 else None)
    blank = Grid(name, unique_names(title for title, _ in columns), (), np.empty(0), found)
    return Source(_chunks(blank, [values for _, values in columns]), notes, sheets=matrices if found.sheet else ())


def _load(stream: Stream) -> dict[str, np.ndarray]:
    unpacked = sum(member.file_size for member in stream.members)
    limits.check_unpacked(stream.name, unpacked, limits.UNPACKED_BYTES)
    limits.check_memory(stream.name, unpacked)
    try:
        loaded = np.load(stream.seekable(), allow_pickle=False)
        arrays = {"data": loaded} if isinstance(loaded, np.ndarray) else {key: loaded[key] for key in loaded.files}
    except ValueError as error:
        if "pickle" in str(error):
            raise SurecutError(
                f"{stream.name} holds pickled objects, which could run code. Save its arrays as numbers or strings."
            ) from None
        raise SurecutError(f"{stream.name} is damaged or cut off, and cannot be read ({error}).") from None
    return {key: array for key, array in arrays.items() if isinstance(array, np.ndarray)}


def _chunks(blank: Grid, columns: list[np.ndarray]) -> Iterator[Grid]:
    total = len(columns[0])
    for rows in batches(total, max(batch_rows(len(columns)), _FEWEST_ROWS)):
        cells = tuple(column_cells(values[rows]) for values in columns)
        yield replace(blank, cells=cells, lines=np.arange(rows.start, rows.stop) + 1, fraction=rows.stop / total)


def _open_sparse(name: str, arrays: Mapping[str, np.ndarray], options: ReadOptions) -> Source:
    try:
        matrix = _sparse_matrix(name, arrays)
    except (ValueError, TypeError, KeyError) as error:
        raise SurecutError(f"{name} holds a damaged sparse matrix ({error}).") from None
    rows = matrix.shape[0]
    vectors = {key: array for key, array in arrays.items() if key not in _SPARSE_PARTS and array.shape == (rows,)}
    cells, block = tuple(map(column_cells, vectors.values())), sparse_block(name, matrix)
    return Source(iter([Grid(name, tuple(vectors), cells, np.arange(rows) + 1, options, sparse=block, fraction=1.0)]))


def _sparse_matrix(name: str, arrays: Mapping[str, np.ndarray]) -> Any:
    """As SciPy's `save_npz` writes it, or from the same parts without their `format`."""
    from scipy.sparse import coo_array, csc_array, csr_array

    form = arrays["format"].astype(str).item() if "format" in arrays else "csr" if "indptr" in arrays else "coo"
    rows, columns = arrays["shape"].tolist()
    limits.check_count(name, rows, limits.ROWS, "rows")
    limits.check_count(name, columns, limits.SPARSE_COLUMNS, "columns")
    if form == "coo":
        places = tuple(arrays["coords"]) if "coords" in arrays else (arrays["row"], arrays["col"])
        return coo_array((arrays["data"], places), (rows, columns))
    if form not in ("csr", "csc"):
        raise SurecutError(f"{name} holds a sparse matrix in {form.upper()} form. Save it as CSR, CSC or COO.")
    compressed = csr_array if form == "csr" else csc_array
    matrix = compressed((arrays["data"], arrays["indices"], arrays["indptr"]), (rows, columns))
    matrix.check_format()
    return matrix


FORMAT = Format(_is_npz, _open)
