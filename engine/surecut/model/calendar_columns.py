"""Features that only say when a row arose. A new month's file differs in them, and is no different for that."""

import numpy as np

from surecut.io.names import words
from surecut.table.schema import Schema
from surecut.table.types.date import DateField

_PERIODS = {"year", "yr", "quarter", "season", "month", "week", "weekday", "weekend", "day", "dow", "hour", "period"}


def calendar_features(schema: Schema) -> np.ndarray:
    """A date's parts, and the parts that a table holds as columns of their own, such as `day_of_week`."""
    if schema.sparse:
        return np.zeros(len(schema.levels), bool)
    flags = []
    for field in schema.fields:
        width = len(field.feature_names)
        if isinstance(field, DateField):
            flags += [place < len(field.parts) for place in range(width)]
        else:
            flags += [_names_a_period(field.name)] * width
    return np.array(flags)


def _names_a_period(name: str) -> bool:
    """`hours_per_week` and `visits_last_month` are amounts."""
    parts = words(name)
    return bool(parts) and parts[-1] in _PERIODS and {"per", "a", "last", "past"}.isdisjoint(parts)
