"""Fitting and testing each split, in order, by the fastest route that the algorithm allows."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from surecut.classifiers.base import Candidate, Classifier, Predictions
from surecut.evaluation.splits import Split
from surecut.evaluation.study import Study
from surecut.runtime.jobs import Job
from surecut.runtime.threads import look_ahead, thread_count, thread_limit

QUICK_SECONDS = 0.25  # splits that take less run side by side, as one alone cannot keep every core busy
SLOW_FIT_SECONDS = 0.05


class Part(Job):
    """A stage of a job: it stops when the job does, and hands its reports to `relay`, if there is one."""

    def __init__(self, whole: Job, relay: Callable[[str, float | None], None] | None = None) -> None:
        self._whole, self._listener, self._dropped = whole, relay, False

    def cancel(self) -> None:
        """Only this stage."""
        self._dropped = True

    @property
    def cancelled(self) -> bool:  # type: ignore[override]
        return self._dropped or self._whole.cancelled

    @property
    def finishing_early(self) -> bool:  # type: ignore[override]
        return self._whole.finishing_early


@dataclass(frozen=True)
class SplitTest:
    test: np.ndarray
    predictions: Predictions
    classifier: Classifier | None = None  # None where a shortcut fitted none
    slow: bool = False  # to fit
    plain: tuple[np.ndarray, Predictions] | None = None  # the rows of its plain check, and their answers


def _asked(test: np.ndarray, plain: np.ndarray | None) -> np.ndarray:
    return test if plain is None else np.union1d(test, plain)


def _sorted_out(test: np.ndarray, plain: np.ndarray | None, predictions: Predictions) -> SplitTest:
    """From the answers on all the rows that were `_asked`."""
    if plain is None:
        return SplitTest(test, predictions)
    asked = _asked(test, plain)

    def part(rows: np.ndarray) -> Predictions:
        places = np.searchsorted(asked, rows)
        confidences = {name: values[places] for name, values in predictions.confidences.items()}
        off_topic = None if predictions.off_topic is None else predictions.off_topic[places]
        return replace(predictions, labels=predictions.labels[places], confidences=confidences, off_topic=off_topic)

    return SplitTest(test, part(test), plain=(plain, part(plain)))


def new_classifier(study: Study) -> Classifier:
    return study.spec.entry.create(study.spec.settings, study.spec.seed)


def each_split_tested(study: Study, job: Job) -> Generator[SplitTest | Candidate]:
    """Each split is fitted afresh: choices made in one split have seen the test rows of the others."""
    waiting: deque[tuple[np.ndarray, np.ndarray | None]] = deque()

    def noting_tests() -> Iterator[Split]:
        for number, (train, test) in enumerate(study.splits):
            waiting.append((test, plain := study.splits.plain(number)))
            yield train, _asked(test, plain)

    shortcut = new_classifier(study).predict_splits(study.data, noting_tests(), job)
    if shortcut is not None:
        for predictions in shortcut:
            yield _sorted_out(*waiting.popleft(), predictions)
        return
    with closing(_test_in_steps(study, 0, job)) as first:
        yield from first
    for number in range(1, study.splits.count):
        began = time.perf_counter()
        yield _test(study, number, job)
        rest = range(number + 1, study.splits.count)
        if time.perf_counter() - began < QUICK_SECONDS and len(rest) >= 2 * thread_count() > 2:
            yield from _test_side_by_side(study, rest, job)
            return


def _test_in_steps(study: Study, number: int, job: Job) -> Generator[SplitTest | Candidate]:
    train, test = study.splits.make(number)
    classifier, began = new_classifier(study), time.perf_counter()
    yield from classifier.fit_in_steps(study.data.take(train), job)
    slow = time.perf_counter() - began > SLOW_FIT_SECONDS
    plain = study.splits.plain(number)
    predictions = classifier.predict(study.data.features.take(_asked(test, plain)), job)
    yield replace(_sorted_out(test, plain, predictions), classifier=classifier, slow=slow)


def _test(study: Study, number: int, job: Job) -> SplitTest:
    """Without its classifier, which may own a copy of the table, unless that would be slow to fit again."""
    job.check()
    test = next(step for step in _test_in_steps(study, number, job) if isinstance(step, SplitTest))
    return test if test.slow else replace(test, classifier=None)


def _test_side_by_side(study: Study, numbers: range, job: Job) -> Iterator[SplitTest]:
    """A split to a core, a few ahead of whoever pools them."""
    part, threads = Part(job), thread_count()

    def test_alone(number: int) -> SplitTest:
        with thread_limit(1):
            return _test(study, number, part)

    # Cancelled before it is closed, so that closing does not wait for whole splits.
    with closing(look_ahead(test_alone, numbers, 2 * threads, threads)) as tests:
        try:
            while test := next(tests, None):
                yield test
        finally:
            part.cancel()
