"""Scored rows to a file, a chunk at a time, in the format that the file's name asks for.

A new format is a module with an `open_output` like the one here, and its suffixes in `_WRITERS`.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from surecut.io.grid import WriteRows
from surecut.io.writers import delimited, parquet, workbook
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.suffixes import MODEL_SUFFIX, PROJECT_SUFFIX

_WRITERS: dict[str, Callable[[Path, Sequence[str], Job], AbstractContextManager[WriteRows]]] = {
    ".csv": delimited.open_output,
    ".tsv": delimited.open_output,
    ".xlsx": workbook.open_output,
    ".parquet": parquet.open_output,
    ".pq": parquet.open_output,
}
# Any other name gets CSV, unless it promises one of these.
_OTHER_FORMATS = {".xls", ".xlsm", ".ods", ".json", ".zip", ".bz2", ".xz", ".zst", ".arff", ".npz", ".html", ".pdf"}


def check_output_name(path: Path) -> None:
    if path.suffix.lower() in {*_OTHER_FORMATS, MODEL_SUFFIX, PROJECT_SUFFIX} - _WRITERS.keys():
        raise SurecutError(f"{path}: scored rows cannot be saved as {path.suffix}. Use .csv, .tsv, .xlsx or .parquet.")


def open_output(path: Path, header: Sequence[str], job: Job) -> AbstractContextManager[WriteRows]:
    """Write at least one chunk. The file appears only if the block ends without an error."""
    return _WRITERS.get(path.suffix.lower(), delimited.open_output)(path, header, job)
