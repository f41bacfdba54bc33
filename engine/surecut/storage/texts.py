"""Many strings in a State."""

from typing import Any

import numpy as np
import pyarrow as pa

from surecut.runtime.state import Damaged, State, checked_array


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
