"""Train scikit-learn's SVC where it can be cancelled, and say beforehand how long it will take."""

import math
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.threads import in_background
from surecut.runtime.worker import in_process
from surecut.table.features import Matrix

# A process takes a second to start. A fit that cannot take much longer than that runs on a thread instead.
QUICK_SECONDS = 1.0
ESTIMATE_ABOVE_SECONDS = 15.0
WARN_ABOVE_SECONDS = 60.0
STEP_SECONDS = 4e-9  # for each row in one step of the solver
CACHE_MEGABYTES = 500


def train(rows: Matrix, labels: np.ndarray, options: dict[str, Any], job: Job, warn: Callable[[str], None]) -> SVC:
    """`SVC(**options).fit(rows, labels)`, for labels counted from 0. `warn` hears of a fit that will take minutes."""
    options = {**options, "cache_size": CACHE_MEGABYTES, "random_state": 0}
    if not isinstance(rows, np.ndarray):  # LIBSVM takes only 32-bit indices
        parts = rows.data.copy(), rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
        rows = type(rows)(parts, shape=rows.shape)
    options["gamma"] = _gamma_for(rows, options.get("gamma", "scale"))
    status, seconds = f"Training the SVM on {len(labels):,} rows", _kernel_seconds(rows)
    try:
        if seconds <= QUICK_SECONDS:
            fitted = _quick_fit(rows, labels, options, job)
            if not fitted.fit_status_:
                return fitted
        job.report(status)
        if seconds > ESTIMATE_ABOVE_SECONDS:
            seconds = estimate_seconds(rows, labels, options, job)
            if seconds > WARN_ABOVE_SECONDS:
                warn(f"{status} will take {in_words(seconds)}. Half as many rows would take about a quarter as long.")
            status += f" will take {in_words(seconds)}"
        began, reported = time.monotonic(), -math.inf

        def waiting() -> None:
            nonlocal reported
            job.check()
            if (elapsed := time.monotonic() - began) - reported > 0.5:
                reported = elapsed
                job.report(status, min(elapsed / (seconds + QUICK_SECONDS), 0.95))

        return in_process(partial(SVC(**options).fit, rows, labels), waiting)
    except ValueError as error:
        raise SurecutError(str(error)) from error


def _gamma_for(rows: Matrix, gamma: float | str) -> float | str:
    """The word "scale" as SVC documents it. A fitted SVC has no public attribute for the number that it used."""
    if gamma != "scale":
        return gamma
    variance = rows.var() if isinstance(rows, np.ndarray) else rows.multiply(rows).mean() - rows.mean() ** 2
    return float(1 / (rows.shape[1] * variance)) if variance else 1.0


def _kernel_seconds(rows: Matrix) -> float:
    """Roughly the time to work out the kernel for every pair of rows."""
    count = rows.shape[0]
    each = 20 + 0.2 * rows.shape[1] if isinstance(rows, np.ndarray) else 20 + 4 * rows.nnz / count
    return count * count * each * 1e-9


def _quick_fit(rows: Matrix, labels: np.ndarray, options: dict[str, Any], job: Job) -> SVC:
    """With a cap on the solver's steps, so that the thread soon ends even if Cancel leaves it behind."""
    rivals = max(len(np.unique(labels)) - 1, 1)
    steps = 2 ** int(QUICK_SECONDS / (STEP_SECONDS * len(labels) * rivals)).bit_length() // 2 + 1
    # Running out of steps is no news: the fit starts again in a process. `catch_warnings` is not safe on threads, so
    # the filter stays, and names this cap (one of a few odd numbers) to leave the caller's own warnings alone.
    warnings.filterwarnings("ignore", rf"Solver terminated early \(max_iter={steps}\)", ConvergenceWarning)
    warnings.filterwarnings("ignore", "The number of unique classes is greater than 50%", module=r"sklearn\.svm")
    return in_background(partial(SVC(**options, max_iter=steps).fit, rows, labels), job)


def estimate_seconds(rows: Matrix, labels: np.ndarray, options: dict[str, Any], job: Job) -> float:
    """From fits to two small samples. The time grows as rows x support vectors, and those as a power of the rows."""
    count = len(labels)
    size = max(int(count * math.sqrt(min(0.4 * QUICK_SECONDS / _kernel_seconds(rows), 1))), 8)
    order = np.random.default_rng(0).permutation(count)
    one_of_each = np.unique(labels, return_index=True)[1]
    trials = []
    for sample in np.union1d(order[: size // 3], one_of_each), np.union1d(order[:size], one_of_each):
        began = time.perf_counter()
        fitted = _quick_fit(rows[sample], labels[sample], options, job)
        trials.append((len(sample), max(len(fitted.support_), 1), time.perf_counter() - began))
    (small, small_vectors, _), (large, large_vectors, seconds) = trials
    growth = math.log(large_vectors / small_vectors) / math.log(max(large / small, 2))
    more_vectors = (count / large) ** min(max(growth, 0.5), 1.0)
    # Unlike a sample's, a large fit's kernel values outgrow LIBSVM's cache, and are worked out again.
    overflow = 4 * count * large_vectors * more_vectors / (CACHE_MEGABYTES * 2**20)
    return seconds * count / large * more_vectors * min(max(math.sqrt(overflow), 1.0), 3.0)


def in_words(seconds: float) -> str:
    for unit, length in ("days", 86_400), ("hours", 3_600), ("minutes", 60):
        if seconds >= 1.5 * length:
            return f"roughly {round(seconds / length):,} {unit}"
    return "roughly a minute" if seconds >= 45 else "under a minute"
