"""Serial kernels on all cores. Numba's own parallel loops cannot be cancelled, and abort if two threads enter one."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from surecut.runtime.jobs import Job

CHUNK_SECONDS = 0.02  # Cancel is checked between chunks

_this_thread = threading.local()


def work_alone() -> None:
    """From now on this thread asks for no help, as others like it keep the rest of the cores busy."""
    _this_thread.alone = True


def thread_count() -> int:
    if getattr(_this_thread, "alone", False):
        return 1
    if asked := os.environ.get("SURECUT_THREADS", "").strip().lstrip("0"):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _executor(process: int, helpers: int) -> ThreadPoolExecutor:
    """One for each process, as a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(helpers, thread_name_prefix="surecut-pool")


def for_chunks(work: Callable[[int, int], object], total: int, job: Job | None = None, least: int = 1) -> None:
    """Call `work(start, stop)` over 0..total, in chunks that are multiples of `least` and grow to a steady duration.

    The caller works too, and never waits for a helper that has not started, so calls may nest.
    """
    threads = min(thread_count(), -(-total // least))
    lock = threading.Lock()
    position = 0

    def drain() -> None:
        nonlocal position
        size = least
        try:
            while True:
                if job:
                    job.check()
                with lock:
                    start = position
                    fair_share = (total - start) // threads if threads > 1 else total
                    stop = position = min(total, start + max(1, min(size, fair_share) // least) * least)
                if start == stop:
                    return
                began = time.perf_counter()
                work(start, stop)
                speed_up = CHUNK_SECONDS / max(time.perf_counter() - began, 1e-6)
                size = int((stop - start) * min(speed_up, 8))
        except BaseException:
            with lock:
                position = total
            raise

    helpers = [_executor(os.getpid(), thread_count() - 1).submit(drain) for _ in range(threads - 1)]
    try:
        drain()
    finally:
        failures = [future.exception() for future in helpers if not future.cancel()]
    for failure in failures:
        if failure:
            raise failure
