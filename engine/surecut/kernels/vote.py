"""From exact distances to votes: the one place that holds the rules for ties.

Rows nearer than the k-th distance have a vote each, and rows at it share what is left. Distance weights are rounded
to whole numbers below 2^53, which add up to the same sum in any order.
"""

from typing import NamedTuple

import numpy as np

from surecut.kernels.jit import helper, kernel
from surecut.kernels.memory import peek, poke

# Stands for the distance of a row that is known to be nearer than the k-th, when nothing more is needed.
NEARER = -1.0
UNDECIDED = -1
# Divisible by 1 to 16, so that weights such as 1/3 are exact and three of them tie with one whole.
_WHOLE = 720720


class Ballot(NamedTuple):
    labels: np.ndarray  # int32 for each training row
    counts: np.ndarray  # int32: how many equal rows it stands for
    class_sizes: np.ndarray  # int64
    k: int
    weighted: bool


class Outcome(NamedTuple):
    winners: np.ndarray  # int32 for each query
    top_shares: np.ndarray  # float64: the winner's share of the vote
    shares: np.ndarray  # float64 [queries, classes], starting at zero; or no rows if they are not wanted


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


@helper
def vote(
    ballot: Ballot,
    squared: np.ndarray,
    rows: np.ndarray,
    start: int,
    count: int,
    kth: float,
    tally: np.ndarray,
    outcome: Outcome,
    query: int,
) -> int:
    """Record and return a query's winner. UNDECIDED if a tied vote needs a distance that is only given as NEARER."""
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
            size, rival = ballot.class_sizes[label], ballot.class_sizes[winner]
            preferred = size > rival or (size == rival and label < winner)
            if tally[label] == best and (x < closest or (x == closest and preferred)):
                closest, winner = x, label
    outcome.winners[query], outcome.top_shares[query] = winner, best / total
    if len(outcome.shares):
        for label in range(classes):
            outcome.shares[query, label] = tally[label] / total
    return winner


@kernel
def vote_candidates(
    ballot: Ballot,
    starts: np.ndarray,
    sizes: np.ndarray,
    rows: np.ndarray,
    squared: np.ndarray,
    tally: np.ndarray,
    outcome: Outcome,
    first: int,
) -> None:
    """Vote for the queries from `first` on, each from a list that holds all of its voters."""
    for i in range(len(starts)):
        mine = squared[starts[i] :]
        kth = kth_distance(mine, rows, starts[i], sizes[i], ballot.counts, ballot.k)
        vote(ballot, mine, rows, starts[i], sizes[i], kth, tally, outcome, first + i)
