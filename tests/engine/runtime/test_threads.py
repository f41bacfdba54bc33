import threading

import numpy as np
import pytest

from surecut.runtime.errors import Cancelled, SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.threads import for_chunks, in_background, look_ahead, thread_count, thread_limit


@pytest.mark.parametrize("threads", ["1", "2", "5"])
@pytest.mark.parametrize(("total", "least"), [(0, 1), (1, 64), (1000, 1), (1001, 64)])
def test_every_position_is_worked_once(monkeypatch, threads, total, least):
    monkeypatch.setenv("SURECUT_THREADS", threads)
    chunks = []
    for_chunks(lambda start, stop: chunks.append(range(start, stop)), total, least=least)
    assert sorted(position for chunk in chunks for position in chunk) == list(range(total))
    assert all(chunk.start % least == 0 for chunk in chunks)


def test_calls_may_nest_and_come_from_several_threads(monkeypatch):
    monkeypatch.setenv("SURECUT_THREADS", "2")
    seen = np.zeros((3, 20, 50), int)

    def outer(table):
        def work(start, stop):
            for row in table[start:stop]:
                for_chunks(lambda first, last, row=row: np.add(row[first:last], 1, out=row[first:last]), len(row))

        for_chunks(work, len(table))

    threads = [threading.Thread(target=outer, args=(table,)) for table in seen]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (seen == 1).all()


def test_cancel_and_errors_stop_the_rest():
    job, worked = Job(), []

    def work(start, stop):
        worked.append(stop)
        job.cancel()

    with pytest.raises(Cancelled):
        for_chunks(work, 10**6, job)
    assert max(worked) < 1000
    with pytest.raises(ZeroDivisionError):
        for_chunks(lambda start, stop: 1 / (stop < 500), 10**6)


@pytest.mark.parametrize("asked", ["auto", " AUTO ", "-1", "0", ""])
def test_words_for_all_cores(monkeypatch, asked):
    monkeypatch.delenv("SURECUT_THREADS", raising=False)
    cores = thread_count()
    monkeypatch.setenv("SURECUT_THREADS", asked)
    assert thread_count() == cores


@pytest.mark.parametrize("asked", ["many", "1.5", "-2", "²", "9" * 5000])
def test_another_word_is_refused_by_name(monkeypatch, asked):
    monkeypatch.setenv("SURECUT_THREADS", asked)
    with pytest.raises(SurecutError, match="SURECUT_THREADS cannot be"):
        thread_count()


def test_a_limit_holds_in_the_background_too(monkeypatch):
    monkeypatch.setenv("SURECUT_THREADS", "4")
    with thread_limit(2), thread_limit(3):
        assert in_background(thread_count, Job()) == 2
    assert thread_count() == 4


@pytest.mark.parametrize(("ahead", "threads"), [(0, 1), (1, 1), (5, 3)])
def test_look_ahead_keeps_the_order_and_its_distance(ahead, threads):
    taken = []
    items = (taken.append(number) or number for number in range(20))
    for number, square in enumerate(look_ahead(lambda x: x * x, items, ahead, threads)):
        assert square == number * number
        assert len(taken) == min(number + 1 + ahead, 20)
    assert number == 19


@pytest.mark.parametrize("start", [in_background, lambda work, job: for_chunks(lambda *_: work(), 1, job)])
def test_cancel_returns_at_once_and_the_next_work_waits_for_what_it_left(start):
    job, release, order = Job(), threading.Event(), []

    def stubborn():
        job.cancel()
        release.wait()
        order.append("abandoned")

    with pytest.raises(Cancelled):
        in_background(stubborn, job)
    assert not order
    threading.Timer(0.1, release.set).start()
    start(lambda: order.append("next"), Job())
    assert order == ["abandoned", "next"]
