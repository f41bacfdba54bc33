"""The course of a review: when to learn, when to stop learning and audit, and which rows to ask for meanwhile."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from surecut.promise.confirmation import Standing
from surecut.promise.goal import Goal
from surecut.review.audit import (
    Audit,
    AuditAttempt,
    Findings,
    conditions_on,
    drawn_order,
    risk_of_attempt,
    weights_of,
)
from surecut.review.forecast import MOST_ROWS, Forecast, Outlook
from surecut.review.guesses import NO_CORRECTION, Guesses, corrected, fitted_correction
from surecut.review.ledger import How, first_of
from surecut.review.records import Records

FIRST_LESSON, SHORTEST_LESSON = 40, 20  # answers
GROWTH = 0.35  # of the labels, from one lesson to the next at most
# Once the unsure rows are fewer than this share of the draws, the audit finds their errors as cheaply as lessons would.
READY_SHARE = 0.6
OPTIMISM = 0.65  # a model that learned from hard rows doubts the rest too much, and an early audit costs little
FEWEST_FOR_AUDIT = 140  # labels; a model that has learned from fewer is too sure of itself
MOST_TIGHTENED = 0.6  # after a failure: if a stricter threshold would take more of the rows, it is time to learn
STALLED_SHARE = 0.4  # drawn; from here each draw takes away about as much allowance for errors as it proves
STALLED_HOPE = 3  # its forecast is then up to so many times too low
LEAST_AUDIT_SHARE = 1 / 3  # of the queue, so that a failure shows early
AUDIT_SHARE_UNDER_PROMISE = 1 / 5  # the file is of use as soon as its unsure rows are answered

Free = Callable[[np.ndarray], np.ndarray]  # which of some rows may be asked for


@dataclass(frozen=True)
class Position:
    findings: Findings | None
    forecast: Forecast | None
    outside: int  # open rows that no audit could cover
    is_learning: bool = False  # towards a new attempt

    @property
    def standing(self) -> Standing | None:
        return self.findings.standing if self.findings else None


class Course:
    def __init__(self, records: Records, goal: Goal, guesses: Guesses | None, seed: int) -> None:
        self._records, self._ledger, self._goal, self._seed = records, records.ledger, goal, seed
        self.guesses, self._prior = guesses, NO_CORRECTION
        self.at_random = np.random.default_rng([seed, 0]).permutation(len(self._ledger.labels))
        self.next_lesson = FIRST_LESSON  # in labelled rows
        self.is_taught = False  # whether the guesses come from a lesson
        self.audit: Audit | None = None
        self._position: tuple[int, Position] | None = None
        self.lacks_model = False  # whether it resumes the audit of a model that was learned, and so is gone
        if attempt := records.attempt:
            self._take_up(attempt)
            self.lacks_model = guesses is None or bool((guesses.answers[attempt.rows] != attempt.answers).any())

    def begin(self, rows: np.ndarray, *, promised: bool = False) -> None:
        """An attempt to leave these rows to the model, but for any that have been answered."""
        assert self.guesses
        rows = np.sort(rows[self._ledger.how[rows] == How.OPEN])
        if len(rows):
            number, doubt = self._records.attempts + 1, _as_saved(self.guesses.doubt[rows])
            weights = _as_saved(weights_of(corrected(doubt, self._correction()), self._goal))
            order = drawn_order(weights, np.random.default_rng([self._seed, 2, number]))
            answers = self.guesses.answers[rows[order]]
            attempt = AuditAttempt(number, rows[order], answers, doubt[order], weights[order], promised)
            self._records.begin(attempt)
            self._take_up(attempt)

    def _take_up(self, attempt: AuditAttempt) -> None:
        self.audit, self._position = Audit(attempt, self._goal, self._ledger), None
        order = self.guesses.by_doubt if self.guesses else self.at_random
        others = np.flatnonzero(~np.isin(np.arange(len(self.at_random)), order))
        self._outside = np.concatenate([order[self.audit.places[order] < 0], others[self.audit.places[others] < 0]])
        self.next_lesson = 0

    def adopt(self, guesses: Guesses | None, learned_from: int) -> None:
        """After a lesson, which may have found nothing better. An audit that is under way goes on as it began."""
        was_learning, self.lacks_model = self.position().is_learning, False
        if guesses:
            self._prior = self._correction() if self.is_taught else NO_CORRECTION
            self.guesses, self.is_taught, self._position = guesses, True, None
        if not (was_learning and self.guesses):
            return
        forecast = self._fresh_forecast(OPTIMISM if self.is_taught else 1)
        unsure, is_raw = forecast.unsure, self.is_taught and learned_from < FEWEST_FOR_AUDIT
        self.next_lesson = learned_from + round(max(SHORTEST_LESSON, min(GROWTH * learned_from, 0.6 * unsure)))
        if unsure <= max(SHORTEST_LESSON, READY_SHARE * forecast.draws) and not is_raw:
            rows = self.guesses.by_doubt
            rows = rows[self._ledger.how[rows] == How.OPEN][unsure // 2 :]
            self.begin(rows[self.guesses.answers[rows] >= 0])

    def position(self) -> Position:
        if not self._position or self._position[0] != self._ledger.edits:
            self._position = self._ledger.edits, self._work_out()
        return self._position[1]

    def _work_out(self) -> Position:
        still_open = int(np.count_nonzero(self._ledger.how == How.OPEN.value))
        findings = self.audit.findings() if self.audit else None
        if findings is None:
            return Position(None, self._fresh_forecast() if self.guesses else None, 0, is_learning=True)
        outside = still_open - findings.left
        if findings.standing is Standing.CONFIRMED or not findings.left:
            return Position(findings, Forecast(0, 0), outside)
        forecast = self._forecast(findings)
        if findings.standing is Standing.FAILED:
            fresh = self._fresh_forecast() if self.guesses else forecast
            if forecast.answers > MOST_TIGHTENED * findings.left or fresh.answers < forecast.answers + outside:
                return Position(findings, fresh, 0, is_learning=True)
        elif self.audit and self.guesses and findings.drawn > STALLED_SHARE * len(self.audit.attempt.rows):
            fresh = self._fresh_forecast()
            if fresh.answers < min(MOST_TIGHTENED * still_open, STALLED_HOPE * forecast.answers):
                return Position(findings, fresh, 0, is_learning=True)
        return Position(findings, forecast, outside)

    def _answered(self) -> np.ndarray:
        rows = self._ledger.touched()
        return rows[self._ledger.how[rows] == How.SINGLY]

    def _correction(self) -> np.ndarray:
        assert self.guesses
        rows = self._answered()
        rows = rows[self.guesses.answers[rows] >= 0]
        wrong = self._ledger.labels[rows] != self.guesses.answers[rows]
        return fitted_correction(self.guesses.doubt[rows], wrong, self._prior)

    def _spaced(self, rows: np.ndarray) -> np.ndarray:
        step = len(rows) // MOST_ROWS + 1
        rows = rows[step // 2 :: step]
        return rows[self._ledger.how[rows] == How.OPEN]

    def _fresh_forecast(self, optimism: float = 1) -> Forecast:
        """For an attempt that began now."""
        assert self.guesses
        guesses, ledger = self.guesses, self._ledger
        still_open = int(np.count_nonzero(ledger.how == How.OPEN.value))
        spaced = self._spaced(guesses.by_doubt)
        rows = spaced[guesses.answers[spaced] >= 0]
        answers, doubt, size = guesses.answers[rows], guesses.doubt[rows], still_open * len(rows) // max(len(spaced), 1)
        chances = optimism * corrected(doubt, self._correction())
        outlook = Outlook(answers, chances, weights_of(chances, self._goal), size, ledger.counts)
        conditions = conditions_on(self._goal, ledger.classes, answers)
        found = outlook.cheapest(conditions, risk_of_attempt(self._records.attempts + 1) / max(len(conditions), 1))
        return Forecast(found.unsure + still_open - size, found.draws)

    def _forecast(self, findings: Findings) -> Forecast:
        assert self.audit
        audit, attempt, ledger = self.audit, self.audit.attempt, self._ledger
        seen = audit.places[self._answered()]
        seen = seen[seen >= 0]
        wrong = ledger.labels[attempt.rows[seen]] != attempt.answers[seen]
        places = audit.places[self._spaced(audit.by_doubt)]
        chances = corrected(attempt.doubt[places], fitted_correction(attempt.doubt[seen], wrong, self._prior))
        expected = ledger.counts.astype(float)
        if self.guesses:
            step = len(self._outside) // MOST_ROWS + 1
            likeliest = self.guesses.likeliest.labels[self._spaced(self._outside), 0]
            expected += step * np.bincount(likeliest[likeliest >= 0], minlength=len(expected))
        outlook = Outlook(attempt.answers[places], chances, audit.weights[places], findings.left, expected)
        found = outlook.cheapest(audit.conditions, audit.risk, findings.evidence)
        return found if found.answers else Forecast(0, 1)

    def hand(self, size: int, free: Free, *, with_audit: bool = True) -> np.ndarray:
        """Up to so many more rows to ask for, with those of the audit mixed in, or else only to fill up."""
        position, how = self.position(), self._ledger.how

        def is_open(rows: np.ndarray) -> np.ndarray:
            return (how[rows] == How.OPEN) & free(rows)

        if position.is_learning:
            taught = first_of(self.guesses.to_ask, size, is_open) if self.guesses else np.empty(0, np.int64)
            return taught if len(taught) else first_of(self.at_random, size, is_open)
        assert self.audit and position.findings and position.forecast
        drawn, forecast = position.findings.drawn, position.forecast
        draws = self.audit.attempt.rows[drawn : drawn + forecast.draws]
        draws = draws[np.isin(how[draws], (How.OPEN, How.IN_BULK)) & free(draws)]
        others = first_of(self._outside, size, is_open) if position.outside else np.empty(0, np.int64)
        # The first draws tell how many of the least sure rows will be needed, so those wait.
        if not len(others) and (drawn >= forecast.draws or not len(draws) or forecast.unsure > 3 * forecast.draws):
            unsure = first_of(self.audit.by_doubt, forecast.unsure, lambda rows: how[rows] == How.OPEN)
            others = unsure[free(unsure)][:size]
        share = max(LEAST_AUDIT_SHARE, forecast.draws / max(forecast.answers + position.outside, 1))
        if self.audit.attempt.promised and position.outside:
            share = AUDIT_SHARE_UNDER_PROMISE
        draws = draws[: max(round(share * size) if with_audit else 0, size - len(others))]
        return self._mixed(draws, others, size)

    def spot_check_hand(self, size: int, free: Free, draws: int) -> np.ndarray:
        """As `hand`, but of the automatic rows only the first few draws, however long a confirmation would take."""
        assert self.audit

        def is_open(rows: np.ndarray) -> np.ndarray:
            return (self._ledger.how[rows] == How.OPEN) & free(rows)

        drawn = self.audit.attempt.rows[:draws]
        drawn = drawn[np.isin(self._ledger.how[drawn], (How.OPEN, How.IN_BULK)) & free(drawn)]
        others = first_of(self._outside, size, is_open)
        return self._mixed(drawn[: max(round(AUDIT_SHARE_UNDER_PROMISE * size), size - len(others))], others, size)

    def _mixed(self, draws: np.ndarray, others: np.ndarray, size: int) -> np.ndarray:
        assert self.audit
        self._records.dealt = max(self._records.dealt, int(self.audit.places[draws].max(initial=-1)) + 1)
        rows = np.union1d(draws, others[: size - len(draws)])
        return np.random.default_rng([self._seed, 3, self._ledger.labelled]).permutation(rows)

    def wants(self, rows: np.ndarray) -> np.ndarray:
        """Which of some rows that it asked for it still needs."""
        how = self._ledger.how[rows]
        if not self.audit or (position := self.position()).is_learning:
            return how == How.OPEN
        assert position.findings and position.forecast
        audited = self.audit.places[rows] >= 0
        if position.standing is Standing.CONFIRMED or not position.findings.left:
            return (how == How.OPEN) & ~audited
        is_drawn = audited & (self.audit.places[rows] < position.findings.drawn + position.forecast.draws)
        return (how == How.OPEN) | ((how == How.IN_BULK) & is_drawn)


def _as_saved(values: np.ndarray) -> np.ndarray:
    return values.astype(np.float32).astype(float)
