"""All of the engine's threads.

`for_chunks` spreads a serial kernel over the cores: Numba's own parallel loops cannot be cancelled, and abort if two
threads enter one. Its helpers come from one shared pool. Work that may itself wait for other work would deadlock
there, so `background` gives it threads of its own; `look_ahead` and `side_by_side` are built on that.
"""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job

CHUNK_SECONDS = 0.02  # Cancel is checked between chunks
ALL_CORES = ("", "auto", "0", "-1")
MOST_THREADS = 1024

T = TypeVar("T")
Item = TypeVar("Item")


class _ThisThread(threading.local):
    limit = MOST_THREADS
    is_worker = False


_this_thread = _ThisThread()
_abandoned: set[Future[Any]] = set()  # still running after Cancel
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandoned.clear)


def _cores() -> int:
    asked = os.environ.get("SURECUT_THREADS", "").strip()
    if asked.lower() in ALL_CORES:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not asked.isdecimal() or not 1 <= float(asked) <= MOST_THREADS:
        raise SurecutError(f"SURECUT_THREADS cannot be '{asked}'. Use auto, or a number from 1 to {MOST_THREADS}.")
    return int(asked)


def thread_count() -> int:
    return min(_cores(), _this_thread.limit)


@contextmanager
def thread_limit(most: int) -> Iterator[None]:
    """For the work that this thread starts meanwhile."""
    before = _this_thread.limit
    _this_thread.limit = min(before, most)
    try:
        yield
    finally:
        _this_thread.limit = before


def _executor(threads: int, name: str, limit: int) -> Executor:
    def begin() -> None:
        _this_thread.is_worker, _this_thread.limit = True, limit

    return ThreadPoolExecutor(threads, f"surecut-{name}", begin)


@cache
def _pool(process: int, helpers: int) -> Executor:
    """One for each process, as a forked child has none of its parent's threads."""
    return _executor(helpers, "pool", MOST_THREADS)


def wait_for(futures: Iterable[Future[Any]], waiting: Callable[[], object]) -> None:
    """`waiting` is called meanwhile, and may raise to give up."""
    while futures := wait(futures, CHUNK_SECONDS).not_done:
        waiting()


def _wait_for_abandoned(job: Job) -> None:
    """New work does not share the cores and the memory with what Cancel left behind."""
    if _abandoned and not _this_thread.is_worker:
        wait_for(_abandoned.copy(), job.check)


def for_chunks(work: Callable[[int, int], object], total: int, job: Job | None = None, least: int = 1) -> None:
    """Call `work(start, stop)` over 0..total, in chunks that are multiples of `least` and grow to a steady duration.

    The caller works too, and never waits for a helper that has not started, so calls may nest.
    """
    if job:
        _wait_for_abandoned(job)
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

    helpers = [_pool(os.getpid(), _cores() - 1).submit(drain) for _ in range(threads - 1)]
    try:
        drain()
    finally:
        failures = [future.exception() for future in helpers if not future.cancel()]
    for failure in failures:
        if failure:
            raise failure


@contextmanager
def background(threads: int = 1) -> Iterator[Executor]:
    """Threads to submit work to. Leaving drops the work that has not begun, and waits for the rest."""
    executor = _executor(threads, "work", _this_thread.limit)
    try:
        yield executor
    finally:
        executor.shutdown(cancel_futures=True)


def look_ahead(
    work: Callable[[Item], T], items: Iterable[Item], ahead: int = 1, threads: int = 1
) -> Generator[T, None, None]:
    """As `map`, but at work on the next `ahead` results while the caller uses one. Close it to leave early."""
    pending: deque[Future[T]] = deque()
    with background(threads) as executor:
        for item in items:
            pending.append(executor.submit(work, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def side_by_side(work: Callable[[Item], T], items: Iterable[Item], job: Job) -> list[T]:
    """`work` on each item, one to a core, for library calls that cannot be interrupted.

    Cancel returns at once. A call under way stops at its own next check, and any later work waits for that.
    """
    job.check()
    _wait_for_abandoned(job)
    executor = _executor(thread_count(), "fit", _this_thread.limit)
    futures: list[Future[T]] = []
    try:
        futures.extend(executor.submit(work, item) for item in items)
        wait_for(futures, job.check)
        return [future.result() for future in futures]
    except KeyboardInterrupt:
        job.cancel()
        raise
    finally:
        executor.shutdown(wait=not job.cancelled, cancel_futures=True)
        for future in futures:
            if future.running():
                _abandoned.add(future)
                future.add_done_callback(_abandoned.discard)


def in_background(work: Callable[[], T], job: Job) -> T:
    return side_by_side(lambda _: work(), [None], job)[0]
