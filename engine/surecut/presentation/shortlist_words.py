"""A row's likeliest classes in words, such as `late 55% | pays 45%`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surecut.classifiers.shortlist import NO_CLASS, Shortlist

_PERCENTS = (" <1%", *(f" {whole}%" for whole in range(1, 100)), " >99%", " 100%")


def shortlist_texts(listed: Shortlist, classes: Sequence[str]) -> Any:
    """An Arrow array, null where no class is listed."""
    filled = listed.labels != NO_CLASS
    counts = filled.sum(axis=1)
    percents = np.rint(100 * listed.shares).astype(np.int32)
    percents[counts == 1, 0] = len(_PERCENTS) - 1
    names, shares, nothing, bar = (pa.array(each, pa.large_string()) for each in (classes, _PERCENTS, [""], [" | "]))
    words = pc.binary_join_element_wise(names.take(listed.labels[filled]), shares.take(percents[filled]), nothing[0])
    lists = pa.LargeListArray.from_arrays(np.append(0, counts.cumsum()), words, mask=pa.array(counts == 0))
    return pc.binary_join(lists, bar[0])
