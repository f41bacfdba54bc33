"""How far apart two rows are in one column, in nats, and which gauge suits the way that relatives differ in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surecut.table.related.families import representatives
from surecut.table.related.scales import Scale

_MISMATCH = 1.0  # the least that a difference costs in a column where relatives are equal
_MOSTLY_EQUAL = 0.6  # where fewer relatives than this are equal, a number is jittered and not just edited
_STEADY = 0.5  # a column counts if relatives are at most this part as far apart in it as any two rows are
_MOST_BINS = 16
_RANDOM_PAIRS = 1024
_LEAST_SPREAD = 1e-9


@dataclass(frozen=True)
class Exact:
    """For values that are copied. A difference costs the evidence that is lost: more rows lie between than on one."""

    scale: Scale

    def cost(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        scale = self.scale
        lost = (scale.surprise.take(one) + scale.surprise.take(other)) / 2 + _MISMATCH
        if scale.values is not None:
            ends = (scale.shares.take(one) + scale.shares.take(other)) / 2
            lost += np.log(np.abs(scale.ranks.take(one) - scale.ranks.take(other)) + ends, dtype=np.float32)
        return np.where(one == other, 0, lost)

    def bins(self, random: np.random.Generator) -> np.ndarray:
        """A small number for each level, which relatives usually share."""
        return random.permutation(len(self.scale.shares)) % _MOST_BINS**2


@dataclass(frozen=True)
class Jittered:
    """For values with noise of about `spread`, in deviations or in ranks. A large difference costs only its log."""

    scale: Scale
    spread: float
    by_rank: bool = False

    @property
    def _places(self) -> np.ndarray:
        assert self.scale.values is not None
        return self.scale.ranks if self.by_rank else self.scale.values

    def cost(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        steps = (self._places.take(one) - self._places.take(other)) / self.spread
        return np.log(1 + steps * steps, dtype=np.float32) / 2

    def bins(self, random: np.random.Generator) -> np.ndarray:
        cells = np.floor(self._places / (4 * self.spread) + random.random())
        return np.append(0, np.cumsum(np.diff(cells) > 0)) % _MOST_BINS


Gauge = Exact | Jittered


def distance(gauges: Sequence[Gauge], first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Between these pairs of rows."""
    total = np.zeros(np.broadcast_shapes(first.shape, second.shape), np.float32)
    for gauge in gauges:
        total += gauge.cost(gauge.scale.levels.take(first), gauge.scale.levels.take(second))
    return total


def learned(scale: Scale, rows: np.ndarray, relatives: np.ndarray) -> Gauge | None:
    """The gauge that best tells these pairs from any others, or None if relatives differ as freely as strangers."""
    one, other = scale.levels[rows], scale.levels[relatives]
    choices: list[Gauge] = [Exact(scale)]
    if scale.values is not None and np.mean(one == other) < _MOSTLY_EQUAL:
        choices = [
            Jittered(scale, _spread(scale.values[one], scale.values[other])),
            Jittered(scale, _spread(scale.ranks[one], scale.ranks[other]), by_rank=True),
        ]
    anyone = scale.levels[:_RANDOM_PAIRS]
    near = np.array([gauge.cost(one, other).mean() for gauge in choices])
    far = np.array([gauge.cost(anyone[1:], anyone[:-1]).mean() for gauge in choices])
    best = int(np.argmax(far - near))
    return choices[best] if near[best] <= _STEADY * far[best] else None


def _spread(one: np.ndarray, other: np.ndarray) -> float:
    """About two deviations of the difference, if it is normal."""
    return max(2 * float(np.quantile(np.abs(one - other), 2 / 3)), _LEAST_SPREAD)


def corroboration(gauges: Sequence[Gauge], rows: np.ndarray) -> float:
    """What it says to agree with one of these rows in these columns, beyond the most telling one, in nats.

    No column is credited with what follows from the richest number, as a month does from a date: it is also judged
    between rows that are next to each other in that number's order.
    """
    scales = [gauge.scale for gauge in gauges]
    surprises = np.array([scale.surprise[scale.levels[rows]].mean() for scale in scales])
    anyone = np.arange(min(len(scales[0].levels), _RANDOM_PAIRS))
    nats = np.minimum(surprises, [distance([gauge], anyone[1:], anyone[:-1]).mean() for gauge in gauges])
    if numbers := [place for place, scale in enumerate(scales) if scale.values is not None]:
        richest = max(numbers, key=lambda place: surprises[place])
        in_order = representatives(scales[richest].levels)
        for place in set(range(len(gauges))) - {richest}:
            nats[place] = min(nats[place], distance([gauges[place]], in_order[1:], in_order[:-1]).mean())
    return float(nats.sum() - nats.max())
