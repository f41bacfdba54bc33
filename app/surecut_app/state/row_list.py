"""Which tested rows the row list holds, and in what order. A million must filter within a frame."""

from dataclasses import dataclass

import numpy as np

from surecut.classifiers.base import REJECTED
from surecut.promise.policy import Policy
from surecut_app.state.runs import Outcome

FILTERS = {
    "all": "All rows",
    "auto": "Decided automatically",
    "review": "Sent to review",
    "rejected": "Rejected (no answer)",
    "wrong": "Wrong",
    "auto-wrong": "Decided, and wrong",
}
ANSWER_COLUMNS = ("Row", "True class", "Predicted", "Confidence", "Decision", "Result")
DATA_COLUMNS = 60


@dataclass(frozen=True)
class MatrixCell:
    """A predicted class of None is the column of rows sent to review, and REJECTED that of rows with no answer."""

    truth: int
    predicted: int | None


@dataclass(frozen=True)
class Ordered:
    """The answers in the order of the list, so that filtering gathers nothing."""

    rows: np.ndarray
    truth: np.ndarray
    labels: np.ndarray
    confidence: np.ndarray

    @classmethod
    def of(cls, outcome: Outcome, order: np.ndarray | slice = slice(None)) -> "Ordered":
        tested = outcome.run.result.tested
        arrays = tested.rows, tested.truth, tested.labels, tested.confidences[outcome.confidence]
        return cls(*(array[order] for array in arrays))

    def chosen(self, policy: Policy, wanted: str | MatrixCell) -> np.ndarray | range:
        """The places of the rows that pass a filter."""
        if wanted == "all":
            return range(len(self.rows))
        given, decided = policy.rule.decide(self.labels, self.confidence)
        answered = self.labels != REJECTED
        if isinstance(wanted, MatrixCell):
            column = (
                answered & ~decided if wanted.predicted is None else (decided | ~answered) & (given == wanted.predicted)
            )
            return np.flatnonzero(column & (self.truth == wanted.truth))
        wrong = answered & (given != self.truth)
        masks = {"auto": decided, "review": answered & ~decided, "rejected": ~answered, "wrong": wrong}
        return np.flatnonzero(decided & wrong if wanted == "auto-wrong" else masks[wanted])


def data_columns(outcome: Outcome) -> list[str]:
    table = outcome.run.tested_table
    return [name for name in table.names[:DATA_COLUMNS] if name not in (table.label, table.id_column)]


def sorted_by(outcome: Outcome, column: int, descending: bool) -> Ordered:
    """Slow for a big table, so it belongs on a worker."""
    plain, table = Ordered.of(outcome), outcome.run.tested_table
    name = table.id_column if column == 0 else None
    if column >= len(ANSWER_COLUMNS):
        name = data_columns(outcome)[column - len(ANSWER_COLUMNS)]
    if name is None:
        rejected = plain.labels == REJECTED
        given, decided = outcome.policy.rule.decide(plain.labels, plain.confidence)
        decision = np.where(rejected, 2, ~decided)
        result = np.where(rejected, -1, given != plain.truth)
        keys = (plain.rows, plain.truth, given, plain.confidence, decision, result)[column]
    elif table.column(name).type_class.is_ordered:
        keys = table.numbers(name)[plain.rows]
    else:
        import pyarrow.compute as pc

        keys = pc.rank(table.contents[name].cells.text(plain.rows), tiebreaker="dense").to_numpy().astype(np.int64)
    return Ordered.of(outcome, np.argsort(-keys if descending else keys, kind="stable"))
