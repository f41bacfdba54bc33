"""Labels that a person has put right. They count in every later run, and the data file stays as it is."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from surecut.io.cells import TextCells, texts_of
from surecut.runtime.errors import SurecutError
from surecut.table.content import ColumnContent


@dataclass(frozen=True)
class Corrections:
    labels: dict[tuple[str, int], str] = field(default_factory=dict)  # by column and row

    def as_choice(self) -> dict[str, str]:
        return {f"{row} {column}": name for (column, row), name in self.labels.items()}

    @classmethod
    def of_choice(cls, choice: Mapping[str, str], row_count: int) -> "Corrections":
        labels = {}
        for cell, name in choice.items():
            row, _, column = cell.partition(" ")
            if not row.isdecimal() or int(row) >= row_count:
                raise SurecutError(f"A label was corrected in a row that the table does not have ({row}).")
            labels[column, int(row)] = str(name)
        return cls(labels)

    def of_column(self, name: str) -> dict[int, str]:
        return {row: label for (column, row), label in sorted(self.labels.items()) if column == name}


def corrected(content: ColumnContent, corrections: Corrections) -> ColumnContent:
    if not (labels := corrections.of_column(content.name)):
        return content
    chosen = np.zeros(len(content.cells), bool)
    chosen[list(labels)] = True
    texts = pc.replace_with_mask(content.cells.text(), chosen, texts_of(list(labels.values())))
    return ColumnContent(content.name, TextCells.of(texts), content.options, content.type.name)
