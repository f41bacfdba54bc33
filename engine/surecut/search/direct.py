"""Candidates without an index."""

import numpy as np

from surecut.kernels.simd.memory import SQUARE
from surecut.kernels.tree.direct import list_directly
from surecut.kernels.tree.vote import Ballot
from surecut.runtime.jobs import Job
from surecut.runtime.threads import for_chunks
from surecut.search.candidates import Candidates
from surecut.search.duplicates import least_rows, refuse_unusable


def list_without_index(
    rows: np.ndarray, picks: np.ndarray, queries: np.ndarray, ballot: Ballot, job: Job
) -> Candidates:
    refuse_unusable(queries)
    count, room = len(queries), len(picks) + SQUARE
    found, squared, sizes = np.empty((count, room), np.int32), np.empty((count, room)), np.empty(count, np.int64)

    def work(start: int, stop: int) -> None:
        list_directly(
            rows, picks, queries[start:stop], ballot, found[start:stop], squared[start:stop], sizes[start:stop]
        )

    for_chunks(work, count, job, 1 + 4 * least_rows(rows.shape[1]) // len(picks))
    return Candidates(np.arange(0, count * room, room), sizes, found.ravel(), squared.ravel(), count * len(picks))
