"""From exact distances to votes: the one place that holds the rules for ties.

Rows nearer than the k-th distance have a vote each, and rows at it share what is left. Distance weights are rounded
to whole numbers below 2^53, which add up to the same sum in any order.
"""

from typing import NamedTuple

import numpy as np

from surecut.kernels.bundle import bundle
from surecut.kernels.jit import helper, inline, kernel
from surecut.kernels.simd.memory import peek, poke

# Stands for the distance of a row that is known to be nearer than the k-th, when nothing more is needed.
NEARER = -1.0
UNDECIDED = -1
# Divisible by 1 to 16, so that weights such as 1/3 are exact and three of them tie with one whole.
_WHOLE = 720720
_LEAD_WEIGHT = 0.3  # chosen by AURC on ten tables


@bundle
class Ballot(NamedTuple):
    labels: np.ndarray  # int32 for each training row
    counts: np.ndarray  # int32: how many equal rows it stands for
    class_sizes: np.ndarray  # int64
    k: int
    weighted: bool


@bundle
class VoteResults(NamedTuple):
    winners: np.ndarray  # int32 for each query
    confidences: np.ndarray  # float64: the winner's share of the vote, unless graded
    shares: np.ndarray  # float64 [queries, classes], starting at zero; or no rows if they are not wanted
    rough: bool  # whether the winner of a weighted vote is all that is wanted


@helper
def kth_distance(squared: np.ndarray, rows: np.ndarray, start: int, count: int, counts: np.ndarray, k: int) -> float:
    """The k-th smallest of `count` distances, to rows[start:]; infinite if they stand for fewer rows than that."""
    low, high, middle = 0.0, np.inf, np.inf
    while low < high:
        within, inner, outer = 0, 0.0, np.inf
        for i in range(count):
            x = peek(squared, i)
            inside = x <= middle
            within += inside * peek(counts, peek(rows, start + i))
            inner, outer = max(inner, x if inside else 0.0), min(outer, np.inf if inside else x)
        if within == k:
            return inner
        low, high = (low, inner) if within > k else (outer, high)
        middle = low + (high - low) / 2
        middle = middle if middle < high else low
    return high


@inline
def wins_tie(label: int, squared: float, rival: int, rival_squared: float, class_sizes: np.ndarray) -> bool:
    """Between classes with equal votes: the one with the nearer row, then the larger one, then the first."""
    if squared != rival_squared:
        return squared < rival_squared
    return class_sizes[label] > class_sizes[rival] or (class_sizes[label] == class_sizes[rival] and label < rival)


@helper
def vote(
    ballot: Ballot,
    squared: np.ndarray,
    rows: np.ndarray,
    start: int,
    count: int,
    kth: float,
    tally: np.ndarray,
) -> int:
    """Put each class's share in `tally`, and return the winner; UNDECIDED if a tie needs a distance given as NEARER."""
    classes = len(ballot.class_sizes)
    for i in range(2 * classes):
        poke(tally, i, 0.0)
    nearest, unit, last_weight = kth, 1.0, 1.0
    if ballot.weighted:
        for i in range(count):
            nearest = min(nearest, peek(squared, i))
        unit = np.float64(_WHOLE * (2**33 // ballot.k))
        last_weight = np.rint(unit * np.sqrt(nearest / kth)) if kth > nearest else unit
    nearer = level = 0
    for i in range(count):
        x, row = peek(squared, i), peek(rows, start + i)
        copies, label, weight = peek(ballot.counts, row), peek(ballot.labels, row), unit
        if x < kth:
            if ballot.weighted and x > nearest:  # rows at distance zero take the whole vote
                weight = np.rint(unit * np.sqrt(nearest / x))
            nearer += copies
            poke(tally, label, peek(tally, label) + weight * copies)
        elif x == kth:
            level += copies
            poke(tally, classes + label, peek(tally, classes + label) + copies)

    # Scaled by the number of rows at the k-th distance, uniform votes stay whole, so ties are seen exactly.
    total, best, winner, tied = 0.0, -1.0, 0, False
    for label in range(classes):
        votes = tally[label] * max(level, 1) + tally[classes + label] * (ballot.k - nearer) * last_weight
        tally[label] = votes
        total += votes
        tied = votes == best or (tied and votes < best)
        if votes > best:
            best, winner = votes, label
    if tied:
        closest = np.inf
        for i in range(count):
            x, label = peek(squared, i), peek(ballot.labels, peek(rows, start + i))
            if x == NEARER:
                return UNDECIDED
            if tally[label] == best and wins_tie(label, x, winner, closest, ballot.class_sizes):
                closest, winner = x, label
    for label in range(classes):
        tally[label] /= total
    return winner


@inline
def record(results: VoteResults, query: int, winner: int, tally: np.ndarray) -> None:
    results.winners[query], results.confidences[query] = winner, tally[winner]
    if len(results.shares):
        for label in range(results.shares.shape[1]):
            results.shares[query, label] = tally[label]


@kernel
def vote_candidates(
    ballot: Ballot,
    wider: Ballot,
    starts: np.ndarray,
    sizes: np.ndarray,
    rows: np.ndarray,
    squared: np.ndarray,
    tally: np.ndarray,
    results: VoteResults,
    first: int,
) -> None:
    """Vote for the queries from `first` on, each from a list that holds all of its voters.

    If the wider ballot has more neighbours, the confidence is graded, so that even unanimous votes are ranked. It
    blends the winner's share of both votes with how much nearer its nearest row is than any other class's.
    """
    for i in range(len(starts)):
        start, size, mine = starts[i], sizes[i], squared[starts[i] :]
        kth = kth_distance(mine, rows, start, size, ballot.counts, ballot.k)
        winner = vote(ballot, mine, rows, start, size, kth, tally)
        record(results, first + i, winner, tally)
        if wider.k > ballot.k:
            share, own = tally[winner], kth
            other = kth = kth_distance(mine, rows, start, size, ballot.counts, wider.k)
            vote(wider, mine, rows, start, size, kth, tally)
            for j in range(size):
                x, same = peek(mine, j), peek(ballot.labels, peek(rows, start + j)) == winner
                own, other = min(own, x if same else np.inf), min(other, np.inf if same else x)
            lead = 1 / (1 + np.sqrt(own / other)) if own != other else 0.5
            results.confidences[first + i] = (share + tally[winner] + _LEAD_WEIGHT * lead) / (2 + _LEAD_WEIGHT)
