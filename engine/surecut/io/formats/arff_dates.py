"""ARFF's dates, whose patterns are those of Java's SimpleDateFormat. Months are named in English, in any locale."""

import datetime
import math
import re

import numpy as np

from surecut.io.cells import Kind, NumberCells, TextCells
from surecut.runtime.errors import SurecutError
from surecut.runtime.phrases import quoted

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_FIGURES = "yMdHhmsS"
_WORDS = {"M": "(?P<M>[a-z]+)", "a": "(?P<a>[ap]m)", "E": "[a-z]+", **dict.fromkeys("zZX", r"[-+:\w]+")}
_YEARS_AHEAD = 20  # a year of two digits is at most this far in the future


def date_expression(pattern: str, place: str) -> re.Pattern[str]:
    parts = []
    for found in re.finditer(r"(?P<letter>[A-Za-z])(?P=letter)*|'(?P<quoted>[^']*)'|.", pattern):
        letter, count = found["letter"], len(found[0])
        if not letter:
            parts.append(re.escape(found[0] if found["quoted"] is None else found["quoted"] or "'"))
        elif letter in _FIGURES and not (letter == "M" and count > 2):
            abuts = pattern[found.end() :].startswith(tuple(_FIGURES))  # only then does the count of letters matter
            parts.append(rf"(?P<{letter}>\d{{{count if abuts else '1,9'}}})")
        elif letter in _WORDS:
            parts.append(_WORDS[letter])
        else:
            raise SurecutError(f"{place}: Surecut cannot read {quoted(found[0])} in the date format {quoted(pattern)}.")
    try:
        return re.compile("".join(parts), re.IGNORECASE)
    except re.error:
        raise SurecutError(f"{place}: the date format {quoted(pattern)} has a field twice.") from None


def date_cells(cells: TextCells, expression: re.Pattern[str]) -> NumberCells:
    days = np.array([_days(text, expression) for text in cells.texts.to_pylist()], float)[cells.codes]
    others = np.flatnonzero(np.isnan(days))
    return NumberCells(days, others, cells.take(others), Kind.DATE)


def _days(text: str, expression: re.Pattern[str]) -> float:
    if not (found := expression.fullmatch(text.strip())):
        return math.nan
    fields = {"y": "1970", "M": "1", "d": "1", "H": "0", "m": "0", "s": "0", "S": "0", "a": "am"} | found.groupdict()
    year, latest = int(fields["y"]), datetime.date.today().year + _YEARS_AHEAD
    if len(fields["y"]) == 2:
        year = latest - (latest - year) % 100
    hour = int(fields["h"]) % 12 + 12 * (fields["a"].lower() == "pm") if "h" in fields else int(fields["H"])
    try:
        month = int(fields["M"]) if fields["M"].isdigit() else _MONTHS.index(fields["M"][:3].lower()) + 1
        moment = datetime.datetime(year, month, int(fields["d"]), hour, int(fields["m"]), int(fields["s"]))
    except ValueError:
        return math.nan
    since = moment - datetime.datetime(1970, 1, 1)
    return since.days + (since.seconds + int(fields["S"]) / 1000) / 86400
