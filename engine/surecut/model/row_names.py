"""What a model calls its training rows, so that a scored file can name each row's neighbours."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surecut.classifiers.base import Classifier
from surecut.runtime.batches import batches
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged, State, checked, checked_array
from surecut.storage.texts import restore_texts, texts_state
from surecut.table.features import Features
from surecut.table.table import Table

ROWS_AT_ONCE = 1024  # a row's evidence may be a cluster of thousands


@dataclass(frozen=True)
class RowNames:
    column: str | None  # None where the rows are only numbered
    names: Any  # an Arrow array of the IDs as typed, or of the row numbers

    @classmethod
    def of(cls, table: Table, rows: np.ndarray) -> "RowNames":
        if table.id_column is None:
            return cls(None, pa.array((rows + 1).astype(np.int32)))
        return cls(table.id_column, table.contents[table.id_column].cells.text(rows))

    def state(self) -> State:
        if self.column is None:
            return {"numbers": self.names.to_numpy()}
        return {"column": self.column, "ids": texts_state(self.names)}

    @classmethod
    def restore(cls, state: State, training_rows: int) -> "RowNames":
        if "numbers" in state:
            return cls(None, pa.array(checked_array(state, "numbers", np.int32, (training_rows,))))
        names = restore_texts(checked(state, "ids", dict))
        if len(names) != training_rows:
            raise Damaged("ids")
        return cls(checked(state, "column", str), names)

    def of_neighbours(self, classifier: Classifier, features: Features, most: int, job: Job) -> list[str]:
        """For each row, the names of the first few rows that voted on it."""
        cells: list[str] = []
        for rows in batches(len(features), ROWS_AT_ONCE, job):
            voters = [e.rows[:most] for e in classifier.explain(features.take(rows), job)]
            names = self.names.take(np.concatenate(voters).astype(np.int64)).cast(pa.string())
            lists = pa.ListArray.from_arrays(np.cumsum([0, *map(len, voters)], dtype=np.int32), names)
            cells += pc.binary_join(lists, " | ").to_pylist()
        return cells
