import csv
import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surecut.io.writers import delimited
from surecut.io.writers.delimited import clipboard_text, csv_writer
from surecut.runtime.errors import Cancelled


def write_csv(path, header, columns):
    with csv_writer(path, header) as writer:
        writer.write(columns)


def read_back(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


def test_ids_and_negative_numbers_stay_as_typed(tmp_path):
    cells = [
        "007",
        "9007199254740993",
        "-5",
        "-1.50",
        "-1,5",
        "-1e-3",
        "+4420",
        "-12%",
        "-$5.00",
        "-1 200 €",
        "-",
        "a-b",
    ]
    write_csv(tmp_path / "out.csv", ["id", "n"], [cells, range(len(cells))])
    assert [row[0] for row in read_back(tmp_path / "out.csv")[1:]] == cells
    assert (tmp_path / "out.csv").read_text("utf-8-sig").startswith("id,n\n007,0\n9007199254740993,1\n-5,2\n")


@pytest.mark.parametrize(
    "cell", ["=1+1", "+A1", "-1+1", "-1-1", "@SUM(A1)", " =1", "\t=1", "\r=1", "＝1", "-2\n+cmd|x"]
)
def test_a_formula_becomes_text_in_cells_and_headers(tmp_path, cell):
    write_csv(tmp_path / "out.csv", [cell, "n"], [["-1", cell], [1, 2]])
    assert read_back(tmp_path / "out.csv") == [[f"'{cell}", "n"], ["-1", "1"], [f"'{cell}", "2"]]


@given(st.lists(st.tuples(*[st.text(' ab,;"\n\r\té=-1', max_size=4)] * 2), max_size=12))
def test_any_text_reads_back_whole(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    with csv_writer(path, ["x", "y"]) as writer:
        for batch in (rows[:5], rows[5:]):
            writer.write([[row[0] for row in batch], [row[1] for row in batch]])
    found = read_back(path)[1:]
    assert [tuple(cell.removeprefix("'") for cell in row) for row in found] == rows
    assert not any(cell.strip().startswith("=") for row in found for cell in row)


def test_numbers_blanks_and_mixed_columns(tmp_path):
    columns = [np.array([0.1 + 0.2, np.nan]), pd.Series(["é", None]), ["x", 2], pd.Categorical(["=a", "b"])]
    write_csv(tmp_path / "out.csv", list("abcd"), columns)
    assert (tmp_path / "out.csv").read_text("utf-8") == "\ufeffa,b,c,d\n0.30000000000000004,é,x,'=a\n,,2,b\n"


@pytest.mark.parametrize(("name", "unpack"), [("out.csv", bytes), ("out.csv.gz", gzip.decompress)])
@pytest.mark.parametrize(("last", "mark"), [("u", ""), ("ü", "\ufeff")])
def test_the_byte_order_mark_goes_by_the_last_row_too(tmp_path, monkeypatch, name, unpack, last, mark):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 64)
    cells = [*map(str, range(500)), last, last]
    with csv_writer(tmp_path / name, ["x"]) as writer:
        for batch in (cells[:300], cells[300:-2], [last], [last]):
            writer.write([batch])
    assert unpack((tmp_path / name).read_bytes()).decode() == mark + "\n".join(["x", *cells, ""])


def test_cancel_leaves_nothing(tmp_path):
    with pytest.raises(Cancelled), csv_writer(tmp_path / "out.csv", ["a"]) as writer:
        writer.write([[1]])
        raise Cancelled
    assert not list(tmp_path.iterdir())


def test_clipboard_text_is_safe_too():
    assert clipboard_text([("id", "=x"), ("007", -1.5)]) == "id\t'=x\n007\t-1.5"
