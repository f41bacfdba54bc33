"""A few balls that hold every training row. A row outside them all by a margin is that far from every such row."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from surecut.runtime.state import State, checked_array

MOST_BALLS = 64
ROWS_A_BALL = 16
FIRST_TRY = 4  # most rows fall in one of the widest balls, and need no others
FEWEST_COLUMNS = 6  # for the margin; in fewer, the tail of one column would often pass it
GRID = 8  # centres are rounded to this fraction of a column's spread, so that none gives a row away


@dataclass
class Cover:
    origin: np.ndarray
    scale: np.ndarray  # 0 for a constant column, which then counts for nothing
    centres: np.ndarray
    radii: np.ndarray
    margin: np.ndarray  # a single number

    @classmethod
    def around(cls, sample: np.ndarray, ranges: np.ndarray) -> Self:
        """Balls from a few rounds of k-means on a sample. `stretch_to` must then see every row."""
        origin, half_width = ranges[0] / 2 + ranges[1] / 2, ranges[1] / 2 - ranges[0] / 2
        per_width = np.divide(1, half_width, out=np.zeros_like(origin), where=half_width > 1e-300)
        unit = (sample - origin) * per_width
        blank = np.isnan(unit)
        unit = np.where(blank, np.nansum(unit, axis=0) / np.maximum((~blank).sum(axis=0), 1), unit)
        spread = np.maximum(unit.std(axis=0), 0.1)  # a rare value must not look infinitely far
        points = unit / spread
        centres = points[: np.clip(len(points) // ROWS_A_BALL, 1, MOST_BALLS)]
        for _ in range(3):
            members = _squared_distances(points, centres).argmin(axis=0) == np.arange(len(centres))[:, None]
            members = members[members.any(axis=1)]
            centres = np.round(GRID * (members @ points) / members.sum(axis=1, keepdims=True)) / GRID
        squared = _squared_distances(points, centres)
        nearest, radii = squared.argmin(axis=0), np.zeros(len(centres))
        np.maximum.at(radii, nearest, np.sqrt(squared.min(axis=0)))
        # Half the usual distance from the mean, or more where the rows lie thinly.
        margin = max(
            0.5 * max(FEWEST_COLUMNS, int(np.count_nonzero(per_width))) ** 0.5, float(np.median(radii[nearest]))
        )
        widest = np.argsort(-radii, kind="stable")
        return cls(origin, per_width / spread, centres[widest], radii[widest], np.array(margin))

    @classmethod
    def restore(cls, state: State, columns: int) -> Self:
        radii = checked_array(state, "radii", np.float64, (None,), within=(0, 1e100))
        return cls(
            checked_array(state, "origin", np.float64, (columns,)),
            checked_array(state, "scale", np.float64, (columns,)),
            checked_array(state, "centres", np.float64, (len(radii), columns), within=(-1e100, 1e100)),
            radii,
            checked_array(state, "margin", np.float64, (), within=(0, 1e100)),
        )

    def state(self) -> State:
        return dict(vars(self))

    def stretch_to(self, values: np.ndarray) -> None:
        """Widen the nearest ball of each row that is more than half the margin outside."""
        points = self._points(values)
        strays = points[self._beyond(points, self.margin / 2)]
        if len(strays):
            distances = np.sqrt(_squared_distances(strays, self.centres))
            np.maximum.at(self.radii, distances.argmin(axis=0), distances.min(axis=0))

    def outside(self, values: np.ndarray) -> np.ndarray:
        """The positions of the far rows."""
        return self._beyond(self._points(values), self.margin)

    def _points(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore", invalid="ignore"):
            points = values - self.origin
            points *= self.scale
        return np.clip(points, -1e100, 1e100, out=points)

    def _beyond(self, points: np.ndarray, margin: np.ndarray) -> np.ndarray:
        reach = ((self.radii + margin) ** 2)[:, None]
        rows = np.flatnonzero((_squared_distances(points, self.centres[:FIRST_TRY]) > reach[:FIRST_TRY]).all(axis=0))
        return rows[(_squared_distances(points[rows], self.centres[FIRST_TRY:]) > reach[FIRST_TRY:]).all(axis=0)]


def _squared_distances(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Centres by points, over the columns that each point has."""
    lengths = np.einsum("ij,ij->i", points, points)
    if np.isnan(lengths).any():
        blank = np.isnan(points)
        points = np.where(blank, 0, points)
        lengths = np.einsum("ij,ij->i", points, points) - centres**2 @ blank.T
    squared = (-2 * centres) @ points.T
    squared += lengths
    squared += np.einsum("ij,ij->i", centres, centres)[:, None]
    return np.maximum(squared, 0, out=squared)
