"""What rows are worth as evidence when they share their luck, as those of one customer or one day do.

The share of failures is over rows, so large units weigh more, and its variance is measured between units. The rows then
count for as many independent ones as would have that variance, and for fewer still if there are few units to measure it
on (Korn and Graubard, 1998).
"""

from typing import Any

import numpy as np

from surecut.promise.evidence.binomial import RISK
from surecut.runtime.batches import batch_rows, batches

FEWEST_DEGREES = 3  # of freedom; with fewer, Student's t would rule out nearly every promise
TELLING_FAILURES = 10  # with fewer, how they bunch says little, and the bunching of all errors stands in


class Clustering:
    """`members` is a sparse matrix of how many rows of each kind each unit has. Units of one row may be left out."""

    def __init__(self, members: Any, kinds: np.ndarray, wrong: np.ndarray, presumed: float, spill: float = 1) -> None:
        """`kinds` counts all the rows of each kind. `presumed` is a unit's correlation if errors are too few.

        `spill` widens the part of the variance that the units add.
        """
        self._members, self._kinds, self._spill = members, kinds, spill
        self._correlation = presumed
        if kinds @ wrong >= TELLING_FAILURES:
            effect, size = self._measured(np.ones((1, len(kinds)), bool), wrong[np.newaxis])
            self._correlation = float(np.clip((effect[0] - 1) / max(size[0] - 1, 1e-9), 0, 1))

    def worth(self, counted: np.ndarray, failed: np.ndarray) -> np.ndarray:
        """For each rule; the arguments say which kinds of row it counts, and which of them fail."""
        from scipy.special import ndtri, stdtrit

        rows, failures = counted @ self._kinds, failed @ self._kinds
        effect, size = self._measured(counted, failed)
        doubt = TELLING_FAILURES / (TELLING_FAILURES + failures / effect.clip(min=1))
        effect = 1 + self._spill * np.maximum(effect - 1, (size - 1) * self._correlation * doubt)
        few_units = (stdtrit(np.maximum(rows / size - 1, FEWEST_DEGREES), RISK) / ndtri(RISK)) ** 2
        return rows / np.where(size > 1, effect * few_units, 1)

    def _measured(self, counted: np.ndarray, failed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The variance over that of independent rows, and the size of a row's unit on average."""
        rows, failures = np.maximum(counted @ self._kinds, 1), failed @ self._kinds
        share, scatter, squares = failures / rows, np.empty(len(rows)), np.empty(len(rows))
        for part in batches(len(rows), batch_rows(self._members.shape[0])):
            sizes, faults = self._members @ counted[part].T, self._members @ failed[part].T
            lone, lone_faults = rows[part] - sizes.sum(axis=0), failures[part] - faults.sum(axis=0)
            of_lone = lone_faults * (1 - share[part]) ** 2 + (lone - lone_faults) * share[part] ** 2
            scatter[part] = ((faults - sizes * share[part]) ** 2).sum(axis=0) + of_lone
            squares[part] = (sizes**2).sum(axis=0) + lone
        size = squares / rows
        unbiased = scatter / np.maximum(1 - size / rows, 0.5)
        return np.minimum(unbiased / np.maximum(rows * share * (1 - share), 1e-12), size), size
