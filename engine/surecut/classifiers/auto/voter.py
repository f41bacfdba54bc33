"""What Auto asks of each model that it blends."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, Self

import numpy as np

from surecut.classifiers.base import Training
from surecut.runtime.jobs import Job
from surecut.runtime.state import State
from surecut.table.features import Features

LEAST_SIGNAL = -14.0  # a chance of about one in a million: no voter can veto a class outright


class Voter(ABC):
    # Its signals' weights when there are no rows to learn better ones from.
    usual_weights: ClassVar[tuple[float, ...]] = (1.0,)
    learned_rows = 0  # set by the fit of a voter that may learn from a sample; not saved

    @abstractmethod
    def signals(self, features: Features, job: Job) -> np.ndarray:
        """Finite scores shaped (signals, rows, classes), in which higher favours the class."""

    @abstractmethod
    def state(self) -> State: ...

    @classmethod
    @abstractmethod
    def restore(cls, state: State, levels: np.ndarray, classes: tuple[str, ...], training_rows: int) -> Self: ...


# Fits a voter whose settings have been chosen.
Recipe = Callable[[Training, Job], Voter]
