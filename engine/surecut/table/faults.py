"""Cells of new rows that a model cannot take at their word."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from surecut.io.cells import TextCells
from surecut.runtime.phrases import quoted


class Cause(StrEnum):
    UNSEEN = "unseen"  # a category that training never had
    NOT_A_NUMBER = "not-a-number"
    NOT_A_DATE = "not-a-date"
    DATE_ORDER = "date-order"  # the day or the month could be first


@dataclass(frozen=True, eq=False)
class Faults:
    """The cells of one column that have one fault. Among the features they are blank, or Features.UNSEEN."""

    column: str  # as in Schema.sources
    cause: Cause
    rows: np.ndarray  # rising
    typed: TextCells  # one for each of those rows

    def sentences(self) -> np.ndarray:
        start, end = f"{quoted(self.column)} is", _CLAUSES[self.cause]
        spelled = [f"{start} {quoted(text.strip())}, which {end}" for text in self.typed.texts.to_pylist()]
        return np.array(spelled, object)[self.typed.codes]


_CLAUSES = {
    Cause.UNSEEN: "training never saw",
    Cause.NOT_A_NUMBER: "is not a usable number",
    Cause.NOT_A_DATE: "is not a usable date",
    Cause.DATE_ORDER: "could have the day or the month first",
}
