import pytest


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("SURECUT_HOME", str(tmp_path / "home"))
    return tmp_path / "home" / "encoders"
