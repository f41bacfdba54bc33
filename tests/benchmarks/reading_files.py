"""One made-up table of 20 measurements and a label, written in each format."""

import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
import xlsxwriter

COLUMNS = 20
NAMES = [*(f"f{j}" for j in range(COLUMNS)), "class"]


def make_table(rows):
    random = np.random.default_rng(0)
    return pa.table(
        [*(random.normal(size=rows).round(5) for _ in range(COLUMNS)), random.integers(3, size=rows)], NAMES
    )


def _text(path, table, top, separator=",", spell=None):
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter=separator, quoting_style="none")
    with pa.output_stream(path) as file:  # compressed if the name says so
        file.write(top.encode())
        for batch in table.to_batches(100_000):
            columns = spell([column.cast(pa.string()) for column in batch.columns]) if spell else batch.columns
            pyarrow.csv.write_csv(pa.table(columns, NAMES), file, options)


def csv(path, table):
    _text(path, table, ",".join(NAMES) + "\n")


def continental(path, table):
    _text(path, table, ";".join(NAMES) + "\n", ";", lambda texts: [pc.replace_substring(t, ".", ",") for t in texts])


def spaces(path, table):
    _text(path, table, " ".join(NAMES) + "\n", " ")


def arff(path, table):
    attributes = "".join(f"@attribute {name} numeric\n" for name in NAMES[:-1])
    _text(path, table, f"@relation r\n{attributes}@attribute class {{0,1,2}}\n@data\n")


def svmlight(path, table):
    def pairs(texts):
        return [texts[-1], *(pc.utf8_replace_slice(text, 0, 0, f"{j}:") for j, text in enumerate(texts[:-1], 1))]

    _text(path, table, "", " ", pairs)


def parquet(path, table):
    pyarrow.parquet.write_table(table, path)


def npz(path, table):
    np.savez(path, X=np.column_stack(table.columns[:-1]), y=table["class"].to_numpy())


def xlsx(path, table):
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([NAMES, *np.column_stack(table.columns).tolist()]):
            sheet.write_row(number, 0, row)


def ods(path, table):
    word = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'
    rows = [map(word.format, NAMES), *(map(number.format, row) for row in np.column_stack(table.columns).tolist())]
    body = "".join(f"<table:table-row>{''.join(cells)}</table:table-row>" for cells in rows)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr(
            "content.xml", f'<office:spreadsheet><table:table table:name="S">{body}</table:table></office:spreadsheet>'
        )
