"""What Auto chose, and how it says so."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from surecut.classifiers.auto.blend import Blend
from surecut.classifiers.auto.neighbours import MOST_SPARSE_CELLS, Neighbours
from surecut.classifiers.auto.registry import VOTERS
from surecut.classifiers.auto.space import TF_IDF, Space
from surecut.classifiers.auto.topic import Topic
from surecut.classifiers.auto.voter import Recipe
from surecut.classifiers.base import Finding, Training
from surecut.preprocessing.ngrams import ngrams_a_row
from surecut.runtime.batches import batch_rows
from surecut.runtime.figures import Fine, Share
from surecut.runtime.jobs import Job

BLEND = "Blend"
WEIGHTINGS = {"mild": 0.25, "strong": 0.5}  # powers of each column's use to the trees


def log_prior_of(training: Training) -> np.ndarray:
    return np.log(np.bincount(training.labels) / len(training))


@dataclass(frozen=True)
class NeighbourChoice:
    scaling: str
    weighting: str = ""
    gains: np.ndarray | None = None  # (folds, columns): each column's use to the trees that did not see each fold
    k: int = 1

    def for_fold(self, fold: int) -> "NeighbourChoice":
        """Weights that had seen a fold's labels would flatter the neighbours there."""
        return self if self.gains is None else replace(self, gains=self.gains[fold : fold + 1])

    @property
    def weights(self) -> np.ndarray | None:
        if self.gains is None or not self.gains.any():
            return None
        gains = self.gains.sum(axis=0)
        return (gains / gains.max()) ** WEIGHTINGS[self.weighting]

    def fit(self, training: Training, job: Job, *, seed: int) -> Neighbours:
        fit_space = partial(Space.fit, scaling=self.scaling, weights=self.weights, job=job)
        return Neighbours.fit(training, job, fit_space=fit_space, k=self.k, seed=seed)

    def words(self) -> str:
        weights = f", {self.weighting} column weights" if self.weighting else ""
        return f"{self.k} neighbour{'s' * (self.k != 1)}, {self.scaling} scaling{weights}"


class SimilarMessages(NeighbourChoice):
    """Evidence that never votes. Rows that vote are saved, and a message could be pieced together from its row."""

    def fit(self, training: Training, job: Job, *, seed: int) -> Neighbours:
        most = batch_rows(ngrams_a_row(training.features), MOST_SPARSE_CELLS)
        return Neighbours.fit(training, job, fit_space=partial(Space.of_words, job=job), k=self.k, seed=seed, most=most)


SIMILAR_MESSAGES = SimilarMessages(TF_IDF, k=7)


@dataclass(frozen=True)
class Choices:
    neighbours: NeighbourChoice  # always fitted, as they are the evidence even when they do not vote
    recipes: dict[str, Recipe]  # of the other voters
    blend: Blend
    shares: dict[str, float] = field(default_factory=dict)  # empty if nothing could be tried
    aurcs: dict[str, float] = field(default_factory=dict)  # by title: each voter that was tried, then the blend
    sample_rows: int = 0  # 0 unless the choices were made on a sample
    finished: bool = True
    topic: Topic | None = None

    def words(self) -> str:
        if not self.shares:
            used = " and ".join(VOTERS[name].title.lower() for name in self.recipes) or self.neighbours.words()
            return f"Auto had too few rows, groups or classes to compare models, so it used {used}."
        ranked = sorted(self.shares, key=lambda name: -self.shares[name])
        *others, last = (f"{VOTERS[name].title.lower()} ({self.shares[name]:.0%})" for name in ranked)
        chosen = f"a blend of {', '.join(others)} and {last}" if others else VOTERS[ranked[0]].title.lower()
        voting = Neighbours.name in self.shares
        use = "The neighbours' vote uses" if voting else "The neighbours do not vote; they did best with"
        sentences = [f"Auto chose {chosen}."]
        if not isinstance(self.neighbours, SimilarMessages):
            sentences.append(f"{use} {self.neighbours.words()}.")
        if self.sample_rows:
            sentences.append(f"It chose on a sample of {self.sample_rows:,} training rows.")
        if not self.finished:
            sentences.append("It was stopped early, and kept the best that it had tried.")
        return " ".join(sentences)

    def findings(self) -> tuple[Finding, ...]:
        shares = {VOTERS[name].title: share for name, share in self.shares.items()} | {BLEND: 1.0}
        rows = tuple((title, Fine(aurc), Share(shares.get(title, 0))) for title, aurc in self.aurcs.items())
        header = ("Model", "AURC on training folds (lower is better)", "Share of the blend")
        return (Finding("What Auto tried", header, rows),) if rows else ()
