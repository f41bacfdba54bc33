"""Running counts over the chunks of a file, and what they show once it has ended."""

from dataclasses import dataclass

import numpy as np

from surecut.classifiers.base import REJECTED
from surecut.evaluation.study import UNKNOWN_CLASS
from surecut.model.decisions import Decisions
from surecut.model.fingerprint import MODULUS, fingerprint
from surecut.model.pipeline import Pipeline
from surecut.promise.answers import Answers, Tally
from surecut.promise.confirmation import Confirmation, confirm
from surecut.promise.screen import Oddity
from surecut.promise.shift import Gap


@dataclass(frozen=True)
class FileFindings:
    rows: int
    decided: int
    odd: int
    learned: bool  # whether these are the very rows of the training table
    labelled: Tally  # its last class stands for any that training never saw
    confirmation: Confirmation | None  # None without a promise, or without labels
    gap: Gap | None


class FileTally:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._print = pipeline, 0
        self.rows = self._decided = self._odd = 0
        size = len(pipeline.classes) + 1
        self._labelled = Tally(
            (*pipeline.classes, UNKNOWN_CLASS), np.zeros((size, size), int), *np.zeros((2, size), int)
        )
        self._steps = np.zeros(len(pipeline.baseline.counts) if pipeline.baseline else 0, np.int64)

    def add(self, decisions: Decisions) -> None:
        odd = decisions.oddities.flagged
        self.rows += len(decisions)
        self._decided += int(decisions.decided.sum())
        self._odd += int(odd.sum())
        self._print = (self._print + fingerprint(decisions.read.features)) % MODULUS
        if baseline := self._pipeline.baseline:
            self._steps += baseline.count(decisions.confidence, (decisions.labels != REJECTED) & ~odd)
            self._steps[0] -= (decisions.oddities.kinds == Oddity.EMPTY).sum()
        if decisions.truth is not None:
            self._labelled = _with_rows(self._labelled, decisions, np.flatnonzero(decisions.truth >= 0))

    def findings(self) -> FileFindings:
        policy, baseline, labelled = self._pipeline.policy, self._pipeline.baseline, self._labelled
        learned = bool(self._print) and self._print == self._pipeline.table_print
        confirmation = None
        if policy.promised and labelled.rows > labelled.by_class()[-1].rows and not learned:
            confirmation = confirm(policy.goal, labelled, baseline.rows_a_group if baseline else 1)
        gap = baseline.clear_gap(self._steps) if baseline and not learned else None
        return FileFindings(self.rows, self._decided, self._odd, learned, labelled, confirmation, gap)


def _with_rows(tally: Tally, decisions: Decisions, rows: np.ndarray) -> Tally:
    assert decisions.truth is not None
    answers = Answers(tally.classes, rows, decisions.truth[rows], decisions.labels[rows], {"": decisions.decided[rows]})
    more = answers.tally(1, "")
    return Tally(
        tally.classes, tally.confusion + more.confusion, tally.review + more.review, tally.rejected + more.rejected
    )
