"""A review on disk: one line of JSON for each step, only ever added to. It holds no cell of the data."""

import base64
import hashlib
import json
import os
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from surecut.io.cells import Cells, TextCells
from surecut.io.grid import Grid
from surecut.model.known_rows import stirred
from surecut.runtime.errors import SurecutError
from surecut.runtime.user_folder import user_folder

FIRST_LINE = b'{"surecut": "review", "format": 1}\n'
Step = dict[str, Any]


def journal_for(data: str | Path, label: str = "") -> Path:
    """In the user's own folder, named for the data file."""
    name = hashlib.sha256(os.fsencode(f"{Path(data).resolve()}\n{label}")).hexdigest()[:16]
    return user_folder() / "reviews" / f"{Path(data).name[:40]}-{name}.jsonl"


def row_keys(grid: Grid) -> np.ndarray:
    """A number for each row that follows from its cells, so that an answer finds its row, or none if that changed."""
    import pandas as pd

    def hashes(cells: Cells) -> np.ndarray:
        if isinstance(cells, TextCells):
            return pd.util.hash_array(cells.texts.to_numpy(zero_copy_only=False), categorize=False)[cells.codes]
        own = pd.util.hash_array(np.where(np.isnan(cells.values), np.inf, cells.values).astype(np.float64))
        own[cells.text_rows] = hashes(cells.rest)
        return own

    keys = np.zeros(len(grid), np.uint64)
    for cells in grid.written_cells():
        keys = stirred(keys ^ hashes(cells))
    earlier_copies = pd.Series(keys).groupby(keys).cumcount().to_numpy(np.uint64)
    return stirred(keys + earlier_copies)


def packed(array: np.ndarray, dtype: str) -> str:
    return base64.b64encode(zlib.compress(array.astype(dtype).tobytes(), 1)).decode()


def unpacked(text: str, dtype: str) -> np.ndarray:
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype)


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            text = path.read_bytes() if path.exists() else b""
        except OSError as error:
            raise SurecutError(f"{path} cannot be read: {error.strerror}.") from None
        if not FIRST_LINE.startswith(text[: len(FIRST_LINE)]):
            raise SurecutError(f"{path} is not the journal of a review. Choose another name.")
        self._size, self._whole = len(text), text.rfind(b"\n") + 1  # a kill may have torn the last line
        self._lines = text[: self._whole].splitlines()[1:]

    def steps(self) -> list[Step]:
        """Those that it had when it was opened."""
        return [json.loads(line) for line in self._lines]

    def add(self, step: Step) -> None:
        line = (b"" if self._whole else FIRST_LINE) + json.dumps(step).encode() + b"\n"
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab", buffering=0) as file:
                if file.tell() != self._size:
                    raise SurecutError(f"{self.path} was changed by another review. Open this one again.")
                try:
                    file.truncate(self._whole)
                    while line:
                        line = line[file.write(line) :]
                    os.fsync(file.fileno())
                finally:
                    self._size = os.fstat(file.fileno()).st_size
        except OSError as error:
            raise SurecutError(f"The answer could not be saved in {self.path}: {error.strerror}.") from None
        self._whole = self._size
