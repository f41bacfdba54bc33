"""The open rows in which a column holds some text."""

import numpy as np
import pyarrow.compute as pc

from surecut.io.cells import flags
from surecut.table.table import Table


def rows_matching(table: Table, rows: np.ndarray, column: str, text: str, whole: bool) -> np.ndarray:
    """Whatever the letter case. Slow for a big table, so it belongs on a worker."""
    cells, wanted = table.contents[column].cells.take(rows).coded(), text.strip().lower()
    spellings = pc.utf8_lower(pc.utf8_trim_whitespace(cells.texts))
    return rows[flags(pc.equal(spellings, wanted) if whole else pc.match_substring(spellings, wanted))[cells.codes]]
