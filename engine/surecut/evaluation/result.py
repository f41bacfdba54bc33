"""What a run gives: snapshots on the way, and a frozen result at the end."""

from dataclasses import dataclass, field

import numpy as np

from surecut.classifiers.base import Classifier, Finding, Work
from surecut.evaluation.curves import Curve, Peak
from surecut.evaluation.spec import RunSpec, check_target
from surecut.presentation.wording import percent
from surecut.promise.answers import Answers, Tally, Thresholds
from surecut.promise.promise import Calibration, Outlook, Promise, hand_set, make_promise, refusal
from surecut.promise.screen import Screen
from surecut.runtime.errors import SurecutError

PEAKS_TITLE = "Peak accuracy, picked with hindsight (not a promise)"
PEAKS_HEADER = ("Confidence", "Peak accuracy", "Surviving", "Distinct rows", "Threshold")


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
    curves: dict[str, Curve]  # pooled over the splits
    tested: Answers  # rows of the test file if there is one, and otherwise of the table
    peaks: tuple[Peak, ...]
    majority_class: str
    majority_accuracy: float
    splits_done: int
    splits_planned: int
    work: Work
    seconds: float
    protocol_text: str  # how the rows were split, in words
    description: str = ""  # what the fit chose, in words
    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    candidates: dict[str, Curve] = field(default_factory=dict)  # what tuning tried, out of fold on training rows
    cancelled: bool = False
    final: FinalModel | None = None  # None after Cancel, or if none was asked for
    calibration: Calibration | None = None  # None after Cancel, or without a target
    # Some splits' classifiers that would be slow to fit again. Only a cache: see `study.split_model`.
    split_classifiers: dict[int, Classifier] = field(default_factory=dict, compare=False, repr=False)

    @property
    def classes(self) -> tuple[str, ...]:
        """Those of the final model, and a last one more if a test file holds classes that the table does not."""
        return self.tested.classes

    @property
    def default_confidence(self) -> str:
        return self.spec.confidence()

    def curve(self, confidence: str | None = None) -> Curve:
        return self.curves[self.spec.confidence(confidence)]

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
        return self.tested.tally(thresholds, self.spec.confidence(confidence))

    def promise(
        self, target: float | None = None, per_class: bool | None = None, confidence: str | None = None
    ) -> Promise:
        """For any target, without refitting; the spec's by default. A refusal says why, and what would help."""
        target = self.spec.target if target is None else target
        per_class = self.spec.per_class if per_class is None else per_class
        if target is None:
            raise SurecutError("A promise needs a target accuracy.")
        check_target(target)
        outlook = self._outlook(confidence)
        if self.calibration:
            return make_promise(outlook, self.calibration, target, per_class)
        if self.cancelled:
            return refusal(outlook, target, per_class, "the run was cancelled", "Let a run finish.")
        return refusal(outlook, target, per_class, "no rows were locked away to check it", "Run again with the target.")

    def hand_set(self, threshold: float, confidence: str | None = None) -> Promise:
        return hand_set(self._outlook(confidence), threshold)

    def _outlook(self, confidence: str | None) -> Outlook:
        name = self.spec.confidence(confidence)
        return Outlook(name, self.curve(name), self.tested, self.majority_class, self.majority_accuracy)

    def summary(self) -> str:
        guessing = f"Always guessing '{self.majority_class}' scores {percent(self.majority_accuracy)}."
        if self.accuracy is None:
            return f"Every tested row was rejected. {guessing}"
        if self.answered == 1:
            return f"Raw accuracy {percent(self.accuracy)}, with every row answered. {guessing}"
        share = f"{percent(self.answered)} of rows that were answered; the rest were rejected"
        return f"Raw accuracy {percent(self.accuracy)} on the {share}. {guessing}"

    def peak_table(self) -> Finding:
        titles = {confidence.name: confidence.title for confidence in self.spec.entry.confidences}
        rows = tuple(
            (
                titles[p.confidence],
                percent(p.accuracy, 2),
                percent(p.surviving, 2),
                p.distinct_rows,
                f"{p.threshold:.4g}",
            )
            for p in self.peaks
        )
        return Finding(PEAKS_TITLE, PEAKS_HEADER, rows)

    def work_text(self) -> str:
        distances, naive = self.work.distances, self.work.naive
        text = f"Took {self.seconds:.2f} s."
        if not naive:
            return text
        saving = f" ({naive / distances:,.1f} times fewer)" if 0 < distances <= naive / 1.05 else ""
        return f"{text} Computed {distances:,} distances, where comparing every pair takes {naive:,}{saving}."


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
