"""Opening, running and cancelling, in the real window."""

import logging
import subprocess
import sys

import numpy as np
import psutil
import pytest
from PySide6.QtGui import QGuiApplication

from surecut.classifiers.catalog import ALGORITHMS
from surecut.evaluation.run import run_to_end
from surecut.evaluation.spec import RunSpec
from surecut.table.reading import read_table
from surecut_app.state import setup
from tests.app.driving import cells, leftovers, read_rows, run, set_repeats, show_tab, start_endless_run, write_table


def test_the_five_actions(new_user, table_file, tmp_path):
    user, scored, report = new_user(), tmp_path / "scored.csv", tmp_path / "report.html"
    user.drop(table_file)
    user.set_target(80)
    run(user)
    user.choose("score", write_table(tmp_path / "new.csv", 200, seed=1), scored)
    user.choose("html", report)

    expected = run_to_end(read_table(table_file), RunSpec("knn", repeats=3, target=0.8)).promise()
    assert expected.promised and user.workspace.outcome.promise.headline == expected.headline
    assert expected.headline.startswith(user.bench.headline.lines[0].text().removesuffix("."))
    assert user.curve_pixels() > 300
    rows = read_rows(scored)
    assert [row["id"] for row in rows] == [f"A{n:05}" for n in range(200)]
    assert all(float(row["confidence"]) >= expected.threshold - 1e-6 for row in rows if row["decision"] == "auto")
    assert "at least 80% right" in report.read_text(encoding="utf-8")
    assert not user.dialogs.problems


def test_the_window_shows_before_the_engine_or_the_plots_load():
    code = "import sys, surecut_app.window; print({'numpy', 'numba', 'pyarrow', 'pyqtgraph'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "set()"


def test_curves_form_live_and_cancel_keeps_them(user):
    start_endless_run(user)
    first = user.workspace.curve.tested
    user.wait(lambda: user.workspace.curve.tested > first and "left" in user.window.status.text.text())
    assert user.curve_pixels() > 300 and not user.bench.sidebar.run.isEnabled()
    user.bench.sidebar.cancel.click()
    assert "cancelled" in user.bench.headline.text() and user.bench.sidebar.run.isEnabled()
    user.wait()
    assert user.workspace.current.result.cancelled and user.curve_pixels() > 300
    assert not user.bench.score.isEnabled() and user.bench.export.isEnabled()


def test_autos_candidates_show_as_they_arrive_and_stay_after_cancel(user):
    user.run("auto", wait=False)
    user.wait(lambda: user.bench.curves.board.legend.entries)
    names = [name for name, _ in user.bench.curves.board.legend.entries]
    assert set(user.workspace.live.snapshot.candidates) & set(names)
    user.choose("cancel")
    assert user.bench.curves.isVisible() and user.bench.curves.board.picture.traces
    assert run(user).spec.algorithm == "knn" and len(user.bench.curves.board.picture.traces) == 1


def test_stopping_early_still_makes_the_promise(user):
    user.set_target(80)
    start_endless_run(user)
    user.bench.sidebar.finish.click()
    user.wait()
    assert user.workspace.outcome.promise.promised and user.bench.score.isEnabled()


def test_closing_mid_run_leaves_nothing_behind(user):
    start_endless_run(user)
    assert user.window.close() and not leftovers()


def test_opening_another_file_mid_run_shows_nothing_of_the_run(user, tmp_path):
    start_endless_run(user)
    user.drop(write_table(tmp_path / "other.csv", 90))
    assert user.workspace.table.row_count == 90 and not user.workspace.shown and user.bench.curves.isHidden()


def test_a_cancelled_svm_frees_the_cpu_and_leaves_no_trace_in_the_next_run(new_user, tmp_path):
    user = new_user(write_table(tmp_path / "random.csv", 20_000, 8, gap=0))
    user.run("svm", wait=False)
    user.wait(lambda: any("--surecut-worker" in child.cmdline() for child in psutil.Process().children()))
    user.choose("cancel", wait=False)
    second = run(user, "knn", 1)
    assert user.workspace.runs == [second] and second.spec.algorithm == "knn"
    assert [trace.name for trace in user.bench.curves.board.picture.traces] == ["1. Nearest neighbours"]
    assert not leftovers()


