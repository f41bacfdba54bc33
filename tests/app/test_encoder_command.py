import json
import shlex

import pytest

from surecut_app.cli import main
from tests.engine.encoders.toys import toy_hub, write_encoder


@pytest.fixture
def surecut(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SURECUT_HOME", str(tmp_path / "home"))
    return lambda line: (main(["encoder", *shlex.split(line)]), "".join(capsys.readouterr()))


def test_install_list_and_remove(surecut, tmp_path, monkeypatch):
    def listed():
        return [(entry["name"], entry["in_use"]) for entry in json.loads(surecut("list --json")[1])]

    assert listed() == [] and "run: surecut encoder install" in surecut("list")[1]
    with toy_hub(tmp_path / "served", monkeypatch):
        assert surecut("install")[0] == 0
    write_encoder(tmp_path / "many languages", seed=1)
    assert surecut("install 'many languages/'")[0] == 0
    assert listed() == [("many languages", True), ("toy", False)]
    status, message = surecut("remove")
    assert status == 2 and "many languages (" in message and "toy (" in message
    assert "New runs will use toy" in surecut("remove 'many languages'")[1]
    assert surecut("remove other")[0] == 2 and listed() == [("toy", True)]
    assert surecut("remove")[0] == 0 and listed() == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [("", "install|list|remove"), ("install nowhere", "nowhere is not"), ("remove", "No sentence encoder")],
)
def test_a_mistake_gets_one_line(surecut, line, cause):
    status, message = surecut(line)
    assert status == 2 and cause in message and message.count("\n") == 1
