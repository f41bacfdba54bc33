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
from surecut.presentation.charts import accuracy_floor, confidence_charts, round_ticks, trade_off_chart
from surecut.presentation.promise_words import statement
from surecut.presentation.report.sections import build_report
from surecut.presentation.shown import ShownRun
from surecut.presentation.tables import other_thresholds
from surecut.presentation.writers.svg import charts_svg
from surecut.promise.goal import Goal
from surecut_app.cli import main
from tests.engine.presentation.runs import AWKWARD_LABELS, run_of, shown


def blocks(report, title, kind):
    section = next(section for section in report.sections if section.title == title)
    return [block for block in section.blocks if isinstance(block, kind)]


def columns(figures):
    return dict(zip(figures.header, zip(*figures.rows, strict=True), strict=True))


def test_the_first_page_holds_the_promise_its_workload_and_the_classes(table):
    result = run_of(table, target=0.8)
    promise, report = result.promise(), build_report(table, shown(result))
    assert promise.promised
    assert blocks(report, "Summary", doc.Callout)[0] == doc.Callout(
        "The promise", statement(result, promise).headline, warns=False
    )
    assert blocks(report, "Summary", doc.Bullets)[0].items == statement(result, promise).details
    assert len(blocks(report, "This run", doc.LineCharts)[0].items) == 2
    by_class = columns(blocks(report, "Summary", doc.FigureTable)[0])
    fates = np.array([sum(by_class[fate]) for fate in ("Decided right", "Missed", "To review")])
    assert fates.sum() == sum(by_class["Rows"]) == len(result.calibration.answers)
    workload = [share for share, _ in blocks(report, "Summary", doc.StackedBar)[0].strip]
    assert workload == pytest.approx(fates / fates.sum(), abs=0.001)


@pytest.mark.parametrize(("target", "threshold"), [(None, None), (0.999, None), (0.8, 0.7)])
def test_nothing_but_a_promise_is_shown_as_one(table, target, threshold):
    report = build_report(table, shown(run_of(table, target=target), threshold))
    banner, tiles = blocks(report, "Summary", doc.Callout)[0], blocks(report, "Summary", doc.Tiles)[0]
    assert banner.warns
    assert banner.title != "The promise"
    assert "promised" not in str(tiles.items)
    assert sum(columns(blocks(report, "Summary", doc.FigureTable)[0])["Decided right"]) > 0


def test_rejections_have_their_own_column(table):
    result = run_of(table, "sort-supervised")
    by_class = columns(blocks(build_report(table, shown(result)), "Summary", doc.FigureTable)[0])
    assert sum(by_class["Rejected"]) == (result.tested.labels < 0).sum() > 0


def test_a_cancelled_run_says_so(table):
    result = replace(run_of(table), cancelled=True, splits_planned=10)
    assert "cancelled after 3 of 10" in blocks(build_report(table, shown(result)), "Summary", doc.Callout)[1].text


def test_runs_are_compared_at_the_reports_target(table):
    runs = [run_of(table, "sort-supervised"), run_of(table, target=0.8)]
    promise = runs[1].promise(Goal(0.85))
    compared = columns(
        blocks(build_report(table, ShownRun(runs[1], promise, "vote"), runs), "Run comparison", doc.FigureTable)[0]
    )
    assert compared["Promised at 85%"] == ("no promise", promise.decided)
    assert compared["Raw accuracy"] == tuple(run.accuracy for run in runs)
    assert compared["Answered"] == tuple(run.answered for run in runs)


@pytest.mark.parametrize(
    ("algorithm", "spec", "how"),
    [
        (
            "knn",
            {"target": 0.9, "seed": 7, "per_class": True},
            {"names": dict(zip(AWKWARD_LABELS, ("-a", "b c=d"), strict=True))},
        ),
        ("sort-supervised", {"protocol": "kfold", "folds": 3}, {"threshold": 0.25, "confidence": "information"}),
    ],
)
def test_the_printed_command_gives_the_same_figures(table, monkeypatch, capsys, algorithm, spec, how):
    table = table.with_role("<r>x</r>", "ignored").with_role("measurement 5", "ignored")
    result = run_of(table, algorithm, **spec)
    report = build_report(table, shown(result, **how))
    facts = dict(blocks(report, "How to repeat it", doc.Facts)[0].items)
    assert facts["Data SHA-256"] == hashlib.sha256(table.path.read_bytes()).hexdigest()
    command = blocks(report, "How to repeat it", doc.ShellCommand)[0].text
    assert str(table.path.parent) not in command
    monkeypatch.chdir(table.path.parent)
    assert main([*shlex.split(command.replace("\\\n", ""))[1:], "--json"]) == 0
    repeated = json.loads(capsys.readouterr().out)
    assert repeated["headline"] == blocks(report, "Summary", doc.Callout)[0].text
    assert repeated["aurc"] == result.curve(how.get("confidence")).aurc


def test_a_table_that_is_cut_short_says_so():
    whole = doc.FigureTable("", ("Name", "Rows"), (("a", 1),) * 30)
    assert not whole.footnote(30)
    assert replace(whole, total=45, note="Mind.").footnote(150) == "The first 30 of 45. Mind."
    assert whole.footnote(20) == "The first 20 of 30. The Excel report lists more."


def test_a_listed_threshold_decides_the_share_beside_it(table):
    result = run_of(table)
    confidence = np.repeat([5 / 9, 0.9999971, 0.9999982, 0.9999993], 25)
    result = replace(result, curves={"vote": curve_of(confidence, np.ones(100, bool))})
    listed = other_thresholds(shown(result)).texts()
    assert [line[1] for line in listed] == [f"{(confidence >= float(line[0])).mean():.1%}" for line in listed]
    assert len(listed) == 4


def test_alignment_follows_a_cells_type_and_not_its_look():
    table = doc.FigureTable("", ("Class", "Rows", "Promised"), (("1", 7, "no promise"), ("2.5%", 8, 0.5)))
    assert table.figure_columns == [False, True, True]


def test_a_hopeless_rival_does_not_flatten_the_leading_curve():
    confidence = np.linspace(0, 1, 5000)
    good, hopeless = (curve_of(confidence, np.arange(5000) % 20 < right) for right in (19, 8))
    assert 0.88 < accuracy_floor([good, hopeless], None, 0.3) < good.accuracy[0]
    assert accuracy_floor([hopeless, good], None, 0.3) < 0.3
    charts = trade_off_chart({"good": good, "bad": hopeless}, None, 0.3)
    assert [series.name for series in charts.items[0].series] == ["good", "bad, far below"]
    assert charts_svg(charts).count("<polyline") == 3  # the good curve, and the two of the legend


@given(st.floats(-1e9, 1e9), st.floats(0, 1e9))
def test_ticks_enclose_any_range(low, width):
    ticks = round_ticks(low, low + width)
    slack = 1e-6 * (ticks[1] - ticks[0])
    assert len(ticks) <= 8
    assert ticks[0] - slack <= low <= low + width <= ticks[-1] + slack


def test_a_curve_of_one_point_is_drawn_as_a_dot():
    charts = confidence_charts(curve_of(np.ones(5), np.ones(5, bool)), "Vote", None, None, 0.5)
    assert charts_svg(charts).count("<circle") == 2
