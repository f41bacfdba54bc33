"""The area under the risk-coverage curve: the mean, over i, of the error rate among the i most confident rows."""

import numpy as np


def aurc_of_steps(rows: np.ndarray, errors: np.ndarray) -> float:
    """From the rows and errors at each distinct confidence, most confident first.

    Rows of equal confidence have no order, so their errors are spread evenly over them.
    """
    rank = np.arange(rows.sum() + 1, dtype=np.float64)
    ends = np.append(0, np.cumsum(rows))
    errors_so_far = np.interp(rank[1:], ends, np.append(0, np.cumsum(errors)))
    return float(np.mean(errors_so_far / rank[1:]))


def aurc(confidence: np.ndarray, wrong: np.ndarray) -> float:
    _, step, rows = np.unique(-confidence, return_inverse=True, return_counts=True)
    return aurc_of_steps(rows, np.bincount(step, wrong))
