"""The area under the risk-coverage curve: the mean, over i, of the error rate among the i most confident rows."""

import numpy as np

_FIRST_HARMONICS = np.append(0, np.cumsum(1 / np.arange(1, 2048)))  # the series is exact to rounding beyond these


def aurc_of_steps(rows: np.ndarray, errors: np.ndarray) -> float:
    """From the rows and errors at each distinct confidence, most confident first.

    Rows of equal confidence have no order, so their errors are spread evenly over them.
    """
    ends, errors_before = np.append(0, np.cumsum(rows)), np.cumsum(errors) - errors
    # Within a step, the errors among the first i rows are a + b * i, so their ratios to i have a closed sum.
    a = errors_before - ends[:-1] * (errors / np.maximum(rows, 1))
    return float(((a * np.diff(_harmonic(ends))).sum() + errors.sum()) / ends[-1])


def _harmonic(rising: np.ndarray) -> np.ndarray:
    """1 + 1/2 + ... + 1/n for each n."""
    small = np.searchsorted(rising, len(_FIRST_HARMONICS))
    n = rising[small:].astype(np.float64)
    return np.append(_FIRST_HARMONICS[rising[:small]], np.log(n) + np.euler_gamma + (0.5 - 1 / (12 * n)) / n)


def aurc(confidence: np.ndarray, wrong: np.ndarray) -> float:
    _, step, rows = np.unique(-confidence, return_inverse=True, return_counts=True)
    return aurc_of_steps(rows, np.bincount(step, wrong))
