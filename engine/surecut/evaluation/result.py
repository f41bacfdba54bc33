"""What a run gives: snapshots on the way, and a frozen result at the end."""

from dataclasses import dataclass, field

import numpy as np

from surecut.classifiers.algorithm import Confidence
from surecut.classifiers.base import Classifier, Finding, Work
from surecut.evaluation.curves import Curve, Peak, Reading
from surecut.evaluation.layout import Layout
from surecut.evaluation.remarks import Remark
from surecut.evaluation.spec import RunSpec
from surecut.promise.answers import Answers, Tally, Thresholds
from surecut.promise.certify import Calibration
from surecut.promise.goal import Goal
from surecut.promise.odd.reliance import Driver, Reliance
from surecut.promise.odd.screen import Screen
from surecut.promise.policy import Policy
from surecut.promise.promise import Promise, make_promise, refused
from surecut.promise.refusal import Obstacle, Refusal
from surecut.runtime.errors import SurecutError


@dataclass(frozen=True)
class FinalModel:
    """The very model that the calibration rows check, and that is saved."""

    classifier: Classifier
    screen: Screen
    classes: tuple[str, ...]
    rows: np.ndarray  # int64, rising: the table's rows that it learned from


@dataclass(frozen=True)
class RunResult:
    """Wherever a confidence may be named, None means the algorithm's first."""

    spec: RunSpec  # with the number of repeats filled in
    layout: Layout
    curves: dict[str, Curve]  # pooled over the splits
    tested: Answers  # rows of the test file if there is one, and otherwise of the table
    peaks: tuple[Peak, ...]
    majority_class: str
    majority_accuracy: float
    splits_done: int
    splits_planned: int
    work: Work
    seconds: float
    description: str = ""  # what the fit chose, in words
    findings: tuple[Finding, ...] = ()
    remarks: tuple[Remark, ...] = ()
    candidates: dict[str, Curve] = field(default_factory=dict)  # what tuning tried, out of fold on training rows
    cancelled: bool = False
    date_column: str | None = None  # if the rows were ordered by one
    reliance: Reliance | None = None  # None after Cancel, and in a run of format 1
    final: FinalModel | None = None  # None after Cancel, or if none was asked for
    calibration: Calibration | None = None  # None after Cancel, or without a goal
    # Some splits' classifiers that would be slow to fit again. Only a cache: see `study.split_model`.
    split_classifiers: dict[int, Classifier] = field(default_factory=dict, compare=False, repr=False)

    @property
    def drivers(self) -> tuple[Driver, ...]:
        return self.reliance.drivers if self.reliance else ()

    @property
    def classes(self) -> tuple[str, ...]:
        """Those of the final model, and a last one more if a test file holds classes that the table does not."""
        return self.tested.classes

    @property
    def confidences(self) -> tuple[Confidence, ...]:
        """Those that the run measured, the default first. Its algorithm may have gained or lost one since."""
        known = {confidence.name: confidence for confidence in self.spec.entry.confidences}
        return tuple(known.get(name) or Confidence(name, name, "") for name in self.curves)

    @property
    def default_confidence(self) -> str:
        return next(iter(self.curves))

    def confidence(self, name: str | None = None) -> str:
        """This confidence, if the run measured it; its first by default."""
        if name and name not in self.curves:
            raise SurecutError(f"This run has no confidence '{name}'. It has {', '.join(self.curves)}.")
        return name or self.default_confidence

    def curve(self, confidence: str | None = None) -> Curve:
        return self.curves[self.confidence(confidence)]

    @property
    def accuracy(self) -> float | None:
        """Of the answered rows; None if every row was rejected."""
        return self.curve().at(-np.inf).accuracy

    @property
    def answered(self) -> float:
        return self.curve().at(-np.inf).surviving

    @property
    def aurc(self) -> float | None:
        return self.curve().aurc

    def tally(self, thresholds: Thresholds, confidence: str | None = None) -> Tally:
        return self.tested.tally(thresholds, self.confidence(confidence))

    def tested_under(self, policy: Policy) -> Answers:
        """Where the tested rows are those that checked a promise, the unusual ones go to review, as they did then."""
        if policy.promised and self.calibration and self.calibration.is_pooled:
            return self.calibration.answers
        return self.tested

    def promise(self, goal: Goal | None = None, confidence: str | None = None) -> Promise:
        """For any goal, without refitting; the spec's by default."""
        goal, confidence = goal or self.spec.goal, self.confidence(confidence)
        if not goal:
            raise SurecutError("A promise needs a goal: a target accuracy, a miss limit or costs.")
        if self.calibration:
            return make_promise(self.calibration, goal, confidence, self.tested, self.date_column)
        cause = Obstacle.CANCELLED if self.cancelled else Obstacle.NOT_CALIBRATED
        return refused(goal, confidence, self.tested, Refusal(cause))

    def hand_set(self, threshold: float, confidence: str | None = None) -> Promise:
        policy = Policy.hand_set(threshold, self.confidence(confidence), len(self.classes))
        return Promise(policy, self.tally(threshold, confidence))

    def estimate(self, policy: Policy) -> Reading | None:
        """The threshold that hindsight would pick for the policy's target, on the tested rows."""
        return self.curve(policy.confidence).loosest_at(policy.goal.target) if policy.goal.target else None


@dataclass(frozen=True)
class Snapshot:
    status: str
    progress: float  # 0 to 1
    seconds_left: float | None
    curves: dict[str, Curve]  # by confidence; empty until a split has ended
    candidates: dict[str, Curve]
    majority_accuracy: float
    splits_done: int
    splits_planned: int
    result: RunResult | None = None  # in the last snapshot only
