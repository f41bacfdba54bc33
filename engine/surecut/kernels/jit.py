"""How kernels are compiled: by Numba, with the options that all of them share."""

import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import wraps
from typing import Any

import numba
from numba.core import event
from numba.extending import register_jitable

from surecut.kernels.cache import CACHE_FOLDER, cached_files
from surecut.runtime.jobs import Job
from surecut.runtime.threads import wait_for

COMPILING = "Compiling the engine for this computer. This happens only once."
COMPILING_ELSEWHERE: dict[Any, Future[None]] = {}
# `_nrt=False`, which `register_jitable` documents, keeps reference counts out of the hot loops.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    """An entry point, called from Python. It frees the GIL and cannot allocate: its caller hands it every array."""
    # Numba reads its folder here, and the caller's own Numba code must keep theirs.
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(CACHE_FOLDER)
    compiled = numba.njit(function, nogil=True, cache=CACHE_FOLDER is not None, **_OPTIONS)
    numba.config.CACHE_DIR = usual

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        try:
            return compiled(*arguments)
        except (OSError, EOFError, pickle.UnpicklingError):  # a full disk or a damaged file costs only a compile
            for file in cached_files(function.__name__):
                with suppress(OSError):
                    file.unlink()
            compiled = numba.njit(function, nogil=True, **_OPTIONS)
            return compiled(*arguments)

    return call


def helper(function: Callable[..., Any]) -> Any:
    """Called only from kernels, and cached as a part of them."""
    return register_jitable(**_OPTIONS)(function)


def inline(function: Callable[..., Any]) -> Any:
    """A helper that LLVM must inline, for hot loops."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def needs_compiling(kernel: Any) -> bool:
    return CACHE_FOLDER is not None and not cached_files(kernel.__name__)


def wait_if_compiling_elsewhere(kernel: Any, job: Job) -> None:
    if kernel in COMPILING_ELSEWHERE:
        wait_for([COMPILING_ELSEWHERE[kernel]], lambda: job.report(COMPILING))


class _CompileListener(event.Listener):
    def __init__(self, job: Job) -> None:
        self._job = job

    def on_start(self, _: Any) -> None:
        if not self._job.cancelled:
            self._job.report(COMPILING)

    def on_end(self, _: Any) -> None:
        pass


@contextmanager
def announcing_compiles(job: Job) -> Iterator[None]:
    """Tell the job why it waits whenever a kernel is not in the cache."""
    with event.install_listener("numba:compile", _CompileListener(job)):
        yield
