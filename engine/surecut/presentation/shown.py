"""A run as the window, the terminal and the reports all show it: one set of counts, under the user's class names."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from surecut.evaluation.result import RunResult
from surecut.presentation.promise_words import Statement, statement
from surecut.promise.answers import Tally
from surecut.promise.goal import NO_GOAL, Goal
from surecut.promise.options import Option, nearest_option, other_goals
from surecut.promise.policy import Policy
from surecut.promise.promise import Promise
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import counted, quoted


def checked_names(names: Mapping[str, str], classes: Sequence[str]) -> dict[str, str]:
    """Just those that rename one of the classes. No two classes may end up alike."""
    tidy = {typed: " ".join(names.get(typed, "").split()) for typed in classes}
    renamed = {typed: name for typed, name in tidy.items() if name and name != typed}
    for name, count in Counter(renamed.get(typed, typed) for typed in classes).items():
        if count > 1:
            raise SurecutError(f"Two classes would both be shown as {quoted(name)}. Give each its own name.")
    return renamed


@dataclass(frozen=True, eq=False)
class ShownRun:
    """Only the fields that begin with `typed` hold the classes as the data has them."""

    typed_result: RunResult
    typed_promise: Promise | None
    confidence: str
    class_names: Mapping[str, str] = field(default_factory=dict)  # for display, by the class as typed
    typed_nearest: Option | None = None  # to a goal that was refused
    typed_options: tuple[Option, ...] = ()

    def with_options(self, job: Job) -> "ShownRun":
        """With what other goals would give. It certifies each, so it belongs on a worker."""
        promise = self.typed_promise
        if self.typed_options or not (promise and promise.policy.goal and self.typed_result.calibration):
            return self

        def promise_of(goal: Goal) -> Promise:
            job.report("Trying other goals")
            return promise if goal == promise.policy.goal else self.typed_result.promise(goal, self.confidence)

        nearest = nearest_option(promise, promise_of) if promise.refusal else None
        options = tuple(Option.of(promise_of(goal)) for goal in other_goals(promise.policy.goal))
        return replace(self, typed_nearest=nearest, typed_options=options)

    def name(self, typed: str) -> str:
        return self.class_names.get(typed, typed)

    @cached_property
    def result(self) -> RunResult:
        result = self.typed_result
        tested = replace(result.tested, classes=tuple(map(self.name, result.classes)))
        return replace(result, tested=tested, majority_class=self.name(result.majority_class))

    @cached_property
    def promise(self) -> Promise | None:
        promise = self.typed_promise
        if promise is None:
            return None
        costs = promise.costs and replace(promise.costs, constant_class=self.name(promise.costs.constant_class))
        policy = replace(promise.policy, goal=promise.policy.goal.renamed(self.name))
        return replace(promise, policy=policy, tally=self._renamed(promise.tally), costs=costs)

    @cached_property
    def statement(self) -> Statement:
        return statement(self.result, self.promise, self.typed_nearest and self.typed_nearest.renamed(self.name))

    @property
    def promised(self) -> bool:
        return bool(self.typed_promise and self.typed_promise.promised)

    @property
    def goal(self) -> Goal:
        return self.promise.policy.goal if self.promise else NO_GOAL

    @property
    def target(self) -> float | None:
        return self.goal.target

    @property
    def in_force(self) -> Promise | None:
        """The promise or hand-set threshold. A refusal decides nothing, and would leave only zeros to look at."""
        return self.typed_promise if self.typed_promise and not self.typed_promise.refusal else None

    @property
    def policy(self) -> Policy:
        """The one under which the rows are counted."""
        if self.in_force:
            return self.in_force.policy
        return Policy.without_threshold(self.confidence, len(self.typed_result.classes))

    @cached_property
    def typed_tally(self) -> Tally:
        return self.in_force.tally if self.in_force else self.typed_result.tally(-math.inf, self.confidence)

    @cached_property
    def tally(self) -> Tally:
        """The counts behind every table."""
        return self._renamed(self.typed_tally)

    @property
    def counted_rows(self) -> str:
        """Such as "1,601 calibration rows"."""
        return counted(self.tally.rows, "calibration row" if self.promised else "tested row")

    @property
    def counted_on(self) -> str:
        condition = "" if self.in_force else ", as if every answer were accepted"
        return f"Counted on the {self.counted_rows}{condition}."

    def _renamed(self, tally: Tally) -> Tally:
        return replace(tally, classes=tuple(map(self.name, tally.classes)))
