"""Faults."""

import sys

from surecut_app.crash import ErrorHandler
from tests.app.driving import run


def test_a_fault_is_shown_and_logged_and_loses_nothing(user, tmp_path, monkeypatch):
    first = run(user)
    monkeypatch.setattr(sys, "excepthook", ErrorHandler(user.dialogs))
    monkeypatch.setattr("surecut.evaluation.run.run", lambda *_: 1 / 0)
    assert run(user) is first and user.bench.sidebar.run.isEnabled()
    assert "ZeroDivisionError" in user.dialogs.problems[0]
    assert "ZeroDivisionError" in (tmp_path / "home" / "surecut.log").read_text()
