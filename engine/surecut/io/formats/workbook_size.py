"""Whether a workbook is safe to hand to the library that reads it."""

import re
import zipfile
from collections.abc import Iterator
from typing import IO

from surecut.io import limits
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job

_CELL_BYTES = 32  # that the library takes for each cell of a sheet's rectangle, filled or not


def check_size(name: str, file: IO[bytes], job: Job) -> None:
    """The library would end the process if it ran out of memory, as one far-off cell can make it."""
    with zipfile.ZipFile(file) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_unpacked(name, unpacked, limits.WORKBOOK_BYTES)
        limits.check_memory(name, 3 * unpacked)
        for member in archive.infolist():
            with archive.open(member) as xml:
                if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
                    _check_excel_sheet(name, xml, member.file_size, job)
                elif member.filename == "content.xml":
                    _check_ods_sheets(name, xml, job)
    file.seek(0)


def _check_excel_sheet(name: str, xml: IO[bytes], size: int, job: Job) -> None:
    stated = re.search(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"', xml.read(2**12))
    if stated and column_number(stated[1]) * int(stated[2]) * _CELL_BYTES < max(2**28, 3 * size):
        return
    columns = rows = 0  # the stated size counts cells that are only formatted
    for block in _blocks(xml, job):
        if filled := re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*><', block):
            columns = max(columns, *map(column_number, {letters for letters, _ in filled}))
            rows = max(rows, int(filled[-1][1]))
    if columns * rows > max(2**26, size):
        raise _nearly_empty(name, f"reaches row {rows:,} and column {columns:,}")
    limits.check_memory(name, columns * rows * _CELL_BYTES)


def _check_ods_sheets(name: str, xml: IO[bytes], job: Job) -> None:
    for block in _blocks(xml, job):
        for gap in re.finditer(rb'number-rows-repeated="(\d{6,})"', block):
            if b"office:value-type" in block[gap.end() :].partition(b"</table:table>")[0]:
                raise _nearly_empty(name, f"goes on after a gap of {int(gap[1]):,} rows")


def _blocks(xml: IO[bytes], job: Job) -> Iterator[bytes]:
    """They overlap, so that what is sought is whole in one of them."""
    xml.seek(0)
    block = b""
    while more := xml.read(2**20):
        job.check()
        yield (block := block[-2000:] + more)


def _nearly_empty(name: str, extent: str) -> SurecutError:
    return SurecutError(
        f"{name} has a sheet that {extent}, but is nearly empty. Delete the stray cells far from the table."
    )


def column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
