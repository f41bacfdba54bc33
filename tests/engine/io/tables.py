"""One small table with a column of each kind, and the ways to write it down."""

import csv
import datetime
import io

import numpy as np
import xlsxwriter

from surecut.io.options import ReadOptions
from surecut.presentation.row_reasons import cell_reasons
from surecut.table.reading import read_chunks

HEADER = ["income", "age", "rate", "joined", "city", "outcome"]
CITIES = ["Zürich", "São Paulo", "Málaga", "New York"]


def loans(count=40):
    random = np.random.default_rng(3)
    return [
        [
            None if row == 5 else round(float(random.normal(3000, 2500)), 2),
            int(random.integers(18, 80)),
            round(float(random.random()), 2),
            datetime.date(2023, 1, 1) + datetime.timedelta(int(random.integers(600))),
            CITIES[random.integers(4)],
            ["late", "paid"][random.integers(2)],
        ]
        for row in range(count)
    ]


def changed(rows, column, change):
    place = HEADER.index(column)
    return [[change(cell) if j == place and cell is not None else cell for j, cell in enumerate(row)] for row in rows]


def as_text(rows, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows([header, *rows] if header else rows)
    return text.getvalue()


def as_workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def expected_matrix(rows):
    """What the loans must become, worked out without the readers."""
    return np.array(
        [[income, age, rate, day.isoweekday(), sorted(CITIES).index(city)] for income, age, rate, day, city, _ in rows],
        float,
    )


def assert_holds_loans(table, rows):
    np.testing.assert_array_equal(table.features().matrix, expected_matrix(rows))
    (joined,) = (name for name in table.names if name.strip().lower() == "joined")
    assert table.numbers(joined).tolist() == [row[3].toordinal() - 719163 for row in rows]
    codes, classes = table.labels()
    assert [classes[code] for code in codes] == [row[-1] for row in rows]


def applied(schema, path, **options):
    """The file as scoring sees it: its matrix, its reasons and its labels."""
    parts = [schema.apply(chunk) for chunk in read_chunks(path, ReadOptions(**options), schema=schema)]
    labels = None if parts[0].labels is None else np.concatenate([part.labels for part in parts]).tolist()
    return np.vstack([part.features.matrix for part in parts]), [r for part in parts for r in reasons_of(part)], labels


def roles(table):
    """Of the columns that are not features."""
    return {column.name: column.role for column in table.columns if column.role != "feature"}


def notes(table):
    return "\n".join(table.notes)


def reasons_of(applied):
    reasons = cell_reasons(applied, applied.faults)
    reasons[applied.empty & (reasons == "")] = "the row is empty"
    return reasons
