"""One review of one file. Rows are positions in its table, and classes are names. One thread may use it at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from surecut.classifiers.base import Classifier
from surecut.classifiers.catalog import DEFAULT_ALGORITHM, find_algorithm
from surecut.io import limits
from surecut.io.cells import TextCells, texts_of
from surecut.model.pipeline import Pipeline
from surecut.promise.confirmation import Standing
from surecut.promise.goal import Goal
from surecut.review.audit import Audit
from surecut.review.course import Course, Free
from surecut.review.explanation import RowExplanation, by_learner, by_model
from surecut.review.learning import Learned, Lesson
from surecut.review.ledger import NO_LABEL, How, Ledger
from surecut.review.progress import Cover, Progress, Verdict
from surecut.review.records import Records
from surecut.review.sources import ReviewSource, backlog, scored_file
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import listed, quoted
from surecut.table.spellings import Vocabulary
from surecut.table.table import Table

HAND = 10  # the fewest rows that are queued at a time, so that those of the audit can hide among them
SPOT_CHECK = 30  # draws before a pause, which show a gross failure
DECISIONS = ("review", "auto", "person")
Rows = Sequence[int] | np.ndarray


@dataclass(frozen=True)
class RowOutcomes:
    """For each row."""

    labels: np.ndarray  # positions in the classes; for an open row the model's guess, or negative
    decisions: np.ndarray  # positions in DECISIONS


class Session:
    def __init__(
        self,
        source: ReviewSource,
        goal: Goal,
        seed: int = 0,
        journal: Path | None = None,
        learner: Classifier | None = None,
    ) -> None:
        if not goal.has_conditions:
            raise SurecutError("A review needs a target or a miss limit, to know which rows can be left to the model.")
        self.source, self.table, self.seed, scored = source, source.table, seed, source.scored
        self.inputs = tuple(path for path in (self.table.path, journal) if path)  # which no output may replace
        self.ledger = Ledger(source.classes, source.labels)
        self.records = Records(self.table.grid, self.ledger, scored.fingerprint if scored else "", journal)
        self.goal = goal.renamed(lambda name: self.class_named(name) or name)
        self.goal.check_classes(self.classes)
        self.course = Course(self.records, self.goal, scored.guesses if scored else None, seed)
        self.on_hold = bool(scored and scored.on_hold)
        self._learner = learner or find_algorithm(DEFAULT_ALGORITHM).create(seed=seed)
        self._learned: Learned | None = None
        self._queue = np.empty(0, np.int64)
        self._is_promised = False
        # Whether the queue stops once a promise covers all the rest, as confirming that can take most of its rows.
        self.pauses_on_promise = False
        if scored and scored.pipeline.policy.promised and scored.pipeline.policy.goal == self.goal:
            self._is_promised = not scored.on_hold
            if not self.course.audit:
                self.course.begin(np.flatnonzero(scored.decided), promised=self._is_promised)
        elif scored and not self.course.audit:
            self.course.adopt(None, self.ledger.labelled)

    @classmethod
    def of_backlog(
        cls,
        table: Table,
        goal: Goal,
        label: str,
        classes: Sequence[str] = (),
        seed: int = 0,
        journal: Path | None = None,
        job: Job | None = None,
    ) -> Self:
        """Rows with a blank label need one. If `classes` are given, the column need not exist."""
        return cls(backlog(table, label, classes, job or Job()), goal, seed, journal)

    @classmethod
    def of_scored(
        cls,
        table: Table,
        pipeline: Pipeline,
        goal: Goal | None = None,
        seed: int = 0,
        journal: Path | None = None,
        job: Job | None = None,
    ) -> Self:
        return cls(scored_file(table, pipeline, seed, job or Job()), goal or pipeline.policy.goal, seed, journal)

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.ledger.classes)

    @property
    def lost_answers(self) -> int:
        """In the journal, for rows that have changed or gone since."""
        return self.records.lost_answers

    def next_rows(self, count: int = 1) -> list[int]:
        """The same rows until they are answered. Those that colleagues have come last."""
        if self._can_audit_further():
            return []
        rows = self._queued(count, self.records.handed_out)
        return rows or self._queued(count, np.zeros(self.table.row_count, bool))

    def spare_rows(self, count: int) -> list[int]:
        """Rows to hand out. The audit waits for any of its own that are away, so it gives those last."""
        away, rows = self.records.handed_out.copy(), list[int]()
        while len(hand := self.course.hand(count - len(rows), lambda some: ~away[some], with_audit=False)):
            away[hand] = True
            rows += hand.tolist()
        return rows

    def audit_further(self) -> None:
        self.pauses_on_promise = False

    def _can_audit_further(self) -> bool:
        position = self.course.position()
        is_checked = position.findings is not None and position.findings.drawn >= SPOT_CHECK
        return self.pauses_on_promise and is_checked and not position.outside and self._cover() == "promise"

    def _queued(self, count: int, away: np.ndarray) -> list[int]:
        self._queue = self._queue[self.course.wants(self._queue) & ~away[self._queue]]
        while (lacking := count - len(self._queue)) > 0:
            hand = self._hand(max(lacking, HAND), lambda rows: ~away[rows] & ~np.isin(rows, self._queue))
            if not len(hand):
                break
            self._queue = np.append(self._queue, hand)
        return self._queue[:count].tolist()

    def _hand(self, size: int, free: Free) -> np.ndarray:
        if self.pauses_on_promise and self._cover() == "promise" and not self.course.position().is_learning:
            return self.course.spot_check_hand(size, free, SPOT_CHECK)
        return self.course.hand(size, free)

    def open_rows(self) -> np.ndarray:
        """Those that are neither answered nor automatic."""
        return np.flatnonzero(self.outcome().decisions == DECISIONS.index("review"))

    def label_of(self, row: int) -> str | None:
        label = self.ledger.labels[row]
        return None if label == NO_LABEL else self.ledger.classes[label]

    def likeliest(self, row: int) -> list[tuple[str, float]]:
        if not (guesses := self.course.guesses):
            return []
        pairs = zip(guesses.likeliest.labels[row].tolist(), guesses.likeliest.shares[row].tolist(), strict=True)
        return [(self.ledger.classes[label], share) for label, share in pairs if label >= 0]

    def explain(self, row: int, job: Job | None = None) -> RowExplanation:
        """Safe on another thread."""
        if self._learned and self.course.is_taught:
            return by_learner(self._learned, self.source, self.ledger, row, job or Job())
        return by_model(self.source, row, job or Job()) if self.source.scored else RowExplanation()

    def class_named(self, typed: str) -> str | None:
        """The class that is spelt like this, as a label column's cells are matched."""
        if typed in self.ledger.classes:
            return typed
        (place,) = Vocabulary(self.classes).codes(TextCells.of(texts_of([typed])), self.table.options.keep)
        return self.ledger.classes[place] if place >= 0 else None

    def add_class(self, name: str) -> str:
        """Its name, or that of the class which is already spelt like it."""
        if known := self.class_named(name):
            return known
        if not (name := name.strip()):
            raise SurecutError("A class needs a name.")
        if len(self.classes) >= limits.CLASSES:
            raise SurecutError(f"Surecut takes at most {limits.CLASSES:,} classes.")
        self.records.add_class(name)
        return name

    def answer(self, answers: Mapping[int, str]) -> None:
        """For rows that a person has looked at one by one. Any row may be answered, or answered again."""
        places = {typed: self._place_of(typed) for typed in set(answers.values())}
        labels = np.array([places[typed] for typed in answers.values()], np.int32)
        self._enter(self._checked(list(answers)), labels, How.SINGLY)

    def answer_all(self, rows: Rows, label: str) -> None:
        """One class for many rows. The audit takes none of that as evidence, and may ask for some of them again."""
        rows = np.unique(self._checked(rows))
        rows = rows[self.ledger.how[rows] != How.SINGLY]
        self._enter(rows, np.full(len(rows), self._place_of(label), np.int32), How.IN_BULK)

    def skip(self, *rows: int) -> None:
        """They stay open, and are not asked for again until `revisit_skipped`."""
        skipped = np.unique(self._checked(rows))
        skipped = skipped[np.isin(self.ledger.how[skipped], (How.OPEN, How.IN_BULK))]
        self._enter(skipped, self.ledger.labels[skipped], How.SKIPPED)

    def revisit_skipped(self) -> None:
        rows = np.flatnonzero((self.ledger.how == How.SKIPPED) & (self.ledger.labels == NO_LABEL))
        self._enter(rows, self.ledger.labels[rows], How.OPEN)
        self._queue = np.append(rows, self._queue[~np.isin(self._queue, rows)])

    def undo(self) -> list[int]:
        """Takes back the last step, and gives its rows. If it had only a few, they are next in the queue."""
        if not self.ledger.can_undo:
            return []
        rows = self.records.undo()
        if len(rows) <= HAND:
            self._queue = np.append(rows, self._queue[~np.isin(self._queue, rows)])
        return rows.tolist()

    def _enter(self, rows: np.ndarray, labels: np.ndarray, how: How) -> None:
        if len(rows):
            self.records.enter(rows, labels, how)

    def _checked(self, given: Rows) -> np.ndarray:
        rows = np.asarray(given, np.int64)
        if len(strays := rows[(rows < 0) | (rows >= self.table.row_count)]):
            raise SurecutError(f"{self.table.name} has no row {strays[0]}.")
        return rows

    def _place_of(self, typed: str) -> int:
        if (name := self.class_named(typed)) is None:
            known = listed([quoted(name) for name in self.classes], 12) or "none"
            raise SurecutError(f"{quoted(typed)} is not a class. Add it first, or give one of these: {known}.")
        return self.ledger.classes.index(name)

    def lesson(self) -> Lesson | None:
        """What to learn from, if that is due. Run it anywhere, and give the result to `adopt`."""
        course, ledger, position = self.course, self.ledger, self.course.position()
        is_due = ledger.labelled >= course.next_lesson if position.is_learning else course.lacks_model
        if not is_due or np.count_nonzero(ledger.counts) < 2 or not self.next_rows():
            return None
        source, rival = self.source, None if course.is_taught else course.guesses
        labels = ledger.labels.copy()
        return Lesson(self._learner, source.features, labels, self.classes, source.groups, self._learned, rival)

    def adopt(self, learned: Learned) -> None:
        self.course.adopt(learned.guesses, len(learned.rows))
        self._learned, self._queue = learned, self._queue[:1]  # the first may be on someone's screen

    def _waits_for_colleague(self) -> bool:
        position, audit = self.course.position(), self.course.audit
        if position.is_learning or position.standing is Standing.CONFIRMED or not (audit and position.findings):
            return False
        return bool(self.records.handed_out[audit.attempt.rows[position.findings.drawn :][:1]].any())

    def _cover(self) -> Cover | None:
        standing, audit = self.course.position().standing, self.course.audit
        if standing is Standing.CONFIRMED:
            return "audit"
        is_promised = self._is_promised and audit and audit.attempt.promised
        return "promise" if is_promised and standing is Standing.TOO_FEW else None

    def progress(self) -> Progress:
        position, ledger, cover = self.course.position(), self.ledger, self._cover()
        findings, forecast, verdict = position.findings, position.forecast, None
        if findings and self.course.audit:
            counts = len(self.course.audit.attempt.rows), findings.checked, findings.wrong
            verdict = Verdict(findings.standing, *counts, forecast.answers if forecast else 0, findings.accuracy)
        answered = ledger.labels[ledger.touched()] != NO_LABEL
        skipped, auto = int((~answered).sum()), findings.left if findings and cover else 0
        to_go = forecast.answers + position.outside if forecast else None
        if ledger.labelled + skipped == self.table.row_count:
            to_go = 0
        return Progress(
            rows=self.table.row_count,
            person=ledger.labelled,
            auto=auto,
            skipped=skipped,
            answers=int(answered.sum()),
            to_go=to_go,
            cover=cover if auto else None,
            verdict=verdict,
            attempts=self.records.attempts,
            can_audit_further=self._can_audit_further() and auto > 0,
            waits_for_colleague=self._waits_for_colleague(),
        )

    def first_verdict(self) -> Verdict | None:
        """For a scored file, the verdict on its model, before any stricter threshold or new model."""
        if (first := self.records.first_attempt) is None:
            return None
        is_current = first is self.records.attempt
        found = self.course.position().findings if is_current else Audit(first, self.goal, self.ledger).findings()
        assert found
        standing = found.standing if is_current else Standing.TOO_FEW
        if found.refuted:
            standing = Standing.FAILED
        return Verdict(standing, len(first.rows), found.checked, found.wrong, 0, found.accuracy)

    def outcome(self) -> RowOutcomes:
        ledger, guesses, audit = self.ledger, self.course.guesses, self.course.audit
        labels = guesses.likeliest.labels[:, 0].copy() if guesses else np.full(len(ledger.labels), NO_LABEL, np.int32)
        decisions = np.zeros(len(labels), np.int8)
        if audit and self._cover():
            rows = audit.attempt.rows
            labels[rows] = audit.attempt.answers
            decisions[rows[ledger.how[rows] == How.OPEN]] = DECISIONS.index("auto")
        answered = ledger.labels != NO_LABEL
        labels[answered], decisions[answered] = ledger.labels[answered], DECISIONS.index("person")
        return RowOutcomes(labels, decisions)
