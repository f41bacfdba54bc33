"""A file as people really save it gives the result of the clean one, for training and for scoring."""

import bz2
import csv
import gzip
import io
import lzma
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from surecut.table.reading import read_pasted, read_table
from tests.engine.io.tables import (
    HEADER,
    applied,
    as_text,
    as_workbook,
    assert_holds_loans,
    changed,
    expected_matrix,
    loans,
)

ROWS = loans()
CLEAN = as_text(ROWS)
LINES = CLEAN.splitlines()
FRAME = pd.DataFrame(ROWS, columns=HEADER)
TOTALS = ["Total", sum(row[1] for row in ROWS), sum(row[2] for row in ROWS), None, None, None]
COMMAS = changed(ROWS, "rate", lambda rate: str(rate).replace(".", ","))


def incomes(change, rows=ROWS, **dialect):
    return as_text(changed(rows, "income", change), **dialect)


def dates(form):
    return as_text(changed(ROWS, "joined", lambda day: day.strftime(form)))


def with_cell(row, column, text):
    rows = [list(cells) for cells in ROWS]
    rows[row][HEADER.index(column)] = text
    return as_text(rows)


def continental(number, thousands=""):
    return f"{number:_.2f}".replace(".", ",").replace("_", thousands)


def zipped(text):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__MACOSX/._loans.csv", "x")
        archive.writestr("loans.csv", text)
    return file.getvalue()


def written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def markdown():
    rows = [["" if cell is None else str(cell) for cell in row] for row in [HEADER, ["---"] * 6, *ROWS]]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


