"""Headers, types, the label and what is said about them."""

import datetime
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from surecut.runtime.errors import SurecutError
from surecut.table.arguments import table_words
from surecut.table.distribution import distribution
from surecut.table.reading import read_pasted, table_from_frame
from tests.engine.io.tables import HEADER, as_text, changed, loans, notes, roles

ROWS = loans()


def table_of(**columns):
    return read_pasted(as_text(list(zip(*columns.values(), strict=True)), list(columns)))


def beside_a_label(values, name="x"):
    return table_of(**{name: values}, label=["ab"[row % 2] for row in range(len(values))])


def test_semicolons_and_decimal_commas(opened):
    table = opened("x;y;label\n1,5;2,25;a\n3,5;4,75;b\n")
    assert table.features().matrix.tolist() == [[1.5, 2.25], [3.5, 4.75]]


def test_ids_stay_as_typed(opened):
    table = opened("id,x,label\n007,1,a\n9007199254740993,2,b\n")
    assert (table.id_column, table.ids([0, 1])) == ("id", ["007", "9007199254740993"])


def test_na_among_regions_is_a_region():
    table = beside_a_label(["NA", "EU", "NA", "AS"], "region")
    assert (table.schema().vocabulary(0), table.column("region").missing) == (("AS", "EU", "NA"), 0)


def test_a_question_mark_among_numbers_is_missing():
    column = beside_a_label([1.5, "?", 2.5]).column("x")
    assert (column.type, column.missing) == ("number", 1)


def test_one_stray_word_is_reported_with_its_row():
    table = beside_a_label([1.5, 2, "oops", 4, 7, 3])
    assert (table.column("x").type, table.column("x").missing) == ("number", 1)
    assert "'oops' on line 4 (data row 3)" in notes(table)


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([0, 1, 2, "3+"] * 10, "category"),
        (["1st", "2nd", "3rd"] * 10, "category"),
        (["12A", "14A", "15A"] * 10, "category"),
        (["18-25", "26-35", "36-50"] * 10, "category"),
        (["1.2.3", "1.4.0", "2.0.1"] * 10, "category"),
        (["May", "June", "March"] * 10, "category"),
        (["none", "some", "many"] * 10, "category"),
        (["True", "false"] * 10, "category"),
        ([f"{n}.5 kg" for n in range(30)], "number"),
        ([f"2024-01-{n:02} 1{n % 9}:30" for n in range(1, 30)], "date"),
        ([f"2024-{n:02}" for n in range(1, 13)] * 3, "date"),
        ([f"{n % 24:02}:{n:02}" for n in range(60)], "number"),
        ([f"the customer rang about bill {n} again" for n in range(30)], "text"),
    ],
)
def test_types(values, kind):
    assert beside_a_label(values).column("x").type == kind


@pytest.mark.parametrize(
    "spelling", ["2024-02-29", "29/2/24", "Thu, 29 Feb 2024", "2024年2月29日", "20240229", "45351"]
)
def test_spellings_of_a_date(spelling):
    table = beside_a_label([spelling] * 20, "order date")
    assert table.column("order date").type == "date"
    assert table.numbers("order date")[0] == (datetime.date(2024, 2, 29) - datetime.date(1970, 1, 1)).days


def test_dates_in_either_order_are_left_out_until_the_order_is_given(opened):
    text = as_text([[f"0{n % 9 + 1}/0{n % 4 + 1}/2024", n % 5, "ab"[n % 2]] for n in range(20)], ["when", "x", "y"])
    assert "could have the day or the month first" in notes(opened(text))
    assert opened(text).column("when").role == "ignored"
    assert np.diff(opened(text, day_first=True).numbers("when"))[0] == 32


