"""How far a row lies from the training rows of the class that it was given, measured without keeping any of them.

Each class is a few centres and one covariance about them. A row of a new class is seldom odd in any one column, but
it breaks the relations between columns that hold within each known class, which Mahalanobis distance measures.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from surecut.runtime.state import State, checked_array

MOST_CENTRES = 4
ROWS_A_CENTRE = 20  # at the least, so that no centre gives a row away
RIDGE = 1e-4  # of a column's variance: a relation that is closer than this is taken to be no closer
ROUNDS = 4


@dataclass(frozen=True)
class Prototypes:
    origin: np.ndarray
    scale: np.ndarray
    whitening: np.ndarray  # [class, column, column]; zeros for a class with too few rows, from which nothing is far
    centres: np.ndarray  # [class, centre, column], whitened

    @classmethod
    def of(cls, values: np.ndarray, labels: np.ndarray, classes: int) -> Self:
        """`values` has a row and a column at least."""
        ordered, present, width = np.sort(values, axis=0), (~np.isnan(values)).sum(axis=0), values.shape[1]
        # One wild training value must not set a column's scale.
        ends = (np.minimum(1 + present // 500, present // 2), present // 2, present - 2 - present // 500)
        low, origin, high = (np.nan_to_num(ordered[places.clip(min=0), np.arange(width)]) for places in ends)
        scale = np.divide(1, high / 2 - low / 2, out=np.zeros(width), where=high / 2 - low / 2 > 1e-300)
        points = _points(values.clip(low, high), origin, scale)
        spread = np.maximum(points.std(axis=0), 0.01)
        points, known = points / spread, np.flatnonzero(np.bincount(labels) >= ROWS_A_CENTRE)
        fits = {label: _centres_and_offsets(points[labels == label]) for label in known}
        whitening, centres = np.zeros((classes, width, width)), np.zeros((classes, MOST_CENTRES, width))
        pooled = sum(offsets.T @ offsets for _, offsets in fits.values()) / len(points)
        for label, (middles, offsets) in fits.items():
            # A small class leans on the covariance of all the classes.
            covariance = (offsets.T @ offsets + width * pooled) / (len(offsets) + width)
            variances, axes = np.linalg.eigh(covariance + RIDGE * np.eye(width))
            whitening[label] = axes / np.sqrt(variances)
            centres[label] = np.resize(middles, centres.shape[1:]) @ whitening[label]
        return cls(origin, scale / spread, whitening, centres)

    def distances(self, values: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Squared, and 0 for a row without an answer."""
        points, squared = _points(values, self.origin, self.scale), np.zeros(len(values))
        for label in np.unique(labels[labels >= 0]):
            own = labels == label
            squared[own] = _squared(points[own] @ self.whitening[label], self.centres[label]).min(axis=0)
        return squared

    def state(self) -> State:
        return {"origin": self.origin, "scale": self.scale, "whitening": self.whitening, "centres": self.centres}

    @classmethod
    def restore(cls, state: State, width: int, classes: int) -> Self:
        sane = (-1e20, 1e20)
        return cls(
            checked_array(state, "origin", np.float64, (width,)),
            checked_array(state, "scale", np.float64, (width,)),
            checked_array(state, "whitening", np.float64, (classes, width, width), within=sane),
            checked_array(state, "centres", np.float64, (classes, MOST_CENTRES, width), within=sane),
        )


def _points(values: np.ndarray, origin: np.ndarray, scale: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore", invalid="ignore"):
        return np.nan_to_num((values - origin) * scale).clip(-1e20, 1e20)


def _squared(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Centres by points. Equal rows get equal results wherever they stand."""
    return np.array([np.square(points - centre).sum(axis=1) for centre in centres])


def _centres_and_offsets(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A few rounds of k-means, in which a centre with too few rows is given up."""
    count = int(np.clip(len(points) // (1.5 * ROWS_A_CENTRE), 1, MOST_CENTRES))
    centres = points[np.random.default_rng(0).choice(len(points), count, replace=False)]
    for _ in range(ROUNDS):
        members = _squared(points, centres).argmin(axis=0) == np.arange(len(centres))[:, None]
        members = members[members.sum(axis=1) >= ROWS_A_CENTRE]
        centres = members @ points / members.sum(axis=1, keepdims=True)
    return centres, points - centres[_squared(points, centres).argmin(axis=0)]
