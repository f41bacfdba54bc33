"""Growing trees with LightGBM.

Every booster has one thread, and boosters run side by side. OpenMP's threads spin while they wait for each other,
which makes a fit many times slower when the computer has other work; one thread also gives the same trees anywhere.
"""

from dataclasses import dataclass, replace
from operator import methodcaller
from typing import Any

import numpy as np

from surecut.classifiers.base import Training
from surecut.classifiers.boosted.forest import Forest, output_count
from surecut.classifiers.boosted.plan import MOST_COLUMNS_A_TREE, MOST_SPARSE_COLUMNS, BoostingPlan
from surecut.classifiers.trial import Trial, thinned
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.threads import in_background, side_by_side

QUIET = {"verbosity": -1, "num_threads": 1}
ROUNDS_A_LOOK = 10
SAMPLE_CELLS = 2_000_000
LEAST_CHANCE = 1e-15


@dataclass(frozen=True)
class TriedPlan:
    plan: BoostingPlan  # with the best number of rounds
    scores: np.ndarray  # the log chances of each trial row, out of fold
    gains: np.ndarray  # (folds, Features columns): the training loss that each removed


def grow(training: Training, plan: BoostingPlan, most_rows: int, seed: int, job: Job) -> tuple[Forest, int]:
    """Also gives the number of rows it learned from. LightGBM cannot be interrupted, so call it in the background."""
    weights = None
    if len(training) > most_rows:
        kept, weights = thinned(training.labels, most_rows, seed)
        training, weights = training.take(kept), weights / weights.mean()
    parameters = _parameters(training, plan, seed)
    columns = _useful_columns(training)
    booster = _lightgbm().Booster(parameters, _dataset(training, columns, parameters, weight=weights))
    for _ in range(plan.rounds):
        job.check()
        booster.update()
    text = booster.model_to_string()
    return Forest.from_text(text, columns, _typical(training, columns), len(training.classes)), len(training)


