"""An audit of one attempt to leave some rows to a model: fixed answers, checked in an order that was drawn beforehand.

The claim is about the rows that nobody has answered. Their errors are those of the whole attempt, which the bets bound,
less those that have been found. So answering the least sure rows, in any order, tightens the threshold at no risk.

Only the unbroken start of the order is evidence, so that a person cannot choose what counts. A row that has been shown
waits for its turn, a skipped row counts against the model, and a row that was answered in bulk must be answered again.
A row that is answered before its place in the order has been shown leaves the draw from the first unshown place on.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from surecut.promise.conditions import Accuracy, Condition, conditions_of
from surecut.promise.confirmation import Standing
from surecut.promise.evidence.binomial import RISK
from surecut.promise.goal import Goal
from surecut.review.betting import Draws
from surecut.review.ledger import How, Ledger, first_of

FIRST_SHARE = 0.8  # of the risk; attempt n > 1 gets 1 / (n (n - 1)) of the rest, which adds up to all of it
USUAL_LIMIT = 0.05  # for the weights, if the goal has no target


def risk_of_attempt(number: int) -> float:
    return RISK * (FIRST_SHARE if number == 1 else (1 - FIRST_SHARE) / (number * (number - 1)))


def weights_of(doubt: np.ndarray, goal: Goal) -> np.ndarray:
    """Rows with more doubt than the goal allows are drawn that much more often, as most errors are among them.

    Heavy weights slow the bets, so those of a model that doubts every row are scaled down.
    """
    limit = USUAL_LIMIT if goal.target is None else 1 - goal.target
    return np.maximum(doubt / max(limit, doubt.sum() / max(len(doubt), 1)), 1)


def drawn_order(weights: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each next place goes to one of the others, with a chance in proportion to its weight."""
    return np.argsort(random.exponential(size=len(weights)) / weights)


def conditions_on(goal: Goal, classes: Sequence[str], answers: np.ndarray) -> list[Condition]:
    """Without those on a class that is not among the answers."""
    given = {None, *np.unique(answers).tolist()}
    return [each for each in conditions_of(goal, classes) if not isinstance(each, Accuracy) or each.answer in given]


def credit(condition: Condition, labels: np.ndarray, decided: bool) -> np.ndarray:
    """The loss that each row allows others, if its label is right."""
    return condition.limit * condition.counts(labels, labels, np.full(labels.shape, decided))


