"""Whatever is written down comes back, for each parser that is our own."""

import csv
import datetime
from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from surecut.io.cells import texts_of
from surecut.io.dates import parse_dates
from surecut.io.formats import delimited
from surecut.io.numbers import parse_numbers
from surecut.io.options import CLEAN_UPS, ReadOptions
from surecut.table.reading import read_pasted
from tests.engine.io.tables import as_text, roles

UNTIDIED = tuple(CLEAN_UPS)
awkward = st.text("ab1 ,;\t|'\"\n%{}é語", max_size=6).map(lambda text: f"v{text}w")
finite = st.floats(allow_nan=False, allow_infinity=False)


def grids(cells, widths=(2, 4)):
    return st.integers(*widths).flatmap(lambda n: st.lists(st.lists(cells, min_size=n, max_size=n), min_size=1))


@given(
    grids(awkward | st.sampled_from(["", "1", "x"])),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([1, 20, 2**20]),
)
def test_delimited_text_in_blocks_of_any_size(rows, separator, quoting, ending, block):
    header = [f"name{j}" for j in range(len(rows[0]))]
    text = as_text(rows, header, delimiter=separator, quoting=quoting, lineterminator=ending)
    with patch.object(delimited, "BLOCK_CHARACTERS", block):
        table = read_pasted(text, ReadOptions(separator, header_row=1, keep=UNTIDIED))
    assert table.text(range(table.row_count)) == rows
    assert table.grid.lines.tolist() == np.cumsum([2] + [1 + "".join(row).count("\n") for row in rows])[:-1].tolist()


@given(grids(st.integers(-999, 999)), st.sampled_from(",;\t| "), st.booleans(), st.booleans())
def test_the_separator_and_header_of_numbers_are_found(rows, separator, has_header, has_commas):
    values = np.array([*rows, [7] * len(rows[0]), [5] * len(rows[0])]) / 4
    mark = "," if has_commas else "."
    cells = [[*(str(value).replace(".", mark) for value in row), "ab"[n % 2]] for n, row in enumerate(values.tolist())]
    header = [*(f"size {j}" for j in range(values.shape[1])), "kind"] if has_header else None
    table = read_pasted(as_text([*cells, *cells[-2:]], header, delimiter=separator))
    assert np.column_stack([table.numbers(name) for name in table.names[:-1]])[:-2].tolist() == values.tolist()


def test_many_iso_dates_are_read_as_a_few_are():
    moments = np.random.default_rng(0).integers(-(10**9), 10**9, 2000).astype("M8[s]")
    texts = texts_of([*moments.astype(str).tolist(), "2024-02-29", "NA"])
    np.testing.assert_array_equal(parse_dates(texts, None)[0][-900:], parse_dates(texts[-900:], None)[0])


def arff_value(value):
    if isinstance(value, str):
        return "'" + value.replace("'", r"\'").replace("\n", r"\n").replace("\t", r"\t") + "'"
    return "?" if value is None else repr(value)


@given(st.lists(st.tuples(finite | st.none(), awkward, st.sampled_from(["no", "y, s"])), min_size=1), st.booleans())
def test_arff(rows, is_sparse):
    lines = ["% about", "@RELATION r", "@attribute 'the x' REAL", "@attribute s string", "@attribute c {no,'y, s'}"]
    lines.append("@data")
    for row in rows:
        pairs = [f"{j} {arff_value(value)}" for j, value in enumerate(row) if value not in (0, "no")]
        lines.append("{" + ", ".join(pairs) + "}" if is_sparse else ", ".join(map(arff_value, row)))
    table = read_pasted("\n".join(lines), ReadOptions(keep=UNTIDIED))
    np.testing.assert_array_equal(table.numbers("the x"), np.array([row[0] for row in rows], float))
    assert table.text(range(len(rows)), ["s", "c"]) == [list(row[1:]) for row in rows]


@given(st.lists(st.dictionaries(st.integers(0, 119), finite, max_size=5), min_size=2, max_size=8), st.integers(0, 120))
def test_wide_sparse_arff_with_its_class_anywhere(rows, place):
    attributes = [f"@attribute w{j} numeric" for j in range(120)]
    attributes.insert(place, "@attribute class {a,b}")
    expected, lines = np.zeros((len(rows), 120)), []
    for number, row in enumerate(rows):
        expected[number, list(row)] = list(row.values())
        cells = {j + (j >= place): value for j, value in row.items()} | ({place: "b"} if number % 2 else {})
        lines.append("{" + ",".join(f"{j} {value}" for j, value in sorted(cells.items())) + "}")
    table = read_pasted("\n".join(["@relation r", *attributes, "@data", *lines]))
    np.testing.assert_array_equal(table.features().matrix.toarray(), expected)
    assert table.labels()[0].tolist() == [number % 2 for number in range(len(rows))]


@given(st.permutations([("d", "class"), ("continuous", ""), ("discrete", ""), ("string", "meta"), ("c", "ignore")]))
def test_orange_headers(declared):
    names = [f"n{j}" for j in range(5)]
    table = read_pasted(as_text([*zip(*declared, strict=True), "11111", "22222", "12121"], names, delimiter="\t"))
    types = {"d": "category", "c": "number", "s": "text"}
    assert [column.type for column in table.columns] == [types[kind[0]] for kind, _ in declared]
    flagged = {name: flag for name, (_, flag) in zip(names, declared, strict=True) if flag}
    assert roles(table) == {name: "label" if flag == "class" else "ignored" for name, flag in flagged.items()}


@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1),
    st.sampled_from([(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", " "), (",", "\xa0")]),
    st.sampled_from(["{}", "${}", "{} €", " {} ", "CHF {}"]),
    st.sampled_from(["-{}", "({})", "−{}"]),
)
def test_numbers(cents, marks, currency, negative):
    def spelled(count):
        text = currency.format(f"{abs(count) // 100:_}{marks[0]}{abs(count) % 100:02}".replace("_", marks[1]))
        return negative.format(text.strip()) if count < 0 else text

    values, unreadable = parse_numbers(texts_of(list(map(spelled, cents))), None)
    assert values.tolist() == [count / 100 for count in cents] and not unreadable.any()


@given(st.lists(finite, min_size=1))
def test_floats_come_back_to_the_last_bit(values):
    for extra in ([], ["?"], ["$1"]):  # each takes another path
        assert parse_numbers(texts_of([*map(repr, values), *extra]), None)[0][: len(values)].tolist() == values


@given(
    st.lists(st.datetimes(datetime.datetime(1950, 1, 1), datetime.datetime(2049, 12, 31)), min_size=1),
    st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %B %Y", "%a, %b %d, %Y"]),
    st.sampled_from([" %H:%M:%S", "T%H:%M:%S+01:00", " %I:%M:%S %p"]),
)
def test_dates(moments, day, time):
    days, _ = parse_dates(texts_of([moment.strftime(day + time) for moment in moments]), not day.startswith("%m"))
    np.testing.assert_allclose(days, np.array(moments, "M8[s]").astype(float) / 86400, rtol=0, atol=1e-9)
