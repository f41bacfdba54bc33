"""What is particular to each format."""

import datetime
import decimal
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
import xlsxwriter
from scipy.sparse import csr_array, save_npz

from surecut.io import gathering
from surecut.io.cells import NumberCells
from surecut.io.formats import delimited
from surecut.runtime.errors import SurecutError
from surecut.table.reading import read_chunks, table_from_frame
from tests.engine.io.tables import as_text, as_workbook, notes, roles

X, Y = np.array([[0, 1.5, 0], [2, 0, 0], [0, 0, 3], [4, 5, 0]]), np.array([1, 0, 1, 0])


def npz(**arrays):
    np.savez_compressed(file := io.BytesIO(), **arrays)
    return file.getvalue()


def dense(table):
    features = table.features()
    return (features.matrix.toarray() if features.is_sparse else features.matrix).tolist()


@pytest.mark.parametrize(
    "content",
    [
        npz(X=X, y=Y),
        npz(data=X, target=Y, feature_names=["a", "b", "c"], target_names=["no", "yes"]),
        npz(x_train=X.reshape(4, 3, 1), y_train=Y, x_test=X[:2], y_test=Y[:2]),
        npz(arr_0=X, arr_1=Y.astype(str)),
        npz(a=X[:, 0], b=X[:, 1], c=X[:, 2], label=Y.astype("S1")),
        npz(**{part: getattr(csr_array(X), part) for part in ("data", "indices", "indptr", "shape")}, y=Y),
        "1 2:1.5\n0 1:2 # a remark\n\n1 3:3\n0 1:4 2:5e0\n",
        "+1 1:1.5\n0 0:2\n1 2:3\n0 0:4 1:5\n",
    ],
    ids=range(8),
)
def test_arrays_and_svmlight(opened, content):
    table = opened(content)
    assert (dense(table), table.labels()[0].tolist(), table.labels()[1]) == (X.tolist(), Y.tolist(), ("0", "1"))


def test_svmlight_rows_to_score_keep_their_columns(opened, saved):
    schema = opened("1 2:1.5\n0 1:2 3:1\n").schema()
    (chunk,) = read_chunks(saved("2:7 9:1\n2:8\n", "new"), schema=schema)
    assert schema.apply(chunk).features.matrix.toarray().tolist() == [[0, 7, 0], [0, 8, 0]]


def test_svmlight_queries_are_groups(opened):
    assert opened("1 qid:7 1:1\n0 qid:7 1:2\n1 qid:9 1:3\n").groups().tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    "header",
    [
        "kind\tsize\tcode\tnote\tclass\nd\tc\t1 2 3\ts\td\nclass\t\t\tmeta\tignore\n",
        "cD#kind\tC#size\tD#code\tmS#note\ti#class\n",
        "kind\tsize\tcode\tnote\tclass\ncD\tC\tD\tmS\ti\n",
        "kind\tsize\tcode\tnote\tclass\n\t\td\ts\t\nclass\tunit=sq\\ m\t\tmeta\tweight\n",
    ],
)
def test_orange_declares_types_and_roles(opened, header):
    table = opened(header + "a\t1\t1\tx\tp\nb\t?\t2\ty\tq\n", "table.tab")
    assert roles(table) == {"kind": "label", "note": "ignored", "class": "ignored"}
    assert [column.type for column in table.columns[:4]] == ["category", "number", "category", "text"]


@pytest.mark.parametrize(("name", "separator"), [("table.tab", "\t"), ("table.csv", ",")])
def test_orange_roles_without_types_and_its_missing_value(opened, name, separator):
    text = "c#kind,size,i#leak\na,1,p\nb,~,q\n~,3,p\na,4,q\n".replace(",", separator)
    table = opened(text, name)
    assert roles(table) == {"kind": "label", "leak": "ignored"}
    assert table.labels()[0].tolist() == [0, 1, -1, 0] and "stray" not in {note.kind for note in table.notes}
    plain = opened(text, name, keep=["headings"])
    assert plain.names == ("c#kind", "size", "i#leak") and plain.text([2]) == [["~", "3", "p"]]


