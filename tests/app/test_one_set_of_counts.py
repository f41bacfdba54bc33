"""Every surface shows the same counts, under the same headings and class names."""

import json
import os
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

from surecut_app.cli import main
from tests.app.driving import cells, click_cell, read_rows, run, show_tab, write_table
from tests.app.test_export import SUFFIXES, squeezed, text_of

NAMES = {"<=50K": "modest", ">50K": "well paid"}


def rename(user, names):
    def fill(dialog):
        for typed, name in names.items():
            dialog.fields[typed].setText(name)

    user.dialogs.on_dialog = fill
    user.choose("rename_classes")


@pytest.fixture
def data(tmp_path):
    return write_table(tmp_path / "pay.csv", classes=tuple(NAMES))


@pytest.mark.parametrize(("target", "threshold"), [(80, None), (80, 0.7), (99.9, None)])
def test_the_window_the_terminal_and_the_reports_agree(new_user, data, tmp_path, capsys, target, threshold):
    user = new_user(data)
    user.set_target(target)
    run(user)
    rename(user, NAMES)
    user.workspace.set_threshold(threshold)
    by_class = show_tab(user, "by_class")
    lines, caption = cells(by_class.table), by_class.caption.text()
    assert [line["True class"] for line in lines] == list(NAMES.values())
    expected = squeezed("".join([*lines[0], *(text for line in lines for text in line.values()), caption]))

    command = ["evaluate", str(data), "--algorithm", "knn", "--repeats", "3", "--target", f"{target}%"]
    command += [f"--class-name={typed}={name}" for typed, name in NAMES.items()]
    command += ["--threshold", str(threshold)] if threshold else []
    assert main(command) == 0 and expected in squeezed(capsys.readouterr().out)
    assert main([*command, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert user.bench.headline.text().startswith(found["headline"]) and "50K" not in found["headline"]
    counts = [[line[key] for key in ("rows", "right", "waved_through", "review")] for line in found["by_class"]]
    assert counts == [[int(text) for text in list(line.values())[1:5]] for line in lines]
    assert [line["name"] for line in found["by_class"]] == list(NAMES)
    if stated := found["promise"] or found["hand_set"]:
        rows, right, missed, _ = map(sum, zip(*counts, strict=True))
        assert (stated["decided"], stated["accuracy"]) == ((right + missed) / rows, right / (right + missed))

    for suffix in SUFFIXES:
        user.choose(suffix[1:], tmp_path / f"report{suffix}")
    assert expected in text_of(tmp_path / "report.html") and expected in text_of(tmp_path / "report.pdf")
    sheet = list(openpyxl.load_workbook(tmp_path / "report.xlsx")["Summary"].values)
    assert [list(row[1:5]) for row in sheet if row[0] in NAMES.values()] == counts


def test_names_are_saved_with_the_project_and_stay_out_of_data_files(new_user, data, tmp_path):
    user = new_user(data)
    user.set_target(80)
    run(user)
    click_cell(show_tab(user, "rows").view, 0, 0)
    user.wait()
    rename(user, NAMES)
    assert {row["True class"] for row in cells(user.bench.tabs.rows.view)} == set(NAMES.values())
    assert "50K" not in user.bench.why.verdict.text() + str(cells(user.bench.why.neighbours))
    user.dialogs.on_dialog = lambda _: None
    user.choose("save", tmp_path / "pay.surecut")
    user.choose("score", data, tmp_path / "scored.csv")
    assert {row["prediction"] for row in read_rows(tmp_path / "scored.csv")} == set(NAMES)
    again = new_user(tmp_path / "pay.surecut")
    assert [row["True class"] for row in cells(show_tab(again, "by_class").table)] == list(NAMES.values())


@pytest.mark.parametrize(("given", "cause"), [("50K=x", "The classes are '<=50K'"), (">50K=<=50K", "both be shown")])
def test_a_name_that_cannot_be_is_refused(data, capsys, given, cause):
    assert main(["evaluate", str(data), "--class-name", given]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems have no such names.")
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_file_with_a_latin_1_name_gets_its_report(qapp, tmp_path, capsys, suffix):
    data, report = (
        write_table(tmp_path / os.fsdecode(b"caf\xe9.csv"), 100),
        tmp_path / os.fsdecode(b"\xe9" + suffix.encode()),
    )
    assert main(["evaluate", str(data), "--algorithm", "knn", "--repeats", "2", "--report", str(report)]) == 0
    assert "café.csv: 100 rows" in capsys.readouterr().out
    assert text_of(report).count("café.csv") >= 3


def test_a_goal_that_names_a_class_is_worded_by_its_new_name(data, tmp_path, capsys):
    goal = ["--max-miss", ">50K=0.1", "--cost", ">50K=20", "--review-cost", "2", "--class-name", ">50K=well paid"]
    files = ["--report", str(tmp_path / "r.html"), "--predictions", str(tmp_path / "p.csv")]
    assert main(["evaluate", str(data), "--algorithm", "knn", *goal, *files, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert "10% of 'well paid'" in found["headline"] and squeezed(found["headline"]) in text_of(tmp_path / "r.html")
    decided = [row for row in read_rows(tmp_path / "p.csv") if row["decision"] == "auto"]
    assert [sum(row["prediction"] == name for row in decided) for name in NAMES] == [
        line["decided_as"] for line in found["by_class"]
    ]


@pytest.mark.parametrize("algorithm", ["knn", "boosted"])
def test_every_surface_shows_what_drives_it(new_user, tmp_path, capsys, algorithm):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(600, 2)).round(3), columns=["noise", "hours"])
    table["class"] = np.where(table["hours"] + random.normal(size=600) / 3 > 0, ">50K", "<=50K")
    table.to_csv(data := tmp_path / "pay.csv", index=False)
    user = new_user(data)
    run(user, algorithm)
    rename(user, NAMES)
    top = cells(show_tab(user, "drivers").chart)[0]
    assert (top["Column"], top["Direction"]) == ("hours", "Higher values point to 'well paid'")
    line = squeezed("".join(top.values()))
    for suffix in SUFFIXES:
        user.choose(suffix[1:], tmp_path / f"report{suffix}")
    assert line in text_of(tmp_path / "report.html") and line in text_of(tmp_path / "report.pdf")

    command = ["evaluate", str(data), "--algorithm", algorithm, "--repeats", "3", "--target", "0.9"]
    assert main([*command, "--class-name", ">50K=well paid"]) == 0 and line in squeezed(capsys.readouterr().out)
    assert main([*command, "--json"]) == 0
    driver = json.loads(capsys.readouterr().out)["drivers"][0]
    assert (driver["column"], driver["favours"], driver["value"]) == ("hours", ">50K", None)
    sheet = openpyxl.load_workbook(tmp_path / "report.xlsx")["What drives it"].values
    assert [row[1] for row in sheet if row[0] == "hours"] == [pytest.approx(driver["importance"])]
