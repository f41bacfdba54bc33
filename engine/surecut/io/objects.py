"""Python objects as cells: what a workbook's library gives, and a DataFrame's column of mixed types."""

import datetime
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from surecut.io.cells import EXACT_INTEGERS, Cells, Kind, NumberCells, TextCells, texts_of

_EPOCH, _DAY, _HOUR = datetime.datetime(1970, 1, 1), datetime.timedelta(days=1), datetime.timedelta(hours=1)
_KINDS: tuple[tuple[Any, Kind], ...] = (
    (bool | np.bool_, Kind.BOOLEAN),
    (int | float | Decimal | np.floating, Kind.NUMBER),
    (datetime.date, Kind.DATE),
    (datetime.timedelta | datetime.time, Kind.DURATION),
)


def object_cells(values: Sequence[Any], numbers_are: Kind = Kind.NUMBER) -> Cells:
    """A blank is "". The commonest kind of value is held as such, and the others as text."""
    counts, kind_of = Counter[Kind](), {}
    for of, count in Counter(map(type, values)).items():
        kind_of[of] = next((kind for types, kind in _KINDS if issubclass(of, types)), Kind.TEXT)
        counts[kind_of[of]] += count
    kinds = [kind for kind, _ in counts.most_common() if kind not in (Kind.TEXT, Kind.BOOLEAN)]
    if not kinds:
        is_boolean = Kind.BOOLEAN in counts and counts[Kind.TEXT] == values.count("")
        return TextCells.of(texts_of(list(map(spelled, values))), Kind.BOOLEAN if is_boolean else Kind.TEXT)
    kind = kinds[0]
    others = [place for place, value in enumerate(values) if kind_of[type(value)] != kind] if len(counts) > 1 else []
    held = np.array(values, object)
    held[others] = np.nan
    numbers = held.astype(np.float64) if kind == Kind.NUMBER else np.array(list(map(_on_clock, held)))
    rest = TextCells.of(texts_of([spelled(values[place]) for place in others]))
    return NumberCells(numbers, np.array(others, np.int64), rest, numbers_are if kind == Kind.NUMBER else kind)


def _on_clock(value: Any) -> float:
    """Days for a date and hours for a duration, to the bit as they come from Arrow."""
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(_EPOCH, value, None) - _EPOCH
    if isinstance(value, datetime.timedelta):
        span, unit = value, _HOUR
    elif isinstance(value, datetime.date):
        time = value.time() if isinstance(value, datetime.datetime) else datetime.time()
        span, unit = datetime.datetime.combine(value, time) - _EPOCH, _DAY
    else:
        return value
    whole, rest = divmod(span, unit)
    return whole + rest.total_seconds() / unit.total_seconds()


def spelled(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float) and value.is_integer() and abs(value) <= EXACT_INTEGERS:
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)
