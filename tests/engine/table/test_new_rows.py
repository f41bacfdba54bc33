"""Rows to be scored are read as the training table was."""

import json

import numpy as np
import pandas as pd
import pytest

from surecut.runtime.errors import SurecutError
from surecut.table.reading import read_pasted
from surecut.table.schema import Schema
from tests.engine.io.tables import applied, as_workbook, reasons_of

TRAINING = "PAY_0,rate,region,label\n1.5,0.25,north,a\n20,0.5,south,b\n31,0.75,north,b\n"
SCHEMA = read_pasted(TRAINING).schema()


def test_a_missing_column_is_named_with_its_near_match(saved):
    with pytest.raises(SurecutError, match=r"lacks the column 'region' \(is it 'regoin'\?\)"):
        applied(SCHEMA, saved("PAY_0,rate,regoin\n1,2,north\n"))


@pytest.mark.parametrize(
    "text",
    [
        "PAY_0,rate,region\n12,0.5,south\n",
        "Region,extra,RATE,pay_0\nSouth ,x,0.5,12\n",
        "pay 0;rate;region\n12;0,5;south\n",
        "PAY_0,rate,region\n12%,50%,south\n",
        "New rows\n\nPAY_0,rate,region,label\n12,.5,south,\n",
        as_workbook(Old=[["a", "b"], *[[1, 2]] * 50], New=[["PAY_0", "rate", "region"], [12, 0.5, "south"]]),
    ],
    ids=range(6),
)
def test_columns_are_matched_by_name(saved, text):
    matrix, reasons, labels = applied(SCHEMA, saved(text))
    assert (matrix.tolist(), reasons, labels) == ([[12, 0.5, 1]], [""], None)


def test_rows_that_cannot_be_trusted_say_why(saved):
    text = "PAY_0,rate,region\n1,2,north\n1,2,west\nlots,2,north\ninf,2,north\n,,\n?,,NA\n1,?,north\n"
    assert applied(SCHEMA, saved(text))[1] == [
        "",
        "'region' is 'west', which training never saw",
        "'PAY_0' is 'lots', which is not a usable number",
        "'PAY_0' is 'inf', which is not a usable number",
        "the row is empty",
        "the row is empty",
        "",
    ]


def test_a_first_row_of_words_is_no_second_header(saved):
    assert len(applied(SCHEMA, saved("PAY_0,rate,region\nfoo,bar,west\n1,2,north\n3,4,north\n"))[1]) == 3


def test_the_training_types_apply(saved):
    schema = read_pasted("code,label\n1,a\n2,b\n1,b\n").with_type("code", "category").schema()
    matrix, reasons, _ = applied(schema, saved("code\n1\n2.0\n3\n"))
    assert matrix.ravel().tolist() == [0, 1, -1] and reasons == ["", "", "'code' is '3', which training never saw"]
    assert reasons_of(schema.apply(pd.DataFrame({"code": [1.0, 2, 3]}))).tolist() == reasons


def test_codes_that_a_spreadsheet_has_stripped_of_zeros_are_still_known(saved):
    schema = read_pasted("zip,label\n01234,a\n02139,b\nK1A,b\n").with_type("zip", "category").schema()
    assert applied(schema, saved("zip\n2139\n1234\n"))[0].ravel().tolist() == [1, 0]


def test_only_the_unit_of_training_is_read(saved):
    schema = read_pasted("mass,label\n1 kg,a\n2.5 kg,b\n3 kg,b\n").schema()
    matrix, reasons, _ = applied(schema, saved("mass,n\n4kg,1\n5,1\n6 lb,1\n"))
    assert matrix[:2, 0].tolist() == [4, 5] and list(map(bool, reasons)) == [False, False, True]


@pytest.mark.parametrize(
    ("training", "new", "value"),
    [
        ("x;label\n1,5;a\n2;b\n", "x;n\n1,234;1\n", 1.234),
        ("x;label\n1,5;a\n2;b\n", "x,n\n1.234,1\n", 1.234),
        ("x,label\n1.5,a\n2,b\n", 'x,n\n"1,234",1\n', 1234),
        ("x,label\n1.5,a\n2,b\n", "x;n\n1.234;1\n", 1.234),
        ("x,label\n1.5,a\n2,b\n", "x;n\n1,234;1\n", None),
    ],
)
def test_a_mark_that_could_be_either_follows_training_or_is_refused(saved, training, new, value):
    schema = read_pasted(training).schema()
    if value is None:
        with pytest.raises(SurecutError, match="line 2: '1,234' in 'x' could have a decimal mark or a thousands"):
            applied(schema, saved(new))
    else:
        assert applied(schema, saved(new))[0].tolist() == [[value]]


def test_dates_follow_the_order_of_training_or_go_to_review(saved):
    path = saved("when,n\n01/02/2024,1\n")
    day_first = read_pasted("when,label\n13/01/2024,a\n14/01/2024,b\n").schema()
    assert applied(day_first, path)[0][0, 0] == np.datetime64("2024-02-01").astype(int)
    iso = read_pasted("when,label\n2024-01-13,a\n2024-01-14,b\n").schema()
    assert "could have the day or the month first" in applied(iso, path)[1][0]


@pytest.mark.parametrize("rows", ["red,small\n", "red,small\nblue,large\n", "green,small\nblue,large\n"])
def test_a_model_of_a_file_without_a_header_takes_no_row_for_one(saved, rows):
    schema = read_pasted("red,small,yes\nblue,small,no\nred,large,no\nblue,large,yes\n").schema()
    assert len(applied(schema, saved(rows))[1]) == rows.count("\n")


def test_columns_without_names_are_not_matched_if_their_number_differs(saved):
    schema = read_pasted("a,1,2\nb,3,4\na,5,7\nb,2,2\n").with_label("column_1").schema()
    assert applied(schema, saved("5,7\n3,4\n"))[0].tolist() == [[5, 7], [3, 4]]  # all but the label
    with pytest.raises(SurecutError, match=r"4 columns and no header.*3"):
        applied(schema, saved("9,a,5,7\n8,b,3,4\n"))


def test_a_blank_line_in_a_file_of_one_column_is_a_row(saved):
    schema = read_pasted("x,label\n1,a\n2,b\n").schema()
    assert applied(schema, saved("x\n1\n\n2\n\n"))[1] == ["", "the row is empty", ""]


def test_the_schema_survives_saving():
    assert Schema.restore(json.loads(json.dumps(SCHEMA.state()))) == SCHEMA
