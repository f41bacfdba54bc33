"""Running and cancelling."""

import logging
import threading

import numpy as np
import psutil
import pytest

from surecut.classifiers.catalog import ALGORITHMS
from surecut.runtime.errors import Cancelled
from surecut_app.state import setup
from tests.app.driving import (
    cells,
    leftovers,
    run,
    set_repeats,
    show_tab,
    start_endless_run,
    write_table,
)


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


@pytest.mark.parametrize("ended_by", ["cancel", "open"])
@pytest.mark.parametrize("next_work", ["run", "compare"])
def test_nothing_computes_beside_a_run_that_is_slow_to_stop(user, tmp_path, monkeypatch, ended_by, next_work):
    events, release = [], threading.Event()

    def stuck(*_):
        events.append("first began")
        release.wait()
        events.append("first ended")
        raise Cancelled

    def second(*_):
        events.append("second began")
        raise Cancelled

    monkeypatch.setattr("surecut.evaluation.run.run", stuck)
    user.run("knn", wait=False)
    try:
        user.wait(lambda: events)
        user.choose(ended_by, write_table(tmp_path / "other.csv", 90), wait=False)
        user.wait(user.bench.sidebar.run.isEnabled)
        monkeypatch.setattr("surecut.evaluation.run.run", second)
        monkeypatch.setattr("surecut.evaluation.compare_methods.compare_methods", second)
        user.choose(next_work, wait=False)
        user.wait(lambda: "Waiting" in user.window.status.text.text() or len(events) > 1)
    finally:
        release.set()
    user.wait()
    assert events == ["first began", "first ended", "second began"]
