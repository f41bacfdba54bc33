"""One radius for all rows, chosen without labels where the clusters around training rows grow fastest.

Growth is the factor by which a step multiplies their size, in geometric mean. Counted in rows instead, it would be
fastest where a ball already holds a third of the table, and every answer would be the largest class.
"""

import math

import numpy as np

from surecut.classifiers.catalog.davi import LARGEST_RADIUS
from surecut.data.features import Features
from surecut.data.scaling import moments
from surecut.jobs import Job
from surecut.search.radius import RadiusIndex
from surecut.search.sorting import evenly_spaced

STEPS, NEAR_STEPS = 25, 3
FIRST_REACH = 1.5  # mean column deviations
TRIAL_ROWS = 256
MANY_ROWS = 10_000
COARSE_GROWTH = 100  # a first step that multiplies the clusters by more has passed over the radius
MOST_GRIDS = 40


def choose_radius(index: RadiusIndex, order: np.ndarray, job: Job) -> float:
    """`order` is the canonical order of the index's rows."""
    step = FIRST_REACH * float(moments(Features.of_numbers(index.rows), job).deviations.mean()) / STEPS
    if not step:
        return 0.0
    trials = order[evenly_spaced(len(order), TRIAL_ROWS)]
    for _ in range(MOST_GRIDS):
        sizes, growth = _try_grid(index, trials, step, job)
        best = 1 + int(growth.argmax())
        radius = min(best * step, LARGEST_RADIUS)
        if best == STEPS or (not growth.any() and sizes.min(axis=0)[-1] < len(order)):
            step *= 2
        elif best == 1 and growth[0] > math.log(COARSE_GROWTH):
            step /= 5
        else:
            break
    return radius


def _try_grid(index: RadiusIndex, trials: np.ndarray, step: float, job: Job) -> tuple[np.ndarray, np.ndarray]:
    """The sizes and the growth at each step. The far steps are the dear ones, and are skipped if none could win."""
    steps, last_log = NEAR_STEPS if len(index.rows) > MANY_ROWS else STEPS, None
    while True:
        sizes = index.sizes_by_step(trials, step, steps, job)
        logs = np.log(sizes).mean(axis=0)
        growth = np.diff(logs).round(9)
        # A few near-duplicates must not pick a radius that leaves most rows alone, and so rejected.
        growth[np.mean(sizes[:, 1:] > 1, axis=0) < 0.5] = 0
        if steps == STEPS:
            return sizes, growth
        is_dense = sizes[:, -1].mean() > MANY_ROWS / 100
        if is_dense:
            last_log = last_log or np.log(index.sizes(trials, float(np.square(step * STEPS)), job)).mean()
            if growth.max() > last_log - logs[-1] + 1e-6:
                return sizes, growth
        steps = 2 * steps if is_dense and 4 * steps <= STEPS else STEPS
