"""What a format declares, and what it is given."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

from surecut.io.grid import Source
from surecut.io.options import ReadOptions
from surecut.io.streams import Lines, Stream
from surecut.runtime.jobs import Job

HEAD_CHARACTERS = 2**18


@dataclass
class FileToRead:
    """A file that is about to be read."""

    stream: Stream
    options: ReadOptions
    known: Collection[str]  # column names that it is expected to have
    job: Job

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.stream, self.options.encoding)

    @cached_property
    def first_text(self) -> str:
        """Refuses a file that is not text. `lines` still starts at the top."""
        text = self.lines.block(HEAD_CHARACTERS)
        self.lines.put_back(text)
        return text


@dataclass(frozen=True)
class Format:
    recognises: Callable[[FileToRead], bool]
    open: Callable[[FileToRead], Source]
    is_text: bool = False
