"""Learning how much to trust each voter.

A class's score is a weighted sum of the voters' signals and of the log of the class's share of the rows, and the
softmax of the scores gives the chances. The weights are those under which the true labels are likeliest, out of
fold. None is negative, and a light pull towards an even blend steadies them on small tables.
"""

from dataclasses import dataclass

import numpy as np

from surecut.classifiers.chances import log_chances
from surecut.runtime.jobs import Job

PULL = 0.5
LEAST_CHANCE = 1e-4  # added to each row's chance, so that a few wrong labels cannot steer the weights
LARGEST_WEIGHT = 100.0


@dataclass(frozen=True)
class Blend:
    weights: dict[str, np.ndarray]  # of each voter's signals
    prior_weight: float = 0.0

    def parts(self, signals: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """What each voter adds to the scores. Plain sums, as a matrix product rounds a row by its place."""
        return {name: (weights[:, None, None] * signals[name]).sum(axis=0) for name, weights in self.weights.items()}

    def logs(self, signals: dict[str, np.ndarray], log_prior: np.ndarray) -> np.ndarray:
        return log_chances(sum(self.parts(signals).values(), self.prior_weight * log_prior))

    def shares(self, signals: dict[str, np.ndarray]) -> dict[str, float]:
        """How much of the scores' spread is due to each voter."""
        spreads = {name: float(_spreads(part[np.newaxis])[0]) for name, part in self.parts(signals).items()}
        return {name: spread / sum(spreads.values()) for name, spread in spreads.items()}

    @classmethod
    def even(cls, blends: list["Blend"]) -> "Blend":
        weights = {name: each / len(blends) for blend in blends for name, each in blend.weights.items()}
        return cls(weights, sum(blend.prior_weight for blend in blends) / len(blends))

    def improved(self, signals: dict[str, np.ndarray], labels: np.ndarray, log_prior: np.ndarray, job: Job) -> "Blend":
        """The best weights, pulled towards these. Call it in the background: SciPy is slow to import."""
        from scipy.optimize import minimize

        if not len(labels):
            return self
        stack = np.concatenate([signals[name] for name in self.weights])
        units = np.append(np.maximum(_spreads(stack), 0.01), 1)
        stack = np.concatenate([stack, np.broadcast_to(log_prior, stack[:1].shape)]) / units[:, None, None]
        stack = np.ascontiguousarray(stack.transpose(0, 2, 1))  # sums over a few classes are slow on the last axis
        start = np.concatenate([*self.weights.values(), [self.prior_weight]]) * units
        rows = np.arange(len(labels))
        of_truth = stack[:, labels, rows]

        def loss_and_slope(weights: np.ndarray) -> tuple[float, np.ndarray]:
            job.check()
            chances = np.exp(log_chances(np.einsum("s,scr->cr", weights, stack).T).T)
            truth = chances[labels, rows]
            trust, away = truth / (truth + LEAST_CHANCE), weights - start
            loss = PULL * (away**2).sum() / 2 - np.log(truth + LEAST_CHANCE).sum()
            slope = PULL * away + np.einsum("scr,cr->s", stack, chances * trust) - (of_truth * trust).sum(axis=1)
            return loss, slope

        bounds = [*((0, LARGEST_WEIGHT * unit) for unit in units[:-1]), (-2, 2)]
        best = minimize(loss_and_slope, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-6})
        *found, [prior_weight] = np.split(best.x / units, np.cumsum([len(each) for each in self.weights.values()]))
        return Blend(dict(zip(self.weights, found, strict=True)), float(prior_weight))


def best_blend(
    alone: list[Blend],
    signals: dict[str, np.ndarray],
    labels: np.ndarray,
    log_prior: np.ndarray,
    least: float,
    job: Job,
) -> Blend:
    """Of voters that have each been weighted `alone`, without those whose share is below the `least`."""
    blend = Blend.even(alone).improved(signals, labels, log_prior, job)
    shares = blend.shares(signals)
    useful = [each for each, share in zip(alone, shares.values(), strict=True) if share >= least]
    return blend if len(useful) == len(alone) else Blend.even(useful).improved(signals, labels, log_prior, job)


def _spreads(signals: np.ndarray) -> np.ndarray:
    """How far each signal usually sets a row's classes apart."""
    return np.sqrt(signals.var(axis=2).sum(axis=1) / max(signals.shape[1], 1)) + 1e-12
