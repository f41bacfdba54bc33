"""A schema of format 1 as one of format 2 that reads rows just as it did."""

from surecut.runtime.state import State


def upgraded_schema(state: State) -> State:
    return state | {"fields": [_field(field) for field in state["fields"]]}


def _field(state: State) -> State:
    """Numbers had no currency or scale. A date always gave its day, and its two-digit years began in 1950."""
    if state["type"] == "date":
        return state | {"parts": ["day", *state["parts"]], "since": None, "first_year": 1950, "periods": False}
    return state | {"currency": "", "is_flag": False, "sizes": [], "is_format_1": True}
