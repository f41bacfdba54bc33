import json
import shlex
import subprocess
import sys

import pytest

from surecut.evaluation.spec import RunSpec
from surecut.promise.goal import Goal
from surecut_app.cli import main
from tests.engine.model.tables import accounts, read_rows

EVALUATE = "evaluate a.csv --algorithm knn --ignore secret --repeats 3"


@pytest.fixture
def surecut(tmp_path, monkeypatch, capsys):
    """Runs a command beside a.csv and new.csv, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    accounts().to_csv("a.csv", index=False)
    accounts(60, seed=1).to_csv("new.csv", index=False)
    return lambda line: (main(shlex.split(line)), *capsys.readouterr())


def test_evaluate_gives_the_fixed_keys_and_no_promise_without_a_target(surecut):
    status, out, errors = surecut(f"{EVALUATE} --json")
    found = json.loads(out)
    assert (status, errors) == (0, "")
    assert [found[key] for key in ("rows", "algorithm", "answered", "promise")] == [400, "knn", 1, None]
    assert found["majority_accuracy"] == (accounts().label == "pays").mean() and 0 <= found["aurc"] < 0.1
    confidences = [point["confidence"] for point in found["curve"]]
    assert confidences == sorted(set(confidences))
    assert (found["curve"][0]["accuracy"], found["curve"][0]["surviving"]) == (found["accuracy"], 1)


def test_a_saved_model_scores_at_the_promised_threshold(surecut, tmp_path):
    status, out, errors = surecut(f"{EVALUATE} --target 90% --save m.surecut-model --json")
    promise = json.loads(out)["promise"]
    assert status == 0 and "without their IDs" in errors
    assert promise["target"] == 0.9 <= promise["accuracy"] and 0.5 < promise["decided"] <= 1
    status, out, errors = surecut("score m.surecut-model new.csv --output out.csv")
    assert (status, errors) == (0, "") and "against a target of 90%" in out
    rows = read_rows(tmp_path / "out.csv")
    assert [dict(list(row.items())[:-5]) for row in rows] == read_rows(tmp_path / "new.csv")
    assert list(rows[0])[-5:] == ["prediction", "confidence", "decision", "reason", "likeliest"]
    assert all((row["decision"] == "auto") == (float(row["confidence"]) >= promise["threshold"]) for row in rows)
    assert json.loads(surecut("score m.surecut-model new.csv --output out.csv --threshold 2 --json")[1])["review"] == 60


def test_a_refused_promise_is_null_and_explained(surecut):
    status, out, _ = surecut(f"{EVALUATE} --target 0.999 --json")
    assert (status, json.loads(out)["promise"]) == (0, None) and "No promise at 99.9%" in json.loads(out)["headline"]


def test_the_text_leads_with_the_promise_and_files_are_written(surecut, tmp_path):
    status, out, _ = surecut(f"{EVALUATE} --target 0.9 --report r.html --predictions p.csv --curves c.csv")
    assert status == 0 and out.startswith("Decides ") and "Peak accuracy, picked with hindsight" in out
    assert (
        read_rows(tmp_path / "p.csv")
        and read_rows(tmp_path / "c.csv")
        and "Decides" in (tmp_path / "r.html").read_text()
    )


def test_a_specs_own_command_repeats_it(surecut, monkeypatch):
    spec = RunSpec("knn", {"k": 3, "scaling": "rank"}, "kfold", 2, folds=3, seed=5, goal=Goal(0.8, per_class=True))
    asked = []
    monkeypatch.setattr("surecut_app.commands.evaluate._evaluate", lambda _, spec, *rest: asked.append(spec) or 1 / 0)
    with pytest.raises(ZeroDivisionError):
        surecut(shlex.join(["evaluate", "a.csv", *spec.command_words()]))
    assert asked == [spec]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("evaluate absent.csv", "absent.csv does not exist"),
        ("evaluate a.csv --label lable", "Did you mean 'label'"),
        ("evaluate a.csv --algorithm forest", "no algorithm 'forest'"),
        ("evaluate a.csv --scaling big", "invalid choice"),
        (f"{EVALUATE} --set k=0", "k cannot be '0'"),
        (f"{EVALUATE} --set k", "NAME=VALUE"),
        (f"{EVALUATE} --target 95", "give 0.95"),
        (f"{EVALUATE} --per-class", "needs a --target"),
        (f"{EVALUATE} --test new.csv", "--repeats does not go with"),
        (f"{EVALUATE} --save a.csv", "would be overwritten"),
        (f"{EVALUATE} --save absent/m", "its folder does not exist"),
        (f"{EVALUATE} --report r.doc", "r.doc"),
        ("score a.csv new.csv --output out.csv", "a.csv is not a Surecut model"),
        ("score m new.csv --output new.csv", "would be overwritten"),
        ("score m new.csv", "required: --output"),
        ("evalute", "Did you mean evaluate"),
    ],
)
def test_bad_input_gives_status_2_and_one_message(surecut, tmp_path, line, cause):
    status, out, errors = surecut(line)
    assert (status, out, errors.count("\n")) == (2, "", 1) and cause in errors
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.csv", "new.csv"]


def test_commands_that_do_not_draw_import_neither_qt_nor_scikit_learn(surecut):
    lines = [f"{EVALUATE} --target 0.9 --save m", "score m new.csv --output out.csv", "inspect a.csv"]
    program = f"""
import sys
from surecut_app.cli import main
assert not any(main(line.split()) for line in {lines})
assert not {{"PySide6", "sklearn"}} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
