"""Near-copies: learn from a sample of rows how relatives resemble each other, then find all the pairs that do."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from surecut.runtime.batches import batches
from surecut.runtime.jobs import Job
from surecut.table.related.copies import Variable, equal_rows, fingerprints
from surecut.table.related.families import Links, merged, size_limit
from surecut.table.related.gauges import Exact, Gauge, Jittered, corroboration, distance, learned
from surecut.table.related.probe import Probes, elbow_room, probe
from surecut.table.related.scales import Scale, scales_of

_FEWEST_ROWS = 40  # with fewer, there are too few strangers to measure a gap against
_PROBES = 192  # in each round of learning; the last, which decides, has twice as many
_FIRST_SPREAD = 0.1  # deviations of jitter to look for, before any has been measured
_CLEAR_GAP, _WIDE_GAP = 3.0, 5.0  # the first shows many weak relatives, and the second a few strong ones
_STANDARD_ERRORS = 3  # by which more probes must have such a gap than chance gives
_SPARE_NATS = 3.0  # by which agreement must say more than it takes to single out one row
_PLAIN_SHARE, _FEWEST_STEADY = 0.25, 3  # failing that, this share must have a clear gap, in this many columns or all
_TELLING = 0.75  # of the distance to the nearest strangers, in a column that sets relatives apart
_SLACK, _MOST_RELATIVES = 1.6, 0.95  # a link may be this many times as long as that share of the true ones seen
_FALSE_SHARE = 0.05  # but no longer than would reach this share of their nearest strangers
_THINNING = 12  # one row in so many is searched for families too large to show among all
_MOST_PASSES, _WINDOW = 24, 2  # orders to sort the rows in, and how many following rows each is compared with
_FEW_NEW = 0.003  # the search ends when three passes add less than this share to the links
_BATCH = 2**16


def near_copies(
    variables: Sequence[Variable], hashes: np.ndarray, known: np.ndarray | None, job: Job
) -> np.ndarray | None:
    """Each row's family, or None if few rows have a near-copy outside their `known` family."""
    # In the order of their fingerprints the rows are shuffled, and in the same way however the file was sorted.
    _, rows, pattern = np.unique(hashes, return_index=True, return_inverse=True)
    if len(rows) < _FEWEST_ROWS:
        return None
    scales = scales_of(variables, rows, len(hashes), job)
    known = None if known is None else known[rows]
    gauges, probes = _learn(scales, _first_guesses(scales), job)
    if _shows_relatives(gauges, len(scales), probes, known):
        return _link(gauges, probes, job)[pattern]
    families = _large_families(scales, known, job)
    return None if families is None else families[pattern]