def test_a_category_of_thousands_of_values_takes_one_column():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"shop": [f"s{n}" for n in random.zipf(1.1, 40_000) % 9000], "y": random.choice(2, 40_000)})
    tracemalloc.start()
    features = table_from_frame(frame).features()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert features.matrix.shape == (40_000, 1) and features.levels[0] > 5000 and peak < 2**24


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1,2,a\n3,4,b\n5,6,a\n", None),
        ("red,small,yes\nblue,small,no\nred,large,no\nblue,large,yes\n", None),
        ("?,?,a\n3,4,b\n5,6,a\n7,8,b\n", None),
        ("1,5 2,5 a\n3,5 4,25 b\n1,75 0,5 a\n", None),
        ("1,5;2,5;1\n3,5;4,25;0\n1,75;0,5;1\n", None),
        ("colour,size,sold\nred,small,yes\nblue,small,no\nred,large,no\nblue,large,yes\n", ("colour", "size", "sold")),
        ("2021,2022,2023,class\n1.5,2,3,a\n4,5.5,9,b\n1,1,1,a\n", ("2021", "2022", "2023", "class")),
        ("0,1,2,3\n1.5,2,3,0\n4,5.5,9,1\n1,1,1,0\n", ("0", "1", "2", "3")),
        ("x,x,,y\n1,2,3,a\n4,5,6,b\n", ("x", "x (2)", "column_3", "y")),
        ('"Height\n(cm)",y\n1,a\n2,b\n', ("Height (cm)", "y")),
        ("# a b y\n1 2 0\n3 4 1\n5 6 1\n", ("a", "b", "y")),
        ("#,size,y\n1,2,a\n2,4,b\n", ("#", "size", "y")),
        ("size, cm;mass, kg;y\n1,5;2,5;a\n3,5;4,5;b\n", ("size, cm", "mass, kg", "y")),
        ("name\tx\ty\nDoe, Jo\t1\ta\nRoe, Al\t2\tb\nPoe, Ed\t3\tb\n", ("name", "x", "y")),
        ("tags,x,y\na;b,1,a\nc;d,2,b\na;d,3,b\n", ("tags", "x", "y")),
        ("path,x,y\nC:\\a\\,1,a\nC:\\b\\,2,b\nC:\\c\\,3,b\n", ("path", "x", "y")),
        ('size,x,y\n5" disk,1,a\n3" disk,2,b\n5" disk,3,b\n', ("size", "x", "y")),
        ("x,y\n<0.5,a\n1.5,b\n2,a\n<0.5,a\n3,b\n4,b\n7,a\n", ("x", "y")),
        ('y\ttext\na\t"Hi, he said\nb\tso 5" long\na\tplain\nb\t"Bye\n', ("y", "text")),
        (" a | b | y\n---+---+---\n 1 | 2 | x\n 3 | 4 | z\n", ("a", "b", "y")),
        ("first name\ty\nJo Ann\ta\nAl\tb\nEd Lee\tb\n", ("first name", "y")),
    ],
)
def test_the_header_is_told_from_the_data(opened, text, names):
    table = opened(text)
    lines = text.count("\n") - ("(cm)" in text or "-+-" in text)
    assert table.row_count == lines - bool(names)
    assert table.names == (names or ("column_1", "column_2", "column_3"))


@pytest.mark.parametrize(
    ("columns", "label"),
    [
        ({"Outcome": "abab", "kind": "ccdd"}, "Outcome"),
        ({"status": "abab", "target": "0110", "kind": "ccdd"}, "target"),
        ({"kind": "abab", "sort": "ccdd", "size": [1.5, 2.5, 3.1, 4.2]}, "sort"),
        ({"x": "1212", "y": "3443", "sort": "ccdd"}, "sort"),
        ({"kind": "abab", "region_id": "1122"}, "kind"),
        ({"kind": "abab", "source": "zzzz"}, "kind"),
    ],
)
def test_the_label_is_a_common_name_or_else_the_last_suitable_column(columns, label):
    assert table_of(**columns).label == label


@pytest.mark.parametrize("values", [np.linspace(0, 1, 200), np.random.default_rng(0).integers(50, 900, 200) * 100])
def test_a_continuous_label_is_a_regression_problem(values):
    with pytest.raises(SurecutError, match="'target' is continuous, so this is a regression problem"):
        table_of(kind=["a", "b"] * 100, target=values).labels()


def test_rows_without_a_label_are_set_aside():
    table = table_of(x=range(6), label=["a", "", "b", "?", "a", "b"])
    assert table.labels()[0].tolist() == [0, -1, 1, -1, 0, 1]
    assert "Set aside 2 rows without a label" in notes(table)


