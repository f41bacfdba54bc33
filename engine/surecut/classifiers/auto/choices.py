"""What Auto chose, and how it says so."""

from dataclasses import dataclass, field

import numpy as np

from surecut.classifiers.auto.blend import Blend
from surecut.classifiers.auto.linear import Linear
from surecut.classifiers.auto.margins import Margins
from surecut.classifiers.auto.neighbours import Neighbours
from surecut.classifiers.auto.space import Space
from surecut.classifiers.auto.trees import Trees
from surecut.classifiers.auto.voter import Recipe, Voter
from surecut.classifiers.base import Finding, Training
from surecut.jobs import Job

# Saved models hold these names.
NEIGHBOURS, TREES, RANDOM_TREES, SVM, LINEAR = "neighbours", "trees", "random_trees", "svm", "linear"
VOTERS: dict[str, type[Voter]] = {
    NEIGHBOURS: Neighbours,
    TREES: Trees,
    RANDOM_TREES: Trees,
    SVM: Margins,
    LINEAR: Linear,
}
BLEND = "blend"
TITLES = {
    NEIGHBOURS: "Nearest neighbours",
    TREES: "Boosted trees",
    RANDOM_TREES: "Randomised boosted trees",
    SVM: "Support vectors",
    LINEAR: "Linear scores",
    BLEND: "Blend",
}


def log_prior_of(training: Training) -> np.ndarray:
    return np.log(np.bincount(training.labels) / len(training))


@dataclass(frozen=True)
class NeighbourChoice:
    scaling: str
    weighting: str = ""
    weights: np.ndarray | None = None
    k: int = 1

    def space(self, training: Training, job: Job) -> Space:
        return Space.fit(training.features, self.scaling, self.weights, job)

    def fit(self, training: Training, job: Job, *, seed: int) -> Neighbours:
        return Neighbours.fit(training, job, space=self.space(training, job), k=self.k, seed=seed)

    def words(self) -> str:
        weights = f", {self.weighting} column weights" if self.weighting else ""
        return f"{self.k} neighbour{'s' * (self.k != 1)}, {self.scaling} scaling{weights}"


@dataclass(frozen=True)
class Choices:
    neighbours: NeighbourChoice  # always fitted, as they are the evidence even when they do not vote
    recipes: dict[str, Recipe]  # of the other voters
    blend: Blend
    shares: dict[str, float] = field(default_factory=dict)  # empty if nothing could be tried
    aurcs: dict[str, float] = field(default_factory=dict)
    sample_rows: int = 0  # 0 unless the choices were made on a sample
    finished: bool = True

    def words(self) -> str:
        if not self.shares:
            return f"Auto had too few rows, groups or classes to compare models, so it used {self.neighbours.words()}."
        ranked = sorted(self.shares, key=lambda name: -self.shares[name])
        *others, last = (f"{TITLES[name].lower()} ({self.shares[name]:.0%})" for name in ranked)
        chosen = f"a blend of {', '.join(others)} and {last}" if others else TITLES[ranked[0]].lower()
        use = "The neighbours' vote uses" if NEIGHBOURS in self.shares else "Similar rows are shown as evidence, using"
        sentences = [f"Auto chose {chosen}.", f"{use} {self.neighbours.words()}."]
        if self.sample_rows:
            sentences.append(f"It chose on a sample of {self.sample_rows:,} training rows.")
        if not self.finished:
            sentences.append("It was stopped early, and kept the best that it had tried.")
        return " ".join(sentences)

    def findings(self) -> tuple[Finding, ...]:
        shares = self.shares | {BLEND: 1.0}
        tried = (name for name in TITLES if name in self.aurcs)
        rows = tuple((TITLES[name], f"{self.aurcs[name]:.3g}", f"{shares.get(name, 0):.0%}") for name in tried)
        header = ("Model", "AURC on training folds (lower is better)", "Share of the blend")
        return (Finding("What Auto tried", header, rows),) if rows else ()
