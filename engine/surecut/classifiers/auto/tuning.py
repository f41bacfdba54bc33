"""Auto's search. Every choice is made from answers out of fold, on the training rows alone."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from surecut.classifiers.aurc import aurc
from surecut.classifiers.auto.blend import Blend, best_blend
from surecut.classifiers.auto.choices import BLEND, SIMILAR_MESSAGES, WEIGHTINGS, Choices, NeighbourChoice, log_prior_of
from surecut.classifiers.auto.neighbours import KS, Neighbours
from surecut.classifiers.auto.registry import VOTERS
from surecut.classifiers.auto.space import DENSE_SCALINGS, SPARSE_SCALINGS
from surecut.classifiers.auto.topic import Topic
from surecut.classifiers.auto.voter import Attempt, Recipe, Voter
from surecut.classifiers.auto.words import Words
from surecut.classifiers.base import Candidate, Training
from surecut.classifiers.trial import Trial, encoded_cells_a_row
from surecut.runtime.jobs import Job
from surecut.runtime.threads import in_background, side_by_side

# Each way of measuring distance answers some rows: as many as this number of multiplications allows.
PROBE_WORK, FEWEST_PROBE_ROWS, MOST_PROBE_ROWS = 1.5e10, 1_000, 6_000
# Neighbours get no vote if answering every row takes this much work, and their AURC is this many times the best.
COSTLY_WORK, FAR_BEHIND = 1e11, 1.4
# A voter with a smaller share is not worth fitting, saving and asking. On a large table that costs minutes.
LEAST_SHARE, LEAST_SHARE_ON_LARGE_TABLES = 0.04, 0.12
STEPS = 10  # about how many candidates there are, for the progress bar


class Tuning:
    """Run through `candidates`, then read `choices` and `logs`."""

    def __init__(self, training: Training, seed: int, job: Job) -> None:
        self._training, self._seed, self._job = training, seed, job
        self.trial = Trial.of(training, seed)
        self._labels = self.trial.training.labels
        self._fair = self.trial.fair_rows()
        self._log_prior = log_prior_of(training)
        self._scalings: tuple[str, ...] = SPARSE_SCALINGS if training.features.is_sparse else DENSE_SCALINGS
        if training.features.levels.all():  # scaling changes only numbers
            self._scalings = self._scalings[:1]
        self._reads_matrix = not training.features.is_only_prose
        self._work_a_row = Neighbours.rows_kept(self.trial.training) * encoded_cells_a_row(training.features)
        self._attempts: dict[str, Attempt] = {}
        self._alone: dict[str, Blend] = {}  # each voter's best weights, were it the only one
        self._aurcs = {Neighbours.title: np.inf} if self._reads_matrix else {}
        self._best_aurc, self._step = np.inf, 0
        self._neighbours = NeighbourChoice(self._scalings[0], k=3)
        self.choices = Choices(self._neighbours, {}, Blend({Neighbours.name: np.array(Neighbours.usual_weights)}))
        if training.features.prose:
            words = Blend({Words.name: np.array(Words.usual_weights)})
            self.choices = Choices(SIMILAR_MESSAGES, {Words.name: partial(Words.fit, seed=seed)}, words)
        self.logs: np.ndarray | None = None  # the blend's log chances for the trial rows

    def candidates(self) -> Iterator[Candidate]:
        if not self.trial.can_split:
            return
        finished = True
        for candidate in self._search():
            yield candidate
            if self._job.finishing_early:
                finished = False
                break
        if self._reads_matrix and self._neighbours_may_help():
            self._try_neighbours_vote()
        yield self._blend(finished)

    def _neighbours_may_help(self) -> bool:
        self._aurcs[Neighbours.title] = self._best_aurc
        far_behind = self._best_aurc > FAR_BEHIND * min(self._aurcs.values())
        return not far_behind or len(self.trial) * self._work_a_row < COSTLY_WORK

    def _search(self) -> Iterator[Candidate]:
        """The neighbours' settings come first, so that a curve appears at once; their vote is tried last."""
        for scaling in self._scalings if self._reads_matrix else ():
            yield self._try_neighbours(NeighbourChoice(scaling))
        for voter in VOTERS.values():
            has_input = voter.reads_text or self._reads_matrix
            if voter is Neighbours or not has_input or not voter.suits(self._training, self.trial):
                continue
            status = self._announce(voter.title.lower())
            attempt = voter.attempt(self._training, self.trial, self._seed, self._job, status)
            yield self._keep(voter, attempt)
            if attempt.gains is not None and attempt.gains.any() and not self._training.features.is_sparse:
                for weighting in WEIGHTINGS:
                    yield self._try_neighbours(NeighbourChoice(self._neighbours.scaling, weighting, attempt.gains))

    def _announce(self, what: str) -> str:
        status = f"Trying {what}"
        self._job.report(status, min(self._step / STEPS, 0.9))
        self._step += 1
        return status

    def _try_neighbours(self, choice: NeighbourChoice) -> Candidate:
        """One search for each fold serves every k."""
        what = f"{choice.weighting} column weights" if choice.weighting else f"{choice.scaling} scaling"
        self._announce(f"neighbours with {what}")
        training, job = self.trial.training, self._job
        ks = [k for k in KS if k == 1 or k <= len(training) / 4]
        stride = -(-len(training) // int(np.clip(PROBE_WORK / self._work_a_row, FEWEST_PROBE_ROWS, MOST_PROBE_ROWS)))

        def answer(fold: int) -> tuple[np.ndarray, np.ndarray]:
            learn, ask = self.trial.split(fold)
            voter = choice.for_fold(fold).fit(training.take(learn), job, seed=self._seed)
            asked = training.take(ask[::stride])
            found = voter.neighbourhoods(*voter.search(asked.features, KS[-1], job))
            chances = (found.chances(k) for k in ks)
            answers = [(each.max(axis=1), each.argmax(axis=1) == asked.labels) for each in chances]
            return np.array([top for top, _ in answers]), np.array([right for _, right in answers])

        confidences, correct = map(np.hstack, zip(*side_by_side(answer, self.trial.folds, job), strict=True))
        scores = [aurc(confidence, ~right) for confidence, right in zip(confidences, correct, strict=True)]
        best = int(np.argmin(scores))
        choice = replace(choice, k=ks[best])
        if scores[best] < self._best_aurc:
            self._best_aurc, self._neighbours = scores[best], choice
        return Candidate(choice.words(), confidences[best], correct[best])

    def _try_neighbours_vote(self) -> None:
        def recipe_for(fold: int) -> Recipe:
            return partial(self._neighbours.for_fold(fold).fit, seed=self._seed)

        self._announce(Neighbours.title.lower())
        self._keep(Neighbours, Neighbours.cross_validated(recipe_for, self.trial, self._job))

    def _keep(self, voter: type[Voter], attempt: Attempt) -> Candidate:
        name, usual = voter.name, Blend({voter.name: np.array(voter.usual_weights)})
        fair = {name: attempt.signals[:, self._fair]}, self._labels[self._fair], self._log_prior, self._job
        self._attempts[name], self._alone[name] = attempt, in_background(lambda: usual.improved(*fair), self._job)
        return self._candidate(voter.title, self._alone[name].logs({name: attempt.signals}, self._log_prior))

    def _candidate(self, title: str, logs: np.ndarray) -> Candidate:
        candidate = Candidate(title, np.exp(logs.max(axis=1)), logs.argmax(axis=1) == self._labels)
        self._aurcs[title] = aurc(candidate.confidence, ~candidate.correct)
        return candidate

    def _best_blend(self, signals: dict[str, np.ndarray]) -> Blend:
        fair = {name: each[:, self._fair] for name, each in signals.items()}, self._labels[self._fair]
        alone = [self._alone[name] for name in signals]
        least = LEAST_SHARE_ON_LARGE_TABLES if self.trial.is_sample else LEAST_SHARE
        return in_background(lambda: best_blend(alone, *fair, self._log_prior, least, self._job), self._job)

    def _aurc_of(self, blend: Blend, signals: dict[str, np.ndarray]) -> float:
        logs = blend.logs(signals, self._log_prior)
        return aurc(logs.max(axis=1), logs.argmax(axis=1) != self._labels)

    def _blend(self, finished: bool) -> Candidate:
        self._announce("blends")
        signals = {name: self._attempts[name].signals for name in VOTERS if name in self._attempts}
        blend = self._best_blend(signals)
        for costly in [name for name in blend.weights if VOTERS[name].least_gain]:
            without = self._best_blend({name: each for name, each in signals.items() if name != costly})
            if self._aurc_of(blend, signals) >= (1 - VOTERS[costly].least_gain) * self._aurc_of(without, signals):
                blend = without
        self.logs = blend.logs(signals, self._log_prior)
        candidate = self._candidate(BLEND, self.logs)
        recipes = {name: self._attempts[name].recipe for name in blend.weights if name != Neighbours.name}
        rests_on_text = Neighbours.name not in blend.weights and any(VOTERS[name].reads_text for name in recipes)
        self.choices = Choices(
            SIMILAR_MESSAGES if rests_on_text else self._neighbours,
            recipes,
            blend,
            blend.shares(signals),
            self._aurcs,
            sample_rows=len(self.trial) if self.trial.is_sample else 0,
            finished=finished,
            topic=Topic.of(
                blend, signals, self.trial.training.features, ~candidate.correct, len(self._training) / len(self.trial)
            ),
        )
        return candidate
