import multiprocessing
import threading

import pytest

from surecut_app.tasks import Tasks


@pytest.fixture(autouse=True)
def nothing_leaks():
    yield
    assert not [thread for thread in threading.enumerate() if thread.name == "surecut-task"]
    assert not multiprocessing.active_children()


@pytest.fixture
def tasks(qapp):
    tasks = Tasks()
    yield tasks
    tasks.shut_down()