def test_the_engines_warning_of_a_long_fit_is_shown(user):
    start_endless_run(user)
    logging.getLogger("surecut.classifiers.svm.classifier").warning("Training will take roughly 12 minutes.")
    user.wait(lambda: "roughly 12 minutes" in user.bench.headline.text())
    user.choose("cancel")
    assert "12 minutes" not in user.bench.headline.text()


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "is empty"), (bytes(range(256)) * 9, "binary"), (None, "not exist")]
)
def test_a_bad_file_is_named_and_the_results_stay(user, tmp_path, content, cause):
    first, bad = run(user), tmp_path / "bad.csv"
    if content is not None:
        bad.write_bytes(content)
    user.drop(bad)
    (problem,) = user.dialogs.problems
    assert "bad.csv" in problem and cause in problem
    assert user.workspace.current is first and not user.dialogs.messages


def test_a_table_of_one_class_says_so_before_and_at_run(new_user, tmp_path):
    user = new_user(write_table(tmp_path / "one.csv", 50, classes=("same",)))
    assert "Ready" not in user.bench.headline.text()
    run(user)
    assert len(user.dialogs.problems) == 1 and not user.workspace.shown


def test_settings_reach_the_run_and_a_bad_one_is_named(user):
    user.pick_algorithm("knn")
    user.bench.sidebar.algorithm.settings.fields["k"].setValue(3)
    first = run(user)
    assert first.spec.settings["k"] == 3
    assert run(user, repeats="many") is first
    assert "repeats cannot be 'many'" in user.dialogs.problems[0]


def test_the_label_can_be_changed_and_older_runs_say_what_they_predict(new_user, tmp_path):
    lines = [f"{n % 17},{n % 5},{'ab'[n % 7 < 3]},{'pq'[n % 17 < 8]}" for n in range(120)]
    (tmp_path / "two.csv").write_text("\n".join(["x,y,kind,class", *lines]))
    user = new_user(tmp_path / "two.csv")
    run(user)
    user.bench.sidebar.table.label.textActivated.emit("kind")
    assert run(user).number == 1  # not on a table that is about to change
    assert run(user).result.classes == ("a", "b")
    assert cells(user.bench.tabs.runs)[0]["Settings"].startswith("predicts class")


def test_grouped_splits_have_a_visible_note_that_can_be_overruled(new_user, tmp_path):
    random = np.random.default_rng(0)
    people = [(f"P{n}", random.normal(size=2), random.choice(["ill", "well"])) for n in range(60)]
    lines = [f"{name},{x + v / 1e3},{y - v / 1e3},{state}" for name, (x, y), state in people for v in range(5)]
    (tmp_path / "visits.csv").write_text("\n".join(["patient,a,b,diagnosis", *lines]))
    user = new_user(tmp_path / "visits.csv")
    notice = user.bench.sidebar.table.notices.itemAt(0).widget()
    note, undo = (notice.layout().itemAt(place).widget() for place in (0, 1))
    assert notice.isVisible() and "grouped" in note.text() and "group" in run(user).result.protocol_text
    undo.click()
    user.wait()
    assert "group" not in run(user).result.protocol_text


def test_pasted_cells_open_and_a_separate_file_tests_them(new_user, table_file, tmp_path):
    user = new_user()
    QGuiApplication.clipboard().setText(table_file.read_text().replace(",", "\t"))
    user.choose("paste")
    user.choose("test_file", write_table(tmp_path / "test.csv", 77, seed=2))
    user.run("knn")
    assert user.workspace.table.row_count == 600 and len(user.workspace.current.result.tested) == 77


def test_run_all_uses_the_same_splits_and_overlays_them(user, monkeypatch):
    quick = {name: ALGORITHMS[name] for name in ("knn", "sort-supervised", "delta-modal")}
    monkeypatch.setattr(setup, "ALGORITHMS", quick)
    set_repeats(user, 2)
    user.choose("run_all")
    runs = user.workspace.runs
    assert [run.spec.algorithm for run in runs] == list(quick)
    assert all(np.array_equal(run.result.tested.rows, runs[0].result.tested.rows) for run in runs)
    assert len(user.bench.curves.board.legend.entries) == 3 and user.bench.curves.tabs.currentIndex() == 1
    table = show_tab(user, "runs")
    table.sortByColumn(table.cells.header.index("AURC"), table.horizontalHeader().sortIndicatorOrder())
    assert [float(row["AURC"]) for row in cells(table)] == sorted(round(run.result.aurc, 4) for run in runs)


def test_compare_methods_shows_its_table(user):
    shown = []
    user.dialogs.on_dialog = lambda dialog: shown.extend(cells(dialog.table))
    user.choose("compare")
    assert all(method in str(shown).lower() for method in ("scan", "kns1", "kns2", "kns3"))
