"""The same quantity in another spelling gets the same value, and another unit is a fault."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from surecut.io.cells import Kind, NumberCells, cells_of
from surecut.io.frames import grid_of_frame
from surecut.runtime.errors import SurecutError
from surecut.storage.migrations.format_1_schema import upgraded_schema
from surecut.table.faults import Cause
from surecut.table.reading import read_table
from surecut.table.schema import Schema
from tests.engine.io.tables import notes, roles
from tests.engine.table.frames import COUNT, causes, people, typed_out

AMOUNTS = np.random.default_rng(0).uniform(2, 60, COUNT).round(1)
CALLS = [f"{second // 60}:{second % 60:02}" for second in np.random.default_rng(0).integers(10, 3600, COUNT)]


def trained(values):
    schema = typed_out(people(x=np.resize(values, COUNT))).schema()
    assert Schema.restore(json.loads(json.dumps(schema.state()))) == schema
    return schema


def read(schema, values):
    """The values of the column x, and its faulty rows by cause."""
    grid = grid_of_frame(people(len(values), x=0 if isinstance(values, NumberCells) else values))
    if isinstance(values, NumberCells):
        grid = replace(grid, cells=(*grid.cells[:2], values, grid.cells[3]))
    applied = schema.apply(grid)
    return applied.features.matrix[:, 2].tolist(), {cause: rows for (_, cause), rows in causes(applied).items()}


def test_cells_that_show_a_percentage_are_read_as_their_text():
    cells = NumberCells(np.array([0.375, 0.07]), kind=Kind.PERCENT)
    assert read(trained(AMOUNTS), cells) == read(trained(AMOUNTS), ["37.5%", "7%"]) == ([37.5, 7], {})
    assert read(trained([f"{x}%" for x in AMOUNTS]), cells) == ([0.375, 0.07], {})


@pytest.mark.parametrize("rows", [1, 3, 200])
def test_shares_for_percentages_are_a_fault_though_the_file_does_not_say_so(rows):
    assert read(trained(AMOUNTS), AMOUNTS[:rows] / 100)[1] == {Cause.OTHER_SCALE: list(range(rows))}


def test_percentages_for_shares_are_a_fault():
    assert read(trained([f"{x}%" for x in AMOUNTS]), [1.5, 30, 45, 0])[1] == {Cause.OTHER_SCALE: [0, 1, 2]}


@pytest.mark.parametrize("rows", [1, 3, 10])
def test_rows_from_the_same_source_are_never_on_another_scale(rows):
    random = np.random.default_rng(0)
    for draw in (lambda n: random.normal(0, 10, n), lambda n: random.lognormal(0, 2, n), random.random):
        schema = trained(draw(COUNT))
        assert not any(read(schema, draw(rows))[1] for _ in range(20))


def test_a_call_of_over_an_hour_is_the_longer():
    assert read(trained(CALLS), ["59:00", "1:18:30"]) == ([59, 78.5], {})
    assert read(trained(CALLS), ["1:18:30"]) == ([78.5], {})
    mixed = typed_out(people(x=np.resize(["3:30", "12:00", "7:15", "1:18:30"], COUNT)))
    assert mixed.numbers("x")[:4].tolist() == [3.5, 12, 7.25, 78.5]


@pytest.mark.parametrize(
    ("training", "new", "rows"),
    [
        (CALLS, ["56:25:00", "3:10:00"], [0, 1]),  # as a spreadsheet saves them
        (["3:30", "12:00", "7:15"], ["4:00", "1:18:25"], [1]),
        (["3:30:10", "12:00:00", "7:15:20"], ["4:00:00", "0.5"], [1]),
    ],
)
def test_a_clock_that_could_mean_two_things_is_a_fault(training, new, rows):
    assert read(trained(training), new)[1] == {Cause.OTHER_UNIT: rows}


def test_times_of_day_in_any_spelling():
    assert read(trained(["09:15", "14:30", "23:05"]), ["14:30", "2:30 pm", "14:30:00"]) == ([14.5] * 3, {})


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_durations_have_one_unit(unit):
    schema = trained(["42:20:00", "9:10:00", "30:58:00"])
    cells = cells_of(pa.array([pd.Timedelta(hours=27.5)], pa.duration("ns")).cast(pa.duration(unit)))
    assert read(schema, cells) == read(schema, ["27:30:00"]) == read(schema, ["1 days 03:30:00"]) == ([27.5], {})
    assert read(trained(AMOUNTS), cells)[1] == {Cause.OTHER_UNIT: [0]}


def test_another_currency_is_a_fault_as_another_unit_is():
    schema = trained([f"${x}" for x in AMOUNTS])
    values, faults = read(schema, ["$5", "5 USD", "5", "¥5", "EUR 5", "lots"])
    assert (values[:3], faults) == ([5, 5, 5], {Cause.OTHER_UNIT: [3, 4], Cause.NOT_A_NUMBER: [5]})
    assert read(trained([f"{x} kg" for x in AMOUNTS]), ["5 kg", "5 lb"])[1] == {Cause.OTHER_UNIT: [1]}
    (found,) = schema.apply(people(1, x="¥5")).faults
    assert (found.expected, found.typed.text().to_pylist()) == ("$", ["¥5"])


def test_a_column_of_several_currencies_is_left_out_and_a_stray_one_is_missing():
    mixed = typed_out(people(x=[f"{'$¥'[row % 2]}{x}" for row, x in enumerate(AMOUNTS)]))
    assert roles(mixed)["x"] == "ignored" and "mixes the currencies $ and ¥" in notes(mixed)
    stray = typed_out(people(x=["¥900", *(f"${x}" for x in AMOUNTS[1:])]))
    assert (stray.column("x").role, stray.column("x").missing) == ("feature", 1) and "'¥900'" in notes(stray)


def test_values_beyond_a_detection_limit_are_low_and_high():
    spelled = ["<30" if x < 30 else ">50" if x > 50 else x for x in AMOUNTS]
    assert typed_out(people(x=spelled)).column("x").missing == 0
    values, faults = read(trained(spelled), ["<30", "30", "50", "> 50", "<=30"])
    assert 29 < values[0] < values[1] < values[2] < values[3] < 51 and (values[4], faults) == (30, {})


def test_true_and_false_are_one_and_zero():
    assert (
        read(trained([0, 1]), ["TRUE", "false", "1"]) == read(trained([0, 1]), [True, False, True]) == ([1, 0, 1], {})
    )
    assert read(trained(["TRUE", "FALSE"]), [1, 0]) == ([1, 0], {})
    assert read(trained(AMOUNTS), ["TRUE"])[1] == {Cause.NOT_A_NUMBER: [0]}
    for old, new in ([0, 1], [False, True]), ([False, True], [0, 1]):
        schema = typed_out(people().assign(label=old * (COUNT // 2))).schema()
        assert schema.apply(people(2).assign(label=new)).labels.tolist() == [0, 1]


def test_a_spreadsheets_error_in_german_is_no_class():
    assert typed_out(people().assign(label=["ja", "nein", "#NV", "#WERT!"] * (COUNT // 4))).labels()[1] == (
        "ja",
        "nein",
    )


def test_every_faulty_column_of_a_row_is_given():
    applied = trained(AMOUNTS).apply(people(2, x=["5", "lots"]).assign(region=["west", "west"]))
    assert causes(applied) == {("region", Cause.UNSEEN): [0, 1], ("x", Cause.NOT_A_NUMBER): [1]}


@pytest.mark.parametrize("zero_based", [True, False])
def test_an_array_is_read_as_its_file_whatever_the_first_index(tmp_path, zero_based):
    rows, path = np.random.default_rng(0).integers(3, size=(40, 5)), str(tmp_path / "rows.svm")
    dump_svmlight_file(rows, np.arange(40) % 2, path, zero_based=zero_based)
    schema = read_table(path).schema()
    for loaded_from_zero in ("auto", True):
        array = load_svmlight_file(path, zero_based=loaded_from_zero)[0]
        np.testing.assert_array_equal(schema.apply(array).features.matrix.toarray(), rows)


def test_a_file_that_counts_from_0_is_refused_by_a_model_that_counts_from_1(opened):
    with pytest.raises(SurecutError, match="has a column 0, and the model's columns count from 1"):
        opened("1 1:1\n0 2:1\n").schema().apply(opened("1 0:1\n0 1:1\n"))


@pytest.mark.parametrize(
    ("field", "new", "values"),
    [
        ({"type": "number"}, ["¥5", "<3", "TRUE", "12%"], [5, np.nan, np.nan, 0.12]),
        ({"type": "number", "unit": "h:mm"}, ["59:00", "1:18:25", "5"], [59, 1.30694444, 5]),
        ({"type": "date"}, ["01.01.45", "Oct-25"], [27394, np.nan]),
    ],
)
def test_a_schema_of_format_1_reads_as_it_did(field, new, values):
    field = {"name": "x", "vocabulary": [], "parts": [], "percent": 1.0, "unit": ""} | field
    schema = Schema.restore(upgraded_schema({"fields": [field], "classes": [], "keep": [], "unnamed": 0}))
    np.testing.assert_array_equal(schema.apply(pd.DataFrame({"x": new})).features.matrix[:, 0], values)
