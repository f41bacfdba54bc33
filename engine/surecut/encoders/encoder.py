"""Texts to unit vectors."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from surecut.encoders.files import NoEncoder, read_files
from surecut.encoders.record import EncoderRecord
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.threads import for_chunks

if TYPE_CHECKING:
    from surecut.encoders.network import Network

_loading = threading.Lock()


@dataclass(frozen=True)
class SentenceEncoder:
    """An installed encoder. It costs nothing until it first encodes."""

    folder: Path
    record: EncoderRecord
    is_included: bool = False  # in the packaged app

    def is_intact(self) -> bool:
        try:
            return read_files(self.folder).digest() == self.record.digest
        except (NoEncoder, OSError):
            return False

    def encode(self, texts: Sequence[str] | np.ndarray, job: Job | None = None) -> np.ndarray:
        """A float32 unit vector for each text, which depends on that text alone. A long text is read from its start."""
        job = job or Job()
        places: dict[str, int] = {}
        rows = np.array([places.setdefault(text, len(places)) for text in texts], np.intp)
        distinct = list(places)
        vectors = np.empty((len(distinct), self.record.width), np.float32)
        with _loading:
            network = _network(self)

        def work(start: int, stop: int) -> None:
            job.report("Reading the text", start / len(distinct))
            for place in range(start, stop):
                job.check()
                vectors[place] = network.vector(network.tokens(distinct[place]))

        for_chunks(work, len(distinct), job)
        return vectors if len(distinct) == len(rows) else vectors[rows]


@lru_cache(maxsize=2)
def _network(encoder: SentenceEncoder) -> "Network":
    from surecut.encoders.network import Network

    if not encoder.is_intact():
        remedy = "install Surecut again." if encoder.is_included else f"run: {encoder.record.install_command}"
        raise SurecutError(f"The sentence encoder {encoder.record} is damaged. To mend it, {remedy}")
    return Network(read_files(encoder.folder))
