import multiprocessing
import threading

import pytest

from surecut_app.scripted import User
from surecut_app.tasks import Tasks
from tests.app.driving import leftovers, write_table


@pytest.fixture(autouse=True)
def nothing_leaks():
    before = set(multiprocessing.active_children())  # joblib keeps the workers of an earlier test
    yield
    assert not [thread for thread in threading.enumerate() if thread.name == "surecut-task"]
    assert set(multiprocessing.active_children()) <= before


@pytest.fixture
def tasks(qapp):
    tasks = Tasks()
    yield tasks
    tasks.shut_down()


@pytest.fixture
def new_user(qapp, tmp_path, monkeypatch):
    """Opens a window, as a launch would."""
    monkeypatch.setenv("SURECUT_HOME", str(tmp_path / "home"))
    users = []

    def launch(path=None, answers=()):
        users.append(User(patience=240))
        users[-1].dialogs.answers = list(answers)
        users[-1].window.resize(1366, 720)
        return users[-1].start(path)

    yield launch
    for user in users:
        user.quit()
    assert not leftovers()


@pytest.fixture
def table_file(tmp_path):
    return write_table(tmp_path / "blobs.csv")


@pytest.fixture
def user(new_user, table_file):
    """With a table open."""
    return new_user(table_file)
