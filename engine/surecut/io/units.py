"""What stands beside a number and says what it measures: kg, $, the colons of a clock, and the < of a limit."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surecut.io.cells import Texts, flags, matches
from surecut.io.numbers import CURRENCY, is_marker

# A clock's values count its first part: hours, hours and minutes.
HOURS_MINUTES, HOURS_SECONDS, MINUTES_SECONDS = CLOCKS = ("h:mm", "h:mm:ss", "m:ss")
COMMON = 0.9  # the share of a column's values that makes a unit its own

_WITH_UNIT = (
    r"^\s*[-+<>≤≥=]*\d[\d.,]*(?P<unit> [A-Za-z°µ][a-zA-Z/²³]*|[kmc]?[mgl]|lbs?|ft|cc|ms|min|[KMGT]B|°[CF]?)\s*$"
)
_CLOCK = (
    r"(?i)^\s*(?P<sign>-?)(?:(?P<days>\d+) days?,? )?(?P<first>\d{1,6}):(?P<second>[0-5]\d)"
    r"(?::(?P<third>[0-5]\d(?:\.\d+)?))? ?(?:(?P<half>[ap])m)?\s*$"
)
_SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "PLN": "zł", "kr.": "kr"}
_SIGNS |= {"CAD": "C$", "AUD": "A$", "＄": "$", "￥": "¥", "￡": "£"}
_FEWEST = 3  # values that make a unit


class Clocks:
    """Texts such as 14:30, 2:30 pm, 59:00 and 1:18:25."""

    def __init__(self, texts: Texts) -> None:
        found = pc.extract_regex(texts, _CLOCK)
        self.rows, found = np.flatnonzero(flags(found.is_valid())), found.drop_null()

        def part(name: str) -> np.ndarray:
            return flags(pc.utf8_lpad(found.field(name), 1, "0").cast(pa.float64()))

        def has(name: str) -> np.ndarray:
            return flags(pc.not_equal(found.field(name), ""))

        first, third = part("first"), part("third")
        first = np.where(has("half"), first % 12 + 12 * matches(found.field("half"), "[pP]"), first) + 24 * part("days")
        self.values = np.where(has("sign"), -1, 1) * (first + (60 * part("second") + third) / 3600)
        self.is_long = has("third")
        self.has_seconds = third > 0

    @property
    def shows_minutes(self) -> bool:
        """Whether a few long values with seconds stand among short ones, as calls of over an hour do."""
        short = np.abs(self.values[~self.is_long])
        return bool(0 < np.count_nonzero(self.has_seconds) <= len(short) and short.max() < 60)

    @property
    def form(self) -> str:
        short = np.abs(self.values[~self.is_long])
        # Times of day end at 24, and minutes at 60.
        if self.shows_minutes or (25 <= short.max(initial=0) < 60):
            return MINUTES_SECONDS
        return HOURS_SECONDS if self.is_long.any() else HOURS_MINUTES


def common_unit(texts: Texts) -> str:
    """The unit that nearly all of these numbers have, as in `12 kg` and `7kg`, or their form of clock."""
    if not matches(texts, r"\d[: A-Za-z°]").any():
        return ""
    texts = texts.filter(~is_marker(texts))
    enough = max(_FEWEST, COMMON * len(texts))
    if matches(texts, _CLOCK).sum() >= enough:
        return Clocks(texts).form
    units = Counter(pc.utf8_trim_whitespace(pc.extract_regex(texts, _WITH_UNIT).drop_null().field("unit")).to_pylist())
    return next((unit for unit, count in units.items() if count >= enough), "")


def without_unit(texts: Texts, unit: str) -> Texts:
    return pc.replace_substring_regex(texts, rf"(\d)\s*\Q{unit}\E\s*$", r"\1")


def has_unit(texts: Texts) -> np.ndarray:
    return matches(texts, _WITH_UNIT) | matches(texts, _CLOCK)


def currencies(texts: Texts) -> tuple[list[str], np.ndarray]:
    """The currencies of these amounts, each by its usual sign, and each amount's place among them, or -1."""
    places = np.full(len(texts), -1)
    if not matches(texts, r"[^-+\d.,% ]").any():
        return [], places
    found = pc.extract_regex(texts, f"(?P<sign>{CURRENCY})")
    spelled = pc.dictionary_encode(found.drop_null().field("sign"))
    signs = [_SIGNS.get(sign, sign) for sign in spelled.dictionary.to_pylist()]
    names = sorted(set(signs))
    places[flags(found.is_valid())] = np.array([names.index(sign) for sign in signs], int)[flags(spelled.indices)]
    return names, places


def without_limits(texts: Texts) -> tuple[Texts, np.ndarray]:
    """The texts without the signs of `<3` and `>=12`, and -1 or 1 where the value lies strictly beyond the number."""
    sides = matches(texts, r"^\s*>[^=]").astype(int) - matches(texts, r"^\s*<[^=]")
    return pc.replace_substring_regex(texts, r"^\s*(?:[<>]=?|[≤≥])\s*([-\d.])", r"\1"), sides
