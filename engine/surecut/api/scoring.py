"""Scoring a file of any length in bounded memory."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from surecut.api.model import Model
from surecut.api.summary import Summary, hold_for
from surecut.io.grid import Grid
from surecut.io.options import ReadOptions
from surecut.io.writers.outputs import check_output_name, open_output
from surecut.model.column_names import names_beside
from surecut.model.decisions import Extras
from surecut.model.file_tally import FileFindings, FileTally
from surecut.model.pipeline import Pipeline
from surecut.presentation.row_reasons import Hold, added_columns
from surecut.runtime.atomic import check_writable, refuse_to_overwrite
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import quoted
from surecut.runtime.threads import background
from surecut.table.reading import read_chunks
from surecut.table.table import Table


def unlabelled_rows(table: Table) -> Grid:
    """The rows that were set aside for want of a label, to give to `score_file`."""
    return table.grid.take(np.flatnonzero(table.labels()[0] < 0))


def score_file(
    model: Model,
    source: str | Path | Grid,
    output: str | Path,
    job: Job | None = None,
    *,
    options: ReadOptions | None = None,
    neighbours: int = 0,
    reasons: int = 0,
    hold: bool = True,
) -> Summary:
    """Write every row of the source, in order and as typed, with its decision. A failure leaves no output.

    Whether the file has changed is known only at its end. If it has, the draft is dropped and it is scored again.
    """
    output, job, extras, pipeline = Path(output), job or Job(), Extras(neighbours, reasons), model.pipeline
    check_output_name(output)
    refuse_to_overwrite(output, model.origin, None if isinstance(source, Grid) else source)
    check_writable(output)
    pipeline.check(extras)

    def write_all(assumed: Hold) -> Summary:
        with ExitStack() as files:
            chunks = files.enter_context(closing(_chunks(model, source, options, job)))
            found, notes = _write_rows(pipeline, chunks, extras, assumed, output, files, job)
            if assumed is Hold.NONE and (needed := hold_for(found, pipeline, hold)) is not Hold.NONE:
                raise _Changed(needed)
        return Summary.of(found, model.policy, assumed, model.terms[0], notes)

    try:
        return write_all(Hold.NONE)
    except _Changed as changed:
        needed = changed.hold
    return write_all(needed)


class _Changed(Exception):
    def __init__(self, hold: Hold) -> None:
        self.hold = hold


def _write_rows(
    pipeline: Pipeline, chunks: Iterator[Grid], extras: Extras, hold: Hold, output: Path, files: ExitStack, job: Job
) -> tuple[FileFindings, tuple[str, ...]]:
    """The output is opened among `files`, and appears when they close."""
    tally, write, notes = FileTally(pipeline), None, []
    status = "Scored" if hold is Hold.NONE else "The file has changed. Marked"
    job.report("Scoring", 0.0)
    # While one chunk is judged, the next is read and the last is written.
    with background(2) as threads:
        reading, writing = threads.submit(next, chunks, None), threads.submit(lambda: None)
        while (chunk := reading.result()) is not None:
            reading = threads.submit(next, chunks, None)
            decisions = pipeline.decide(chunk, job, extras, hold is Hold.HELD)
            tally.add(decisions)
            added = added_columns(decisions, pipeline, hold)
            if write is None:
                names = names_beside(chunk.written_names, list(added))
                write = files.enter_context(open_output(output, [*names, *added], job))
                renamed = [(old, new) for old, new in zip(chunk.written_names, names, strict=True) if old != new]
                notes += [f"The input's column {quoted(old)} is written as {quoted(new)}." for old, new in renamed]
            writing.result()
            writing = threads.submit(write, chunk, list(added.values()))
            notes += chunk.notes
            job.report(f"{status} {tally.rows:,} rows", chunk.fraction)
        found = tally.findings()
        writing.result()
    job.check()
    return found, tuple(notes)


def _chunks(
    model: Model, source: str | Path | Grid, options: ReadOptions | None, job: Job
) -> Generator[Grid, None, None]:
    if isinstance(source, Grid):
        yield replace(source, notes=())
    else:
        yield from read_chunks(source, options, job, model.pipeline.schema)
