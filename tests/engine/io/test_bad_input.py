"""Bad input gets a message that names the file, the place and the cause."""

import gzip
import io
import os
import sys
import threading
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from surecut.io import limits
from surecut.io.formats import delimited
from surecut.runtime.errors import Cancelled, SurecutError
from surecut.runtime.jobs import Job
from surecut.table.reading import read_table
from tests.engine.io.tables import HEADER, as_text, as_workbook, loans

GOOD = "x,z,label\n" + "1,2,a\n3,4,b\n" * 10
FAR_ROW = '<table:table-row table:number-rows-repeated="900000"/><table:table-cell office:value-type="float"/>'
WORKBOOK = as_workbook(Loans=[HEADER, *loans()])
PARQUET = pd.DataFrame(loans(), columns=HEADER).to_parquet()


def npz(**arrays):
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


def archive(*names, content=GOOD):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as packed:
        for name in names:
            packed.writestr(name, content)
    return file.getvalue()


def with_a_password():
    data = bytearray(archive("a.csv"))
    data[6] |= 1
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


def with_a_far_cell():
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "x")
        sheet.write(1_000_000, 16_000, 1)
    return file.getvalue()


BAD = {
    "empty": ("", "is empty"),
    "only spaces": (" \n\n", "is empty"),
    "only a header": ("x,z,label\n", "has no rows of data"),
    "one class": ("x,label\n1,a\n2,a\n", "only one class, 'a'"),
    "no labels": ("x,label\n1,\n2,\n", "'label' is empty in every row"),
    "no usable column": ("id,label\n1,a\n2,b\n", "no usable column"),
    "infinity": (GOOD + "5,-inf,a\n", "line 22: 'z' holds an infinity"),
    "overflow": (GOOD + "1e999,1,a\n", "line 22: 'x' holds an infinity"),
    "short row": (GOOD + "5,6\n1,2,a\n", "line 22: 2 values where the table has 3 columns"),
    "long row": (GOOD + "5,6,7,a\n1,2,a\n", "line 22: 4 values where the table has 3 columns"),
    "short first row": ("x,z,label\n5\n" + GOOD[10:], "line 2: 1 value where"),
    "unquoted decimal commas": ("x,label\n2623,32,a\n1907,5,b\n3350,75,a\n", "line 2: 3 values where the table has 2"),
    "blank for the other class": ("x,z,fraud\n1,1,yes\n2,1,\n3,2,\n", "If the empty cells mean another class"),
    "cut in a row": (GOOD + "5,6", "line 22: .* cut off"),
    "cut in a name": ("name,x,label\n" + "Jo Doe,1,a\nAl Roe,2,b\n" * 5 + "Ed Po", "line 12: .* cut off"),
    "open quote": (GOOD + '5,"6,a\n1,2,b\n', "line 22: a quotation mark is not closed"),
    "two stray quotes": (GOOD + '5,"6,a\n1,2,b\n3,"4,b\n', "line 22: a quotation mark is not closed"),
    "two tables": (GOOD + "\nu,v\n1,2\n", "line 23"),
    "zero byte": (GOOD * 20 + "1,2,a\0\n", "line 421 holds a zero byte"),
    "binary": (np.random.default_rng(0).bytes(5000), "binary"),
    "image": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "is a picture"),
    "photo": (b"\xff\xd8\xff\xe0\0\x10JFIF\0", "is a picture"),
    "drawing": ('<?xml version="1.0"?>\n<svg/>', "is a picture"),
    "pdf": (b"%PDF-1.7\n%\xe2\xe3\n\0", "is a PDF document"),
    "word": (archive("[Content_Types].xml", "word/document.xml"), "is a Word document"),
    "sqlite": (b"SQLite format 3\0", "is a database"),
    "banded matrix": (npz(data=np.ones((1, 2)), offsets=[0], shape=[2, 2], format="dia"), "in DIA form"),
    "cell outside its matrix": (npz(data=[1], row=[5], col=[0], shape=[2, 2]), "a damaged sparse matrix"),
    "week numbers in arff": ("@relation r\n@attribute d date yyyy-ww\n@data\n", "line 2: .* cannot read 'ww'"),
    "relational arff": ("@relation r\n@attribute bag relational\n", "line 2: .* type 'relational'"),
    "bare per cent in arff": ("@relation r\n@attribute x {5%,9%}\n", "line 2: .* % must be in quotes"),
    "orange basket": ("x\tb\ncontinuous\tbasket\n\t\n1\ta=2\n", "type 'basket'"),
    "json": ('[{"x": 1}]', "is JSON"),
    "html": ("<html><table></table></html>", "is HTML or XML"),
    "either mark": ("x;label\n1.234;a\n2.500;b\n", "line 2: '1.234' in 'x' could have a decimal mark or a thousands"),
    "lines quoted whole": ("".join(f'"{line}"\n' for line in GOOD.split()), "each row in a single cell"),
    "csv in one column": (as_workbook(S=[[line] for line in GOOD.split()]), "each row in a single cell"),
    "cut gzip": (gzip.compress(as_text(loans()).encode())[:-40], "damaged or cut off"),
    "cut workbook": (WORKBOOK[:-200], "damaged or cut off"),
    "empty workbook": (as_workbook(S=[]), "is empty"),
    "far cell": (with_a_far_cell(), "reaches row 1,000,001"),
    "far cell in ods": (archive("mimetype", "content.xml", content=FAR_ROW), "after a gap of 900,000 rows"),
    "cut parquet": (PARQUET[:-20], "damaged or cut off"),
    "two files": (archive("a.csv", "b.csv"), "an archive of 'a.csv' and 'b.csv'"),
    "password": (with_a_password(), "has a password"),
    "pickle": (npz(X=np.array([[{}, {}]] * 2), y=[0, 1]), "pickled objects"),
    "cut arff": ("@relation r\n@attribute x numeric\n", "before its @data line"),
    "ragged arff": ("@relation r\n@attribute x real\n@attribute y {a,b}\n@data\n1,a\n2\n", "line 6: 1 value where"),
    "bad svmlight": ("1 1:2 3:4\n" * 9 + "0 2:1 3:\n", "line 10: '0 2:1 3:'"),
    "huge svmlight index": ("1 1:2\n0 99999999999:1\n", "more than 5,000,000 columns"),
}


