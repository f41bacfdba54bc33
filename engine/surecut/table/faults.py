"""Cells of new rows that a model cannot take at their word."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from surecut.io.cells import TextCells
from surecut.runtime.phrases import quoted


class Cause(StrEnum):
    UNSEEN = "unseen"  # a category that training never had
    NOT_A_NUMBER = "not-a-number"
    OTHER_UNIT = "other-unit"  # another unit, currency or form of clock than `expected`
    OTHER_SCALE = "other-scale"  # the whole column is 100 times off, as shares are for percentages; the values stay
    NOT_A_DATE = "not-a-date"
    DATE_ORDER = "date-order"  # the day or the month could be first


@dataclass(frozen=True, eq=False)
class Faults:
    """The cells of one column that have one fault. Among the features they are blank, or Features.UNSEEN."""

    column: str  # as in Schema.sources
    cause: Cause
    rows: np.ndarray  # rising
    typed: TextCells  # one for each of those rows
    expected: str = ""  # the unit of training, such as kg, $ or m:ss, if it had one

    def sentences(self) -> np.ndarray:
        start, end = f"{quoted(self.column)} is", _CLAUSES[self.cause]
        if self.cause == Cause.OTHER_UNIT and self.expected:
            end += f" {self.expected}"
        spelled = [f"{start} {quoted(text.strip())}, which {end}" for text in self.typed.texts.to_pylist()]
        return np.array(spelled, object)[self.typed.codes]


_CLAUSES = {
    Cause.UNSEEN: "training never saw",
    Cause.NOT_A_NUMBER: "is not a usable number",
    Cause.OTHER_UNIT: "is in another unit than training's",
    Cause.OTHER_SCALE: "is on another scale than training's, as shares are for percentages",
    Cause.NOT_A_DATE: "is not a usable date",
    Cause.DATE_ORDER: "could have the day or the month first",
}
