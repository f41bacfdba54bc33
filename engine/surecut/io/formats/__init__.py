"""Which reader a file needs, judged by what is in it and not by its name. Each is imported when it is needed."""

import re
from collections.abc import Collection

from surecut.io.formats.arff import is_arff, open_arff
from surecut.io.formats.delimited import open_delimited
from surecut.io.formats.npz import open_npz
from surecut.io.formats.svmlight import is_svmlight, open_svmlight
from surecut.io.grid import Source
from surecut.io.notes import Note
from surecut.io.options import ReadOptions
from surecut.io.streams import Lines, Stream, not_a_table
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import listed, quoted

_OTHER_TEXT = {
    r"\s*(\[\s*[\[{]|\{\s*\")": "JSON",
    r"(?i)\s*<(\?xml|!doctype|html|table)": "HTML or XML",
    r"%PDF": "a PDF document",
    r"svm_type ": "a LIBSVM model",
}


def is_workbook(stream: Stream) -> bool:
    is_zipped = any(member.filename.startswith(("xl/", "content.xml")) for member in stream.members)
    return is_zipped or stream.head.startswith(b"\xd0\xcf\x11\xe0")


def open_source(stream: Stream, options: ReadOptions, known: Collection[str], job: Job) -> Source:
    """`known` are column names that the file is expected to have."""
    members = [member.filename for member in stream.members]
    if not stream.head:
        raise SurecutError(f"{stream.name} is empty.")
    if is_workbook(stream):
        from surecut.io.formats.workbooks import open_workbook

        return open_workbook(stream, options, known, job)
    if stream.head.startswith(b"PAR1") and b"\0" in stream.head:
        from surecut.io.formats.parquet import open_parquet

        return open_parquet(stream, options)
    if stream.head.startswith(b"\x93NUMPY") or (members and all(member.endswith(".npy") for member in members)):
        return open_npz(stream, options)
    if members:
        raise SurecutError(
            f"{stream.name} is an archive of {listed(list(map(quoted, members)))}. Unpack it, and open the table."
        )

    lines = Lines(stream, options.encoding)
    source = _open_text(lines, options, known, job)
    if not options.encoding and not lines.encoding.startswith("utf"):
        source.notes.append(Note(f"Read the text as {lines.encoding}. If letters look wrong, choose the encoding."))
    return source


def _open_text(lines: Lines, options: ReadOptions, known: Collection[str], job: Job) -> Source:
    head = lines.block(2**18)
    lines.put_back(head)
    if is_arff(head):
        return open_arff(lines, options)
    if options.separator is None:
        for pattern, kind in _OTHER_TEXT.items():
            if re.match(pattern, head):
                raise not_a_table(lines.name, kind)
        if is_svmlight(head):
            return open_svmlight(lines, options)
    return open_delimited(lines, options, known, job)
