"""Fitting and testing each split, in order, by the fastest route that the algorithm allows."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from surecut.classifiers.base import Candidate, Classifier, Predictions
from surecut.evaluation.splits import Split
from surecut.evaluation.study import Study
from surecut.jobs import Job
from surecut.kernels.pool import for_chunks, thread_count

QUICK_SECONDS = 0.25  # splits that take less run side by side, as one alone cannot keep every core busy
BATCH_SECONDS = 0.08


class Part(Job):
    """A stage of a job: it stops when the job does, and hands its reports to `relay`, if there is one."""

    def __init__(self, whole: Job, relay: Callable[[str, float | None], None] | None = None) -> None:
        self._whole, self._listener = whole, relay

    @property
    def cancelled(self) -> bool:  # type: ignore[override]
        return self._whole.cancelled

    @property
    def finishing_early(self) -> bool:  # type: ignore[override]
        return self._whole.finishing_early


@dataclass(frozen=True)
class SplitTest:
    test: np.ndarray
    predictions: Predictions
    classifier: Classifier | None = None  # None where a shortcut fitted none
    fit_seconds: float = 0.0


def new_classifier(study: Study) -> Classifier:
    return study.spec.entry.create(study.spec.settings, study.spec.seed)


def each_split_tested(study: Study, job: Job) -> Generator[SplitTest | Candidate]:
    """Each split is fitted afresh: choices made in one split have seen the test rows of the others."""
    waiting: deque[np.ndarray] = deque()

    def noting_tests() -> Iterator[Split]:
        for split in study.splits:
            waiting.append(split[1])
            yield split

    shortcut = new_classifier(study).predict_splits(study.data, noting_tests(), job)
    if shortcut is not None:
        for predictions in shortcut:
            yield SplitTest(waiting.popleft(), predictions)
        return
    with closing(_test_in_steps(study, 0, job)) as first:
        yield from first
    done, seconds_each = 1, QUICK_SECONDS
    while done < study.splits.count:
        size = 1 if seconds_each >= QUICK_SECONDS else _batch_size(seconds_each)
        numbers = range(done, min(done + size, study.splits.count))
        began = time.perf_counter()
        batch = _test_side_by_side(study, numbers, job if size == 1 else Part(job))
        done, seconds_each = numbers.stop, (time.perf_counter() - began) / len(numbers)
        while batch:
            yield batch.pop(0)  # held no longer than needed, as it may own a copy of the table


def _batch_size(seconds_each: float) -> int:
    threads = thread_count()
    return threads * max(1, round(BATCH_SECONDS / seconds_each / threads))


def _test_in_steps(study: Study, number: int, job: Job) -> Generator[SplitTest | Candidate]:
    train, test = study.splits.make(number)
    classifier, began = new_classifier(study), time.perf_counter()
    yield from classifier.fit_in_steps(study.data.take(train), job)
    seconds = time.perf_counter() - began
    yield SplitTest(test, classifier.predict(study.data.features.take(test), job), classifier, seconds)


def _test_side_by_side(study: Study, numbers: range, job: Job) -> list[SplitTest]:
    tests = {}

    def work(start: int, stop: int) -> None:
        for number in numbers[start:stop]:
            job.check()
            tests[number] = next(step for step in _test_in_steps(study, number, job) if isinstance(step, SplitTest))

    for_chunks(work, len(numbers), job)
    return [tests[number] for number in numbers]
