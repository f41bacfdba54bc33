import threading
import time

from surecut.runtime.errors import SurecutError


def until_cancelled(job):
    while not job.cancelled:
        time.sleep(0.001)


def test_work_runs_on_a_worker_and_its_result_comes_back_on_the_gui_thread(tasks, qtbot):
    seen = []
    tasks.start(lambda job: threading.get_ident(), done=lambda worker: seen.extend([worker, threading.get_ident()]))
    qtbot.waitUntil(lambda: tasks.idle)
    assert seen[0] != seen[1] == threading.get_ident()


def test_an_error_goes_to_failed(tasks, qtbot):
    def work(job):
        raise SurecutError("no such file")

    errors = []
    tasks.start(work, done=errors.append, failed=lambda error: errors.append(str(error)))
    qtbot.waitUntil(lambda: tasks.idle)
    assert errors == ["no such file"]


def test_a_cancelled_stream_still_delivers_its_partial_result(tasks, qtbot):
    def work(job):
        yield "first"
        until_cancelled(job)
        yield "partial"

    seen = []
    tasks.start(work, each=seen.append, done=seen.append, title="Running")
    qtbot.waitUntil(lambda: seen == ["first"])
    tasks.cancel_shown()
    assert not tasks.shown()
    qtbot.waitUntil(lambda: tasks.idle)
    assert seen == ["first", "partial"]


def test_an_abandoned_task_delivers_nothing(tasks, qtbot):
    seen = []
    tasks.start(until_cancelled, done=seen.append, failed=seen.append).abandon()
    qtbot.waitUntil(lambda: tasks.idle)
    assert seen == []


def test_shutting_down_stops_every_thread(tasks):
    started = [tasks.start(until_cancelled) for _ in range(3)]
    tasks.shut_down()
    assert tasks.idle
    assert all(task.job.cancelled for task in started)
