"""Near-copies: learn from a sample of rows how relatives resemble each other, then find all the pairs that do."""

from collections.abc import Sequence

import numpy as np

from surecut.runtime.batches import batches
from surecut.runtime.jobs import Job
from surecut.table.related.copies import Variable, equal_rows, fingerprints
from surecut.table.related.families import Links, merged, size_limit
from surecut.table.related.gauges import Exact, Gauge, Jittered, corroboration, distance, learned
from surecut.table.related.probe import Probes, elbow_room, probe
from surecut.table.related.scales import Scale, scales_of

_FEWEST_ROWS = 40  # with fewer, there are too few strangers to measure a gap against
_PROBES = 256
_FIRST_SPREAD = 0.1  # deviations of jitter to look for, before any has been measured
_CLEAR_GAP, _CHANCE_SHARE = 3.0, 0.05  # at most this share of rows have such a gap by chance
_LEAST_SHARE, _FEWEST_CLEAR = 0.09, 10  # of the probes must have a clear gap: three standard errors more than that
_SPARE_NATS = 3.0  # by which rows that agree in only some columns must do better than any of the rows would by chance
_SLACK, _MOST_RELATIVES = 1.6, 0.95  # a link may be this many times as long as that share of the true ones seen
_FALSE_SHARE = 0.05  # but no longer than would reach this share of their nearest strangers
_MOST_PASSES, _WINDOW = 24, 2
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
    gauges, probes = _learn(scales, job)
    if not gauges:
        return None
    clear = probes.take(probes.gaps >= _CLEAR_GAP)
    news = len(clear.rows) if known is None else np.sum(known[rows[clear.rows]] != known[rows[clear.relatives]])
    if news < max(_FEWEST_CLEAR, _LEAST_SHARE * len(probes.rows)):
        return None
    # Rows that share only a product, its price and its category are not the same thing seen again.
    if len(gauges) < len(scales) and corroboration(gauges) < np.log(len(rows)) + _SPARE_NATS:
        return None
    return _link(gauges, probes, job)[pattern]


def _learn(scales: Sequence[Scale], job: Job) -> tuple[list[Gauge], Probes]:
    """Start from equal values or from close ones, and twice refit the gauges to the pairs that stand out most."""
    count = len(scales[0].levels)
    samples = [np.arange(start, start + min(_PROBES, count)) % count for start in range(0, 3 * _PROBES, _PROBES)]
    equal: list[Gauge] = [Exact(scale) for scale in scales]
    close: list[Gauge] = [Exact(scale) if scale.values is None else Jittered(scale, _FIRST_SPREAD) for scale in scales]
    probes = max((probe(gauges, samples[0], job) for gauges in (equal, close)), key=lambda it: _best(it).gaps.sum())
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


def _link(gauges: Sequence[Gauge], probes: Probes, job: Job) -> np.ndarray:
    count = len(gauges[0].scale.levels)
    steady = [Variable(gauge.scale.levels.view, False, len(gauge.scale.shares)) for gauge in gauges]
    families = equal_rows(steady, fingerprints(steady, count, job), job)
    clear = probes.take(probes.gaps >= _CLEAR_GAP)
    most = max(0.5, _MOST_RELATIVES - _CHANCE_SHARE * len(probes.rows) / len(clear.rows))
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