def loss(condition: Condition, truth: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """From 0 to 1: how much worse for the condition each decided row is than if its answer were right."""
    rows = truth, answers, np.ones(np.broadcast_shapes(truth.shape, answers.shape), bool)
    return condition.fails(*rows) - condition.limit * condition.counts(*rows) + credit(condition, answers, True)


def concerns(condition: Condition, answers: np.ndarray) -> np.ndarray:
    """Which decided rows could have a loss."""
    return credit(condition, answers, True) > 0 if isinstance(condition, Accuracy) else np.ones(len(answers), bool)


@dataclass(frozen=True)
class AuditAttempt:
    number: int  # from 1
    rows: np.ndarray  # in the order of drawing
    answers: np.ndarray  # for each of those, as the next two
    doubt: np.ndarray
    weights: np.ndarray
    promised: bool  # whether they are just the rows that a model's promise decides


@dataclass(frozen=True)
class AuditEvidence:
    """On one condition."""

    draws: Draws  # with a full loss for each skipped row
    found: float  # the loss of all the attempt's answered rows
    allowed: float  # for its other rows
    rows_left: int


@dataclass(frozen=True)
class Findings:
    standing: Standing
    refuted: bool  # as a whole, though the rows that are left may have been confirmed since
    evidence: tuple[AuditEvidence, ...]  # for each condition
    drawn: int  # the length of the order's unbroken start
    checked: int  # the rows that were drawn in it, and not skipped
    wrong: int
    accuracy: float | None  # of all the attempt's rows, estimated from those
    left: int  # rows that nobody has answered or skipped


@dataclass(frozen=True)
class _Turns:
    """Places in the order."""

    drawn: np.ndarray
    gone: np.ndarray  # in the order in which they left the draw


class Audit:
    def __init__(self, attempt: AuditAttempt, goal: Goal, ledger: Ledger) -> None:
        self.attempt, self._ledger = attempt, ledger
        self.conditions = conditions_on(goal, ledger.classes, attempt.answers)
        self.risk = risk_of_attempt(attempt.number) / max(len(self.conditions), 1)
        self.weights = attempt.weights
        self.places = np.full(len(ledger.labels), -1)
        self.places[attempt.rows] = np.arange(len(attempt.rows))
        self._rows_by_answer = np.bincount(attempt.answers)
        self._weight_by_answer = np.bincount(attempt.answers, self.weights)

    @cached_property
    def by_doubt(self) -> np.ndarray:
        """The attempt's rows, the least sure first."""
        return self.attempt.rows[np.lexsort((self.attempt.rows, -self.attempt.doubt))]

    def findings(self) -> Findings:
        ledger, attempt = self._ledger, self.attempt
        places = self.places[ledger.touched()]
        places = np.sort(places[places >= 0])
        how = ledger.how[attempt.rows[places]]
        answered, seen = places[how == How.SINGLY], places[how != How.IN_BULK]
        drawn = int((seen == np.arange(len(seen))).sum())
        left = self._rows_by_answer - np.bincount(attempt.answers[places], minlength=len(self._rows_by_answer))
        gone = answered[answered >= ledger.dealt_then[attempt.rows[answered]]]
        gone = gone[np.argsort(ledger.dealt_then[attempt.rows[gone]], kind="stable")]
        turns = _Turns(np.setdiff1d(np.arange(drawn), gone), gone)
        evidence = tuple(self._evidence(condition, turns, answered, left) for condition in self.conditions)
        refuted = any(self._refutes(condition, turns) for condition in self.conditions)
        standing = Standing.FAILED if refuted else Standing.TOO_FEW
        if left.any() and all(map(self._confirms, self.conditions, evidence)):
            standing = Standing.CONFIRMED
        checked = np.intersect1d(answered, turns.drawn)
        wrong, accuracy = int(self._is_wrong(checked).sum()), self._accuracy(checked, answered)
        return Findings(standing, refuted, evidence, drawn, len(checked), wrong, accuracy, int(left.sum()))

    def _is_wrong(self, places: np.ndarray) -> np.ndarray:
        return self._ledger.labels[self.attempt.rows[places]] != self.attempt.answers[places]

    def _accuracy(self, checked: np.ndarray, answered: np.ndarray) -> float | None:
        """The errors that were found, and for the other rows the rate among the drawn rows that are like them."""
        if not len(checked):
            return None
        doubt, rows, rate = self.attempt.doubt, len(self.attempt.rows), 0.0
        least_sure = first_of(self.by_doubt, 1, lambda some: self._ledger.how[some] != How.SINGLY)
        if len(like := checked[doubt[checked] <= doubt[self.places[least_sure]].max(initial=0)]):
            rate = float(np.average(self._is_wrong(like), weights=1 / self.weights[like]))
        return 1 - (int(self._is_wrong(answered).sum()) + rate * (rows - len(answered))) / rows

    def _draws(self, condition: Condition, turns: _Turns, if_skipped: float) -> Draws:
        attempt, ledger = self.attempt, self._ledger
        drawn, gone = (each[concerns(condition, attempt.answers[each])] for each in (turns.drawn, turns.gone))
        losses, lost = (loss(condition, ledger.labels[attempt.rows[p]], attempt.answers[p]) for p in (drawn, gone))
        losses[ledger.how[attempt.rows[drawn]] == How.SKIPPED] = if_skipped
        gone_by = np.searchsorted(ledger.dealt_then[attempt.rows[gone]], drawn, side="right")
        loss_gone, weight_gone = (np.append(0, each.cumsum())[gone_by] for each in (lost, self.weights[gone]))
        total_weight = self._weight_by_answer @ concerns(condition, np.arange(len(self._weight_by_answer)))
        return Draws(losses, self.weights[drawn], total_weight, loss_gone, weight_gone)

    def _evidence(self, condition: Condition, turns: _Turns, answered: np.ndarray, left: np.ndarray) -> AuditEvidence:
        ledger, classes = self._ledger, np.arange(len(left))
        found = loss(condition, ledger.labels[self.attempt.rows[answered]], self.attempt.answers[answered]).sum()
        by_people = ledger.counts @ credit(condition, np.arange(len(ledger.counts)), False)
        allowed = left @ credit(condition, classes, True) + by_people
        return AuditEvidence(self._draws(condition, turns, 1), found, allowed, left @ concerns(condition, classes))

    def _confirms(self, condition: Condition, evidence: AuditEvidence) -> bool:
        too_much = evidence.found + evidence.allowed
        if isinstance(condition, Accuracy):  # errors come whole
            too_much = math.floor(too_much) + 1
        return evidence.rows_left <= evidence.allowed or evidence.draws.show_less_than(too_much, self.risk)

    def _refutes(self, condition: Condition, turns: _Turns) -> bool:
        """Whether the whole attempt breaks the condition, however the file's other rows turn out."""
        labels = self._ledger.labels
        others = self._ledger.touched()
        others = labels[others[(self.places[others] < 0) & (labels[others] >= 0)]]
        unknown = len(labels) - len(self.attempt.rows) - len(others)
        allowed = self._rows_by_answer @ credit(condition, np.arange(len(self._rows_by_answer)), True)
        if not isinstance(condition, Accuracy):
            allowed += credit(condition, others, False).sum() + condition.limit * unknown
        return self._draws(condition, turns, 0).show_more_than(allowed + 1e-9, RISK / len(self.conditions))
