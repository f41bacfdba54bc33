"""Headers of several rows give each column a name that does not depend on its place."""

import io

import numpy as np
import pytest
import xlsxwriter

from surecut.runtime.errors import SurecutError
from surecut.table.reading import read_chunks
from tests.engine.io.tables import applied, as_text, as_workbook, notes, roles

NAMES = ("Age", "Before Systolic", "Before Pulse", "After Systolic", "After Pulse", "Outcome")
ROWS = [[*row, "ab"[n % 2]] for n, row in enumerate(np.random.default_rng(0).integers(20, 150, (30, 5)).tolist())]
SWAPPED = [[row[0], *row[3:5], *row[1:3], row[5]] for row in ROWS]
HEADERS = {
    "names on top": "Age,{},,{},,Outcome/,Systolic,Pulse,Systolic,Pulse,",
    "names below": ",{},,{},,/Age,Systolic,Pulse,Systolic,Pulse,Outcome",
    "groups repeated": "Age,{0},{0},{1},{1},Outcome/,Systolic,Pulse,Systolic,Pulse,",
    "names in both": "Age,{0},{0},{1},{1},Outcome/Age,Systolic,Pulse,Systolic,Pulse,Outcome",
    "under a title": "Trial 7,,,,,/,{},,{},,/Age,Systolic,Pulse,Systolic,Pulse,Outcome",
}


def header(way, *groups):
    return [line.split(",") for line in HEADERS[way].format(*groups).split("/")]


def merged(rows, *groups):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for cells, text in zip(("A1:A2", "B1:C1", "D1:E1", "F1:F2"), ("Age", *groups, "Outcome"), strict=True):
            sheet.merge_range(cells, text)
        sheet.write_row(1, 1, ["Systolic", "Pulse"] * 2)
        for number, row in enumerate(rows, 2):
            sheet.write_row(number, 0, row)
    return file.getvalue()


WAYS = {
    "merged cells": merged,
    **{f"{way}, csv": lambda rows, *groups, way=way: as_text([*header(way, *groups), *rows], None) for way in HEADERS},
    **{f"{way}, xlsx": lambda rows, *groups, way=way: as_workbook(S=[*header(way, *groups), *rows]) for way in HEADERS},
}


@pytest.mark.parametrize("way", WAYS)
def test_swapped_blocks_are_matched_by_name(opened, saved, way):
    table = opened(WAYS[way](ROWS, "Before", "After"))
    assert (table.names, table.row_count) == (NAMES, len(ROWS)) and "Joined the headings" in notes(table)
    for content in (WAYS[way](SWAPPED, "After", "Before"), merged(SWAPPED, "After", "Before"), as_text(ROWS, NAMES)):
        matrix, _, labels = applied(table.schema(), saved(content, "new"))
        assert matrix.tolist() == [row[:5] for row in ROWS] and labels == [0, 1] * 15


def test_one_block_is_enough_for_a_model_that_needs_no_more(opened, saved):
    schema = opened(as_text([row[:3] + row[5:] for row in ROWS], [*NAMES[:3], "Outcome"])).schema()
    text = as_text([row[:3] for row in ROWS], None)
    assert applied(schema, saved("Age,Before,\n,Systolic,Pulse\n" + text, "new"))[0].tolist() == [r[:3] for r in ROWS]


@pytest.mark.parametrize("way", WAYS)
def test_a_model_of_one_header_row_still_finds_its_names(opened, saved, way):
    content = WAYS[way](ROWS, "Before", "After")
    table = opened(content, keep=["headings"])
    assert not set(NAMES[1:5]) & set(table.names)
    assert applied(table.schema(), saved(content))[0].tolist() == [row[:5] for row in ROWS]


def test_a_model_of_one_header_row_refuses_blocks_that_it_can_see_are_swapped(opened, saved):
    schema = opened(merged(ROWS, "Before", "After"), keep=["headings"]).schema()
    with pytest.raises(SurecutError, match="in another order"):
        applied(schema, saved(merged(SWAPPED, "After", "Before"), "new"))


