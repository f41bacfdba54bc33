import threading

import numpy as np
import pytest

from surecut.runtime.errors import Cancelled
from surecut.runtime.jobs import Job
from surecut.runtime.threads import for_chunks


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
