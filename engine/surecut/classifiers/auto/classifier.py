"""Auto as a classifier: it tunes, fits the chosen voters on all its rows, and blends their answers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Self, cast

import numpy as np

from surecut.classifiers.auto.blend import LARGEST_WEIGHT, Blend
from surecut.classifiers.auto.choices import Choices, log_prior_of
from surecut.classifiers.auto.meanings import Meanings
from surecut.classifiers.auto.neighbours import Neighbours
from surecut.classifiers.auto.registry import VOTERS
from surecut.classifiers.auto.topic import Topic
from surecut.classifiers.auto.trees import Trees
from surecut.classifiers.auto.tuning import Tuning
from surecut.classifiers.base import Candidate, Classifier, Evidence, Finding, Predictions, Training
from surecut.classifiers.boosted.classifier import column_findings, telling_sentence
from surecut.classifiers.chances import SeenClasses
from surecut.encoders.record import EncoderRecord
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged, State, checked, checked_array, optional
from surecut.runtime.threads import side_by_side
from surecut.table.features import Features

DID_NOT_VOTE = "These similar rows did not vote: other models did better."


class Auto(Classifier):
    _choices: Choices | None = None  # a saved model keeps only their outcome
    _names: tuple[str, ...] = ()

    def fit(self, training: Training, job: Job) -> None:
        for _ in self.fit_in_steps(training, job):
            pass

    def fit_in_steps(self, training: Training, job: Job) -> Iterator[Candidate]:
        classes, renumbered = SeenClasses.of(training)
        tuning = Tuning(renumbered, self.seed, job)
        yield from tuning.candidates()
        self.out_of_fold = None if tuning.logs is None or tuning.trial.is_sample else classes.answers(tuning.logs)
        self._fit_voters(training, tuning.choices, job)

    def refitted(self, training: Training, job: Job) -> Self:
        if self._choices is None:
            return super().refitted(training, job)
        fresh = type(self)(self.settings, self.seed)
        fresh._fit_voters(training, self._choices, job)
        return fresh

    def _fit_voters(self, training: Training, choices: Choices, job: Job) -> None:
        job.report("Fitting the chosen models")
        self._classes, training = SeenClasses.of(training)
        recipes = choices.recipes | {Neighbours.name: partial(choices.neighbours.fit, seed=self.seed)}
        voters = side_by_side(lambda recipe: recipe(training, job), recipes.values(), job)
        self._voters = dict(zip(recipes, voters, strict=True))
        self._choices, self._names = choices, training.features.names
        self._blend, self._log_prior, self._words = choices.blend, log_prior_of(training), choices.words()
        self._topic = choices.topic
        sampled = [
            f"{voter.learned_rows:,} for the {voter.title.lower()}"
            for voter in self._voters.values()
            if 0 < voter.learned_rows < len(training)
        ]
        if sampled:
            self._words += f" To save time and memory, it learned from some of the rows: {'; '.join(sampled)}."

    def _signals(self, features: Features, job: Job) -> dict[str, np.ndarray]:
        return {name: self._voters[name].signals(features, job) for name in self._blend.weights}

    def predict(self, features: Features, job: Job) -> Predictions:
        off_topic = [np.empty(0, bool)]

        def logs_of(part: Features) -> np.ndarray:
            signals = self._signals(part, job)
            if self._topic:
                off_topic.append(self._topic.excludes(self._blend, signals, part))
            return self._blend.logs(signals, self._log_prior)

        predictions = self._classes.predict(features, logs_of)
        return replace(predictions, off_topic=np.concatenate(off_topic)) if self._topic else predictions

    def class_weights(self, features: Features, job: Job) -> np.ndarray:
        return self._classes.chances(features, lambda part: self._blend.logs(self._signals(part, job), self._log_prior))

    def explain(self, features: Features, job: Job) -> list[Evidence]:
        neighbours, voted = self._neighbours(), Neighbours.name in self._blend.weights
        nearby = neighbours.evidence(features, job) if neighbours else [Evidence.without_rows()] * len(features)
        shares, trees = self._shares_of_lead(features, job), self._trees()
        titles = [VOTERS[name].title for name in self._blend.weights]
        remark = DID_NOT_VOTE if self.names_rows and not voted and not features.texts else ""
        evidence = []
        for row, near in enumerate(nearby):
            job.check()
            voters = dict(zip(titles, shares[row].tolist(), strict=True))
            telling = telling_sentence(trees.forest, features.take(slice(row, row + 1))) if trees else ""
            note = " ".join(filter(None, (remark, near.note, telling)))
            evidence.append(replace(near, voters=voters, note=note, rows_voted=voted))
        return evidence

    def _neighbours(self) -> Neighbours | None:
        return cast(Neighbours | None, self._voters.get(Neighbours.name))

    @property
    def holds_rows(self) -> bool:
        return any(voter.holds_rows for voter in self._voters.values())

    @property
    def names_rows(self) -> bool:
        neighbours = self._neighbours()
        return neighbours is not None and neighbours.positions is not None

    @property
    def sentence_encoder(self) -> EncoderRecord | None:
        return next((voter.record for voter in self._voters.values() if isinstance(voter, Meanings)), None)

    def without_evidence(self) -> Self:
        bare = super().without_evidence()
        bare._voters = {name: self._voters[name].without_evidence() for name in self._blend.weights}
        return bare

    def _shares_of_lead(self, features: Features, job: Job) -> np.ndarray:
        """Each voter's part in the winning class's lead over the next; 0 for one that favoured the next."""
        signals = self._signals(features, job)
        ranking = np.argsort(-self._blend.logs(signals, self._log_prior), axis=1, kind="stable")[:, :2]
        parts, rows = np.stack(list(self._blend.parts(signals).values()), axis=2), np.arange(len(features))
        leads = np.maximum(parts[rows, ranking[:, 0]] - parts[rows, ranking[:, -1]], 0)
        leads[~leads.any(axis=1)] = 1
        return leads / leads.sum(axis=1, keepdims=True)

    def _trees(self) -> Trees | None:
        voters = (self._voters[name] for name in self._blend.weights)
        return next((voter for voter in voters if isinstance(voter, Trees)), None)

    def describe(self) -> str:
        return self._words

    def findings(self) -> tuple[Finding, ...]:
        trees = self._trees()
        tried = self._choices.findings() if self._choices else ()
        return tried + (column_findings(trees.forest, self._names) if trees else ())

    def state(self) -> State:
        return {
            **self._classes.state(),
            "voters": {name: voter.state() for name, voter in self._voters.items()},
            "weights": dict(self._blend.weights),
            "prior_weight": np.array([self._blend.prior_weight]),
            "log_prior": self._log_prior,
            "description": self._words,
            "topic": self._topic and self._topic.state(),
        }

    def restore(self, state: State, levels: np.ndarray, classes: tuple[str, ...], training_rows: int) -> None:
        self._classes = SeenClasses.restore(state, len(classes))
        seen = tuple(classes[position] for position in self._classes.positions)
        voters, weights = checked(state, "voters", dict), checked(state, "weights", dict)
        if not weights or not weights.keys() <= voters.keys() <= VOTERS.keys():
            raise Damaged("weights")
        self._voters = {
            name: VOTERS[name].restore(checked(voters, name, dict), levels, seen, training_rows) for name in voters
        }
        sane = (-2 * LARGEST_WEIGHT, 2 * LARGEST_WEIGHT)
        # In the saved order, in which the voters' scores were always added.
        weights = {
            name: checked_array(weights, name, np.float64, (len(VOTERS[name].usual_weights),), within=sane)
            for name in weights
        }
        self._blend = Blend(weights, float(checked_array(state, "prior_weight", np.float64, (1,), within=sane)[0]))
        self._log_prior = checked_array(state, "log_prior", np.float64, (len(seen),), within=sane)
        self._words = checked(state, "description", str)
        topic = optional(state, "topic", dict)
        self._topic = None if topic is None else Topic.restore(topic, self._blend)
