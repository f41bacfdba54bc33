"""What comes out of scoring is what went in."""

import datetime
import decimal
import io

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from surecut.io.formats import delimited
from surecut.io.writers.outputs import open_output
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.table.reading import ReadOptions, read_chunks
from tests.engine.io.tables import as_text, as_workbook

DAY, MOMENT = datetime.datetime(2024, 1, 31), datetime.datetime(2024, 2, 1, 14, 30, 5)
LONG = datetime.timedelta(hours=27, minutes=2)


@pytest.fixture
def passed_through(saved, tmp_path):
    """Writes a file out again, with one column added."""

    def write(content, name, header=None, **options):
        chunks = list(read_chunks(saved(content), ReadOptions(**options)))
        with open_output(tmp_path / name, [*(header or chunks[0].written_names), "added"], Job()) as write_rows:
            for chunk in chunks:
                write_rows(chunk, [pa.array(["auto"] * len(chunk), pa.string())])
        return tmp_path / name

    return write


def second_column(path):
    return [row[1] for row in openpyxl.load_workbook(path).active.iter_rows(min_row=2)]


def as_parquet(table, **options):
    pyarrow.parquet.write_table(table, file := io.BytesIO(), **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("typed", "values", "shown"),
    [
        (["12.50", "12.55", "-3.00", "", "n/a"], [12.5, 12.55, -3, None, None], "0.00"),
        (["12,50", "1.200,55"], [12.5, 1200.55], "0.00"),
        (["0.1", "1e-07", "1,200", ".25"], [0.1, 1e-7, 1200, 0.25], "General"),
        (["123456789012345", "2"], [123456789012345, 2], "0"),
        (["$3.50", "-$1,200.00", "($4.00)"], [3.5, -1200, -4], "\\$0.00"),
        (["37.5%", "50%"], [0.375, 0.5], "0.0%"),
        (["2024-01-31", "31.01.2024", "31 Jan 2024"], [DAY] * 3, "yyyy-mm-dd"),
        (["2024-01-31", "2024-02-01T14:30:05"], [DAY, MOMENT], "yyyy-mm-dd hh:mm:ss"),
        (["27:02:00", "27:02:00"], [LONG, LONG], "[h]:mm:ss"),
        (["TRUE", "false", "NA"], [True, False, None], "General"),
    ],
)
def test_text_that_spells_one_kind_of_value_becomes_it_in_a_workbook(passed_through, typed, values, shown):
    text = as_text(enumerate(typed), ["n", "x"], delimiter=";")
    cells = second_column(passed_through(text, "out.xlsx", header_row=1))
    assert [cell.value for cell in cells] == values
    assert {cell.number_format for cell in cells if cell.value is not None} == {shown}
    assert len({cell.data_type for cell in cells if cell.value is not None}) == 1


@pytest.mark.parametrize(
    ("usual", "last"),
    [
        *(("12", odd) for odd in ("007", "9007199254740993", "+4420", "12E3", "12 kg", "=1+1", "none yet", "1.2.3")),
        ("$12", "€12"),
        ("2024-01-31", "1850-01-31"),
        ("2024-01-31", "2024-01-31T10:00:00+02:00"),
        ("01/02/2024", "03/04/2024"),
        ("NA", "<r>a & b</r>"),
    ],
)
def test_one_cell_that_a_sheet_would_change_keeps_its_whole_column_text(passed_through, monkeypatch, usual, last):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 2**6)
    typed = [*[usual] * 30, last]
    cells = second_column(passed_through(as_text(enumerate(typed), ["n", "x"]), "out.xlsx"))
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in typed]


@pytest.mark.parametrize("values", [[1.5, 2, 1e-9], ["1", "2"], [DAY, MOMENT], [True, False], [1.5, 2.5, "unsure"]])
def test_a_workbook_keeps_its_cells(passed_through, values):
    path = passed_through(as_workbook(S=[["n", "x"], *enumerate(values)]), "out.xlsx")
    assert [(cell.value, type(cell.value)) for cell in second_column(path)] == [(v, type(v)) for v in values]


def test_a_cell_that_is_too_long_is_refused_and_nothing_is_left(passed_through, tmp_path):
    with pytest.raises(SurecutError, match="32,767 characters in a cell"):
        passed_through(f"n,x\n1,{'a' * 40_000}\n", "out.xlsx")
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]


def test_parquet_values_are_spelled_in_full_in_csv(passed_through):
    moment = pa.array([1706709600_123456789], pa.timestamp("ns", "+01:00"))
    path = passed_through(as_parquet(pa.table({"x": [decimal.Decimal("1.500")], "at": moment})), "out.csv")
    assert path.read_text() == "x,at,added\n1.500,2024-01-31 15:00:00.123456789+0100,auto\n"


def test_the_last_day_of_the_calendar_in_int96(passed_through):
    ends = [datetime.datetime(9999, 12, 31), MOMENT, datetime.datetime(1, 1, 1)]
    content = as_parquet(pa.table({"until": ends}), use_deprecated_int96_timestamps=True, store_schema=False)
    assert pyarrow.parquet.read_table(passed_through(content, "out.parquet"))["until"].to_pylist() == ends
    assert passed_through(content, "out.csv").read_text().split()[1] == "9999-12-31,auto"


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(["p", "q"], name="customer"),
        pd.Index([7, 3]),
        pd.RangeIndex(10, 14, 2),
        pd.MultiIndex.from_tuples([("a", 1), ("b", 2)], names=["shop", None]),
    ],
)
def test_a_pandas_index_comes_back(passed_through, index):
    frame = pd.DataFrame({"x": pd.array([1, None], "Int64"), "added": [0.5, 1.5]}, index)
    names = pa.Schema.from_pandas(frame).names
    path = passed_through(frame.to_parquet(), "out.parquet", [name.replace("added", "old") for name in names])
    pd.testing.assert_frame_equal(pd.read_parquet(path), frame.rename(columns={"added": "old"}).assign(added="auto"))
