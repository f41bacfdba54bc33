"""Numbers as people write them: 1,5 and 1 234.5, 12%, $3 and (4.00).

Most spellings can be read only one way. The rest, such as 1,234 and 1.234, follow the other numbers in their column,
and failing that the file's decimal mark.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surecut.io.cells import Cells, NumberCells, Texts, flags, matches, texts_of

# Missing wherever they stand, with the exceptions in table/spellings.py.
MARKERS = (
    *("", "?", "na", "n/a", "n.a.", "nan", "-nan", "<na>", "nat", "null", "(null)", "\\n", "(blank)", "-", "--", "–"),
    *("—", ".", "#n/a", "#na", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#spill!", "#calc!"),
    # A spreadsheet's errors in German, French, Spanish, Portuguese, Italian and Dutch.
    *("#nv", "#wert!", "#bezug!", "#zahl!", "#valeur!", "#nom?", "#nombre!", "#n/d", "#¡valor!", "#¡div/0!", "#¡ref!"),
    *("#¡num!", "#¿nombre?", "#valor!", "#nome?", "#valore!", "#rif!", "#n/b", "#waarde!", "#deel/0!", "#verw!"),
    # What databases write for no date.
    *("0000-00-00", "0000-00-00 00:00:00", "0000/00/00", "00/00/0000", "00.00.0000", "00-00-0000"),
)
_NUMBER_MARKERS = texts_of([*MARKERS, "none", "nil", "missing", "unknown", "n.a", "n.d.", "nd", "..", "...", "---"])

INVISIBLE = r"[\x{200b}\x{200e}\x{200f}\x{202a}-\x{202e}\x{feff}]"  # left by copying from a web page
_FLOAT = pa.float64()
CURRENCY = r"(?:US|[ACR])?\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?|zł"
_GAP = r"[ '’\x{a0}\x{202f}\x{2009}]"
_FULL_WIDTH = r"[\x{ff01}-\x{ff5e}]"  # digits and signs from an East Asian keyboard
_REWRITES = (
    (INVISIBLE, ""),
    (r"^'|^=\x22|\x22$", ""),  # how spreadsheets force text
    (r"[−–]", "-"),
    (rf"^([-+(]?)\pZ*(?:{CURRENCY})\pZ*", r"\1"),
    (rf"\pZ*(?:{CURRENCY}|%)(\)?)$", r"\1"),
    (r"^\((.*)\)$", r"-\1"),
    (r"^([\d.,]+)-$", r"-\1"),
    (r"^([-+])\pZ+", r"\1"),
)
_EXPONENT = r"(?:[eE][-+]?\d+)?"
_POINT = rf"^[-+]?(?:(?:\d+\.?\d*|\.\d+){_EXPONENT}|[1-9]\d{{0,2}}(?:(?:,\d\d)*,\d{{3}}|(?:[,]\d{{3}})+|(?:{_GAP}\d{{3}})+)(?:\.\d*)?|(?i:inf|infinity))$"  # noqa: E501
_COMMA = rf"^[-+]?(?:(?:\d+,?\d*|,\d+){_EXPONENT}|[1-9]\d{{0,2}}(?:(?:\.\d{{3}})+|(?:{_GAP}\d{{3}})+)(?:,\d*)?)$"


def is_marker(texts: Texts) -> np.ndarray:
    return flags(pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(texts)), _NUMBER_MARKERS))


def has_figures(texts: Texts) -> bool:
    """A quick test that spares a column of words the patterns, which take long to compile."""
    return bool(matches(texts, r"[0-9０-９]").any())


def _bare(texts: Texts) -> Texts:
    texts = pc.utf8_trim_whitespace(texts)
    if matches(texts, r"[^-+\d.,]|-$").any():
        texts = pc.if_else(matches(texts, _FULL_WIDTH), pc.utf8_normalize(texts, "NFKC"), texts)
        for pattern, replacement in _REWRITES:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def decimal_evidence(texts: Texts) -> tuple[int, int, np.ndarray]:
    """How many texts need a decimal point, how many a decimal comma, and which could have either."""
    bare = _bare(texts)
    point, comma = matches(bare, _POINT), matches(bare, _COMMA)
    return int((point & ~comma).sum()), int((comma & ~point).sum()), point & comma & matches(bare, "[.,]")


def plain_numbers(texts: Texts) -> np.ndarray | None:
    """The numbers, if every text is one as a program would write it."""
    try:
        if len(texts) > 50:
            texts[:20].cast(_FLOAT)  # failing on all of them is slow
        return flags(texts.cast(_FLOAT))
    except pa.ArrowInvalid:
        return None


def _nearly_plain_numbers(texts: Texts, decimal: str | None) -> np.ndarray | None:
    """The same, but for padding, markers and decimal commas. It saves a large file the patterns."""
    if decimal == ",":
        if flags(pc.match_substring(texts, ".")).any():
            return None
        texts = pc.replace_substring(texts, ",", ".")
    if (plain := plain_numbers(texts)) is not None:
        return plain
    return plain_numbers(pc.if_else(is_marker(texts), None, pc.utf8_trim_whitespace(texts)))


def parse_numbers(texts: Texts, decimal: str | None, percent: float | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Each text's number or NaN, and which texts are neither a number nor a marker for a missing one.

    `percent` is what 100% stands for. If it is not given, the numbers without the sign decide.
    """
    if (plain := _nearly_plain_numbers(texts, decimal)) is not None:
        return plain, np.zeros(len(texts), bool)
    if not has_figures(texts):
        return np.full(len(texts), np.nan), ~is_marker(texts)
    bare = _bare(texts)
    point, comma = matches(bare, _POINT), matches(bare, _COMMA)
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    if points != commas:
        decimal = "." if points > commas else ","
    if decimal == ",":
        point = point & ~comma
    else:
        comma = comma & ~point
    values = np.full(len(texts), np.nan)
    for chosen, thousands in ((point, ","), (comma, r"\.")):
        if chosen.any():
            digits = pc.replace_substring_regex(bare.filter(chosen), f"{thousands}|{_GAP}", "")
            values[chosen] = flags(pc.replace_substring(digits, ",", ".").cast(pa.float64()))
    signed = flags(pc.match_substring(texts, "%"))
    if signed.any() and (percent or hundred_percent(values[~signed])) == 1:
        values[signed] = np.round(values[signed] / 100, 14)  # rounding undoes the error of the division
    return values, ~(point | comma | is_marker(texts))


def hundred_percent(numbers: np.ndarray) -> float:
    """Beside these numbers, 100% is 1, as in a spreadsheet, unless they are plainly percentages themselves."""
    sizes = np.abs(numbers)
    return 100.0 if 2 * np.count_nonzero(sizes > 1) > np.count_nonzero(sizes > 0) else 1.0


def read_numbers(cells: Cells, decimal: str | None, percent: float | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Each row's number or NaN, and the rows that hold something unreadable. Do not write to the result."""
    if isinstance(cells, NumberCells):
        if not len(cells.text_rows):
            return cells.values.astype(np.float64, copy=False), cells.text_rows
        values = cells.values.astype(np.float64)
        values[cells.text_rows], strays = read_numbers(cells.rest, decimal, percent or hundred_percent(values))
        return values, cells.text_rows[strays]
    values, unreadable = parse_numbers(cells.texts, decimal, percent)
    return values.take(cells.codes), np.flatnonzero(unreadable[cells.codes] if unreadable.any() else [])
