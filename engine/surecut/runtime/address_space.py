"""Working under `ulimit -v`, as on many clusters. It counts memory that is only reserved, and libraries reserve much.

Some of them hang or abort when a reservation fails, so a limit that is too low is refused before they load.
"""

import ctypes
import os
import sys
from importlib import import_module

from surecut.runtime.errors import SurecutError
from surecut.runtime.threads import thread_count

MEGABYTE = 2**20
LEAST_LIMIT = 1_100 * MEGABYTE  # a first run of Auto in the window, on a small table, and some to spare
LIMIT_A_THREAD = 256 * MEGABYTE
LARGEST_RESERVATION = 256 * MEGABYTE  # by a library as it loads, or by a new thread
M_ARENA_MAX = -8  # from glibc's malloc.h
# Left alone, Arrow reserves 1 GB, malloc 64 MB for each thread, and each copy of OpenBLAS 40 MB for each core.
_FRUGAL = {
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "MALLOC_ARENA_MAX": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
}


def address_limit() -> int | None:
    """In bytes. Only Linux enforces one."""
    if sys.platform != "linux":
        return None
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    return None if limit == resource.RLIM_INFINITY else limit


def address_space_left() -> float:
    import psutil  # late, as the window shows first

    limit = address_limit()
    return float("inf") if limit is None else limit - psutil.Process().memory_info().vms


def limit_is_too_low() -> str:
    return f"The limit on address space (ulimit -v {(address_limit() or 0) // 1024}) is too low for this job."


def keep_within_limit() -> None:
    """For a program to call before it imports NumPy or Arrow."""
    limit = address_limit()
    if limit is None:
        return
    if limit < LEAST_LIMIT:
        raise SurecutError(f"{limit_is_too_low()} Surecut needs at least {LEAST_LIMIT // 1024}.")
    os.environ.update(_FRUGAL, SURECUT_THREADS=str(min(thread_count(), limit // LIMIT_A_THREAD)))
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):  # malloc has already read the environment
        mallopt(M_ARENA_MAX, 1)
    import_module("scipy.linalg")  # its OpenBLAS would retry for ever if a table had taken the room first
