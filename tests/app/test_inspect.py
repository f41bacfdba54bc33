"""surecut inspect, on saved models and projects."""

import json
import shutil

import pytest

from surecut.project.project import load_project
from surecut.storage.container import FORMAT
from surecut_app.cli import main
from tests.engine.model.formats import FOLDER


@pytest.fixture
def inspect(capsys):
    def inspect(path):
        assert main(["inspect", str(path)]) == 0
        text = capsys.readouterr().out
        assert main(["inspect", str(path), "--json"]) == 0
        return text, json.loads(capsys.readouterr().out)

    return inspect


@pytest.mark.parametrize("version", [1, FORMAT])
@pytest.mark.parametrize(("algorithm", "holds_rows"), [("knn", True), ("boosted", False)])
def test_a_model_says_what_it_is(inspect, tmp_path, version, algorithm, holds_rows):
    shutil.copy(FOLDER / str(version) / f"{algorithm}.surecut-model", tmp_path / "no suffix")
    text, found = inspect(tmp_path / "no suffix")
    assert [found[key] for key in ("kind", "format", "algorithm", "label")] == ["model", version, algorithm, "label"]
    header = (FOLDER / "1" / "accounts.csv").read_text().splitlines()[0].split(",")
    assert {"region"} < set(found["columns"]) < set(header) and "'region'" in text
    assert found["holds_training_rows"] == holds_rows == ("holds no training rows" not in text)
    assert found["headline"] in text and f"format {version}" in text
    assert (found["promise"] is not None) == found["headline"].startswith("Decides")


@pytest.mark.parametrize("version", [1, FORMAT])
def test_a_project_is_described_with_or_without_its_data(inspect, tmp_path, version):
    saved = FOLDER / str(version) / "accounts.surecut"
    results = [run.result for run in load_project(saved).runs]
    _, whole = inspect(saved)
    text, alone = inspect(shutil.copy(saved, tmp_path))
    assert [found["data_files"][0]["status"] for found in (whole, alone)] == ["unchanged", "missing"]
    assert alone["runs"] == whole["runs"] and (alone["format"], alone["holds_training_rows"]) == (version, True)
    for run, result in zip(alone["runs"], results, strict=True):
        assert (run["algorithm"], run["accuracy"]) == (result.spec.algorithm, result.accuracy)
        assert (run["promise"] or {"decided": 0})["decided"] == result.promise().decided
    assert "accounts.csv  missing" in text and "2 runs" in text
    (tmp_path / "accounts.csv").write_text("other,cells\n")
    assert inspect(tmp_path / saved.name)[1]["data_files"][0]["status"] == "changed"


@pytest.mark.parametrize("name", ["accounts.surecut", "knn.surecut-model"])
def test_a_damaged_file_is_called_that(tmp_path, capsys, name):
    (tmp_path / name).write_bytes((FOLDER / "1" / name).read_bytes()[:900])
    assert main(["inspect", str(tmp_path / name)]) == 2
    assert "cut short or damaged" in capsys.readouterr().err
