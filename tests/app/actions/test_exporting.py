"""Exports, and what every write guards against."""

import errno
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QGuiApplication, QImage

from tests.app.driving import read_rows, run

WRITERS = {
    "html": "a.html",
    "xlsx": "a.xlsx",
    "predictions": "a.csv",
    "plots": "a.png",
    "save_model": "a.surecut-model",
    "save_as": "a.surecut",
}


def test_tables_and_plots_export_what_is_shown(user, tmp_path):
    result = run(user).result
    user.workspace.set_threshold(0.75)
    for command, name in (("predictions", "p.csv"), ("curves", "c.csv"), ("plots", "p.png"), ("plots", "p.svg")):
        user.choose(command, tmp_path / name)
    decisions = [row["decision"] == "auto" for row in read_rows(tmp_path / "p.csv")]
    assert decisions == list(result.tested.confidences["vote"] >= 0.75)
    assert len(read_rows(tmp_path / "c.csv")) == len(result.curve())
    assert "#0072b2" in ElementTree.tostring(ElementTree.parse(tmp_path / "p.svg").getroot(), "unicode")
    user.choose("copy_plots")
    assert QGuiApplication.clipboard().image().size() == QImage(str(tmp_path / "p.png")).size()
    QGuiApplication.clipboard().clear()


@pytest.mark.parametrize("command", ["curves", "plots", "save_as"])
def test_no_output_replaces_the_data(user, table_file, command):
    before = table_file.read_bytes()
    run(user)
    user.choose(command, table_file)
    assert "would be overwritten" in user.dialogs.problems[0] and table_file.read_bytes() == before


@pytest.mark.parametrize(
    ("owner", "name", "code", "words"),
    [(os, "fsync", errno.ENOSPC, "disk is full"), (Path, "touch", errno.EROFS, "read-only")],
)
def test_a_full_disk_or_read_only_folder_loses_nothing(user, tmp_path, monkeypatch, owner, name, code, words):
    def refuse(*args, **options):
        raise OSError(code, os.strerror(code))

    run(user)
    (folder := tmp_path / "out").mkdir()
    for file in WRITERS.values():
        (folder / file).write_text("old")
    monkeypatch.setattr(owner, name, refuse)
    for command, file in WRITERS.items():
        user.choose(command, folder / file)
        assert words in user.dialogs.problems.pop()
    assert {path.name: path.read_text() for path in folder.iterdir()} == dict.fromkeys(WRITERS.values(), "old")
    user.dialogs.answers, user.dialogs.files = ["Save"], [folder / "a.surecut"]
    user.window.close()
    user.wait()
    assert user.window.isVisible() and user.workspace.unsaved
