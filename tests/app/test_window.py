"""The window as a whole."""

import os
import subprocess
import sys

from surecut.evaluation.run import run_to_end
from surecut.evaluation.spec import RunSpec
from surecut.presentation.promise_words import statement
from surecut.promise.goal import Goal
from surecut.table.reading import read_table
from tests.app.driving import read_rows, run, write_table
from tests.app.storm import storm


def test_the_theme_layout_and_recent_files_are_remembered(user, new_user, table_file):
    user.window.choose_theme("dark")
    user.bench.sidebar.parent().setSizes([420, 900, 0])
    width = user.bench.sidebar.width()
    user.window.close()
    again = new_user(table_file)
    assert again.window.preferences.theme == "dark" and abs(again.bench.sidebar.width() - width) < 30
    assert [action.text() for action in again.window.menus.menus["recent"].actions()] == ["blobs.csv"]


def test_a_short_storm_of_random_actions(new_user, tmp_path):
    assert storm(new_user(), tmp_path, actions=120, seed=0, slow_algorithms=False).total() == 120


def test_the_self_test_passes_at_150_percent_and_fails_on_a_bad_file(table_file, tmp_path):
    (tmp_path / "empty.csv").touch()
    command = [sys.executable, "-m", "surecut_app", "self-test", "--algorithm", "knn", "--output", tmp_path / "kept"]
    environment = os.environ | {"QT_SCALE_FACTOR": "1.5"}
    done = subprocess.run(
        [*command, table_file, tmp_path / "empty.csv"], capture_output=True, text=True, env=environment
    )
    good, bad, _ = done.stdout.splitlines()
    assert ": ok." in good and "FAILED" in bad and "is empty" in bad and done.returncode == 1
    assert {".html", ".pdf", ".xlsx", ".surecut"} <= {path.suffix for path in (tmp_path / "kept").iterdir()}


def test_the_five_actions(new_user, table_file, tmp_path):
    user, scored, report = new_user(), tmp_path / "scored.csv", tmp_path / "report.html"
    user.drop(table_file)
    user.set_target(80)
    run(user)
    user.choose("score", write_table(tmp_path / "new.csv", 200, seed=1), scored)
    user.choose("html", report)

    expected = run_to_end(read_table(table_file), RunSpec("knn", repeats=3, goal=Goal(0.8)))
    assert expected.promise().promised and user.workspace.outcome.promise.policy == expected.promise().policy
    assert statement(expected, expected.promise()).lead == user.bench.headline.lines[0].text()
    assert user.curve_pixels() > 300
    rows = read_rows(scored)
    assert [row["id"] for row in rows] == [f"A{n:05}" for n in range(200)]
    assert all(
        float(row["confidence"]) >= expected.promise().policy.threshold - 1e-6
        for row in rows
        if row["decision"] == "auto"
    )
    assert "at least 80% right" in report.read_text(encoding="utf-8")
    assert not user.dialogs.problems


def test_the_window_shows_before_the_engine_or_the_plots_load():
    code = "import sys, surecut_app.window; print({'numpy', 'numba', 'pyarrow', 'pyqtgraph'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "set()"
