"""Answers that were checked forward in time: their periods, and whether they get worse from one to the next."""

from dataclasses import dataclass

import numpy as np

PERIODS = 12  # longer periods than days, as luck often lasts for weeks; fewer would measure the scatter poorly
FEWEST_FOR_TREND = 4
FALSE_ALARMS = 0.005  # of a clear decay, which limits the promise to a horizon


@dataclass(frozen=True)
class Periods:
    of_row: np.ndarray
    middles: np.ndarray  # each period's mean time
    ages: np.ndarray  # how old the model that answered it was by then
    horizon: float  # the last time that a decaying accuracy is promised for: half a tested window after the data

    @classmethod
    def of(cls, times: np.ndarray, windows: np.ndarray | None) -> "Periods":
        """Each window was answered by a model of its own, and is cut into periods of about equal rows."""
        windows = np.zeros(len(times), int) if windows is None else np.unique(windows, return_inverse=True)[1]
        count = windows.max() + 1
        each, of_row, ages = max(2, PERIODS // count), np.empty(len(times), int), np.empty(len(times))
        for window in range(count):
            own = windows == window
            distinct, place, rows = np.unique(times[own], return_inverse=True, return_counts=True)
            of_row[own] = window * each + ((np.cumsum(rows) - rows / 2) * each / rows.sum()).astype(int)[place]
            ages[own] = times[own] - distinct[0]
        _, of_row, rows = np.unique(of_row, return_inverse=True, return_counts=True)
        horizon = times.max() + np.ptp(times) / count / 2
        return cls(of_row, np.bincount(of_row, times) / rows, np.bincount(of_row, ages) / rows, float(horizon))

    def projected(self, rows: np.ndarray, failures: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """From counts by period and rule: the rise in the share of failures up to the horizon, the factor by which
        that widens its variance, and whether it clearly decays, with the calendar or with the model's age."""
        from scipy.special import stdtrit

        if len(self.middles) < FEWEST_FOR_TREND:
            return np.zeros(rows.shape[1]), np.ones(rows.shape[1]), np.zeros(rows.shape[1], bool)
        clear = -stdtrit(len(self.middles) - 2, FALSE_ALARMS)
        slope, error, leverage = _trend(self.middles - self.horizon, rows, failures)
        ageing, ageing_error, _ = _trend(self.ages - self.ages.max(), rows, failures)
        is_clear = slope > clear * error
        # Even a rise that could be chance is carried forward: a slow drift looks just like one.
        return np.maximum(slope, 0), np.where(is_clear, 1 + leverage, 1), is_clear | (ageing > clear * ageing_error)


def _trend(times: np.ndarray, rows: np.ndarray, failures: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A weighted line's rise from the mean time to time 0, its standard error, and the leverage of time 0."""
    total = np.maximum(rows.sum(axis=0), 1)
    share, mean = failures.sum(axis=0) / total, times @ rows / total
    offsets = times[:, None] - mean
    spread = np.maximum((rows * offsets**2).sum(axis=0), 1e-9)
    slope = ((failures - rows * share) * offsets).sum(axis=0) / spread
    scatter = ((failures - rows * (share + slope * offsets)) ** 2 / np.maximum(rows, 1)).sum(axis=0) / (len(times) - 2)
    variance = np.maximum(scatter, share * (1 - share))
    return -slope * mean, -np.sqrt(variance / spread) * mean, total * mean**2 / spread
