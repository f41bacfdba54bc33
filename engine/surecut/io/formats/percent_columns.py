"""Which of a sheet's columns show their numbers as per cents. The library that reads the values drops the formats."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree

from surecut.io.formats.workbook_size import column_number
from surecut.runtime.jobs import Job

_BUILT_IN = {"9", "10"}  # Excel's formats 0% and 0.00%
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # in a number format; a % in one is only a sign, and multiplies nothing
_ROWS = 500  # that are examined


def percent_columns(file: IO[bytes], sheet: str, job: Job) -> set[int]:
    """From 0, in a zipped workbook: those where most of the first numbers are per cents."""
    votes = Counter[int]()
    with zipfile.ZipFile(file) as archive:
        numbers = _ods_numbers if "content.xml" in archive.namelist() else _excel_numbers
        try:
            for column, is_percent in numbers(archive, sheet, job):
                votes[column] += 1 if is_percent else -1
        except (KeyError, ValueError, ElementTree.ParseError):  # xlsb, or another layout that the library took
            return set()
    return {column for column, vote in votes.items() if vote > 0}


def _attributes(element: ElementTree.Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def _rows(xml: IO[bytes], sheet: str | None, job: Job) -> Iterator[ElementTree.Element]:
    """The first rows of the sheet. Only OpenDocument has several in one file."""
    current, count = None, 0
    for event, element in ElementTree.iterparse(xml, ("start", "end")):
        if event == "start" and element.tag.endswith("}table"):
            current = _attributes(element)["name"]
        elif event == "end" and element.tag.endswith(("}row", "}table-row")):
            job.check()
            if current == sheet:
                yield element
                count += 1
            if count == _ROWS or (count and current != sheet):
                return
            element.clear()


def _excel_numbers(archive: zipfile.ZipFile, sheet: str, job: Job) -> Iterator[tuple[int, bool]]:
    def found(part: str, path: str) -> list[dict[str, str]]:
        return list(map(_attributes, ElementTree.fromstring(archive.read(f"xl/{part}")).iterfind(path)))

    own = {f["numFmtId"] for f in found("styles.xml", "{*}numFmts/*") if "%" in _LITERAL.sub("", f["formatCode"])}
    formats = [style.get("numFmtId") for style in found("styles.xml", "{*}cellXfs/*")]
    if not (styles := {str(place) for place, number in enumerate(formats) if number in own | _BUILT_IN}):
        return
    link = {entry["name"]: entry["id"] for entry in found("workbook.xml", "{*}sheets/*")}[sheet]
    target = {entry["Id"]: entry["Target"] for entry in found("_rels/workbook.xml.rels", "*")}[link]
    with archive.open(target[1:] if target.startswith("/") else f"xl/{target}") as xml:
        for row in _rows(xml, None, job):
            column = -1
            for cell in row:
                letters = cell.get("r", "").rstrip("0123456789")
                column = column_number(letters.encode()) - 1 if letters else column + 1
                if cell.get("t", "n") == "n" and len(cell):
                    yield column, cell.get("s", "0") in styles


def _ods_numbers(archive: zipfile.ZipFile, sheet: str, job: Job) -> Iterator[tuple[int, bool]]:
    with archive.open("content.xml") as xml:
        if b"percentage" not in xml.read(2**18):  # the styles in use come first
            return
        xml.seek(0)
        for row in _rows(xml, sheet, job):
            column = 0
            for cell in row:
                repeats = int(_attributes(cell).get("number-columns-repeated", 1))
                if (kind := _attributes(cell).get("value-type")) in ("float", "percentage"):
                    yield from ((column + step, kind == "percentage") for step in range(repeats))
                column += repeats
