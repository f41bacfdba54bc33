"""Scoring a file of any length in bounded memory."""

from collections.abc import Generator
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from surecut.api.model import Model
from surecut.api.summary import Summary
from surecut.io.grid import Grid
from surecut.io.options import ReadOptions
from surecut.io.writers.outputs import check_output_name, open_output
from surecut.model.column_names import names_beside
from surecut.model.file_tally import FileTally
from surecut.presentation.row_reasons import added_columns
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
) -> Summary:
    """Write every row of the source, in order and as typed, with its decision. A failure leaves no output."""
    output, job = Path(output), job or Job()
    check_output_name(output)
    refuse_to_overwrite(output, model.origin, None if isinstance(source, Grid) else source)
    check_writable(output)
    tally, write, notes = FileTally(model.pipeline), None, []
    job.report("Scoring", 0.0)
    # While one chunk is judged, the next is read and the last is written.
    with ExitStack() as files, background(2) as threads:
        chunks = files.enter_context(closing(_chunks(model, source, options, job)))
        reading, writing = threads.submit(next, chunks, None), threads.submit(lambda: None)
        while (chunk := reading.result()) is not None:
            reading = threads.submit(next, chunks, None)
            decisions = model.pipeline.decide(chunk, job, neighbours)
            tally.add(decisions)
            added = added_columns(decisions, model.pipeline)
            if write is None:
                names = names_beside(chunk.written_names, list(added))
                write = files.enter_context(open_output(output, [*names, *added], job))
                renamed = [(old, new) for old, new in zip(chunk.written_names, names, strict=True) if old != new]
                notes += [f"The input's column {quoted(old)} is written as {quoted(new)}." for old, new in renamed]
            writing.result()
            writing = threads.submit(write, chunk, list(added.values()))
            notes += chunk.notes if chunk is not source else ()
            job.report(f"Scored {tally.rows:,} rows", chunk.fraction)
        writing.result()
        job.check()
    return Summary.of(tally.findings(), model.policy, model.terms[0], tuple(notes))


def _chunks(
    model: Model, source: str | Path | Grid, options: ReadOptions | None, job: Job
) -> Generator[Grid, None, None]:
    if isinstance(source, Grid):
        yield source
    else:
        yield from read_chunks(source, options, job, model.pipeline.schema)
