"""Library calls that cannot be interrupted, run so that Cancel need not wait for them."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from surecut.runtime.jobs import Job
from surecut.runtime.threads import CHUNK_SECONDS, thread_count

T = TypeVar("T")
Item = TypeVar("Item")


def side_by_side(work: Callable[[Item], T], items: Iterable[Item], job: Job) -> list[T]:
    """`work` on each item, one to a core. After Cancel, work under way is left to stop at its own next check."""
    job.check()
    threads = ThreadPoolExecutor(thread_count(), thread_name_prefix="surecut-fit")
    try:
        futures = [threads.submit(work, item) for item in items]
        while wait(futures, CHUNK_SECONDS).not_done:
            job.check()
        return [future.result() for future in futures]
    finally:
        threads.shutdown(wait=not job.cancelled, cancel_futures=True)


def in_background(work: Callable[[], T], job: Job) -> T:
    return side_by_side(lambda _: work(), [None], job)[0]
