"""Dates as people write them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surecut.io.cells import Texts, flags, matches
from surecut.io.numbers import is_marker

_TIME = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)?)?$"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>\d{4}|\d\d)"
_EITHER_ORDER = rf"(?P<day>\d\d?)[-/](?P<month>\d\d?)[-/]{_YEAR}"
_FORMS = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
    rf"{_WEEKDAY}{_DAY}\.?[- /]?{_MONTH}[-, /]*{_YEAR}",
    rf"{_WEEKDAY}{_MONTH}[- ]{_DAY}[-, ]+{_YEAR}",
    r"(?P<year>\d{4})年 ?(?P<month>\d\d?)月 ?(?P<day>\d\d?)日",
    r"(?P<year>19\d\d|20\d\d)(?P<month>\d\d)(?P<day>\d\d)",
    r"(?P<year>19\d\d|20\d\d)[-/](?P<month>\d\d)(?P<day>)",
    rf"{_MONTH}[-, ]+(?P<year>\d{{4}})(?P<day>)",
    _EITHER_ORDER,
)
# Among days these would be slips, so they are read only in a column of periods.
_PERIODS = (
    rf"{_MONTH}[-' /]+(?P<year>\d\d)(?P<day>)",
    r"(?P<year>19\d\d|20\d\d)m?(?P<month>\d\d)(?P<day>)",
    r"(?P<month>\d\d?)[-/](?P<year>19\d\d|20\d\d)(?P<day>)",
    r"(?P<year>\d{4})[-/ ]?q(?P<month>[1-4])(?P<day>)",
    rf"q(?P<month>[1-4])[-/' ]+{_YEAR}(?P<day>)",
)
_SERIAL = r"^\s*[1-7]\d{4}(\.\d+)?\s*$"  # how a spreadsheet holds the dates from 1927 to 2119
_SERIAL_OF_1970 = 25569
_MANY = 1000
FIRST_YEAR = 1950  # of the century that a two-digit year is in, unless more is known


def _fields(texts: Texts, form: str) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    found = pc.extract_regex(pc.utf8_lower(pc.utf8_trim_whitespace(texts)), f"(?i)^{form}{_TIME}")
    rows, found = np.flatnonzero(flags(found.is_valid())), found.drop_null()
    fields: dict[str, np.ndarray] = {}
    for name in ("year", "month", "day", "hour", "minute", "second"):
        if name == "month" and _MONTH in form:
            fields[name] = flags(pc.index_in(found.field(name), pa.array(_MONTHS))) + 1.0
        else:
            fields[name] = flags(pc.utf8_lpad(found.field(name), 1, "0").cast(pa.float64()))
    morning, afternoon = (flags(pc.equal(found.field("half"), half)) for half in ("am", "pm"))
    fields["hour"] = np.where(morning | afternoon, fields["hour"] % 12 + 12 * afternoon, fields["hour"])
    return rows, fields


def order_evidence(texts: Texts) -> tuple[int, int]:
    """How many dates must have the day first, and how many the month."""
    day, month, year = r"(?:1[3-9]|[23]\d)", r"(?:0?\d|1[0-2])", r"[-/](?:\d{4}|\d\d)(?:$|[\sT,])"
    return int(matches(texts, rf"^\s*{day}[-/]{month}{year}").sum()), int(
        matches(texts, rf"^\s*{month}[-/]{day}{year}").sum()
    )


def could_be_dates(texts: Texts, periods: bool = False) -> np.ndarray:
    figures = r"\d[-/.年] ?\d\d?[-/.月] ?\d[\d日]|\d{4}[-/]\d\d?[-/]\d|^(?:19|20)\d\d[-/][01]\d$"
    if periods:
        figures += r"|q[1-4]|\d{4}m\d\d|\d[-/]\d{4}"
    return matches(texts, rf"(?i){figures}|(?:{'|'.join(_MONTHS)}).*\d\d")


def _iso_seconds(texts: Texts) -> np.ndarray | None:
    """Ten times quicker than the patterns, for a column in which a program wrote every date."""
    try:
        texts[:20].cast(pa.timestamp("s"))  # failing on all of them is slow
        return flags(pc.if_else(is_marker(texts), None, texts).cast(pa.timestamp("s")).cast(pa.int64()))
    except pa.ArrowInvalid:
        return None


def parse_dates(
    texts: Texts, day_first: bool | None, first_year: int = FIRST_YEAR, periods: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Each text as days since 1970 on its own clock, or NaN; and which are NaN for want of knowing the order."""
    days, ambiguous = np.full(len(texts), np.nan), np.zeros(len(texts), bool)
    if len(texts) > _MANY and (seconds := _iso_seconds(texts)) is not None:
        whole_days, rest = np.divmod(seconds, 86400)
        return whole_days + rest / 86400, ambiguous
    unread = np.flatnonzero(~is_marker(texts))
    for form in (*_FORMS, *_PERIODS) if periods else _FORMS:
        if not len(unread := unread[np.isnan(days[unread])]):
            break
        rows, fields = _fields(texts.take(unread), form)
        rows = unread[rows]
        year, month, day = fields["year"], fields["month"], fields["day"]
        if form.endswith("(?P<day>)"):  # a period stands for its first day
            day, month = day + 1, 3 * month - 2 if "q(" in form else month
        elif form == _EITHER_ORDER:
            day_firsts, month_firsts = order_evidence(texts)
            if bool(day_firsts) != bool(month_firsts):
                day_first = bool(day_firsts)
            unsure = (day <= 12) & (month <= 12)
            swap = np.where(unsure, day_first is False, month > 12)
            day, month = np.where(swap, month, day), np.where(swap, day, month)
            ambiguous[rows] = unsure & (day != month) & (day_first is None)
        year = np.where(year < 100, first_year + (year - first_year) % 100, year)
        months = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
        start, end = (edge.astype("datetime64[D]").astype(np.float64) for edge in (months, months + 1))
        real = (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start) & (fields["hour"] <= 24)
        clock = fields["hour"] * 3600 + fields["minute"] * 60 + fields["second"]
        days[rows[real]] = (start + day - 1 + clock / 86400)[real]
    days[ambiguous] = np.nan
    if (serial := matches(texts, _SERIAL)).any():
        days[serial] = flags(pc.utf8_trim_whitespace(texts.filter(serial)).cast(pa.float64())) - _SERIAL_OF_1970
    return days, ambiguous
