"""Certifying a rule by fixed-sequence testing.

A path's rules are tested in order, and the walk ends at the first failure. To certify a bad rule, the walk must pass
the first bad one, which happens with a chance of at most `risk` however many there are. A rule passes only if every
condition passes on every set of answers, so those need no division of the risk either.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from surecut.classifiers.boosted.entry import CHANCE
from surecut.promise.answers import Answers
from surecut.promise.conditions import Condition
from surecut.promise.evidence.binomial import Counts, faultless_rows_needed
from surecut.promise.evidence.counter import RuleCounter
from surecut.promise.rules import Rule

CANDIDATES = 100
START_SHARE, ENOUGH_TO_START, START_MARGIN = 0.2, 1000, 1.5


@dataclass(frozen=True)
class Calibration:
    """All that a promise for any goal is made from."""

    answers: Answers  # on rows that had no relative among the training rows, with copies counted once
    plain: Answers | None = None  # if some rows are related: on a plain split, where they may have
    planning: Answers | None = None  # if `answers` are the final model's on locked-away rows: out of fold on the others
    worth: float = 1.0  # of each answer, as evidence

    @property
    def is_pooled(self) -> bool:
        """Whether the answers are those of the splits' models, and the final model learned from every row."""
        return self.planning is None

    def of_class(self, label: int) -> "Calibration | None":
        """Only the rows that were given this answer; None if a part has none."""
        given = {"answers": self.answers, "plain": self.plain, "planning": self.planning}
        parts: dict[str, Any] = {name: part.take(part.labels == label) for name, part in given.items() if part}
        return replace(self, **parts) if all(parts.values()) else None


@dataclass(frozen=True)
class Walk:
    path: Rule
    passed: int  # how many of its rules
    decays: bool
    weakest: Condition  # at the first rule
    counts: Counts  # of that condition


def walk(calibration: Calibration, confidence: str, path: Rule, conditions: Sequence[Condition], risk: float) -> Walk:
    samples = [
        RuleCounter(answers, confidence, path) for answers in (calibration.answers, calibration.plain) if answers
    ]
    tests = [(condition, sample.counts(condition)) for sample in samples for condition in conditions]
    p_values = np.array([counts.p_values(condition.limit, calibration.worth) for condition, counts in tests])
    passed = int(np.logical_and.accumulate(p_values.max(axis=0) <= risk).sum())
    decays = any(counts.decays[max(passed - 1, 0)] for _, counts in tests)
    return Walk(path, passed, decays, *tests[p_values[:, 0].argmax()])


def threshold_path(
    calibration: Calibration, confidence: str, condition: Condition, risk: float, scale: float, sure: float = 0
) -> Rule:
    """Ever looser thresholds, the same for every class, from the one that is likeliest to pass.

    `scale` is the calibration rows over the planning rows. It starts earlier where the expected p-value is `sure`.
    """
    answers = calibration.planning or calibration.answers
    values = np.sort(answers.confidences[confidence][answers.decided(-np.inf, confidence)])
    candidates = np.unique(values[np.arange(CANDIDATES) * len(values) // CANDIDATES])[::-1] if len(values) else values
    # New rows may be less sure than any of these, so the last candidate lets every answer through.
    if not len(candidates) or candidates[-1] > 0:
        candidates = np.append(candidates, 0.0)
    path = Rule.of(np.repeat(candidates[:, None], len(answers.classes), axis=1))
    if not len(values):
        return path
    counts = RuleCounter(answers, confidence, path).counts(condition)
    own = len(np.unique(counts.rows))  # without that last candidate
    # Pooled answers have no others to plan on, and a start that looked at their labels would follow their luck.
    if calibration.is_pooled and confidence == CHANCE.name:
        counts = replace(counts, share=np.append(0, np.cumsum(1 - values[::-1]))[counts.rows] / counts.rows.clip(min=1))
    elif calibration.is_pooled:
        fewest = (
            START_MARGIN
            * faultless_rows_needed(condition.limit, risk)
            * counts.rows[-1]
            / counts.worth[-1]
            / calibration.worth
        )
        enough = max(min(START_SHARE * len(answers), ENOUGH_TO_START), fewest)
        return path[min(int(np.searchsorted(counts.rows, enough)), own - 1) :]
    expected = counts.p_values(condition.limit, scale)[:own]
    starts = [np.flatnonzero(expected == expected.min())[-1], *np.flatnonzero(expected < sure)]
    return path[int(min(starts)) :]