@pytest.mark.parametrize(
    ("lines", "names"),
    [
        ("Age,Sales,,Costs,,Outcome/,2022,2023,2022,2023,", "Age/Sales 2022/Sales 2023/Costs 2022/Costs 2023/Outcome"),
        (",2022,,2023,,/Age,In,Out,In,Out,Outcome", "Age/2022 In/2022 Out/2023 In/2023 Out/Outcome"),
        ("Age,Arm,,Leg,,Outcome/years,In,Out,In,Out,", "Age years/Arm In/Arm Out/Leg In/Leg Out/Outcome"),
        ("Age,Home,,Work,,Outcome/,Rooms,Floor,Hours,Pay,", "Age/Home Rooms/Home Floor/Work Hours/Work Pay/Outcome"),
        (
            "Age,Arm,,,,Outcome/,Left,,Right,,/,In,Out,In,Out,",
            "Age/Arm Left In/Arm Left Out/Arm Right In/Arm Right Out/Outcome",
        ),
        (",Home,,Work,,/Age,Rooms,Floor,Hours,Pay,Outcome", "Age/Rooms/Floor/Hours/Pay/Outcome"),
        ("Exported,1 May/,Rooms,Floor,Hours,Pay,Outcome", "column_1/Rooms/Floor/Hours/Pay/Outcome"),
        ("1,2,3,4,5,/Age,In,Out,In,Out,Outcome", "Age/In/Out/In (2)/Out (2)/Outcome"),
    ],
)
def test_other_headers(opened, lines, names):
    table = opened(lines.replace("/", "\n") + "\n" + as_text(ROWS, None))
    assert ("/".join(table.names), table.row_count) == (names, len(ROWS))


ANSWERS = [[f"R_{n * 7919}", "NS"[n % 2], "Tea" * (n % 3 > 0), "Milk" * (n % 4 > 0), "ab"[n // 10]] for n in range(20)]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (
            [["ID", "Where?", "Tea?", "Milk?", "Renew?"], ["", *["Response"] * 4]],
            ("ID", "Where?", "Tea?", "Milk?", "Renew?"),
        ),
        (
            [["ID", "Where?", "Drinks?", "", "Renew?"], ["", "Open-Ended Response", "Tea", "Milk", "Response"]],
            ("ID", "Where?", "Drinks? Tea", "Drinks? Milk", "Renew?"),
        ),
        (
            [
                ["ResponseId", "Q1", "Q2_1", "Q2_2", "Q3"],
                ["Response ID", "Where?", "Tea?", "Milk?", "Renew?"],
                [f'{{"ImportId":"QID{n}"}}' for n in range(5)],
            ],
            ("Response ID", "Where?", "Tea?", "Milk?", "Renew?"),
        ),
    ],
)
def test_surveys_are_named_by_their_questions(opened, saved, header, names):
    table = opened(as_text([*header, *ANSWERS], None)).with_label("Renew?")
    assert (table.names, table.row_count, table.labels()[1]) == (names, 20, ("a", "b"))
    (chunk,) = read_chunks(saved(as_text([*header, *ANSWERS[:2]], None), "new"), schema=table.schema())
    assert (chunk.names, len(chunk)) == (names, 2)


def test_keeping_the_headings_is_remembered_only_where_there_are_some(opened):
    assert opened(merged(ROWS, "Before", "After"), keep=["headings"]).options.keep == ("headings",)
    assert opened(as_text(ROWS, NAMES), keep=["headings", "totals"]).options.keep == ("totals",)


def test_a_class_may_be_called_response(opened):
    table = opened("dose,age,outcome\n" + ",50,Response\n2,60,None seen\n3,70,Response\n" * 4)
    assert table.row_count == 12


@pytest.mark.parametrize(
    ("row_names", "quote"), [([601, 602, 603], ""), ([1, 3, 4], ""), ([88, 7, 601], '"'), ([601], '"')]
)
@pytest.mark.parametrize("separator", ["\t", ",", " "])
def test_row_names_as_r_writes_them(opened, row_names, quote, separator):
    lines = [f"{quote}{name}{quote},{40 + n},{quote}{'ab'[n % 2]}{quote}" for n, name in enumerate(row_names)]
    table = opened("\n".join([f"{quote}age{quote},{quote}label{quote}", *lines]).replace(",", separator))
    assert table.ids(range(len(lines))) == list(map(str, row_names)) and roles(table)["column_1"] == "id"
    assert table.numbers("age").tolist() == [40, 41, 42][: len(lines)]
