"""From the State of an older format to today's. Steps change plain data; what they give is checked as usual."""

from surecut.runtime.state import State
from surecut.storage.migrations import format_1

# For each format, the step that takes each kind of file to the next format.
_STEPS = {1: {"model": format_1.model, "project": format_1.project, "view": format_1.with_view}}


def upgraded(state: State, kind: str, version: int) -> State:
    for older, steps in _STEPS.items():
        if version <= older:
            state = steps[kind](state)
    return state
