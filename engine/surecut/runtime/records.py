"""Frozen dataclasses as States, and back with every type checked against their annotations.

Field names are therefore part of the file format. A later release may add a field with a default; the saved fixtures
among the tests fail if it renames or removes one.
"""

from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np
import pyarrow as pa

from surecut.runtime.state import Damaged, State, checked_array

T = TypeVar("T")

_annotations: Any = cache(get_type_hints)


def record_state(record: Any, *left_out: str) -> State:
    return {field.name: _plain(getattr(record, field.name)) for field in fields(record) if field.name not in left_out}


def restore_record(kind: type[T], state: State, **given: Any) -> T:
    """Arrays are only known to be arrays: their shapes and values are for the caller to check."""
    for field in fields(kind):  # type: ignore[arg-type]
        if field.name in given:
            continue
        if field.name in state:
            given[field.name] = _typed(_annotations(kind)[field.name], state[field.name], field.name)
        elif field.default is MISSING and field.default_factory is MISSING:
            raise Damaged(field.name)
    return kind(**given)


def texts_state(texts: Any) -> State:
    """An Arrow array of strings as two numeric arrays, as there may be millions."""
    _, starts, content = pa.concat_arrays([texts.cast(pa.large_string())]).buffers()
    starts = np.frombuffer(starts, np.int64, len(texts) + 1)
    return {"starts": starts, "bytes": np.frombuffer(content or b"", np.uint8, starts[-1])}


def restore_texts(state: State) -> Any:
    content = checked_array(state, "bytes", np.uint8, (None,))
    starts = checked_array(state, "starts", np.int64, (None,), within=(0, len(content)))
    if not len(starts):
        raise Damaged("starts")
    texts = pa.LargeStringArray.from_buffers(len(starts) - 1, pa.py_buffer(starts), pa.py_buffer(content))
    texts.validate(full=True)
    return texts


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return record_state(value)
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _typed(kind: Any, value: Any, name: str) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        for part in parts[:-1]:
            try:
                return _typed(part, value, name)
            except Damaged:
                continue
        return _typed(parts[-1], value, name)
    if origin is tuple and isinstance(value, list):
        return tuple(_typed(parts[0], item, name) for item in value)
    if origin is dict and isinstance(value, dict):
        return {key: _typed(parts[1], item, name) for key, item in value.items()}
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        return restore_record(kind, value)
    if kind is float and type(value) in (int, float):
        return float(value)
    if kind is Any or type(value) is kind or (origin is Literal and isinstance(value, str) and value in parts):
        return value
    raise Damaged(name)
