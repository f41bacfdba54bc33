"""What Auto asks of each model that it blends. A new one subclasses `Voter`, and is listed in `registry.py`."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Self

import numpy as np

from surecut.classifiers.base import Training
from surecut.classifiers.chances import blocks_of
from surecut.classifiers.trial import Trial
from surecut.runtime.jobs import Job
from surecut.runtime.state import State
from surecut.runtime.threads import side_by_side
from surecut.table.features import Features

LEAST_SIGNAL = -14.0  # a chance of about one in a million: no voter can veto a class outright

# Fits a voter whose settings have been chosen.
Recipe = Callable[[Training, Job], "Voter"]


@dataclass(frozen=True)
class Attempt:
    """How a voter did on the trial's folds."""

    recipe: Recipe  # for all the training rows
    signals: np.ndarray  # of every trial row, out of fold
    gains: np.ndarray | None = None  # (folds, columns): each column's use, by which the neighbours may weight it


class Voter(ABC):
    name: ClassVar[str]  # saved models hold it
    title: ClassVar[str]
    fit: ClassVar[Callable[..., "Voter"]]  # a class method: (training, job, *, seed, and any settings)
    # Its signals' weights when there are no rows to learn better ones from.
    usual_weights: ClassVar[tuple[float, ...]] = (1.0,)
    holds_rows: ClassVar[bool] = False  # training rows, in any form
    least_gain: ClassVar[float] = 0.0  # the share by which it must lower the blend's AURC, if it is costly to keep
    # A voter reads either the matrix or the words. If the words, its last signal is a likeness to the training rows,
    # from 0 to 1, and `weak_claims` has the value of each signal below which a class hardly claims a message.
    reads_text: ClassVar[bool] = False
    weak_claims: ClassVar[tuple[float, ...]] = ()
    learned_rows = 0  # set by the fit of a voter that may learn from a sample; not saved

    @classmethod
    def suits(cls, training: Training, trial: Trial) -> bool:
        """Whether it is worth trying on this table."""
        return True

    @classmethod
    def attempt(cls, training: Training, trial: Trial, seed: int, job: Job, status: str) -> Attempt:
        """A voter with settings of its own chooses them here, and hands them to `fit`."""
        return cls.cross_validated(lambda _: partial(cls.fit, seed=seed), trial, job)

    @classmethod
    def cross_validated(cls, recipe_for_fold: Callable[[int], Recipe], trial: Trial, job: Job) -> Attempt:
        training = trial.training
        signals = np.empty((len(cls.usual_weights), len(training), len(training.classes)))

        def answer(fold: int) -> None:
            learn, ask = trial.split(fold)
            voter = recipe_for_fold(fold)(training.take(learn), job)
            for part in blocks_of(training.features.take(ask), len(training.classes)):
                signals[:, ask[part]] = voter.signals(training.features.take(ask[part]), job)

        side_by_side(answer, trial.folds, job)
        return Attempt(recipe_for_fold(0), signals)

    @abstractmethod
    def signals(self, features: Features, job: Job) -> np.ndarray:
        """Finite scores shaped (signals, rows, classes), in which higher favours the class."""

    def without_evidence(self) -> Self:
        """With the same signals, and nothing that only explains them."""
        return self

    @abstractmethod
    def state(self) -> State: ...

    @classmethod
    @abstractmethod
    def restore(cls, state: State, levels: np.ndarray, classes: tuple[str, ...], training_rows: int) -> Self: ...
