"""A column's cells as typed, before any meaning is given to them.

Text is held once for each distinct spelling, so reading it as numbers, dates or categories costs time in proportion
to the spellings and not to the rows. Where a file says what its cells are, they are held as that, with their `Kind`.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Texts = Any  # an Arrow array of strings, without nulls
EXACT_INTEGERS = 2**53
_TICKS_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


class Kind(StrEnum):
    """What the file itself says that cells are. The first two are held as TextCells, and the rest as NumberCells."""

    TEXT = "text"  # its meaning is open
    BOOLEAN = "boolean"
    NUMBER = "number"
    PERCENT = "percent"  # 0.375 for a cell that shows 37.5%
    DATE = "date"  # days since 1970, on the value's own clock
    DURATION = "duration"  # hours; a time of day counts from midnight


def flags(array: Any) -> np.ndarray:
    return array.to_numpy(zero_copy_only=False)


def matches(texts: Texts, pattern: str) -> np.ndarray:
    return flags(pc.match_substring_regex(texts, pattern))


def texts_of(strings: Sequence[str]) -> Texts:
    return pa.array(strings, pa.string())


def _narrow(codes: np.ndarray, count: int) -> np.ndarray:
    return codes.astype(np.uint8 if count <= 2**8 else np.uint16 if count <= 2**16 else np.int32)


@dataclass(eq=False)
class TextCells:
    texts: Texts  # all different, except in a file's later chunks
    codes: np.ndarray
    kind: Kind = Kind.TEXT

    @classmethod
    def of(cls, array: Any, kind: Kind = Kind.TEXT) -> "TextCells":
        """From an Arrow array of strings, plain or dictionary-encoded."""
        if not pa.types.is_dictionary(array.type):
            array = pc.dictionary_encode(array.fill_null("") if array.null_count else array)
        return cls(array.dictionary, _narrow(array.indices.to_numpy(), len(array.dictionary)), kind)

    def __len__(self) -> int:
        return len(self.codes)

    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.texts))

    def text(self, rows: np.ndarray | slice = slice(None)) -> Texts:
        return self.texts.take(self.codes[rows])

    def take(self, rows: np.ndarray | slice) -> "TextCells":
        codes = self.codes[rows]
        used = np.zeros(len(self.texts), bool)
        used[codes] = True
        if used.all():
            return TextCells(self.texts, codes, self.kind)
        return TextCells(self.texts.filter(used), (np.cumsum(used) - 1).astype(codes.dtype)[codes], self.kind)

    def coded(self) -> "TextCells":
        return self

    def blank(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        codes = self.codes[rows]
        if len(codes) < len(self.texts):
            return flags(pc.equal(pc.utf8_trim_whitespace(self.texts.take(codes)), ""))
        return flags(pc.equal(pc.utf8_trim_whitespace(self.texts), ""))[codes]


@dataclass(eq=False)
class NumberCells:
    """Numbers whose spelling is not kept. The rows listed in `text_rows` are in `rest` instead."""

    values: np.ndarray  # float32 or float64; NaN for a blank and in text_rows
    text_rows: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))  # rising
    rest: TextCells = field(default_factory=lambda: TextCells(texts_of([]), np.empty(0, np.uint8)))
    kind: Kind = Kind.NUMBER

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: np.ndarray | slice) -> "NumberCells":
        if not len(self.text_rows):
            return replace(self, values=self.values[rows])
        rows = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        places = np.searchsorted(self.text_rows, rows).clip(max=len(self.text_rows) - 1)
        found = np.flatnonzero(self.text_rows[places] == rows)
        return NumberCells(self.values[rows], found, self.rest.take(places[found]), self.kind)

    def text(self, rows: np.ndarray | slice = slice(None)) -> Texts:
        part = self.take(rows)
        texts = _SPELLERS[self.kind](part.values)
        if len(part.text_rows):
            typed = np.zeros(len(part), bool)
            typed[part.text_rows] = True
            texts = pc.replace_with_mask(texts, typed, part.rest.text())
        return texts

    def coded(self) -> TextCells:
        if len(self.text_rows) or self.kind != Kind.NUMBER:  # the other kinds are spelled to a fixed precision
            return TextCells.of(self.text())
        distinct = pc.dictionary_encode(pa.array(self.values))
        return TextCells(_number_texts(distinct.dictionary.to_numpy()), distinct.indices.to_numpy())

    def blank(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        part = self.take(rows)
        blank = np.isnan(part.values)
        blank[part.text_rows] = part.rest.blank()
        return blank


Cells = TextCells | NumberCells


def _number_texts(values: np.ndarray) -> Texts:
    texts = pa.array(values, from_pandas=True).cast(pa.string()).fill_null("")
    # Arrow would write a long whole number, such as an ID, with an exponent.
    long = (np.abs(values) >= 1e9) & (np.abs(values) <= EXACT_INTEGERS) & (values == np.floor(values))
    if long.any():
        texts = pc.replace_with_mask(texts, long, pa.array(values[long].astype(np.int64)).cast(pa.string()))
    return texts


def _percent_texts(shares: np.ndarray) -> Texts:
    return pc.replace_substring_regex(_number_texts(np.round(100 * shares, 12)), r"(\d)$", r"\1%")


def _date_texts(days: np.ndarray) -> Texts:
    milliseconds = pa.array(np.round(days * 86_400_000), from_pandas=True).cast(pa.int64())
    return stored_texts(milliseconds.cast(pa.timestamp("ms")))


def _duration_texts(hours: np.ndarray) -> Texts:
    def spelled(value: float) -> str:
        minutes, nanoseconds = divmod(round(round(abs(value) * 3600, 9 if abs(value) < 100 else 6) * 1e9), 60 * 10**9)
        seconds = f"{nanoseconds / 1e9:012.9f}".rstrip("0").removesuffix(".")
        return f"{'-' if value < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds}"

    distinct, places = np.unique(hours, return_inverse=True)
    return texts_of([spelled(value) if value == value else "" for value in distinct.tolist()]).take(places)


_SPELLERS = {
    Kind.NUMBER: _number_texts,
    Kind.PERCENT: _percent_texts,
    Kind.DATE: _date_texts,
    Kind.DURATION: _duration_texts,
}


def cells_of(array: Any) -> Cells:
    """From an Arrow array of any type."""
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    stored = array.type
    if pa.types.is_floating(stored):
        return NumberCells(np.array(flags(array), np.float32 if stored == pa.float32() else np.float64))
    if pa.types.is_integer(stored) or pa.types.is_decimal(stored):
        # By way of its digits, a decimal becomes the nearest float, as it would from a text file.
        numbers = array if pa.types.is_integer(stored) else array.cast(pa.string()).cast(pa.float64())
        values = flags(numbers).astype(np.float64)
        if getattr(stored, "scale", 0) > 0 or not (np.abs(values) >= EXACT_INTEGERS).any():
            return NumberCells(values)
    if pa.types.is_date(stored):
        array = array.cast(pa.timestamp("ms"))
    if pa.types.is_timestamp(array.type):
        days, seconds = _split_ticks(pc.local_timestamp(array), 86400)
        return NumberCells(days + seconds / 86400, kind=Kind.DATE)
    if pa.types.is_duration(stored) or pa.types.is_time(stored):
        hours, seconds = _split_ticks(array, 3600)
        return NumberCells(hours + seconds / 3600, kind=Kind.DURATION)
    return TextCells.of(stored_texts(array), Kind.BOOLEAN if pa.types.is_boolean(stored) else Kind.TEXT)


def _split_ticks(array: Any, seconds: int) -> tuple[np.ndarray, np.ndarray]:
    """Whole periods of this many seconds, or NaN, and the seconds left over: the same floats from any unit."""
    ticks_a_second = _TICKS_A_SECOND[array.type.unit]
    ticks = array.view(pa.int64() if array.type.bit_width == 64 else pa.int32()).fill_null(0)
    periods, rest = np.divmod(flags(ticks).astype(np.int64), seconds * ticks_a_second)
    return np.where(flags(array.is_null()), np.nan, periods), rest / ticks_a_second


def stored_texts(array: Any) -> Texts:
    try:
        texts = array.cast(pa.string()).fill_null("")
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # lists, records and raw bytes
        return texts_of(["" if value is None else str(value) for value in array.to_pylist()])
    if pa.types.is_timestamp(array.type):
        return pc.replace_substring_regex(texts, r"( 00:00:00)?(\.0+)?$", "")
    return texts


def columns_of(flat: Texts, width: int) -> tuple[TextCells, ...]:
    """From rows of this many cells, end to end."""
    return tuple(TextCells.of(flat.take(np.arange(place, len(flat), width))) for place in range(width))


def joined(parts: Sequence[Cells]) -> Cells:
    """The parts of one column, end to end."""
    if len(parts) == 1:
        return parts[0]
    sizes = Counter[Kind]()
    for part in parts:
        if isinstance(part, NumberCells):
            sizes[part.kind] += len(part) - len(part.text_rows)
    kind = max(sizes, key=sizes.__getitem__, default=None)
    parts = [part if part.kind == kind else part.coded() for part in parts]
    typed = [part if isinstance(part, TextCells) else part.rest for part in parts]
    spellings = pc.dictionary_encode(pa.concat_arrays([part.texts for part in typed]))
    renumbered = _narrow(spellings.indices.to_numpy(), len(spellings.dictionary))
    firsts = np.cumsum([0] + [len(part.texts) for part in typed])
    codes = [renumbered[first:].take(part.codes) for first, part in zip(firsts, typed, strict=False)]
    text = TextCells(spellings.dictionary, np.concatenate(codes))
    if kind is None:
        return replace(text, kind=parts[0].kind) if len({part.kind for part in parts}) == 1 else text
    starts = np.cumsum([0] + [len(part) for part in parts])
    values = [part.values if isinstance(part, NumberCells) else np.full(len(part), np.nan) for part in parts]
    rows = [part.text_rows if isinstance(part, NumberCells) else np.arange(len(part)) for part in parts]
    return NumberCells(np.concatenate(values), np.concatenate(list(map(np.add, rows, starts))), text, kind)