def use(path):
    table = read_table(path)
    return table.labels(), table.features()


@pytest.mark.parametrize("fault", BAD)
def test_the_message_names_the_cause(saved, fault):
    content, message = BAD[fault]
    with pytest.raises(SurecutError, match=f"^data.*{message}"):
        use(saved(content, "data"))


def test_what_is_no_file(tmp_path):
    with pytest.raises(SurecutError, match=r"gone\.csv does not exist"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(SurecutError, match="is a folder"):
        read_table(tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_unicode_is_shown_as_latin_1(opened):
    assert opened(GOOD, os.fsdecode(b"caf\xe9.csv")).name == "café.csv"
    with pytest.raises(SurecutError, match=r"^café\.csv is empty"):
        opened("", os.fsdecode(b"caf\xe9.csv"))


def test_another_encoding_further_down_is_named_with_its_line(opened):
    with pytest.raises(SurecutError, match="line 200002 is not utf-8 text"):
        opened(b"x,z,label\n" + b"1,2,a\n" * 200_000 + b"1,2,\xe9\n")


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet", "npz", "arff"])
def test_damage_anywhere_gives_a_table_or_a_message(saved, kind):
    whole = {
        "csv": as_text(loans(8)).encode(),
        "xlsx": WORKBOOK,
        "parquet": PARQUET,
        "npz": npz(X=np.eye(4), y=[0, 1, 0, 1]),
        "arff": b"@relation r\n@attribute x real\n@attribute y {a,'b c'}\n@data\n1,a\n{0 2,1 'b c'}\n",
    }[kind]
    random, refused = np.random.default_rng(0), 0
    for _ in range(25):
        data, place = bytearray(whole), random.integers(len(whole))
        data[place : place + random.integers(1, 4)] = random.bytes(random.integers(4))
        try:
            use(saved(bytes(data)))
        except SurecutError:
            refused += 1
    assert refused


@pytest.mark.parametrize(
    ("limit", "value", "content", "message"),
    [
        ("ROWS", 10, GOOD, "more than 10 rows"),
        ("ROWS", 10, PARQUET, "more than 10 rows"),
        ("COLUMNS", 2, GOOD, "more than 2 columns"),
        ("COLUMNS", 2, WORKBOOK, "more than 2 columns"),
        ("CLASSES", 2, GOOD + "1,1,c\n", "3 classes, and Surecut takes at most 2"),
        ("UNPACKED_BYTES", 50, gzip.compress(GOOD.encode()), "unpacks to more than"),
        ("WORKBOOK_BYTES", 50, WORKBOOK, "unpacks to more than"),
        ("TEXT_BYTES", 5, GOOD + "1,2,a\n" * 2**20, "'x' holds more than"),
        ("LINE_CHARACTERS", 50, "1," * 2**18, "line 1 is longer than 50 characters"),
    ],
    ids=range(9),
)
def test_limits(saved, monkeypatch, limit, value, content, message):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(SurecutError, match=message):
        use(saved(content))


def test_a_file_that_will_not_fit_is_refused_near_its_start(saved, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 2**18)
    monkeypatch.setattr(limits, "free_memory", lambda: 220 * 2**20)
    seen = []
    with pytest.raises(SurecutError, match="does not fit in memory: it needs about"):
        read_table(saved(GOOD + "1,2,a\n" * 3_000_000), job=Job(lambda _, fraction: seen.append(fraction)))
    assert max(seen) < 0.1


def test_progress_rises_and_cancel_leaves_no_thread(saved, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 2**16)
    seen = []

    def cancel_halfway(_, fraction):
        seen.append(fraction)
        if fraction > 0.5:
            job.cancel()

    job = Job(cancel_halfway)
    with pytest.raises(Cancelled):
        read_table(saved(GOOD + "1,2,a\n" * 300_000), job=job)
    assert len(seen) > 5 and seen == sorted(seen) and seen[-1] < 0.7
    assert not [thread for thread in threading.enumerate() if thread.name.startswith(("surecut-read", "surecut-hash"))]