FILES = {
    "clean": lambda: CLEAN,
    "semicolons": lambda: as_text(ROWS, delimiter=";"),
    "tabs": lambda: as_text(ROWS, delimiter="\t"),
    "bars": lambda: as_text(ROWS, delimiter="|"),
    "spaces": lambda: as_text([["NA" if cell is None else cell for cell in row] for row in ROWS], delimiter=" "),
    "comma and space": lambda: CLEAN.replace(",", ", "),
    "padded": lambda: "\n".join(" ; ".join(cell.rjust(11) for cell in line.split(",")) for line in LINES),
    "all quoted": lambda: as_text(ROWS, quoting=csv.QUOTE_ALL),
    "quoted after a space": lambda: as_text(ROWS, quoting=csv.QUOTE_ALL).replace(",", ", "),
    "single quotes": lambda: as_text(ROWS, quoting=csv.QUOTE_NONNUMERIC, quotechar="'"),
    "markdown": markdown,
    "database client": lambda: "+----+---+\n" + markdown().replace("| --- " * 6 + "|", "+----+---+") + "+----+---+\n",
    "tildes": lambda: as_text(ROWS, delimiter="~"),
    "code fence": lambda: f"```csv\n{CLEAN}```\n",
    "sep line": lambda: "sep=;\n" + as_text(ROWS, delimiter=";"),
    "windows lines": lambda: CLEAN.replace("\n", "\r\n"),
    "old mac lines": lambda: CLEAN.replace("\n", "\r"),
    "doubled returns": lambda: CLEAN.replace("\n", "\r\r\n"),
    "no last line end": lambda: CLEAN.rstrip(),
    "dos end mark": lambda: CLEAN + "\x1a",
    "byte order mark": lambda: CLEAN.encode("utf-8-sig"),
    "utf-16": lambda: as_text(ROWS, delimiter="\t").encode("utf-16"),
    "windows-1252": lambda: CLEAN.encode("cp1252"),
    "gzip": lambda: gzip.compress(CLEAN.encode()),
    "bzip2": lambda: bz2.compress(CLEAN.encode()),
    "xz": lambda: lzma.compress(CLEAN.encode()),
    "zstd": lambda: pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "zip": lambda: zipped(CLEAN),
    "decimal commas": lambda: incomes(continental, COMMAS, delimiter=";"),
    "decimal commas, tabs": lambda: incomes(continental, COMMAS, delimiter="\t"),
    "decimal commas, quoted": lambda: incomes(continental, COMMAS),
    "thousands points": lambda: incomes(lambda n: continental(n, "."), COMMAS, delimiter=";"),
    "thousands spaces": lambda: incomes(lambda n: continental(n, "\u202f"), COMMAS, delimiter=";"),
    "thousands commas": lambda: incomes(lambda n: f"{n:,.2f}"),
    "thousands apostrophes": lambda: incomes(lambda n: f"{n:,.2f}".replace(",", "'"), delimiter=";"),
    "dollars": lambda: incomes(lambda n: f"-${-n:,.2f}" if n < 0 else f"${n:,.2f}"),
    "accounting": lambda: incomes(lambda n: f" $({-n:,.2f})" if n < 0 else f" ${n:,.2f} "),
    "euros": lambda: incomes(lambda n: continental(n, ".") + " €", COMMAS, delimiter=";").encode("cp1252"),
    "trailing minus": lambda: incomes(lambda n: f"{-n}-" if n < 0 else n),
    "true minus": lambda: incomes(lambda n: str(n).replace("-", "−")),
    "exponents": lambda: incomes(lambda n: f"{n:.6E}"),
    "forced text": lambda: incomes(lambda n: f'="{n}"'),
    "percent": lambda: as_text(changed(ROWS, "rate", lambda rate: f"{rate:.0%}")),
    "one percent sign": lambda: with_cell(3, "age", f"{ROWS[3][1]}%"),
    "full-width digits": lambda: with_cell(3, "age", "".join(chr(ord(c) + 0xFEE0) for c in str(ROWS[3][1]))),
    "zero-width space": lambda: with_cell(3, "outcome", ROWS[3][5] + "\u200b"),
    **{f"missing as {m}": lambda m=m: with_cell(5, "income", m) for m in ("?", "NA", "n/a", "NULL", "-", "#DIV/0!")},
    "label in capitals": lambda: with_cell(3, "outcome", ROWS[3][5].upper()),
    "label with spaces": lambda: with_cell(3, "outcome", f" {ROWS[3][5]}\xa0"),
    "label with a full stop": lambda: with_cell(3, "outcome", ROWS[3][5] + "."),
    "separate accents": lambda: unicodedata.normalize("NFD", CLEAN[:400]) + CLEAN[400:],
    **{f"dates {f}": lambda f=f: dates(f) for f in ("%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y")},
    "dates at midnight": lambda: dates("%Y-%m-%dT00:00:00Z"),
    "title": lambda: "Loans, first quarter\n\n" + CLEAN,
    "padded title": lambda: "Loans,,,,,\n,,,,,\n" + CLEAN,
    "export details": lambda: "Report:,Loans\nExported:,2024-05-01\nRows:,40\n\n" + CLEAN,
    "comments": lambda: "# loans\n# made by a script, on 1 May\n" + CLEAN,
    "units row": lambda: as_text([["EUR", "years", "%", "", "", ""], *ROWS]),
    "dashes for units": lambda: as_text([["-", "-", "", "", "", ""], *ROWS]),
    "group row": lambda: "Money,Person,,,Place,\n" + CLEAN,
    "coded header": lambda: "X1,X2,X3,X4,X5,Y\n" + CLEAN,
    "header in capitals": lambda: as_text(ROWS, [f" {name.upper()} " for name in HEADER]),
    "repeated header": lambda: "\n".join([*LINES[:20], LINES[0], *LINES[20:]]),
    "empty lines": lambda: "\n".join(["", *LINES[:9], "", "   ", *LINES[9:], "", ""]),
    "rows of separators": lambda: "\n".join([*LINES[:9], ",,,,,", *LINES[9:], ",,,,,", ",,,,,"]),
    "trailing separators": lambda: CLEAN.replace("\n", ",,\n"),
    "trailing separator, rows only": lambda: "\n".join([LINES[0], *(line + "," for line in LINES[1:])]),
    "trailing separator, header only": lambda: "\n".join([LINES[0] + ",", *LINES[1:]]),
    "totals": lambda: as_text([*ROWS, TOTALS]),
    "totals without a caption": lambda: as_text([*ROWS, [None, *TOTALS[1:]]]),
    "footnote": lambda: CLEAN + "\nSource: the loan book\n",
    "row count": lambda: CLEAN + "(40 rows)\n",
    "pandas index": lambda: FRAME.to_csv(),
    "r row names": lambda: as_text([[number, *row] for number, row in enumerate(ROWS, 1)]),
    "xlsx": lambda: as_workbook(Loans=[HEADER, *ROWS]),
    "xlsx after notes": lambda: as_workbook(About=[["These are the loans"], ["Ask the desk"]], Loans=[HEADER, *ROWS]),
    "xlsx with margins": lambda: as_workbook(S=[[], ["", "Loans"], [], *([None, *r] for r in [HEADER, *ROWS, TOTALS])]),
    "xlsx with a remark": lambda: as_workbook(S=[HEADER, [*ROWS[0], None, "check this"], *ROWS[1:]]),
    "xlsx with a summary": lambda: as_workbook(S=[HEADER, *ROWS, [], ["By city"], ["Zürich", 3], ["Málaga", 4]]),
    "xlsx with numbers as text": lambda: as_workbook(S=[HEADER, *changed(COMMAS, "income", continental)]),
    "ods": lambda: written(lambda file: FRAME.to_excel(file, index=False, engine="odf")),
    "parquet": lambda: written(FRAME.to_parquet),
    "parquet with categories": lambda: written(FRAME.astype({"city": "category", "joined": "M8[ns]"}).to_parquet),
}


