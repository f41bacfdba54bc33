"""What every algorithm takes and gives."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from surecut.classifiers.shortlist import Shortlist
from surecut.encoders.record import EncoderRecord
from surecut.runtime.batches import batch_rows, batches
from surecut.runtime.figures import Cell
from surecut.runtime.jobs import Job
from surecut.runtime.state import State
from surecut.table.features import Features

REJECTED = -1

# A value for every parameter of a catalog entry, already checked by it.
Settings = dict[str, Any]


@dataclass(frozen=True)
class Training:
    features: Features
    labels: np.ndarray  # int32 positions in `classes`; a class may have no row here
    classes: tuple[str, ...]
    groups: np.ndarray | None = None  # int32; rows of one group stay on one side of any split

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, positions: np.ndarray) -> "Training":
        groups = None if self.groups is None else self.groups[positions]
        return replace(self, features=self.features.take(positions), labels=self.labels[positions], groups=groups)


@dataclass(frozen=True)
class Work:
    """Distances computed, beside the number that comparing every pair of rows would take."""

    distances: int = 0
    naive: int = 0

    def __add__(self, other: "Work") -> "Work":
        return Work(self.distances + other.distances, self.naive + other.naive)


@dataclass(frozen=True)
class Predictions:
    labels: np.ndarray  # int32 class positions, or REJECTED
    confidences: dict[str, np.ndarray]  # finite float64, higher is surer; keyed and ordered as in the catalog
    work: Work = Work()
    off_topic: np.ndarray | None = None  # bool, if it can tell: messages about something else than training's


@dataclass(frozen=True)
class Evidence:
    """Why one row got its answer: the training rows that voted, nearest first."""

    rows: np.ndarray  # positions in the Training
    distances: np.ndarray
    weights: np.ndarray  # each row's share of the vote
    voters: dict[str, float] = field(default_factory=dict)  # each model's share of a blended answer
    note: str = ""
    rows_voted: bool = True  # if not, they are only similar, and their weights had no part in the answer

    @classmethod
    def without_rows(cls, note: str = "") -> "Evidence":
        return cls(np.empty(0, np.int64), np.empty(0), np.empty(0), note=note)


@dataclass(frozen=True)
class Candidate:
    """A model that tuning tried, with its out-of-fold answers on training rows."""

    name: str
    confidence: np.ndarray
    correct: np.ndarray


@dataclass(frozen=True)
class Finding:
    """A small table of something learned, which the window, the command line and reports show as it is."""

    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]


class Classifier(ABC):
    """Learns everything, its encoding and scaling too, from the Training it is given and from nothing else."""

    # Set by a fit that cross-validates anyway; one answer for each training row. It helps to plan a threshold.
    out_of_fold: Predictions | None = None

    def __init__(self, settings: Settings, seed: int = 0) -> None:
        self.settings = settings
        self.seed = seed

    @abstractmethod
    def fit(self, training: Training, job: Job) -> None: ...

    @abstractmethod
    def predict(self, features: Features, job: Job) -> Predictions:
        """A row's answer never depends on the other rows asked with it."""

    @abstractmethod
    def class_weights(self, features: Features, job: Job) -> np.ndarray:
        """Rows by classes: chances, votes or counts. Classes after the last that it has seen may be left off."""

    def likeliest(self, features: Features, class_count: int, job: Job) -> Shortlist:
        listed, width = Shortlist.blank(len(features)), 0 if features.is_sparse else len(features.levels)
        for part in batches(len(features), batch_rows(class_count + width), job):
            listed.put(part, Shortlist.of(self.class_weights(features.take(part), job)))
        return listed

    @abstractmethod
    def explain(self, features: Features, job: Job) -> list[Evidence]: ...

    @abstractmethod
    def state(self) -> State: ...

    @abstractmethod
    def restore(self, state: State, levels: np.ndarray, classes: tuple[str, ...], training_rows: int) -> None:
        """Become the classifier that gave `state`, checking it against the shape of its Training."""

    @property
    def holds_rows(self) -> bool:
        """Whether its state contains training rows, in any form. Support vectors are such rows."""
        return True

    @property
    def names_rows(self) -> bool:
        """Whether `explain` can give the positions of training rows."""
        return True

    @property
    def sentence_encoder(self) -> EncoderRecord | None:
        """The one that must be installed for it to answer."""
        return None

    def without_evidence(self) -> Self:
        """A copy that predicts just the same, with no training rows unless they vote."""
        bare = copy(self)
        bare.out_of_fold = None
        return bare

    def fit_in_steps(self, training: Training, job: Job) -> Iterator[Candidate]:
        """Fit, showing any candidates on the way."""
        self.fit(training, job)
        yield from ()

    def refitted(self, training: Training, job: Job) -> Self:
        """A new classifier on more rows. One that tunes may keep its choices."""
        fresh = type(self)(self.settings, self.seed)
        fresh.fit(training, job)
        return fresh

    def predict_splits(
        self, data: Training, splits: Iterable[tuple[np.ndarray, np.ndarray]], job: Job
    ) -> Iterator[Predictions] | None:
        """A shortcut that gives just what fitting and predicting each (train, test) would; None if there is none."""
        return None

    def describe(self) -> str:
        """What the fit chose, in plain words; empty if it chose nothing."""
        return ""

    def findings(self) -> tuple[Finding, ...]:
        return ()
