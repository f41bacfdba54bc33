import threading

from PySide6.QtWidgets import QPushButton

from surecut.encoders.installed import encoder_in_use
from surecut.runtime.errors import Cancelled
from surecut.table.samples import SAMPLES
from surecut_app.actions import installing
from tests.app.driving import start_endless_run
from tests.engine.encoders.toys import toy_hub

MESSAGES = next(sample.path for sample in SAMPLES if sample.name == "banking")


def offers(user):
    buttons = user.bench.sidebar.table.findChildren(QPushButton)
    return [button for button in buttons if button.isVisible() and button.text() == "Install the encoder"]


def test_a_table_with_text_offers_the_encoder_until_it_is_installed(user, tmp_path, monkeypatch):
    with toy_hub(tmp_path / "served", monkeypatch) as hub:
        assert not offers(user)
        user.drop(MESSAGES)
        user.wait(lambda: offers(user))
        assert not hub.requests
        hub.status = 503
        offers(user)[0].click()
        user.wait()
        assert len(user.dialogs.problems) == 1 and "503" in user.dialogs.problems.pop()
        assert encoder_in_use() is None
        hub.status = 200
        offers(user)[0].click()
        user.wait()
    assert encoder_in_use() and not offers(user) and not user.dialogs.problems


def test_a_run_and_an_install_take_turns(user, monkeypatch):
    began, may_end, tasks = threading.Event(), threading.Event(), user.window.tasks

    def install(job):
        began.set()
        while not may_end.wait(0.01):
            job.check()
        raise Cancelled

    def the_last_waits():
        return tasks.shown()[-1].status.startswith("Waiting")

    monkeypatch.setattr(installing, "install_standard", install)
    start_endless_run(user)
    user.bench.sidebar.table.encoder_asked.emit()
    user.wait(the_last_waits)
    assert not began.is_set()
    tasks.shown()[0].cancel()
    user.wait(lambda: began.is_set() and not tasks.stopping())
    user.run(wait=False)
    user.wait(the_last_waits)
    may_end.set()
    user.wait(lambda: not the_last_waits())
    assert [task.title for task in tasks.shown()] != [installing.TITLE]