def test_a_sharp_in_a_name_is_not_oranges(opened):
    assert opened("C#dev,D#4,label\n1,2,a\n3,4,b\n").names == ("C#dev", "D#4", "label")


def arff(attributes, *rows):
    return "\n".join(["@relation r % about", *(f"@attribute {text}" for text in attributes), "@data", *rows, ""])


@pytest.mark.parametrize(
    ("pattern", "typed", "moment"),
    [
        ('"yy-MM-dd"', "01-02-03", "2001-02-03"),
        ("dd/MM/yy", "01/02/85", "1985-02-01"),
        ("MMddyyyyHHmm", "010220241430", "2024-01-02T14:30"),
        ("\"EEE, d MMM yyyy 'at' h:mm a\"", "'Wed, 4 Jul 2001 at 12:08 AM'", "2001-07-04T00:08"),
        ("\"yyyy-MM-dd'T'HH:mm:ss.SSSZ\"", "2001-07-04T12:08:56.500-0700", "2001-07-04T12:08:56.5"),
        ("", "2001-07-04T12:08:56", "2001-07-04T12:08:56"),
    ],
)
def test_arff_dates_follow_their_pattern(opened, pattern, typed, moment):
    table = opened(arff([f"at date {pattern}", "class {a,b}"], f"{typed},a", "?,b"))
    days = np.datetime64(moment, "ms").astype(float) / 86_400_000
    np.testing.assert_allclose(table.numbers("at"), [days, np.nan], rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    "row",
    [
        "1.5\t'5% up'\tb",
        "1.5,\t'5% up' ,b%comment",
        '1.5, "5% up", b % it\'s {5}',
        "1.5,'5% up',b, {5}",
        "{0 1.5, 1 '5% up', 2 b} % {a}",
        "{0\t1.5,\t1 '5% up',2 b}, {0.5}",
    ],
)
def test_arff_separators_comments_and_weights(opened, row):
    table = opened(arff(["x real%remark", "s string", "class {a,b} % {c}"], row, "2\tO'Hara\ta"))
    assert table.text([0, 1]) == [["1.5", "5% up", "b"], ["2", "O'Hara", "a"]]


@pytest.mark.parametrize("classes", [("AA", "Aa", "aa"), ("-", "NA", "x")])
def test_arff_keeps_the_values_that_it_declares(opened, classes):
    rows = [f"{n},{value}" for n, value in enumerate([*classes, "?"])]
    codes, names = opened(arff(["x real", f"class {{{','.join(classes)}}}"], *rows)).labels()
    assert (codes.tolist(), names) == ([0, 1, 2, -1], classes)


def test_a_missing_value_in_wide_sparse_arff(opened):
    table = opened(arff([*(f"w{j} real" for j in range(150)), "class {a,b}"], "{3 2}", "{3 ?,150 b}", "{150 ?}"))
    np.testing.assert_array_equal(table.numbers("w3"), [2, np.nan, 0])
    assert table.labels()[0].tolist() == [0, 1, -1]


@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
def test_a_matrix_that_scipy_saved(saved, form):
    save_npz(file := io.BytesIO(), csr_array(X).asformat(form))
    (chunk,) = read_chunks(saved(file.getvalue()))
    assert (chunk.sparse.matrix.toarray().tolist(), chunk.names) == (X.tolist(), ())


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_backslashes_are_characters(opened, separator):
    rows = [[cell, "ab"[n % 2]] for n, cell in enumerate([r"\d+\.\d", r"a\,b", r"\w+", "C:\\", r"say \"a\"", r"\\h\;"])]
    table = opened(as_text(rows, ["pattern", "label"], delimiter=separator))
    assert table.text(range(len(rows))) == rows


@pytest.mark.parametrize(("typed", "cell"), [(r"a\,b", "a,b"), (r'"a \"b\" c"', 'a "b" c')])
def test_backslashes_escape_where_the_rows_need_it(opened, typed, cell):
    table = opened("name,label\n" + "x,a\n" * 150 + f"{typed},b\n")
    assert table.text([150]) == [[cell, "b"]]


