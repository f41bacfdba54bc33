"""Words as a voter: a linear support vector machine and naive Bayes, on the n-grams of the text columns."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from surecut.classifiers.aurc import aurc
from surecut.classifiers.auto.voter import Attempt, Voter
from surecut.classifiers.base import Training
from surecut.classifiers.trial import Trial, sample_of
from surecut.kernels.text import descend
from surecut.preprocessing.ngrams import Ngrams, ngrams_a_row
from surecut.runtime.batches import batch_rows, batches
from surecut.runtime.jobs import Job
from surecut.runtime.state import State, checked, checked_array
from surecut.runtime.threads import side_by_side
from surecut.table.features import Features, Matrix

COSTS = 0.7, 2.5  # the machine's C: the first suits noisy labels, and the second clean ones
PASSES = 6
INTERCEPT = 0.6  # the constant column; a larger one would slow the descent
SMOOTHING = 0.02
MOST_COEFFICIENTS, MOST_CELLS, MOST_DUALS = 8_000_000, 60_000_000, 40_000_000
STEP_WORK = 100_000_000  # multiplications between checks for Cancel
LARGEST = 1e6


@dataclass(frozen=True)
class Words(Voter):
    """Its signals are the machine's scores, the log likelihoods below the best, and how much of the text it knows.

    Naive Bayes is the less accurate, but it is sure of other rows than the machine is. The last favours no class.
    """

    ngrams: Ngrams
    coefficients: np.ndarray  # float32 (n-grams, classes)
    intercepts: np.ndarray
    log_rates: np.ndarray  # float32 (n-grams, classes): the share that each n-gram has of each class's text
    learned_rows: int = 0

    name, title = "words", "Words and spellings"
    usual_weights = (3.0, 0.3, 0.0)
    weak_claims = (-0.2, 0.0, 0.0)
    reads_text = True

    @classmethod
    def suits(cls, training: Training, trial: Trial) -> bool:
        return bool(training.features.texts)

    @classmethod
    def attempt(cls, training: Training, trial: Trial, seed: int, job: Job, status: str) -> Attempt:
        """The cost is chosen on one fold, so that the first curve comes soon."""
        learn, ask = map(trial.training.take, trial.split(0))

        def aurc_with(cost: float) -> float:
            scores = cls.fit(learn, job, seed=seed, cost=cost).signals(ask.features, job)[0]
            return aurc(np.diff(np.sort(scores)[:, -2:])[:, 0], scores.argmax(axis=1) != ask.labels)

        cost = COSTS[int(np.argmin(side_by_side(aurc_with, COSTS, job)))]
        return cls.cross_validated(lambda _: partial(cls.fit, seed=seed, cost=cost), trial, job)

    @classmethod
    def fit(cls, training: Training, job: Job, *, seed: int, cost: float = COSTS[0]) -> Self:
        classes = len(training.classes)
        most_rows = min(batch_rows(ngrams_a_row(training.features), MOST_CELLS), MOST_DUALS // classes)
        training = sample_of(training, most_rows, seed)
        ngrams = Ngrams.fit(training.features, job, MOST_COEFFICIENTS // classes)
        rows = ngrams.transform(training.features, job)
        coefficients, intercepts = one_against_rest(rows, training.labels, classes, cost, seed, job)
        return cls(ngrams, coefficients, intercepts, _log_rates(rows, training.labels, classes), len(training))

    def signals(self, features: Features, job: Job) -> np.ndarray:
        scores = np.empty((3, len(features), len(self.intercepts)))
        for part in batches(len(features), batch_rows(ngrams_a_row(features))):
            rows = self.ngrams.transform(features.take(part), job)
            scores[0, part] = rows @ self.coefficients + self.intercepts
            likelihoods = rows @ self.log_rates
            scores[1, part] = likelihoods - likelihoods.max(axis=1, keepdims=True)
            rows.data **= 2
            scores[2, part] = rows @ np.ones((rows.shape[1], 1), np.float32)
        return scores

    def state(self) -> State:
        arrays = {"coefficients": self.coefficients, "intercepts": self.intercepts, "log_rates": self.log_rates}
        return {"ngrams": self.ngrams.state(), **arrays}

    @classmethod
    def restore(cls, state: State, levels: np.ndarray, classes: tuple[str, ...], training_rows: int) -> Self:
        ngrams, sane = Ngrams.restore(checked(state, "ngrams", dict)), (-LARGEST, LARGEST)
        return cls(
            ngrams,
            checked_array(state, "coefficients", np.float32, (ngrams.width, len(classes)), within=sane),
            checked_array(state, "intercepts", np.float32, (len(classes),), within=sane),
            checked_array(state, "log_rates", np.float32, (ngrams.width, len(classes)), within=sane),
        )


def _log_rates(rows: Matrix, labels: np.ndarray, classes: int) -> np.ndarray:
    from scipy.sparse import csr_array

    members = csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))), (classes, len(labels)))
    sums = (members @ rows).T.toarray(order="C") + np.float32(SMOOTHING)
    return np.log(sums / sums.sum(axis=0, dtype=np.float64).astype(np.float32))


def one_against_rest(
    rows: Matrix, labels: np.ndarray, classes: int, cost: float, seed: int, job: Job
) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients and the intercepts."""
    from scipy.sparse import csr_array, hstack

    rows = hstack([rows, csr_array(np.full((len(labels), 1), INTERCEPT, np.float32))], format="csr")
    cells = rows.data, rows.indices.astype(np.int32, copy=False), rows.indptr.astype(np.int64), labels.astype(np.int32)
    duals, weights = np.zeros((len(labels), classes), np.float32), np.zeros((rows.shape[1], classes), np.float32)
    room, random = (np.empty(classes, np.float32), np.empty(classes, np.int32)), np.random.default_rng(seed)
    for _ in range(PASSES):
        order = random.permutation(len(labels))
        for part in batches(len(order), batch_rows(rows.nnz / len(order) * max(classes, 16), STEP_WORK), job):
            descend(*cells, order[part], 1 / (2 * cost), duals, weights, *room)
    return weights[:-1], weights[-1] * np.float32(INTERCEPT)
