"""Gradient-boosted trees."""

from dataclasses import replace
from typing import Self

import numpy as np

from surecut.classifiers.base import Classifier, Evidence, Finding, Predictions, Training
from surecut.classifiers.boosted.forest import Forest, output_count
from surecut.classifiers.boosted.growing import grow, try_plan
from surecut.classifiers.boosted.plan import FEWEST_ROUNDS, BoostingPlan, rows_in_memory
from surecut.classifiers.chances import SeenClasses
from surecut.classifiers.trial import Trial
from surecut.runtime.figures import Share
from surecut.runtime.jobs import Job
from surecut.runtime.state import State, checked
from surecut.runtime.threads import in_background
from surecut.table.features import Features

COLUMNS_TESTED, COLUMNS_NAMED, COLUMNS_LISTED = 32, 3, 20


class BoostedTrees(Classifier):
    _plan: BoostingPlan | None = None  # like the column names, not saved
    _names: tuple[str, ...] = ()
    _sampled = ""

    def fit(self, training: Training, job: Job) -> None:
        self._classes, training = SeenClasses.of(training)
        trial = Trial.of(training, self.seed)
        chosen = {name: value for name, value in self.settings.items() if value != "auto"}
        plan = replace(BoostingPlan.for_trial(trial), **chosen)
        self.out_of_fold = None
        if "rounds" not in chosen:
            if trial.can_split:
                tried = try_plan(trial, plan, self.seed, job, "Choosing the number of trees")
                plan = replace(tried.plan.scaled_up(trial, training), **chosen)
                self.out_of_fold = None if trial.is_sample else self._classes.answers(tried.scores)
            else:
                plan = replace(plan, rounds=FEWEST_ROUNDS)
        self._grow(training, plan, job)

    def refitted(self, training: Training, job: Job) -> Self:
        if self._plan is None:
            return super().refitted(training, job)
        fresh = type(self)(self.settings, self.seed)
        fresh._classes, training = SeenClasses.of(training)
        fresh._grow(training, self._plan, job)
        return fresh

    def _grow(self, training: Training, plan: BoostingPlan, job: Job) -> None:
        job.report("Growing trees")
        self._plan, self._names = plan, training.features.names
        self._forest, rows = in_background(lambda: grow(training, plan, rows_in_memory(training), self.seed, job), job)
        self._sampled = f" To save memory, they learned from {rows:,} rows." if rows < len(training) else ""

    def predict(self, features: Features, job: Job) -> Predictions:
        return self._classes.predict(features, lambda part: self._forest.scores(part, job))

    def class_weights(self, features: Features, job: Job) -> np.ndarray:
        return self._classes.chances(features, lambda part: self._forest.scores(part, job))

    def explain(self, features: Features, job: Job) -> list[Evidence]:
        evidence = []
        for row in range(len(features)):
            job.check()
            telling = telling_sentence(self._forest, features.take(slice(row, row + 1)))
            note = f"Boosted trees decide by rules, so no training row votes. {telling}".strip()
            evidence.append(Evidence.without_rows(note))
        return evidence

    @property
    def holds_rows(self) -> bool:
        return False

    @property
    def names_rows(self) -> bool:
        return False

    def describe(self) -> str:
        rounds = len(self._forest.nodes.roots) // output_count(len(self._classes))
        size = f", with up to {self._plan.leaves} leaves a tree and a rate of {self._plan.rate:g}" if self._plan else ""
        return f"Grew {rounds:,} round{'s' * (rounds != 1)} of trees{size}.{self._sampled}"

    def findings(self) -> tuple[Finding, ...]:
        return column_findings(self._forest, self._names)

    def state(self) -> State:
        return {**self._classes.state(), "forest": self._forest.state()}

    def restore(self, state: State, levels: np.ndarray, classes: tuple[str, ...], training_rows: int) -> None:
        self._classes = SeenClasses.restore(state, len(classes))
        self._forest = Forest.restore(checked(state, "forest", dict), len(levels), len(self._classes))


def telling_sentence(forest: Forest, row: Features) -> str:
    """Names the columns in which a usual value, in place of this row's, would weaken its answer most."""
    own = forest.own_columns(row)
    unusual = np.flatnonzero(own[0] != forest.typical)
    tested = unusual[np.argsort(-forest.gains[unusual], kind="stable")[:COLUMNS_TESTED]]
    variants = own.repeat(len(tested) + 1, axis=0)
    variants[np.arange(len(tested)), tested] = forest.typical[tested]
    margins = forest.margins(variants)
    ranking = np.argsort(-margins[-1], kind="stable")[:2]
    lead = margins[:, ranking[0]] - margins[:, ranking[-1]]
    order = np.argsort(lead[:-1], kind="stable")[:COLUMNS_NAMED]
    names = ", ".join(row.names[forest.columns[tested[i]]] for i in order if lead[i] < lead[-1])
    return f"The values that did most for the trees' answer are in {names}." if names else ""


def column_findings(forest: Forest, names: tuple[str, ...]) -> tuple[Finding, ...]:
    if not names or not forest.gains.any():
        return ()
    shares = forest.gains / forest.gains.sum()
    order = np.argsort(-shares, kind="stable")[:COLUMNS_LISTED]
    rows = tuple((names[forest.columns[i]], Share(shares[i])) for i in order if shares[i])
    return (Finding("Columns that the trees rely on", ("Column", "Share of what the trees learned"), rows),)
