"""Which reader a file needs, judged by what is in it and not by its name.

A new format is a module with a `FORMAT`, and its place in `FORMATS`. It imports slow libraries only to open a file.
"""

from surecut.io.formats import arff, delimited, not_tables, npz, parquet, svmlight, workbooks
from surecut.io.formats.base import FileToRead
from surecut.io.grid import Source
from surecut.io.notes import Note
from surecut.runtime.errors import SurecutError

# The first that recognises a file reads it. Binary formats come before text, and delimited text takes what is left.
FORMATS = (
    workbooks.FORMAT,
    parquet.FORMAT,
    npz.FORMAT,
    not_tables.FORMAT,
    arff.FORMAT,
    svmlight.FORMAT,
    delimited.FORMAT,
)


def open_source(file: FileToRead) -> Source:
    if not file.stream.head:
        raise SurecutError(f"{file.stream.name} is empty.")
    found = next(candidate for candidate in FORMATS if candidate.recognises(file))
    source = found.open(file)
    if found.is_text and not file.options.encoding and not (encoding := file.lines.encoding).startswith("utf"):
        source.notes.append(Note(f"Read the text as {encoding}. If letters look wrong, choose the encoding."))
    return source
