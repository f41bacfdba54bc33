"""Long work in batches, so that its memory stays bounded and Cancel is noticed."""

from collections.abc import Iterator

from surecut.runtime.jobs import Job

CACHED_CELLS = 100_000  # a batch and its temporaries stay in the CPU's cache
BATCH_CELLS = 2_000_000  # for work with a fixed cost for each batch


def batch_rows(width: float, cells: int = BATCH_CELLS) -> int:
    """How many rows of this many cells make a batch."""
    return max(1, int(cells / max(width, 1)))


def batches(total: int, size: int, job: Job | None = None, status: str = "") -> Iterator[slice]:
    """Slices that cover 0..total. Before each, the job is checked for Cancel and told any `status`."""
    for start in range(0, total, size):
        if job:
            job.report(status, start / total) if status else job.check()
        yield slice(start, min(start + size, total))
