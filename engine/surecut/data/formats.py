"""Which reader a file needs, judged by what is in it and not by its name."""

from collections.abc import Collection

from surecut.data.delimited import open_delimited
from surecut.data.grid import Source
from surecut.data.options import ReadOptions
from surecut.data.streams import Lines, Stream
from surecut.errors import SurecutError
from surecut.jobs import Job


def open_source(stream: Stream, options: ReadOptions, known: Collection[str], job: Job) -> Source:
    if not stream.head:
        raise SurecutError(f"{stream.name} is empty.")
    return open_delimited(Lines(stream, options.encoding), options, known, job)
