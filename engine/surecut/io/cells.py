"""A column's cells as typed, before any meaning is given to them.

Text is held once for each distinct spelling, so reading it as numbers, dates or categories costs time in proportion
to the spellings and not to the rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Texts = Any  # an Arrow array of strings, without nulls
EXACT_INTEGERS = 2**53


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

    @classmethod
    def of(cls, array: Any) -> "TextCells":
        """From an Arrow array of strings, plain or dictionary-encoded."""
        if not pa.types.is_dictionary(array.type):
            array = pc.dictionary_encode(array.fill_null("") if array.null_count else array)
        return cls(array.dictionary, _narrow(array.indices.to_numpy(), len(array.dictionary)))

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
            return TextCells(self.texts, codes)
        return TextCells(self.texts.filter(used), (np.cumsum(used) - 1).astype(codes.dtype)[codes])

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

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: np.ndarray | slice) -> "NumberCells":
        if not len(self.text_rows):
            return NumberCells(self.values[rows])
        rows = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        places = np.searchsorted(self.text_rows, rows).clip(max=len(self.text_rows) - 1)
        found = np.flatnonzero(self.text_rows[places] == rows)
        return NumberCells(self.values[rows], found, self.rest.take(places[found]))

    def text(self, rows: np.ndarray | slice = slice(None)) -> Texts:
        part = self.take(rows)
        values = part.values
        texts = pa.array(values, from_pandas=True).cast(pa.string()).fill_null("")
        # Arrow would write a long whole number, such as an ID, with an exponent.
        long = (np.abs(values) >= 1e9) & (np.abs(values) <= EXACT_INTEGERS) & (values == np.floor(values))
        if long.any():
            texts = pc.replace_with_mask(texts, long, pa.array(values[long].astype(np.int64)).cast(pa.string()))
        if len(part.text_rows):
            typed = np.zeros(len(values), bool)
            typed[part.text_rows] = True
            texts = pc.replace_with_mask(texts, typed, part.rest.text())
        return texts

    def coded(self) -> TextCells:
        if len(self.text_rows):
            return TextCells.of(self.text())
        distinct = pc.dictionary_encode(pa.array(self.values))
        return TextCells(NumberCells(distinct.dictionary.to_numpy()).text(), distinct.indices.to_numpy())

    def blank(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        part = self.take(rows)
        blank = np.isnan(part.values)
        blank[part.text_rows] = part.rest.blank()
        return blank


Cells = TextCells | NumberCells


def cells_of(array: Any) -> Cells:
    """From an Arrow array of any type."""
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    if pa.types.is_floating(array.type):
        return NumberCells(np.array(flags(array), np.float32 if array.type == pa.float32() else np.float64))
    if pa.types.is_integer(array.type):
        values = flags(array).astype(np.float64)
        if not (np.abs(values) >= EXACT_INTEGERS).any():
            return NumberCells(values)
    try:
        texts = array.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # lists, records and raw bytes
        texts = texts_of(["" if value is None else str(value) for value in array.to_pylist()])
    if pa.types.is_timestamp(array.type):
        texts = pc.replace_substring_regex(texts, r"( 00:00:00)?(\.0+)?$", "")
    return TextCells.of(texts)


def columns_of(flat: Texts, width: int) -> tuple[TextCells, ...]:
    """From rows of this many cells, end to end."""
    return tuple(TextCells.of(flat.take(np.arange(place, len(flat), width))) for place in range(width))


def joined(parts: Sequence[Cells]) -> Cells:
    """The parts of one column, end to end."""
    if len(parts) == 1:
        return parts[0]
    typed = [part if isinstance(part, TextCells) else part.rest for part in parts]
    spellings = pc.dictionary_encode(pa.concat_arrays([part.texts for part in typed]))
    renumbered = _narrow(spellings.indices.to_numpy(), len(spellings.dictionary))
    firsts = np.cumsum([0] + [len(part.texts) for part in typed])
    codes = [renumbered[first:].take(part.codes) for first, part in zip(firsts, typed, strict=False)]
    text = TextCells(spellings.dictionary, np.concatenate(codes))
    if all(isinstance(part, TextCells) for part in parts):
        return text
    starts = np.cumsum([0] + [len(part) for part in parts])
    values = [part.values if isinstance(part, NumberCells) else np.full(len(part), np.nan) for part in parts]
    rows = [part.text_rows if isinstance(part, NumberCells) else np.arange(len(part)) for part in parts]
    return NumberCells(np.concatenate(values), np.concatenate(list(map(np.add, rows, starts))), text)
