"""A sample of rows, each compared with all the others, to see whether some neighbours stand clear of the rest.

Columns depend on each other, so no fixed amount of agreement proves that two rows are related. But strangers grow
in number smoothly with distance, at a rate that can be measured. Relatives stand before them, with a gap.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from surecut.runtime.batches import batches
from surecut.runtime.jobs import Job
from surecut.table.related.gauges import Gauge, distance

_SCREENED = 96  # rows for each probe; the nearer two thirds are its neighbours, and half of those may be relatives
_STEPS_PER_NAT, _MOST_STEPS = 16, 400  # the pass over all rows is in 16 bits, which must hold the sum of the columns
_CHUNK = 512
_PANELS, _PANEL_ROWS = 4, 64
_LEAST_ROOM = 0.5  # of the usual, as a large family has members on every panel


@dataclass(frozen=True)
class Probes:
    rows: np.ndarray
    neighbours: np.ndarray  # [probes, neighbours], the nearest first
    before_gap: np.ndarray  # how many neighbours stand before each probe's widest gap
    gaps: np.ndarray  # among strangers, a gap exceeds x with a chance of about exp(-x)

    def take(self, which: np.ndarray) -> "Probes":
        return Probes(self.rows[which], self.neighbours[which], self.before_gap[which], self.gaps[which])

    @property
    def relatives(self) -> np.ndarray:
        """For each probe, a middling one of the neighbours before the gap."""
        return self.neighbours[np.arange(len(self.rows)), self.before_gap // 2]

    @property
    def strangers(self) -> np.ndarray:
        """For each probe, the first neighbour after the gap."""
        return self.neighbours[np.arange(len(self.rows)), self.before_gap]


def probe(gauges: Sequence[Gauge], rows: np.ndarray, job: Job) -> Probes:
    neighbours = _screen(gauges, rows, job)
    distances = distance(gauges, rows[:, None], neighbours)
    order = np.argsort(distances, axis=1, kind="stable")[:, : 2 * neighbours.shape[1] // 3]
    gaps = _gaps(np.take_along_axis(distances, order, 1))
    return Probes(rows, np.take_along_axis(neighbours, order, 1), gaps.argmax(axis=1) + 1, gaps.max(axis=1))


def elbow_room(gauges: Sequence[Gauge], job: Job) -> np.ndarray:
    """How far each row is from the nearest of a panel of rows. Of a few panels, one will hold no relative."""
    count = len(gauges[0].scale.levels)
    room = np.empty(count, np.float32)
    panels = np.arange(_PANELS * min(_PANEL_ROWS, count // 32))
    for rows, costs in _rough_distances(gauges, panels, job):
        room[rows] = costs.reshape(len(costs), _PANELS, -1).min(axis=2).max(axis=1)
    return 1 + np.maximum(room, _LEAST_ROOM * np.median(room)) / _STEPS_PER_NAT


def _gaps(distances: np.ndarray) -> np.ndarray:
    """Each step to the next neighbour, over the distance in which the strangers beyond it multiply by e."""
    count = distances.shape[1]
    before = np.arange(1, count // 2 + 1)
    rates = (distances[:, -1:] - distances[:, before]) / np.log(count / (before + 0.5))
    return (distances[:, before] - distances[:, before - 1]) / np.maximum(rates, 1)  # independent columns give 1


def _screen(gauges: Sequence[Gauge], probes: np.ndarray, job: Job) -> np.ndarray:
    """About the nearest rows to each probe. Each place in a chunk keeps the nearest row that any chunk has there."""
    count = len(gauges[0].scale.levels)
    nearest = np.full((min(_CHUNK, count), len(probes)), np.iinfo(np.int16).max, np.int16)
    starts = np.zeros(nearest.shape, np.int32)
    for rows, costs in _rough_distances(gauges, probes, job):
        kept = nearest[: len(costs)]
        np.copyto(starts[: len(costs)], rows.start, where=costs < kept)
        np.minimum(kept, costs, out=kept)
    places = np.argsort(nearest.T, axis=1, kind="stable")[:, : min(_SCREENED, count // 2)]
    return np.take_along_axis(starts.T, places, 1) + places


def _rough_distances(gauges: Sequence[Gauge], probes: np.ndarray, job: Job) -> Iterator[tuple[slice, np.ndarray]]:
    """From each chunk of rows to these few, in steps, by looking up coarse levels. A row is far from itself."""
    tables = []
    for gauge in gauges:
        scale = gauge.scale.coarse
        levels = np.arange(len(scale.shares))
        steps = _STEPS_PER_NAT * replace(gauge, scale=scale).cost(levels[:, None], levels)
        tables.append((scale.levels, steps.clip(max=_MOST_STEPS).astype(np.int16).take(scale.levels[probes], axis=1)))
    for rows in batches(len(gauges[0].scale.levels), _CHUNK, job):
        costs = np.zeros((rows.stop - rows.start, len(probes)), np.int16)
        for levels, table in tables:
            costs += table.take(levels[rows], axis=0)
        own = np.flatnonzero((probes >= rows.start) & (probes < rows.stop))
        costs[probes[own] - rows.start, own] = np.iinfo(np.int16).max
        yield rows, costs
