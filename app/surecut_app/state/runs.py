"""A run, finished or under way, and what a goal or a threshold makes of it."""

import time
from dataclasses import dataclass, field
from functools import cached_property

from surecut.classifiers.algorithm import Confidence
from surecut.evaluation.result import RunResult, Snapshot
from surecut.evaluation.spec import RunSpec
from surecut.model.explain import Explainer
from surecut.model.mistakes import Mistake
from surecut.presentation.shown import ShownRun
from surecut.promise.goal import Goal
from surecut.promise.options import Option, nearest_option
from surecut.promise.policy import Policy
from surecut.promise.promise import Promise
from surecut.runtime.jobs import Job
from surecut.table.table import Table

REMEMBERED_PROMISES = 8


def _choices_but_label(table: Table) -> dict[str, dict[str, str]]:
    """Confirming a guessed label changes nothing."""
    choices = table.choices()
    return choices | {"roles": {name: role for name, role in choices["roles"].items() if role != "label"}}


def same_data(one: Table, other: Table) -> bool:
    same_file = (one.options, one.sha256, one.label) == (other.options, other.sha256, other.label)
    if not same_file or _choices_but_label(one) != _choices_but_label(other):
        return False
    return one is other or bool(one.grid.sparse) or one.columns == other.columns


@dataclass(eq=False)
class LiveRun:
    number: int
    spec: RunSpec
    place: str = ""  # in a comparison, such as "2 of 9"
    snapshot: Snapshot | None = None
    warning: str = ""
    began: float = field(default_factory=time.monotonic)
    stopped: bool = False  # cancelled, though its thread may not have ended yet

    @property
    def confidences(self) -> tuple[Confidence, ...]:
        return self.spec.entry.confidences


@dataclass(eq=False)
class Run:
    number: int
    result: RunResult
    table: Table  # as it was for this run
    test_table: Table | None = None
    overlaid: bool = False
    mistakes: tuple[Mistake, ...] | None = None
    merit: tuple[float, float] = (0, 0)  # in a comparison
    _promises: dict[tuple[Goal, str], Promise] = field(default_factory=dict)
    # These are small, so all are kept. By goal and confidence:
    options: dict[tuple[Goal, str], Option] = field(default_factory=dict)
    nearest: dict[tuple[Goal, str], Option | None] = field(default_factory=dict)  # to each that was refused

    @property
    def spec(self) -> RunSpec:
        return self.result.spec

    @property
    def confidences(self) -> tuple[Confidence, ...]:
        return self.result.confidences

    @property
    def tested_table(self) -> Table:
        return self.test_table or self.table

    @cached_property
    def explainer(self) -> Explainer:
        return Explainer(self.table, self.result, self.test_table)

    def shed_caches(self) -> None:
        """What only makes explaining quick. Work under way keeps what it has."""
        self.__dict__.pop("explainer", None)
        self.result.split_classifiers.clear()

    def known_promise(self, goal: Goal, confidence: str) -> Promise | None:
        return self._promises.get((goal, confidence))

    def promise(self, goal: Goal, confidence: str) -> Promise | None:
        """Sorts the rows, so it belongs on a worker."""
        if not goal:
            return None
        promise = self.known_promise(goal, confidence) or self.result.promise(goal, confidence)
        self._promises = dict(list(self._promises.items())[-REMEMBERED_PROMISES:]) | {(goal, confidence): promise}
        return promise

    def find_option(self, goal: Goal, confidence: str) -> None:
        if (goal, confidence) not in self.options:
            self.options[goal, confidence] = Option.of(self.result.promise(goal, confidence))

    def find_nearest(self, refused: Promise, job: Job) -> None:
        def promise_of(goal: Goal) -> Promise:
            job.check()
            return self.result.promise(goal, refused.policy.confidence)

        self.nearest[refused.policy.goal, refused.policy.confidence] = nearest_option(refused, promise_of)


@dataclass(frozen=True, eq=False)
class Outcome:
    """What the window shows of a run, and so what scoring and exports use."""

    run: Run
    confidence: str
    goal: Goal
    certified: Promise | None  # or its refusal; None without a goal, and until it has been worked out
    hand_set: float | None
    class_names: dict[str, str]

    @cached_property
    def promise(self) -> Promise | None:
        return self.certified if self.hand_set is None else self.run.result.hand_set(self.hand_set, self.confidence)

    @property
    def policy(self) -> Policy:
        return (self.promise or self.shown).policy

    @cached_property
    def shown(self) -> ShownRun:
        return ShownRun(self.run.result, self.promise, self.confidence, self.class_names, self.nearest)

    @cached_property
    def nearest(self) -> Option | None:
        """To a refused goal, once it has been found."""
        return self.run.nearest.get((self.promise.policy.goal, self.confidence)) if self.promise else None

    def settled_promise(self) -> Promise | None:
        """For a worker: never one that is still being worked out."""
        return self.run.promise(self.goal, self.confidence) if self.hand_set is None else self.promise
