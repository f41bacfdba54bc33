"""Whether a workbook is safe to hand to the library that reads it."""

import re
import zipfile
from typing import IO

from surecut.data import limits
from surecut.errors import SurecutError
from surecut.jobs import Job

_CELL_BYTES = 32  # that the library takes for each cell of a sheet's rectangle, filled or not


def check_size(name: str, file: IO[bytes], job: Job) -> None:
    """The library would end the process if it ran out of memory, as one far-off cell can make it."""
    with zipfile.ZipFile(file) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_unpacked(name, unpacked, limits.WORKBOOK_BYTES)
        limits.check_memory(name, 3 * unpacked)
        for member in archive.infolist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member.filename):
                continue
            with archive.open(member) as xml:
                block = xml.read(2**12)
                stated = re.search(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"', block)
                if stated and _column_number(stated[1]) * int(stated[2]) * _CELL_BYTES < max(
                    2**28, 3 * member.file_size
                ):
                    continue
                columns = rows = 0  # the stated size counts cells that are only formatted
                while block:
                    job.check()
                    if filled := re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*><', block):
                        columns = max(columns, *map(_column_number, {letters for letters, _ in filled}))
                        rows = max(rows, int(filled[-1][1]))
                    block = (more := xml.read(2**20)) and block[-200:] + more
            if columns * rows > max(2**26, member.file_size):
                raise SurecutError(
                    f"{name} has a sheet that reaches row {rows:,} and column {columns:,}, but is nearly empty. "
                    "Delete the stray cells far from the table."
                )
            limits.check_memory(name, columns * rows * _CELL_BYTES)
    file.seek(0)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
