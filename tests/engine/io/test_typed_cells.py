"""What a workbook, a Parquet file or a DataFrame says that its cells are reaches the table as that."""

import datetime
import io
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

from surecut.io.cells import Kind, NumberCells, cells_of, joined
from surecut.io.frames import column_cells
from surecut.io.objects import object_cells
from surecut.table.reading import read_chunks, table_from_frame
from tests.engine.io.tables import applied, as_text

HOURS = [0.5, 23.75, 27.25, 50.0]
LABELS = [*"abab"]


def formatted(values, number_format):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        book.add_worksheet("Notes")
        sheet = book.add_worksheet("Data")
        sheet.write_row("B2", ["x", "label"])
        sheet.write_column("B3", values, book.add_format({"num_format": number_format}))
        sheet.write_column("C3", LABELS)
    return file.getvalue()


def percents_in_ods(values):
    def text(word):
        (cell := TableCell(valuetype="string")).addElement(P(text=word))
        return cell

    book, sheet = OpenDocumentSpreadsheet(), Table(name="Data")
    shares = [TableCell(valuetype="percentage", value=value) for value in values]
    for cell, label in zip([text("x"), *shares], ["label", *LABELS], strict=True):
        sheet.addElement(row := TableRow())
        for part in (TableCell(numbercolumnsrepeated=2), cell, text(label)):
            row.addElement(part)
    book.spreadsheet.addElement(sheet)
    book.write(file := io.BytesIO())
    return file.getvalue()


def parquet(values):
    return pd.DataFrame({"x": values, "label": LABELS}).to_parquet()


def csv(values):
    return as_text(zip(values, LABELS, strict=True), ["x", "label"], delimiter=";")


SHARES, DAYS = [0.375, 0.07, 1.2, 0.5], [hours / 24 for hours in HOURS]
SPANS = pd.to_timedelta(HOURS, "h")


@pytest.mark.parametrize(
    ("content", "kind", "shown"),
    [
        *((formatted(SHARES, form), Kind.PERCENT, "37.5% 7% 120% 50%") for form in (9, "0.0%", "[Red]0 %")),
        (percents_in_ods(SHARES), Kind.PERCENT, "37.5% 7% 120% 50%"),
        *((formatted(SHARES, form), Kind.NUMBER, "0.375 0.07 1.2 0.5") for form in ('0.0"%"', "0\\%", "0.00")),
        *((formatted(DAYS, form), Kind.DURATION, "0:30:00 23:45:00 27:15:00 50:00:00") for form in ("[h]:mm", "h:mm")),
        (formatted([45322, 45322.5, 2958465, "n/a"], 14), Kind.DATE, "2024-01-31 2024-01-31 12:00:00 9999-12-31 n/a"),
        (formatted([True, False, None, True], 0), Kind.BOOLEAN, "TRUE FALSE  TRUE"),
        (parquet([True, False, None, True]), Kind.BOOLEAN, "true false  true"),
        (parquet(pd.to_timedelta([1, -90_000, None, 1500], "ms")), Kind.DURATION, "0:00:00.001 -0:01:30  0:00:01.5"),
        (parquet([datetime.time(14, 30), None] * 2), Kind.DURATION, "14:30:00  14:30:00 "),
        (parquet([Decimal(10**20 + n) for n in range(4)]), Kind.TEXT, " ".join(str(10**20 + n) for n in range(4))),
    ],
    ids=range(15),
)
def test_a_cell_keeps_its_kind_and_is_shown_as_it_was(saved, content, kind, shown):
    (chunk,) = read_chunks(saved(content))
    assert (chunk.cells[0].kind, " ".join(chunk.cells[0].text().to_pylist())) == (kind, shown)


def test_per_cent_cells_score_as_their_text(opened, saved):
    schema = opened(csv([37.5, 7, 120, 50])).schema()
    matrix, reasons, _ = applied(schema, saved(formatted(SHARES, "0.0%"), "new"))
    assert (matrix.ravel().tolist(), set(reasons)) == (pytest.approx([37.5, 7, 120, 50]), {""})


DURATIONS = [
    csv(["0:30:00", "23:45:00", "27:15:00", "50:00:00"]),
    formatted(DAYS, "[h]:mm:ss"),
    *(parquet(SPANS.as_unit(unit)) for unit in ("s", "ms", "us", "ns")),
]


@pytest.mark.parametrize("training", DURATIONS[:3], ids=range(3))
def test_durations_have_one_unit(opened, saved, training):
    schema = opened(training).schema()
    for content in DURATIONS:
        matrix, reasons, _ = applied(schema, saved(content, "new"))
        assert (matrix.ravel().tolist(), set(reasons)) == (HOURS, {""})
    assert column_cells(SPANS.to_numpy().astype("m8[m]")).values.tolist() == HOURS


@pytest.mark.parametrize("last", [Decimal("4.125"), 4.125, "4,125"])
def test_a_decimal_has_no_marks_to_misread(opened, last):
    amounts = [Decimal("1.500"), Decimal("2.250"), Decimal("3.000"), last]
    frame = pd.DataFrame({"x": amounts, "other": ["1,5", "2,5", "0,25", "7,5"], "label": LABELS})
    schema = opened(csv(["1,5", "2,25", "3", "4,5"])).schema()
    assert schema.apply(frame).features.matrix.ravel().tolist() == [1.5, 2.25, 3, 4.125]
    assert table_from_frame(frame).numbers("x")[:3].tolist() == [1.5, 2.25, 3]


def test_a_timestamp_is_read_on_its_own_clock():
    moments = pd.to_datetime(["1970-01-02 06:00", None]).tz_localize("Asia/Tokyo")
    np.testing.assert_array_equal(column_cells(pd.Series(moments)).values, [1.25, np.nan])


@given(
    st.lists(st.datetimes(), min_size=1)
    | st.lists(st.dates(), min_size=1)
    | st.lists(st.times(), min_size=1)
    | st.lists(st.timedeltas(-datetime.timedelta(10**5), datetime.timedelta(10**5)), min_size=1)
)
def test_a_workbook_and_arrow_agree_to_the_bit(values):
    ours, arrows = object_cells(values), cells_of(pa.array(values))
    assert (ours.kind, ours.values.tolist()) == (arrows.kind, arrows.values.tolist())


def test_chunks_of_different_kinds_lose_nothing():
    whole = joined([NumberCells(np.array([0.0, 1]), kind=Kind.DATE), NumberCells(np.array([7.5])), object_cells(["x"])])
    assert (whole.kind, whole.text().to_pylist()) == (Kind.DATE, ["1970-01-01", "1970-01-02", "7.5", "x"])