def _large_families(scales: Sequence[Scale], known: np.ndarray | None, job: Job) -> np.ndarray | None:
    """Families that outnumber a probe's neighbours show among a few of the rows.

    Only equal values count here: a large set of rows that are merely close is a cluster, as any class may be.
    """
    count = len(scales[0].levels)
    if count < _THINNING * _FEWEST_ROWS:
        return None
    whole = {replace(scale, levels=scale.levels[: count // _THINNING]): scale for scale in scales}
    gauges, probes = _learn(list(whole), [[Exact(scale) for scale in whole]], job)
    gauges = [Exact(whole[gauge.scale]) for gauge in gauges if isinstance(gauge, Exact)]
    is_equal = distance(gauges, probes.rows, probes.relatives) == 0
    probes = replace(probes, gaps=np.where(is_equal, probes.gaps, 0))
    if np.mean(probes.gaps >= _CLEAR_GAP) < _PLAIN_SHARE or not _shows_relatives(gauges, len(scales), probes, known):
        return None
    return _equal_in(gauges, job)


def _shows_relatives(gauges: Sequence[Gauge], columns: int, probes: Probes, known: np.ndarray | None) -> bool:
    gaps = probes.gaps if known is None else np.where(known[probes.rows] == known[probes.relatives], 0, probes.gaps)
    if not gauges or not any(_beyond_chance(gaps, width) for width in (_CLEAR_GAP, _WIDE_GAP)):
        return False
    clear = probes.take(gaps >= _CLEAR_GAP)
    telling = [gauge for gauge in gauges if _tells_apart(gauge, clear)]
    if telling and corroboration(telling, clear.rows) >= np.log(len(gauges[0].scale.levels)) + _SPARE_NATS:
        return True
    # Rows that share only a product, its price and its category are not one thing seen again, unless that is all.
    is_whole_row = len(gauges) == columns or len(telling) == columns - 1 >= _FEWEST_STEADY
    return is_whole_row and len(clear.rows) >= _PLAIN_SHARE * len(probes.rows)


def _tells_apart(gauge: Gauge, clear: Probes) -> bool:
    """Near rows agree in many columns just by being picked as near. Relatives must do better than near strangers."""
    to_relatives, to_strangers = (distance([gauge], clear.rows, rows) for rows in (clear.relatives, clear.strangers))
    return bool(to_relatives.mean() <= _TELLING * to_strangers.mean())


def _beyond_chance(gaps: np.ndarray, width: float) -> bool:
    expected = len(gaps) * np.exp(-width)
    return bool(np.count_nonzero(gaps >= width) > expected + _STANDARD_ERRORS * np.sqrt(expected) + 1)


def _first_guesses(scales: Sequence[Scale]) -> list[list[Gauge]]:
    """That relatives have equal values, or close ones."""
    close: list[Gauge] = [Exact(scale) if scale.values is None else Jittered(scale, _FIRST_SPREAD) for scale in scales]
    return [[Exact(scale) for scale in scales], close]


def _learn(scales: Sequence[Scale], guesses: list[list[Gauge]], job: Job) -> tuple[list[Gauge], Probes]:
    """Start from the best guess, and twice refit the gauges to the pairs that stand out most."""
    count = len(scales[0].levels)
    samples = [np.unique(rows % count) for rows in np.split(np.arange(4 * _PROBES), [_PROBES, 2 * _PROBES])]
    probes = max((probe(gauges, samples[0], job) for gauges in guesses), key=lambda it: _best(it).gaps.sum())
    for sample in samples[1:]:  # other rows each time, or the gauges would be judged on the pairs that they fit
        best = _best(probes)
        gauges = [gauge for scale in scales if (gauge := learned(scale, best.rows, best.relatives))]
        if not gauges:
            break
        probes = probe(gauges, sample, job)
    return gauges, probes


def _best(probes: Probes) -> Probes:
    """Those with a clear gap, and at least the tenth with the widest."""
    return probes.take(probes.gaps >= min(_CLEAR_GAP, np.quantile(probes.gaps, 0.9)))


def _equal_in(gauges: Sequence[Gauge], job: Job) -> np.ndarray:
    steady = [Variable(gauge.scale.levels.view, False, len(gauge.scale.shares)) for gauge in gauges]
    return equal_rows(steady, fingerprints(steady, len(gauges[0].scale.levels), job), job)


def _link(gauges: Sequence[Gauge], probes: Probes, job: Job) -> np.ndarray:
    families = _equal_in(gauges, job)
    count = len(families)
    clear = probes.take(probes.gaps >= _CLEAR_GAP)
    most = max(0.5, _MOST_RELATIVES - np.exp(-_CLEAR_GAP) * len(probes.rows) / len(clear.rows))
    if np.quantile(distance(gauges, clear.rows, clear.relatives), most) == 0:
        return families
    room = elbow_room(gauges, job)

    def length(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Where rows crowd, as those that are mostly zeros do, it takes a shorter distance to be a relative."""
        return distance(gauges, first, second) / np.minimum(room[first], room[second])

    longest = min(
        _SLACK * np.quantile(length(clear.rows, clear.relatives), most),
        np.quantile(length(clear.rows, clear.strangers), _FALSE_SHARE),
    )
    limit, random = size_limit(count, clear.before_gap.max() + 1), np.random.default_rng(0)
    linked = []
    for _ in range(_MOST_PASSES):
        first, second = _candidates(gauges, families, random, job)
        lengths = np.empty(len(first), np.float32)
        for part in batches(len(first), _BATCH, job):
            lengths[part] = length(first[part], second[part])
        families = merged(families, Links(first, second, -lengths).take(lengths <= longest), limit)
        linked.append(count - 1 - families.max())
        if len(linked) > 3 and linked[-1] - linked[-4] <= _FEW_NEW * linked[-1]:
            break
    return families


def _candidates(
    gauges: Sequence[Gauge], families: np.ndarray, random: np.random.Generator, job: Job
) -> tuple[np.ndarray, np.ndarray]:
    """Rows of different families that are close together when sorted by the columns, taken in a random order."""
    keys, room = np.zeros(len(families), np.int64), 2**62
    for place in random.permutation(len(gauges)):
        job.check()
        bins = gauges[place].bins(random)
        width = int(bins.max()) + 1
        if not (room := room // width):
            break
        keys = keys * width + bins[gauges[place].scale.levels]
    order = np.argsort(keys, kind="stable")
    first = np.concatenate([order[:-step] for step in range(1, _WINDOW + 1)])
    second = np.concatenate([order[step:] for step in range(1, _WINDOW + 1)])
    apart = families[first] != families[second]
    return first[apart], second[apart]
