"""Files that people open by mistake, or that hold a table in a form that is not read. Each is refused by name."""

import re
from typing import NoReturn

from surecut.io.formats.base import FileToRead, Format
from surecut.runtime.errors import SurecutError
from surecut.runtime.phrases import listed, quoted

_BINARY = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|BM....\0\0\0\0|II\*\0|MM\0\*|RIFF....WEBP|....ftyp(hei|mif|avif)": "a picture",
    rb"RIFF|ID3[\2-\4]|OggS|fLaC|....ftyp|\x1aE\xdf\xa3": "a sound or video file",
    rb"%PDF-": "a PDF document",
    rb"\x7fELF|MZ|\xcf\xfa\xed\xfe": "a program",
    rb"7z\xbc\xaf|Rar!|.{257}ustar": "an archive",
    rb"SQLite format|....Standard (Jet|ACE) DB": "a database",
    rb"ARROW1|FEA1": "an Arrow or Feather file",
    rb"\x89HDF": "an HDF5 file",
    rb"MATLAB ": "a MATLAB file",
    rb"\$FL[23]": "an SPSS file",
    rb"<stata_dta>": "a Stata file",
    rb"\0{12}\xc2\xea\x81\x60": "a SAS file",
    rb"RDX[23]\n|X\n\0\0\0": "an R data file",
    rb"\x80[\2-\5]": "a Python pickle",
}
_ZIPPED = {"word/": "a Word document", "ppt/": "a PowerPoint presentation", "Index/": "a Numbers or Pages document"}
_TEXT = {
    r"\s*(\[\s*[\[{]|\{\s*\")": "JSON",
    r"(?s)\s*(<\?xml.{0,500})?<svg": "a picture",
    r"(?i)\s*<(\?xml|!doctype|html|table)": "HTML or XML",
    r"%PDF": "a PDF document",
    r"\{\\rtf": "a rich text document",
    r"svm_type ": "a LIBSVM model",
}


def _what(file: FileToRead) -> str | None:
    head, members = file.stream.head, [member.filename for member in file.stream.members]
    if members:
        named = (what for folder, what in _ZIPPED.items() if any(member.startswith(folder) for member in members))
        return next(named, "")
    if b"\0" in head:  # so that a header that starts with MZ is not a program
        for start, what in _BINARY.items():
            if re.match(start, head, re.DOTALL):
                return what
    if file.options.separator is None:
        return next((what for start, what in _TEXT.items() if re.match(start, file.first_text)), None)
    return None


def _refuse(file: FileToRead) -> NoReturn:
    name = file.stream.name
    if what := _what(file):
        raise SurecutError(
            f"{name} is {what}, not a table that Surecut opens. It opens CSV and other delimited text, Excel and ODS "
            "workbooks, Parquet, ARFF, Orange, svmlight and NumPy .npz files."
        )
    members = listed([quoted(member.filename) for member in file.stream.members])
    raise SurecutError(f"{name} is an archive of {members}. Unpack it, and open the table.")


FORMAT = Format(lambda file: _what(file) is not None, _refuse)