def try_plan(trial: Trial, plan: BoostingPlan, seed: int, job: Job, status: str) -> TriedPlan:
    """Grow on every fold in step, until the loss out of fold stops falling."""
    in_background(_lightgbm, job)
    folds = side_by_side(lambda fold: _Fold(trial, fold, plan, seed), trial.folds, job)
    fair = trial.fair_rows()
    best_loss, best_rounds, best_scores = np.inf, 0, np.empty((0, 0))
    rounds = 0
    while rounds < plan.rounds:
        job.report(status)
        step = min(ROUNDS_A_LOOK, plan.rounds - rounds)
        rounds += step
        scores = np.empty((len(trial), len(trial.training.classes)))
        side_by_side(methodcaller("advance", step, scores, job), folds, job)
        loss = -scores[fair, trial.training.labels[fair]].sum() / max(len(fair), 1)
        if loss < best_loss * (1 - 4e-4) - 1e-5:
            best_loss, best_rounds, best_scores = loss, rounds, scores
        if job.finishing_early or rounds - best_rounds >= max(2 * ROUNDS_A_LOOK, best_rounds // 5):
            break
    return TriedPlan(replace(plan, rounds=best_rounds), best_scores, np.array([f.gains(best_rounds) for f in folds]))


class _Fold:
    """Trees that choose even their columns and bins without the rows that they answer."""

    def __init__(self, trial: Trial, fold: int, plan: BoostingPlan, seed: int) -> None:
        learn, self._asked = trial.split(fold)
        training = trial.training.take(learn)
        self._columns, self._width = _useful_columns(training), len(training.features.levels)
        parameters = _parameters(training, plan, seed + fold)
        learned = _dataset(training, self._columns, parameters)
        asked = _dataset(trial.training.take(self._asked), self._columns, parameters, reference=learned)
        self._booster = _lightgbm().Booster(parameters, learned).add_valid(asked, "fold")

    def advance(self, rounds: int, scores: np.ndarray, job: Job) -> None:
        """Add some rounds, and put the log chances of its rows in their places in `scores`."""

        def keep(found: np.ndarray, _: Any) -> list[Any]:
            chances = found if found.ndim == 2 else np.column_stack([1 - found, found])
            scores[self._asked] = np.log(np.maximum(chances, LEAST_CHANCE))
            return []

        _lightgbm().Dataset(np.zeros((1, 1)), params=QUIET).construct()  # each thread has its own log level
        for _ in range(rounds):
            job.check()
            self._booster.update()
        self._booster.eval_valid(keep)

    def gains(self, rounds: int) -> np.ndarray:
        return np.bincount(self._columns, self._booster.feature_importance("gain", rounds), self._width)


def _lightgbm() -> Any:
    """Imported late, as it takes a second."""
    try:
        import lightgbm
    except OSError as error:
        raise SurecutError(
            "Boosted trees, which Auto also uses, need the OpenMP library. Install libgomp1 (Debian, Ubuntu), "
            f"libgomp (Fedora) or libomp (macOS, with Homebrew), or choose another algorithm. The system said: {error}"
        ) from error
    return lightgbm


def _parameters(training: Training, plan: BoostingPlan, seed: int) -> dict[str, Any]:
    outputs = output_count(len(training.classes))
    width = len(training.features.levels)
    column_share = 0.7 if training.features.is_sparse else min(0.7, MOST_COLUMNS_A_TREE / width)
    return QUIET | {
        "objective": "binary" if outputs == 1 else "multiclass",
        "num_class": outputs,
        "metric": "none",
        "learning_rate": plan.rate,
        "num_leaves": plan.leaves,
        "extra_trees": plan.random_cuts,
        "feature_fraction": column_share if width > 6 else 1.0,
        "feature_fraction_bynode": 1.0 if plan.random_cuts or width <= 3 else 0.5,
        "min_data_in_leaf": int(np.clip(len(training) // 20, 1, 5)),
        "min_data_in_bin": 1 if len(training) < 1_000 else 3,
        "min_data_per_group": int(np.clip(len(training) // 50, 1, 100)),
        "cat_smooth": int(np.clip(len(training) // 50, 1, 20)),
        # Without these two, one row of a rare class can throw a leaf's value off by thousands.
        "lambda_l2": 0.3,
        "max_delta_step": 4,
        "max_bin": plan.bins,
        "bin_construct_sample_cnt": int(np.clip(SAMPLE_CELLS // width, 10_000, 200_000)),
        "feature_pre_filter": False,
        "force_col_wise": True,
        "deterministic": True,
        "seed": seed % 2**30,
    }


def _dataset(training: Training, columns: np.ndarray, parameters: dict[str, Any], **more: Any) -> Any:
    features = training.features
    values = features.values()
    if features.is_sparse:
        from scipy.sparse import csr_matrix

        values = csr_matrix(values[:, columns])
    categories = np.flatnonzero(features.levels[columns]).tolist()
    data = _lightgbm().Dataset(values, training.labels, categorical_feature=categories, params=parameters, **more)
    return data.construct()


def _useful_columns(training: Training) -> np.ndarray:
    """All columns, or the sparse ones whose presence says most about the label, by chi-squared."""
    width = len(training.features.levels)
    if not training.features.is_sparse or width <= MOST_SPARSE_COLUMNS:
        return np.arange(width)
    values = training.features.values()
    class_count = len(training.classes)
    pairs = values.indices * np.int64(class_count) + np.repeat(training.labels, np.diff(values.indptr))
    pairs, observed = np.unique(pairs, return_counts=True)
    column, label = np.divmod(pairs, class_count)
    totals = np.bincount(column, observed, width)
    expected = totals[column] * np.bincount(training.labels)[label] / len(training)
    chi_squared = np.bincount(column, observed**2 / expected, width) - totals
    return np.sort(np.argsort(-chi_squared * (totals >= 3), kind="stable")[:MOST_SPARSE_COLUMNS])


def _typical(training: Training, columns: np.ndarray) -> np.ndarray:
    """The median of each number and the commonest code of each category, from a spread of rows."""
    features, typical = training.features, np.zeros(len(columns))
    if not features.is_sparse:
        for column, values in enumerate(features.take(slice(None, None, len(features) // 2_000 + 1)).values().T):
            known = np.sort(values[values >= 0] if features.levels[column] else values[~np.isnan(values)])
            if len(known):
                is_category = features.levels[column]
                typical[column] = np.bincount(known.astype(int)).argmax() if is_category else known[len(known) // 2]
    return typical
