"""Cells of new rows that a model cannot take at their word."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from surecut.io.cells import TextCells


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
