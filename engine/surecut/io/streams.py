"""A file's bytes, unpacked, and its text."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from surecut.io import limits
from surecut.runtime.errors import SurecutError

HEAD_BYTES = 2**20
_PACKED = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 9)},
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda raw: io.BufferedReader(pa.CompressedInputStream(raw, "zstd")),
}
# What spreadsheets and editors write. Left to choose among all code pages, the detector takes € for a Hebrew letter.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "gb18030", "big5", "cp949"),
)


def shown_name(path: Path) -> str:
    """The file's name as text that can be printed and saved. Bytes that are not UTF-8 are most often Latin-1."""
    return re.sub("[\ud800-\udfff]", lambda byte: chr(ord(byte[0]) & 0xFF | 0x80), path.name)


class Stream:
    """An open file. `data` gives its bytes, unpacked if it is compressed or is a zip that holds one table."""

    def __init__(self, name: str, raw: IO[bytes], closing: ExitStack) -> None:
        self.name, self._raw, self._closing = name, raw, closing
        self._size = raw.seek(0, io.SEEK_END)
        self.members: list[zipfile.ZipInfo] = []  # of a zip that is a format of its own, such as a workbook
        self.is_packed = False
        self.unpacked = 0  # characters of text read so far
        self.head = self._open().read(HEAD_BYTES)
        self.data = self._open()

    @classmethod
    def of_file(cls, path: Path, closing: ExitStack) -> "Stream":
        if path.is_fifo():
            raise SurecutError(f"{shown_name(path)} is a pipe, which cannot be read twice. Save it as a file first.")
        return cls(shown_name(path), closing.enter_context(path.open("rb")), closing)

    def _open(self) -> Any:
        self._raw.seek(0)
        magic = self._raw.read(8)
        self._raw.seek(0)
        for start, unpack in _PACKED.items():
            if magic.startswith(start):
                self.is_packed = True
                return self._closing.enter_context(unpack(self._raw))  # type: ignore[operator]
        if magic.startswith(b"PK\x03\x04"):
            archive = self._closing.enter_context(zipfile.ZipFile(self._raw))
            files = [m for m in archive.infolist() if not m.is_dir() and not m.filename.startswith(("__MACOSX", "."))]
            if any(member.flag_bits & 1 for member in files):
                raise SurecutError(f"{self.name} has a password. Unpack it, and open the table.")
            if len(files) == 1 and not files[0].filename.endswith(".npy"):
                self.is_packed = True
                return self._closing.enter_context(archive.open(files[0]))
            self.members = files
            self._raw.seek(0)
        return self._raw

    @property
    def fraction(self) -> float:
        return min(self._raw.tell() / max(self._size, 1), 1.0)

    @property
    def foreseen_size(self) -> int:
        """The least that a compressed file is likely to unpack to, going by the part that has been read."""
        return int(self.unpacked / max(2 * self.fraction, 1e-9)) if self.is_packed else 0

    def on_closing(self, action: Callable[[], object]) -> None:
        self._closing.callback(action)

    def seekable(self) -> IO[bytes]:
        """The bytes, for formats that are not read from start to end."""
        if not self.is_packed:
            return self.data
        whole = io.BytesIO()
        while block := self.data.read(2**24):
            limits.check_unpacked(self.name, whole.tell(), limits.WORKBOOK_BYTES)
            limits.check_memory(self.name, whole.write(block) + 1)
        whole.seek(0)
        return whole

    def encoding(self, chosen: str | None) -> str:
        if chosen:
            try:
                "".encode(chosen)
                return codecs.lookup(chosen).name
            except LookupError:
                raise SurecutError(f"There is no encoding called '{chosen}'. Try utf-8 or windows-1252.") from None
        from chardet import detect

        # What has no encoding is refused later, with the place of its first bad byte.
        found = detect(self.head, max_bytes=HEAD_BYTES, include_encodings=_ENCODINGS)["encoding"]
        return codecs.lookup(found or "utf-8").name.removesuffix("-sig")


class Lines:
    """A stream's text in blocks of whole lines, each line ending in a line feed."""

    def __init__(self, stream: Stream, encoding: str | None) -> None:
        self.name, self.stream = stream.name, stream
        self.encoding = stream.encoding(encoding).replace("ascii", "utf-8")
        self.count = 0  # of the lines handed out
        # Bad bytes become lone surrogates, which are found later, when their line is known.
        self._text = io.TextIOWrapper(stream.data, self.encoding, errors="surrogateescape")
        stream.on_closing(self._text.detach)
        self._ahead = io.StringIO(self._text.read(1).removeprefix("\ufeff"))

    def put_back(self, block: str) -> None:
        self.count -= block.count("\n")
        self._ahead = io.StringIO(block + self._ahead.read())

    def block(self, characters: int) -> str:
        """About this many characters, and always one line at least. Empty at the end."""
        text = self._ahead.read(characters)
        text += (fresh := self._text.read(characters - len(text)))
        self.stream.unpacked += len(fresh)
        if not text.endswith("\n"):
            text += self._ahead.readline()
        if not text.endswith("\n"):
            rest = self._text.readline(limits.LINE_CHARACTERS)
            text += rest
            if len(rest) == limits.LINE_CHARACTERS and "\0" not in text:
                raise SurecutError(f"{self._place(text, len(text))} is longer than {len(rest):,} characters.")
        if not text.endswith("\n"):
            text = text.removesuffix("\x1a")  # the end-of-file mark of DOS
            text += "\n" if text and not text.endswith("\n") else ""
        if "\0" in text:
            place = self._place(text, text.index("\0"))
            raise SurecutError(f"{place} holds a zero byte, so the file is binary or damaged, and not plain text.")
        if not text.isascii():
            try:
                text.encode()
            except UnicodeEncodeError as error:
                raise SurecutError(
                    f"{self._place(text, error.start)} is not {self.encoding} text. "
                    "Choose the file's encoding in the import options, or with --encoding."
                ) from None
        self.count += text.count("\n")
        return text

    def _place(self, text: str, offset: int) -> str:
        line = self.count + text.count("\n", 0, offset) + 1
        return f"{self.name}, line {line}"
