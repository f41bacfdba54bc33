"""What is saved of an object, and the checks on it when it comes back from a file that nobody vouches for."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from surecut.runtime.errors import SurecutError

# Nested dicts and lists of JSON values and numeric arrays.
State = dict[str, Any]
T = TypeVar("T")


class Damaged(SurecutError):
    def __init__(self, part: str) -> None:
        super().__init__(f"its part '{part}' is missing or damaged")


def checked(state: State, name: str, kind: type[T]) -> T:
    value = state.get(name)
    if not isinstance(value, kind):
        raise Damaged(name)
    return value


def optional(state: State, name: str, kind: type[T]) -> T | None:
    return None if state.get(name) is None else checked(state, name, kind)


def checked_items(state: State, name: str, kind: type[T]) -> tuple[T, ...]:
    items = state.get(name)
    if not isinstance(items, list | tuple) or not all(isinstance(item, kind) for item in items):
        raise Damaged(name)
    return tuple(items)


def checked_array(
    state: State,
    name: str,
    dtype: DTypeLike,
    shape: tuple[int | None, ...],
    *,
    within: tuple[float, float] | None = None,
    finite: bool = True,
) -> np.ndarray:
    """An array that a kernel may trust. None in `shape` allows any length; `within` includes both ends."""
    array = checked(state, name, np.ndarray)
    if array.dtype != dtype or array.ndim != len(shape):
        raise Damaged(name)
    if any(wanted not in (None, length) for wanted, length in zip(shape, array.shape, strict=True)):
        raise Damaged(name)
    if finite and not np.isfinite(array).all():
        raise Damaged(name)
    if within and array.size and not within[0] <= array.min() <= array.max() <= within[1]:
        raise Damaged(name)
    return np.require(array, requirements=["C", "W", "A"])


def optional_array(
    state: State, name: str, dtype: DTypeLike, shape: tuple[int | None, ...], **checks: Any
) -> np.ndarray | None:
    return None if state.get(name) is None else checked_array(state, name, dtype, shape, **checks)
