"""Opening a table: whole for training, or in chunks for scoring. Both read the same cells in the same way."""

import hashlib
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from surecut.io import limits
from surecut.io.formats import open_source
from surecut.io.formats.base import FileToRead
from surecut.io.formats.workbooks import is_workbook, sheets_of
from surecut.io.frames import grid_of_frame
from surecut.io.gathering import gather
from surecut.io.grid import Grid, Source
from surecut.io.notation import find_notation
from surecut.io.options import ReadOptions
from surecut.io.streams import Lines, Stream, shown_name
from surecut.io.tidy import find_asides, without_asides
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.threads import background
from surecut.table.content import ColumnContent
from surecut.table.schema import Schema
from surecut.table.table import Table

__all__ = [
    "ReadOptions",
    "file_hash",
    "first_lines",
    "preview_table",
    "read_chunks",
    "read_pasted",
    "read_table",
    "sheet_names",
    "table_from_frame",
]


def read_table(path: str | Path, options: ReadOptions | None = None, job: Job | None = None) -> Table:
    path, options, job = Path(path), options or ReadOptions(), job or Job()
    job.report(f"Reading {shown_name(path)}", 0.0)
    with _plain_errors(shown_name(path)), ExitStack() as closing:
        stream = Stream.of_file(path, closing)
        source = open_source(FileToRead(stream, options, (), job))
        hashing = Job()
        digest = closing.enter_context(background()).submit(file_hash, path, hashing)
        closing.callback(hashing.cancel)
        table = _table(replace(source, chunks=_within_limit(source.chunks, stream)), job)
        return replace(
            table, path=path.absolute(), options=_in_effect(options, source), sha256=digest.result()
        ).settled(job)


def read_pasted(text: str, options: ReadOptions | None = None, job: Job | None = None) -> Table:
    """Cells copied from a spreadsheet, or any other table as text."""
    name, options, job = "Pasted cells", options or ReadOptions(), job or Job()
    with _plain_errors(name), ExitStack() as closing:
        stream = Stream(name, io.BytesIO(text.encode(errors="replace")), closing)
        source = open_source(FileToRead(stream, replace(options, encoding="utf-8"), (), job))
        return replace(_table(source, job), options=_in_effect(options, source), pasted=text).settled(job)


def table_from_frame(frame: Any, name: str = "The table", keep: tuple[str, ...] = ()) -> Table:
    """From a DataFrame. Its categorical columns are categories, whatever they hold."""
    grid = replace(grid_of_frame(frame, name), options=ReadOptions(keep=keep))
    dtypes = getattr(frame, "dtypes", ())
    types = {column: "category" for column, dtype in zip(grid.names, dtypes, strict=False) if dtype == "category"}
    return _table(Source(iter([grid]), types=types), Job()).settled()


def read_chunks(
    path: str | Path, options: ReadOptions | None = None, job: Job | None = None, schema: Schema | None = None
) -> Iterator[Grid]:
    """Every row of the file, in order. There is at least one chunk, and the last carries the notes."""
    path, options, job = Path(path), options or ReadOptions(), job or Job()
    known = [field.name for field in schema.fields] if schema else []
    with _plain_errors(shown_name(path)), ExitStack() as closing:
        source = open_source(FileToRead(Stream.of_file(path, closing), options, known, job))
        chunk = next(source.chunks)
        found = find_notation(chunk, schema.decimal if schema else None)
        for following in source.chunks:
            job.check()
            if len(following):
                if len(chunk):
                    yield replace(chunk, options=found, asides=find_asides(chunk, is_last=False))
                chunk = following
        yield replace(chunk, options=found, asides=find_asides(chunk, is_last=True), notes=tuple(source.notes))


def preview_table(path: Path, options: ReadOptions, job: Job) -> Table:
    """The start of a file, read as the whole would be."""
    with _plain_errors(shown_name(path)), ExitStack() as closing:
        source = open_source(FileToRead(Stream.of_file(path, closing), options, (), job))
        return _table(replace(source, chunks=islice(source.chunks, 1)), job).settled(job)


def first_lines(path: Path, encoding: str | None) -> list[str]:
    """The start of a text file as it stands. Any other file has none."""
    try:
        with _plain_errors(shown_name(path)), ExitStack() as closing:
            text = Lines(Stream.of_file(path, closing), encoding).block(2**14)
    except SurecutError:
        return []
    return [line[:1000] for line in text.split("\n")[:-1][:50]]


def sheet_names(path: Path, job: Job) -> tuple[str, ...]:
    """Of a workbook, even if no sheet holds a table. Any other file has none."""
    with suppress(SurecutError), _plain_errors(shown_name(path)), ExitStack() as closing:
        if is_workbook(stream := Stream.of_file(path, closing)):
            return sheets_of(stream, job)
    return ()


def file_hash(path: Path, job: Job) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(2**22):
            job.check()
            digest.update(block)
    return digest.hexdigest()


def _within_limit(chunks: Iterator[Grid], stream: Stream) -> Iterator[Grid]:
    for chunk in chunks:
        limits.check_unpacked(stream.name, stream.foreseen_size, limits.UNPACKED_BYTES)
        yield chunk


def _in_effect(options: ReadOptions, source: Source) -> ReadOptions:
    """Every project of format 1 asks to keep its headings. That is remembered, and shown, only where it matters."""
    return replace(options, keep=tuple(kept for kept in options.keep if kept != "headings" or source.has_headings))


def _table(source: Source, job: Job) -> Table:
    grid = without_asides(gather(source, job))
    grid = replace(grid, options=_in_effect(grid.options, source))
    if not len(grid):
        raise SurecutError(f"{grid.name} has no rows of data.")
    job.report("Working out the columns")
    contents = {
        name: ColumnContent(name, cells, grid.options, source.types.get(name))
        for name, cells in zip(grid.names, grid.cells, strict=True)
    }
    return Table(grid, contents, sheets=source.sheets, declared_roles=source.roles)


@contextmanager
def _plain_errors(name: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise limits.too_large(name) from None
    except FileNotFoundError as error:
        raise SurecutError(f"{error.filename} does not exist.") from None
    except IsADirectoryError:
        raise SurecutError(f"{name} is a folder, not a file.") from None
    except PermissionError:
        raise SurecutError(f"{name} cannot be read: permission is denied, or another program has locked it.") from None
    except (
        EOFError,
        OSError,
        UnicodeError,
        NotImplementedError,  # a zip that is packed in an unknown way
        zlib.error,
        lzma.LZMAError,
        zipfile.BadZipFile,
        pa.ArrowException,
    ) as error:
        raise SurecutError(f"{name} is damaged or cut off, and cannot be read ({str(error).rstrip('.')}).") from None