@pytest.fixture(scope="module")
def schema():
    return read_pasted(CLEAN).schema()


@pytest.mark.parametrize("way", FILES)
def test_the_file_trains_and_scores_as_the_clean_one(way, saved, schema):
    path = saved(FILES[way](), "loans")
    table = read_table(path)
    if way == "separate accents":
        assert len(table.schema().vocabulary(4)) == 4
    else:
        assert_holds_loans(table, ROWS)
    matrix, reasons, labels = applied(schema, path)
    decided = np.array(reasons) == ""
    np.testing.assert_array_equal(matrix[decided], expected_matrix(ROWS))
    assert np.array(labels)[decided].tolist() == [int(row[-1] == "paid") for row in ROWS]


def test_cells_pasted_from_a_spreadsheet():
    text = as_text(COMMAS, delimiter="\t", lineterminator="\r\n")
    table = read_pasted(text)
    assert_holds_loans(table, ROWS)
    assert table.pasted == text


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", ["café", "thé"]),
        ("cp1252", ["größer", "weiß"]),
        ("cp1252", ["£ paid", "it’s late"]),
        ("cp1251", ["кредит выплачен вовремя", "платёж просрочен"]),
        ("cp932", ["支払いが遅れています", "支払いは完了しました"]),
        ("gb18030", ["北京的公司", "上海"]),
        ("cp949", ["서울", "부산"]),
        ("cp1252", ["5 €", "x"]),
        ("cp1250", ["Plzeň", "České Budějovice"]),
        ("cp1253", ["Αθήνα", "Πάτρα"]),
        ("big5", ["臺北", "高雄"]),
        ("utf-8", ["👍", "№ 5 ℃"]),
        ("utf-8", ["é", "b"]),
        ("utf-8", ["Buë Mälô-Buçsäfô", "\x1b[32mZürich"]),
    ],
)
def test_encodings(opened, encoding, words):
    table = opened(as_text([[row % 7, words[row % 2]] for row in range(30)], ["x", "label"]).encode(encoding))
    assert set(table.labels()[1]) == set(words)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8"])
def test_the_encoding_of_a_file_longer_than_the_part_that_is_examined(opened, encoding):
    table = opened(("x\tlabel\n" + "1\tgroß\n2\tklein\n" * 70_000).encode(encoding))
    assert (table.row_count, table.labels()[1]) == (140_000, ("groß", "klein"))
