"""The one test behind every promise: could so few rows have failed, if the true share were at its limit?"""

import math
from dataclasses import dataclass

import numpy as np

RISK = 0.05


def p_values(rows: np.ndarray, failures: np.ndarray, limit: float) -> np.ndarray:
    """BinomCDF(failures; rows, limit), in a form that takes expected and effective counts as well as whole ones."""
    from scipy.special import betainc

    others = rows - failures
    return np.where(others > 0, betainc(np.maximum(others, 1e-300), failures + 1, 1 - limit), 1.0)


def faultless_rows_needed(limit: float, risk: float = RISK) -> int:
    return math.ceil(math.log(risk) / math.log1p(-limit))


@dataclass(frozen=True)
class Counts:
    """For one condition, under each rule of a path."""

    rows: np.ndarray
    failures: np.ndarray
    worth: np.ndarray  # how many independent rows they are worth
    share: np.ndarray  # of failures, to be expected of new rows
    decays: np.ndarray  # bool: whether it clearly rises with time

    def p_values(self, limit: float, times: float | np.ndarray = 1.0) -> np.ndarray:
        """`times` asks what that many times the rows would show."""
        return p_values(self.worth * times, self.worth * times * self.share, limit)
