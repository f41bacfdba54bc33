"""NumPy archives: a matrix with a vector of labels, or one vector for each column. Pickles are never loaded."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from surecut.io import limits
from surecut.io.frames import column_cells, sparse_block
from surecut.io.grid import Grid, Source
from surecut.io.names import unique_names
from surecut.io.notes import Note
from surecut.io.options import ReadOptions
from surecut.io.streams import Stream
from surecut.runtime.errors import SurecutError
from surecut.runtime.phrases import listed, quoted

_CHUNK_CELLS = 2_000_000
_COLUMN_NAMES = ("feature_names", "columns", "column_names", "names", "header")
_SPARSE_PARTS = ("data", "indices", "indptr", "shape")


def open_npz(stream: Stream, options: ReadOptions) -> Source:
    name, arrays = stream.name, _load(stream)
    if all(part in arrays for part in _SPARSE_PARTS):
        return _open_sparse(name, arrays, options)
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
    if "format" in arrays and arrays["format"].astype(str).tolist() not in ("csr", ["csr"]) and "indptr" in arrays:
        raise SurecutError(f"{stream.name} holds a sparse matrix that is not in CSR form.")
    if not (arrays := {key: a for key, a in arrays.items() if isinstance(a, np.ndarray) and a.ndim and a.size}):
        raise SurecutError(f"{stream.name} has no rows of data.")
    return arrays


def _chunks(blank: Grid, columns: list[np.ndarray]) -> Iterator[Grid]:
    rows, step = len(columns[0]), max(_CHUNK_CELLS // len(columns), 1000)
    for start in range(0, rows, step):
        end = min(start + step, rows)
        cells = tuple(column_cells(values[start:end]) for values in columns)
        yield replace(blank, cells=cells, lines=np.arange(start, end) + 1, fraction=end / rows)


def _open_sparse(name: str, arrays: Mapping[str, np.ndarray], options: ReadOptions) -> Source:
    from scipy.sparse import csr_array

    try:
        matrix = csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), tuple(arrays["shape"]))
        matrix.check_format()
    except (ValueError, TypeError) as error:
        raise SurecutError(f"{name} holds a damaged sparse matrix ({error}).") from None
    rows = matrix.shape[0]
    vectors = {key: array for key, array in arrays.items() if key not in _SPARSE_PARTS and array.shape == (rows,)}
    cells, block = tuple(map(column_cells, vectors.values())), sparse_block(name, matrix)
    return Source(iter([Grid(name, tuple(vectors), cells, np.arange(rows) + 1, options, sparse=block, fraction=1.0)]))