def test_labels_that_are_one_number_are_one_class():
    assert table_of(x=range(6), label=["1", "1.0", "+1", "-1", "10", "1"]).labels()[1] == ("-1", "1", "10")


@pytest.mark.parametrize(
    ("row", "word", "said"), [(39, "appr", "may be cut off"), (7, "aproved", "slip for 'approved'")]
)
def test_a_class_of_one_row_that_resembles_another_is_pointed_out(row, word, said):
    labels = ["approved", "refused"] * 20
    labels[row] = word
    assert f"'{word}' is only on line {row + 2}" in (text := notes(table_of(x=[1, 2, 3, 5] * 10, label=labels)))
    assert said in text


@pytest.mark.parametrize(
    ("text", "said", "measure", "tidied", "kept"),
    [
        (as_text([*ROWS, [""] * 6]), "1 empty row: line 42", lambda t: t.row_count, 40, 41),
        (as_text([*ROWS, ["Total", 9, 9, "", "", ""]]), "1 totals row: line 42", lambda t: t.row_count, 40, 41),
        (as_text(ROWS) + "Source: the desk\n", "from line 42", lambda t: t.row_count, 40, 41),
        (as_text([*ROWS, HEADER, *ROWS]), "1 repeated header: line 42", lambda t: t.row_count, 80, 81),
        (as_text([*ROWS, [*ROWS[0][:5], "Paid."]]), "'Paid.' into 'paid'", lambda t: len(t.labels()[1]), 2, 3),
        (as_text([*ROWS, [*ROWS[0][:5], "n/a"]]), "Read 'n/a' as missing", lambda t: len(t.labels()[1]), 2, 3),
    ],
    ids=["empty", "totals", "footnote", "header", "spellings", "markers"],
)
def test_each_clean_up_is_said_and_can_be_undone(opened, text, said, measure, tidied, kept):
    table = opened(text)
    (note,) = [note for note in table.notes if said in note]
    assert (measure(table), measure(opened(text, keep=[note.undo["keep"]]))) == (tidied, kept)


@pytest.mark.parametrize("last", [["Max", 3, "", "a"], ["Jo", 3, "Total", "a"], ["Total Care Ltd", 3, "", "a"]])
def test_a_last_row_of_data_is_not_taken_for_totals(opened, last):
    rows = [[f"Person {n}", n % 7, "Total" if n == 0 else "Shell", "ab"[n % 2]] for n in range(99)]
    assert opened(as_text([*rows, last], ["name", "x", "brand", "y"])).row_count == 100


def test_the_overrides_win(opened):
    table = opened("a|b;c\nx|y;z\n1.234;é\n2.500;ü\n".encode("mac-roman"), **OVERRIDES)
    assert (table.names, table.numbers("x|y").tolist(), table.labels()[1]) == (("x|y", "z"), [1234, 2500], ("é", "ü"))


OVERRIDES = {"separator": ";", "header_row": 2, "decimal": ",", "encoding": "mac-roman"}


def test_an_edit_gives_a_new_table_and_its_command_line(opened):
    table = opened(as_text(changed(ROWS, "age", lambda age: age % 3), delimiter=";"), separator=";")
    edited = table.with_label("CITY").with_type("age", "category").with_role("joined", "ignored")
    assert roles(table) == {"outcome": "label"}
    assert (edited.label, edited.features().names) == ("city", ("income", "age", "rate", "outcome"))
    assert edited.features().levels.tolist() == [0, 3, 0, 2]
    assert " ".join(table_words(edited)) == "--separator semicolon --label city --ignore joined --type age=category"
    with pytest.raises(SurecutError, match=r"no column 'incme'\. Did you mean 'income'"):
        table.with_label("incme")


def test_distributions():
    table = table_of(x=[1, 1, 1, 1, 2, 3, 3, ""], y=list("abbbabbb"))
    assert (distribution(table, "x").bars, distribution(table, "x").caption) == ((1, 0.25, 0.5), "1 to 3")
    assert (distribution(table, "y").bars, distribution(table, "y").caption) == ((1, 1 / 3), "b and a")
