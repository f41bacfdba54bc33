"""One radius for all rows, chosen without labels where the clusters around training rows grow fastest.

Growth is the factor by which a step multiplies their size, in geometric mean. Counted in rows instead, it would be
fastest where a ball already holds a third of the table, and every answer would be the largest class.
"""

import math

import numpy as np

from surecut.classifiers.davi.entry import LARGEST_RADIUS
from surecut.preprocessing.scaling import moments
from surecut.runtime.jobs import Job
from surecut.search.sort.order import evenly_spaced
from surecut.search.tree.radius import RadiusIndex
from surecut.table.features import Features

STEPS = 25
STAGES = (3, 6, 12, STEPS)  # of a crowded grid
FIRST_REACH = 1.5  # mean column deviations
# With fewer trial rows the radius jumps about from split to split, unless each has a crowd within the near steps.
TRIAL_ROWS, CROWDED_TRIAL_ROWS, CROWD = 1024, 256, 100
COARSE_GROWTH = 100  # a first step that multiplies the clusters by more has passed over the radius
MOST_GRIDS = 40


def choose_radius(index: RadiusIndex, order: np.ndarray, job: Job) -> float:
    """`order` is the canonical order of the index's rows."""
    step = FIRST_REACH * float(moments(Features.of_numbers(index.rows), job).deviations.mean()) / STEPS
    if not step:
        return 0.0
    trials = order[evenly_spaced(len(order), CROWDED_TRIAL_ROWS)]
    crowded = len(order) > TRIAL_ROWS and index.sizes_by_step(trials, step, STAGES[0], job)[:, -1].mean() > CROWD
    if not crowded:
        trials = order[evenly_spaced(len(order), TRIAL_ROWS)]
    for _ in range(MOST_GRIDS):
        sizes, growth = _try_grid(index, trials, step, crowded, job)
        best = 1 + int(growth.argmax())
        radius = min(best * step, LARGEST_RADIUS)
        if best == STEPS or (not growth.any() and sizes.min(axis=0)[-1] < len(order)):
            step *= 2
        elif best == 1 and growth[0] > math.log(COARSE_GROWTH):
            step /= 5
        else:
            break
    return radius


def _try_grid(
    index: RadiusIndex, trials: np.ndarray, step: float, staged: bool, job: Job
) -> tuple[np.ndarray, np.ndarray]:
    """The sizes and the growth at each step. In stages, it stops once all the growth that is left could not win."""
    last_bounds = np.full(len(trials), np.square(step * STEPS))
    last_log = np.log(index.sizes(trials, last_bounds, job)).mean() if staged else np.inf
    for steps in STAGES if staged else (STEPS,):
        sizes = index.sizes_by_step(trials, step, steps, job)
        logs = np.log(sizes).mean(axis=0)
        growth = np.diff(logs).round(9)
        # A few near-duplicates must not pick a radius that leaves most rows alone, and so rejected.
        growth[np.mean(sizes[:, 1:] > 1, axis=0) < 0.5] = 0
        if growth.max() > last_log - logs[-1] + 1e-6:
            break
    return sizes, growth
