import hashlib
import json
import shlex
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surecut.evaluation.pooling import curve_of
from surecut.presentation import document as doc
from surecut.presentation.charts import confidence_charts, round_ticks
from surecut.presentation.promise_words import statement
from surecut.presentation.report.content import build_content
from surecut.presentation.writers.svg import charts_svg
from surecut.promise.goal import Goal
from surecut_app.cli import main
from tests.engine.presentation.runs import run_of


def blocks(content, title, kind):
    section = next(section for section in content.sections if section.title == title)
    return [block for block in section.blocks if isinstance(block, kind)]


def columns(grid):
    return dict(zip(grid.header, zip(*grid.rows, strict=True), strict=True))


def test_the_first_page_holds_the_promise_its_workload_both_curves_and_the_classes(table):
    result = run_of(table, target=0.8)
    promise, content = result.promise(), build_content(table, result)
    assert promise.promised
    assert blocks(content, "Summary", doc.Banner)[0] == doc.Banner(
        "The promise", statement(result, promise).headline, warns=False
    )
    assert blocks(content, "Summary", doc.Points)[0].items == statement(result, promise).details
    assert len(blocks(content, "Summary", doc.Charts)[0].items) == 2
    by_class = columns(blocks(content, "Summary", doc.Grid)[0])
    fates = np.array([sum(by_class[fate]) for fate in ("Decided right", "Decided wrong", "To review")])
    assert fates.sum() == sum(by_class["Rows"]) == len(result.calibration.answers)
    workload = [share for share, _ in blocks(content, "Summary", doc.Bar)[0].strip]
    assert workload == pytest.approx(fates / fates.sum(), abs=0.001)


@pytest.mark.parametrize(("target", "threshold"), [(None, None), (0.999, None), (0.8, 0.7)])
def test_nothing_but_a_promise_is_shown_as_one(table, target, threshold):
    content = build_content(table, run_of(table, target=target), threshold=threshold)
    banner, tiles = blocks(content, "Summary", doc.Banner)[0], blocks(content, "Summary", doc.Tiles)[0]
    assert banner.warns
    assert banner.title != "The promise"
    assert "promised" not in str(tiles.items)
    assert sum(columns(blocks(content, "Summary", doc.Grid)[0])["Decided right"]) > 0


def test_rejections_have_their_own_column(table):
    result = run_of(table, "sort-supervised")
    by_class = columns(blocks(build_content(table, result), "Summary", doc.Grid)[0])
    assert sum(by_class["Rejected"]) == (result.tested.labels < 0).sum() > 0


def test_a_cancelled_run_says_so(table):
    result = replace(run_of(table), cancelled=True, splits_planned=10)
    assert "cancelled after 3 of 10" in blocks(build_content(table, result), "Summary", doc.Banner)[1].text


def test_runs_are_compared_at_the_reports_target(table):
    runs = [run_of(table, "sort-supervised"), run_of(table, target=0.8)]
    promise = runs[1].promise(Goal(0.85))
    compared = columns(blocks(build_content(table, runs[1], promise, runs=runs), "Run comparison", doc.Grid)[0])
    assert compared["Promised at 85%"] == ("none", promise.decided)
    assert compared["Raw accuracy"] == tuple(run.accuracy for run in runs)
    assert compared["Answered"] == tuple(run.answered for run in runs)


@pytest.mark.parametrize(
    ("algorithm", "spec", "shown"),
    [
        ("knn", {"target": 0.9, "seed": 7, "per_class": True}, {}),
        ("sort-supervised", {"protocol": "kfold", "folds": 3}, {"threshold": 0.25, "confidence": "information"}),
    ],
)
def test_the_printed_command_gives_the_same_figures(table, monkeypatch, capsys, algorithm, spec, shown):
    table = table.with_role("<r>x</r>", "ignored").with_role("measurement 5", "ignored")
    result = run_of(table, algorithm, **spec)
    content = build_content(table, result, **shown)
    facts = dict(blocks(content, "How to repeat it", doc.Facts)[0].items)
    assert facts["Data SHA-256"] == hashlib.sha256(table.path.read_bytes()).hexdigest()
    command = blocks(content, "How to repeat it", doc.Code)[0].text
    assert str(table.path.parent) not in command
    monkeypatch.chdir(table.path.parent)
    assert main([*shlex.split(command.replace("\\\n", ""))[1:], "--json"]) == 0
    repeated = json.loads(capsys.readouterr().out)
    assert repeated["headline"] == blocks(content, "Summary", doc.Banner)[0].text
    assert repeated["aurc"] == result.curve(shown.get("confidence")).aurc


def test_a_table_that_is_cut_short_says_so():
    rows = (("a", 1),) * 30
    assert not doc.Grid(("Name", "Rows"), rows).shortfall()
    assert doc.Grid(("Name", "Rows"), rows, total=45).shortfall() == "The first 30 of 45."
    long = doc.Grid(("Name", "Rows"), rows, on_paper=20)
    assert (len(long.texts()), long.shortfall()) == (20, "The first 20 of 30. The Excel report lists more.")
    assert not long.shortfall(on_paper=False)


@given(st.floats(-1e9, 1e9), st.floats(0, 1e9))
def test_ticks_enclose_any_range(low, width):
    ticks = round_ticks(low, low + width)
    slack = 1e-6 * (ticks[1] - ticks[0])
    assert len(ticks) <= 8
    assert ticks[0] - slack <= low <= low + width <= ticks[-1] + slack


def test_a_curve_of_one_point_is_drawn_as_a_dot():
    charts = confidence_charts(curve_of(np.ones(5), np.ones(5, bool)), "Vote", None, None, 0.5)
    assert charts_svg(charts).count("<circle") == 2
