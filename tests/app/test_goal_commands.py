"""Goals on the command line and in reports, against a recount of the scored file."""

import html
import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import surecut
from surecut_app.cli import main
from tests.engine.api.test_training import loans

RUN = "evaluate loans.csv --label outcome --algorithm knn --set k=25 --folds 4"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    loans(2000).to_csv("loans.csv", index=False)

    def run(line):
        assert main(shlex.split(line)) == 0
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in line else printed

    return run


def page(path):
    return html.unescape(re.sub(r"<[^>]+>", " ", Path(path).read_text("utf-8")))


def test_costs_and_misses_match_a_recount_and_hold_on_a_scored_file(command):
    goal = "--max-miss late=0.05 --cost Late=12 --review-cost 0.5 --cost-unit minutes"
    said = command(f"{RUN} {goal} --json --save m.surecut --predictions p.csv --report r.html")
    promise, rows = said["promise"], pd.read_csv("p.csv")

    def costs(truth, rows):
        wrong = (rows["prediction"] != truth) * np.where(truth == "late", 12, 1)
        return np.where(rows["decision"] == "auto", wrong, 0.5)

    def missed(truth, rows):
        return ((rows["decision"] == "auto") & (rows["prediction"] != "late"))[truth == "late"].mean()

    each, figures = costs(rows["actual"], rows), promise["cost_per_row"]
    half = 1.961 * each.std(ddof=1) / len(each) ** 0.5
    saved = 0.5 - each.mean()
    assert figures["saved_on_reviewing"] == pytest.approx(
        {"mean": saved, "low": saved - half, "high": saved + half}, 1e-3
    )
    assert (figures["constant_class"], figures["constant"]) == (
        "late",
        pytest.approx((rows["actual"] == "pays").mean()),
    )
    assert promise["missed"] == {"late": pytest.approx(missed(rows["actual"], rows))} and promise["guaranteed"]
    assert f"cost about {1000 * each.mean():.0f} minutes" in said["headline"]
    assert all(
        words in page("r.html") for words in ("What it costs", "What each miss limit would decide", "looks lucky")
    )

    (new := loans(6000, seed=1)).to_csv("new.csv", index=False)
    command("score m.surecut new.csv --output scored.csv")
    scored = pd.read_csv("scored.csv")
    assert missed(new["outcome"], scored) < 0.05 and costs(new["outcome"], scored).mean() == pytest.approx(
        each.mean(), 0.2
    )
    assert scored["likeliest"].notna().equals(scored["decision"] == "review")
    assert scored["likeliest"].dropna().str.fullmatch(r"(late|pays) >?\d+%( \| (late|pays) <?\d+%)?").all()
    assert (
        surecut.load_model("m.surecut").score_with_summary(new, hold=False)[0]["likeliest"].equals(scored["likeliest"])
    )


def test_costs_alone_guarantee_nothing_and_the_report_repeats_them(command):
    said = command(f"{RUN} --cost late=9 --review-cost 0.7 --json --report r.html")
    assert not said["promise"]["guaranteed"] and "Nothing is guaranteed" in said["headline"]
    assert [(switch["likeliest"], switch["answer"]) for switch in said["promise"]["switches"]] == [("pays", "late")]
    text = page("r.html")
    assert "not a promise" in text and "pays: answered as 'late' below" in text
    line = re.search(r"surecut (evaluate .*?--seed \d+)", text, re.DOTALL)[1].replace("\\\n", " ")
    assert command(f"{line} --json")["promise"] == said["promise"]


@pytest.mark.parametrize("goal", ["--target 0.999", "--max-miss late=0.001", "--target 0.999 --per-class"])
def test_a_refusal_names_a_goal_that_is_then_promised(command, goal):
    said = command(f"{RUN} {goal} --json --report r.html")
    nearest, sentence = said["nearest"], "The nearest goal that can be promised is"
    assert said["promise"] is None and sentence in command(f"{RUN} {goal}") and sentence in page("r.html")
    eased = goal.replace("0.999", str(nearest["target"])).replace("0.001", str(nearest["max_miss"].get("late")))
    assert command(f"{RUN} {eased} --json")["promise"]["decided"] == nearest["decided"]


def test_each_listed_goal_gives_what_asking_for_it_gives(command):
    listed = command(f"{RUN} --target 0.83 --json")["other_goals"]
    assert [option["target"] for option in listed] == sorted({0.83, *(option["target"] for option in listed)})
    for option in listed[::4]:
        promise = command(f"{RUN} --target {option['target']} --json")["promise"]
        assert (option["promised"], option["decided"]) == (bool(promise), promise["decided"] if promise else 0)


def test_a_file_on_hold_lists_the_likeliest_classes_of_every_row():
    model, new = surecut.train(loans(), "outcome", target=0.8, algorithm="knn", folds=3), loans(seed=1)
    scored, summary = model.score_with_summary(new.assign(a=new["a"] + 2, b=new["b"] + 2))
    assert summary.on_hold and scored["likeliest"].notna().all()
