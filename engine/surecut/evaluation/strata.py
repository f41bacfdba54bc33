"""Holding rows out where some are related.

New rows may be strangers to the training rows, or may repeat them as the table's own rows do, and nothing in the table
tells which. So both are checked: whole groups that training never meets, with copies counted once; and a plain share of
the rows. A promise that passes on both holds for any mix of the two.
"""

from dataclasses import dataclass

import numpy as np

from surecut.evaluation.splits import SeedStream, Units, calibration_draw, random_shares

# Of the groups that go on from the past into a tested window, this share is not learned from, to stand for newcomers.
NEWCOMERS = 1 / 3
# A group with more copies adds little evidence, and the final model would be much the worse for never meeting it.
MOST_COPIES_LOCKED = 50
# Copies were made on purpose if they move this share of the rows between classes, while the largest has hardly any.
OVERSAMPLING_SHIFT, HARDLY_ANY = 0.03, 0.02


@dataclass(frozen=True)
class Strata:
    """Rising positions."""

    training: np.ndarray
    unrelated: np.ndarray  # to any training row, and without copies
    plain: np.ndarray | None  # None where no row is related


def strata_of(units: Units, copies: np.ndarray | None, held: np.ndarray, drawn: np.ndarray | None) -> Strata:
    """`held` marks whole groups, and `drawn` a like share of single rows. A row without relatives serves both."""
    unrelated = np.flatnonzero(held if copies is None else held & ~copies)
    if drawn is None or not units.are_groups:
        return Strata(np.flatnonzero(~held), unrelated, None)
    plain = np.where(units.has_relatives, drawn, held)
    return Strata(np.flatnonzero(~held & ~plain), unrelated, np.flatnonzero(plain))


def forward_strata(units: Units, copies: np.ndarray | None, past: np.ndarray, window: np.ndarray, seed: int) -> Strata:
    if not units.are_groups:
        return Strata(np.flatnonzero(past), np.flatnonzero(window), None)
    shares = random_shares(units.count, seed, SeedStream.NEWCOMERS)
    goes_on = units.any_of(window) & units.any_of(past)
    # At least one group stays on each side.
    is_newcomer = goes_on & (shares <= max(NEWCOMERS, shares[goes_on].min(initial=1))) & ~_many_copies(units, copies)
    is_newcomer[np.where(units.any_of(past), shares, -1).argmax()] = False
    training = past & ~is_newcomer[units.of_row]
    unrelated = window & ~units.any_of(training)[units.of_row]
    if copies is not None and (unrelated & ~copies).any():
        unrelated &= ~copies
    return Strata(
        np.flatnonzero(training), np.flatnonzero(unrelated if unrelated.any() else window), np.flatnonzero(window)
    )


def locked_strata(units: Units, copies: np.ndarray | None, share: float, seed: int) -> Strata:
    """The choice never looks at a label."""
    held = calibration_draw(units, share, seed)
    if not units.are_groups:
        return strata_of(units, copies, held, None)
    if (lighter := held & ~_many_copies(units, copies)[units.of_row]).any():
        held = lighter
    return strata_of(units, copies, held, random_shares(units.rows, seed, SeedStream.PLAIN) < share)


def plain_folds(units: Units, folds: int, seed: int) -> np.ndarray:
    return (random_shares(units.rows, seed, SeedStream.PLAIN) * folds).astype(np.int32)


def oversampled_copies(groups: np.ndarray | None, copies: np.ndarray | None, labels: np.ndarray) -> np.ndarray:
    """The positions of copies that would mislead a learner about the mix of classes.

    Heaps stay, and so do copies among rows that disagree on the label: there, how often a row occurs is knowledge.
    """
    none = np.empty(0, np.int64)
    if copies is None or copies.all() or copies[labels == np.bincount(labels[~copies]).argmax()].mean() > HARDLY_ANY:
        return none
    units = Units(len(labels), groups)
    disagrees = units.any_of(labels != labels[units.first_rows][units.of_row])
    surplus = copies & ~(disagrees | _many_copies(units, copies))[units.of_row]
    before, after = (np.bincount(each, minlength=labels.max() + 1) / len(each) for each in (labels, labels[~surplus]))
    return np.flatnonzero(surplus) if np.abs(before - after).sum() / 2 >= OVERSAMPLING_SHIFT else none


def _many_copies(units: Units, copies: np.ndarray | None) -> np.ndarray:
    """For each group, whether it is a heap of copies."""
    if copies is None:
        return np.zeros(units.count, bool)
    repeated = np.bincount(units.of_row, copies, units.count)
    return repeated > np.maximum(MOST_COPIES_LOCKED, 2 * (np.bincount(units.of_row) - repeated))
