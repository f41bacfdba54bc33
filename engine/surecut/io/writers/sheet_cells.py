"""Which of a column's cells a sheet can hold as numbers, dates, durations or booleans without changing them.

Each cell has a form, such as a date or an amount in dollars. A column gets one form, chosen from all its rows.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surecut.io.cells import Cells, Kind, NumberCells, TextCells, Texts, flags, matches, texts_of
from surecut.io.dates import parse_dates
from surecut.io.numbers import is_marker
from surecut.io.options import ReadOptions

# A number's form is # with the signs around it, such as $# or #%.
MISSING, TEXT, BOOLEAN, DATE, DURATION = "missing", "text", "boolean", "date", "duration"

_SERIAL_OF_1970 = 25_569
_FIRST_SERIAL = 61  # 1 March 1900; spreadsheets disagree on the days before it
_SHEET_DIGITS = 15  # a longer whole number would lose its last digits
# With its day, a year of four digits and no time zone, as a sheet would have to make up or drop those.
_WHOLE_DATE = (
    r"(?i)^(\d{4}[-/]\d\d?[-/]\d\d?|(\d\d?[-/.] ?\d\d?|\d\d?[- ][a-z]{3,9}|[a-z]{3,9} \d\d?)[-/., ] ?\d{4})"
    r"([T ]\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?)?$"
)
_DURATION = r"^(?P<hours>\d+):(?P<minutes>[0-5]\d):(?P<seconds>[0-5]\d(?:\.\d+)?)$"


@dataclass
class SheetColumn:
    """Learns a column's form from its chunks."""

    width: int = 0  # of its longest cell
    _counts: Counter[str] = field(default_factory=Counter)
    _decimals: set[int] = field(default_factory=set)
    _has_exponents: bool = False
    _has_times: bool = False
    _is_spelled: bool = False  # by a text file, which cannot say what its cells are
    _is_declared: bool = False  # as something other than text

    def read(self, cells: Cells, options: ReadOptions) -> Any:
        """An Arrow record for each row: its text, its form, and its value in that form."""
        self._is_spelled |= options.encoding is not None
        self._is_declared |= cells.kind != Kind.TEXT
        if isinstance(cells, NumberCells):
            forms, values = self._read(NumberCells(cells.values, kind=cells.kind).coded(), ".", None)
            rows = cells.text_rows
            forms[rows], values[rows] = self._read(cells.rest, options.decimal, options.day_first)
        else:
            forms, values = self._read(cells, options.decimal, options.day_first)
        self._counts.update(forms.tolist())
        return pa.StructArray.from_arrays([cells.text(), texts_of(forms.tolist()), values], ["text", "form", "value"])

    def _read(self, cells: TextCells, decimal: str | None, day_first: bool | None) -> tuple[np.ndarray, np.ndarray]:
        texts = pc.utf8_trim_whitespace(cells.texts)
        forms = np.where(is_marker(texts), MISSING, TEXT).astype(object)
        values = np.full(len(texts), np.nan)
        self.width = max(self.width, int(flags(pc.utf8_length(texts)).max(initial=0)))

        rows, number_forms, numbers, decimals = _numbers(texts, decimal or ".")
        forms[rows], values[rows] = number_forms, numbers
        self._decimals.update(np.unique(decimals).tolist())
        self._has_exponents |= bool(matches(texts.take(rows), "[eE]").any())

        rows = np.flatnonzero(matches(texts, _WHOLE_DATE))
        serials = parse_dates(texts.take(rows), day_first)[0] + _SERIAL_OF_1970
        forms[rows], values[rows] = np.where(serials >= _FIRST_SERIAL, DATE, TEXT), serials
        self._has_times |= bool((serials % 1 > 0).any())

        rows, parts = _extract(texts, _DURATION)
        hours, minutes, seconds = (flags(part.cast(pa.float64())) for part in parts.values())
        forms[rows], values[rows] = DURATION, (3600 * hours + 60 * minutes + seconds) / 86400

        rows = np.flatnonzero(matches(texts, "(?i)^(true|false)$"))
        forms[rows], values[rows] = BOOLEAN, matches(texts.take(rows), "(?i)^t")
        return forms[cells.codes], values[cells.codes]

    @property
    def form(self) -> str | None:
        """None for a column of text.

        One code such as 007 shows that the figures beside it are codes too, unless the file called them numbers.
        """
        forms = [form for form, _ in self._counts.most_common() if form != MISSING]
        if not forms or forms[0] == TEXT:
            return None
        return forms[0] if self._is_declared or (self._is_spelled and len(forms) == 1) else None

    @property
    def number_format(self) -> str:
        """What makes the sheet show the values as they were typed."""
        if self.form == DATE:
            return "yyyy-mm-dd hh:mm:ss" if self._has_times else "yyyy-mm-dd"
        if self.form == DURATION:
            return "[h]:mm:ss"
        if self.form in (None, BOOLEAN) or (self.form == "#" and (len(self._decimals) > 1 or self._has_exponents)):
            return "General"
        before, _, after = str(self.form).partition("#")
        digits = ("0." + "0" * min(max(self._decimals), _SHEET_DIGITS)).removesuffix(".")
        return _literal(before) + digits + _literal(after)


def _literal(signs: str) -> str:
    return "".join(sign if sign == "%" else f"\\{sign}" for sign in signs)


def _extract(texts: Texts, pattern: str) -> tuple[np.ndarray, dict[str, Texts]]:
    found = pc.extract_regex(texts, pattern)
    rows, found = np.flatnonzero(flags(found.is_valid())), found.drop_null()
    return rows, {part.name: found.field(part.name) for part in found.type}


def _numbers(texts: Texts, decimal: str) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The texts that are numbers, with their forms, values and counts of decimals. A leading 0 or + marks a code."""
    thousands = rf"[{',' if decimal == '.' else '.'}'’\x{{a0}}\x{{202f}}]"
    rows, parts = _extract(
        pc.replace_substring_regex(texts, r"^(?:\((.*\d\D\d+\D*)\)|−(.*))$", r"-\1\2"),
        rf"^(?P<sign>-?)(?P<before>(?:\p{{Sc}}\pZ?)?)(?P<whole>|0|[1-9]\d*|[1-9]\d{{0,2}}(?:{thousands}\d{{3}})+)"
        rf"(?:[{decimal}](?P<decimals>\d+))?(?P<exponent>[eE][-+]\d+)?(?P<after>\pZ?[%\p{{Sc}}])?$",
    )
    whole = pc.replace_substring_regex(parts["whole"], r"\D", "")
    spelled = pc.binary_join_element_wise(parts["sign"], "0", whole, ".", parts["decimals"], "0", parts["exponent"], "")
    values = flags(spelled.cast(pa.float64())) / np.where(matches(parts["after"], "%"), 100, 1)
    figures, decimals = flags(pc.utf8_length(whole)), flags(pc.utf8_length(parts["decimals"]))
    fits = (figures + decimals > 0) & (figures <= _SHEET_DIGITS) & np.isfinite(values)
    forms = flags(pc.binary_join_element_wise(parts["before"], "#", parts["after"], ""))
    return rows[fits], forms[fits], values[fits], decimals[fits]
