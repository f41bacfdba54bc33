"""The estimators keep to the number of threads that scikit-learn's own would use."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import sklearn  # noqa: F401  (loads OpenMP)
from threadpoolctl import ThreadpoolController

from surecut.runtime.threads import MOST_THREADS, thread_limit


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


@contextmanager
def within_callers_limit() -> Iterator[None]:
    """joblib's workers and `threadpoolctl.threadpool_limits` both say their limit through OpenMP."""
    with thread_limit(min((library["num_threads"] for library in _openmp().info()), default=MOST_THREADS)):
        yield