def test_a_sheet_is_chosen_by_name_or_number(opened):
    book = as_workbook(First=[["x", "y"], [1, "a"], [2, "b"]], Second=[["z", "y"], [3, "a"], [4, "b"]])
    assert "Read the sheet 'First'. The workbook also has 'Second'" in notes(opened(book))
    assert opened(book, sheet="second").names == opened(book, sheet="2").names == ("z", "y")
    with pytest.raises(SurecutError, match=r"no sheet 'Third'\. It has 'First' and 'Second'"):
        opened(book, sheet="Third")


def test_merged_cells_formulas_and_errors_in_a_sheet(opened):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["label", "x", "done", "id"])
        sheet.merge_range(1, 0, 2, 0, "a")
        sheet.merge_range(3, 0, 4, 0, "b")
        for row, value in enumerate([2.5, "#DIV/0!", 4, 1], 1):
            sheet.write_formula(row, 1, "=1", value=value)
            sheet.write_row(row, 2, [row > 2, ["007", "9007199254740993", 12345678901, "x"][row - 1]])
    table = opened(file.getvalue())
    assert table.labels()[0].tolist() == [0, 0, 1, 1]
    np.testing.assert_array_equal(table.features().matrix, [[2.5, 0], [np.nan, 0], [4, 1], [1, 1]])
    assert table.ids(range(4)) == ["007", "9007199254740993", "12345678901", "x"]


def test_parquet_types(opened):
    columns = {
        "id": [2**62 + n for n in range(4)],
        "price": [decimal.Decimal("1.25"), None, decimal.Decimal(3), decimal.Decimal(4)],
        "half": pa.array(np.array([0.5, 1, 2, 2], np.float16)),
        "at": pa.array([datetime.datetime(1970, 1, day, 6) for day in (1, 2, 3, 4)], pa.timestamp("us", "UTC")),
        "tags": [["a"], [], None, ["b"]],
        "raw": [b"\xff", b"\xfe", b"\xff", b"\xfe"],
        "nothing": pa.nulls(4),
        "label": [True, False, None, True],
    }
    pyarrow.parquet.write_table(pa.table(columns), file := io.BytesIO())
    table = opened(file.getvalue())
    assert roles(table) == {"id": "id", "at": "ignored", "tags": "ignored", "nothing": "ignored", "label": "label"}
    assert table.ids([1]) == [str(2**62 + 1)] and table.labels()[0].tolist() == [1, 0, -1, 1]
    np.testing.assert_array_equal(table.numbers("price"), [1.25, np.nan, 3, 4])
    assert table.numbers("at").tolist() == [0.25, 1.25, 2.25, 3.25]


def test_a_data_frame_with_mixed_and_nullable_columns():
    frame = pd.DataFrame(
        {"n": pd.array([1, None, 7], "Int64"), "mixed": [1, "2.5", None], "c": pd.Categorical([3, 4, 3]), "y": [*"aba"]}
    )
    np.testing.assert_array_equal(
        table_from_frame(frame).features().matrix, [[1, 1, 0], [np.nan, 2.5, 1], [7, np.nan, 0]]
    )


def test_a_large_file_keeps_its_numbers_but_not_their_spelling(opened, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 2**12)
    monkeypatch.setattr(gathering, "SPELLED_BYTES", 2**13)
    values = np.random.default_rng(0).normal(size=3000).round(6)
    rows = [[f"{n:06}", 2**60 + n, f"{value:.6f}", "ab"[n % 2]] for n, value in enumerate(values)]
    rows[2500][2], values[2500] = "oops", np.nan
    table = opened(as_text(rows, ["id", "card", "x", "label"]))
    assert isinstance(table.contents["x"].cells, NumberCells)
    np.testing.assert_array_equal(table.features().matrix.ravel(), values)
    assert table.text([2500]) == [["002500", str(2**60 + 2500), "oops", "a"]] and "line 2502" in notes(table)
