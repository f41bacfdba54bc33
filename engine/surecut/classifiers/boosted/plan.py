"""How many trees to grow, and how large. Limits follow estimated time, never the clock, so a seed repeats exactly."""

from dataclasses import dataclass, replace

import numpy as np

from surecut.classifiers.base import Training
from surecut.classifiers.boosted.forest import output_count
from surecut.classifiers.trial import LARGE_TABLE, Trial, cells_a_row

MOST_SPARSE_COLUMNS = 1_000
MOST_COLUMNS_A_TREE = 200  # of a dense table
FEWEST_ROUNDS, MOST_ROUNDS = 40, 600
FEWEST_ROWS = 20_000
PATIENT_ROWS = 500_000  # past this many, the final allowance grows
MOST_CELLS = 40_000_000  # LightGBM needs a copy of the rows that it learns from

# Seconds of one core: the allowances, then what a tree costs.
TRIAL_SECONDS, FINAL_SECONDS = 6.0, 16.0
ROW_SECONDS, CELL_SECONDS, LEAF_COLUMN_SECONDS = 5e-8, 1.5e-9, 3e-7


def rows_in_memory(training: Training) -> int:
    return max(FEWEST_ROWS, int(MOST_CELLS / cells_a_row(training.features)))


@dataclass(frozen=True)
class BoostingPlan:
    rounds: int
    rate: float
    leaves: int
    bins: int  # the most places at which a number can be cut
    random_cuts: bool = False  # cutting at random values gives smoother boundaries than cutting at the best ones

    @classmethod
    def for_trial(cls, trial: Trial, random_cuts: bool = False) -> "BoostingPlan":
        """The most rounds that the folds can afford, with longer steps when they are few."""
        fine = len(trial) >= LARGE_TABLE and len(trial.training.features.levels) <= 50 and not random_cuts
        plan = cls(1, 1, 31 if random_cuts else 24, 255 if fine else 63, random_cuts)
        rounds = int(np.clip(TRIAL_SECONDS / plan.trial_seconds(trial), FEWEST_ROUNDS, MOST_ROUNDS))
        return replace(
            plan, rounds=rounds, rate=round(float(np.clip(20 / rounds, 0.1 if random_cuts else 0.08, 0.3)), 2)
        )

    def seconds(self, training: Training, rows: float) -> float:
        width = len(training.features.levels)
        width = min(width, MOST_SPARSE_COLUMNS if training.features.is_sparse else MOST_COLUMNS_A_TREE)
        cells = min(cells_a_row(training.features), width)
        tree = rows * (ROW_SECONDS + cells * CELL_SECONDS) + self.leaves * width * LEAF_COLUMN_SECONDS
        return tree * self.rounds * output_count(len(training.classes))

    def trial_seconds(self, trial: Trial) -> float:
        return trial.fold_count * self.seconds(trial.training, len(trial) * (1 - 1 / trial.fold_count))

    def affordable_rows(self, training: Training) -> int:
        allowance = FINAL_SECONDS * max(1.0, len(training) / PATIENT_ROWS) ** 0.5
        in_time = int(len(training) * allowance / self.seconds(training, len(training)))
        return min(max(FEWEST_ROWS, in_time), rows_in_memory(training))

    def scaled_up(self, trial: Trial, training: Training) -> "BoostingPlan":
        """More rows bear more trees, and many more bear larger ones."""
        growth = min(len(training), self.affordable_rows(training)) / len(trial)
        return replace(self, rounds=round(self.rounds * 1.2), leaves=round(self.leaves * np.clip(growth, 1, 16) ** 0.5))
