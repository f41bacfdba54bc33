"""The estimators keep to the number of threads that scikit-learn's own would use."""

from collections.abc import Callable
from functools import cache, wraps
from typing import ParamSpec, TypeVar

import sklearn  # noqa: F401  (loads OpenMP)
from threadpoolctl import ThreadpoolController

from surecut.runtime.threads import MOST_THREADS, thread_limit

P = ParamSpec("P")
T = TypeVar("T")


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


def within_callers_limit(method: Callable[P, T]) -> Callable[P, T]:
    """joblib's workers and `threadpoolctl.threadpool_limits` both say their limit through OpenMP."""

    @wraps(method)
    def limited(*args: P.args, **kwargs: P.kwargs) -> T:
        with thread_limit(min((library.num_threads for library in _openmp().lib_controllers), default=MOST_THREADS)):
            return method(*args, **kwargs)

    return limited
