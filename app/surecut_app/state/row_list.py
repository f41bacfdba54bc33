"""Which tested rows the row list holds, and in what order. A million must filter within a frame."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from surecut.classifiers.base import REJECTED
from surecut.presentation.shortlist_words import shortlist_texts
from surecut.promise.answers import Answers
from surecut.runtime.jobs import Job
from surecut_app.state.runs import Outcome

FILTERS = {
    "all": "All rows",
    "auto": "Decided automatically",
    "review": "Sent to review",
    "rejected": "Rejected (no answer)",
    "wrong": "Wrong",
    "auto-wrong": "Decided, and wrong",
}
ANSWER_COLUMNS = ("Row", "True class", "Predicted", "Confidence", "Decision", "Result", "Likeliest")
DATA_COLUMNS = 60


@dataclass(frozen=True)
class MatrixCell:
    """A predicted class of None is the column of rows sent to review, and REJECTED that of rows with no answer."""

    truth: int
    predicted: int | None


def answers_of(outcome: Outcome) -> Answers:
    return outcome.run.result.tested_under(outcome.policy)


@dataclass(frozen=True)
class Listing:
    outcome: Outcome
    order: np.ndarray | None  # of all the tested rows, if they are sorted
    places: np.ndarray | range  # among the tested rows, of those that are listed

    @classmethod
    def of(cls, outcome: Outcome, order: np.ndarray | None, wanted: str | MatrixCell) -> "Listing":
        if wanted == "all":
            return cls(outcome, order, range(len(answers_of(outcome))) if order is None else order)
        passes = _passes(outcome, wanted)
        return cls(outcome, order, np.flatnonzero(passes) if order is None else order[passes[order]])

    def text(self, positions: Sequence[int], likeliest_of: Callable[[np.ndarray], list[str]]) -> list[list[str]]:
        """`likeliest_of` is asked only about the rows that are not decided."""
        outcome = self.outcome
        answers = answers_of(outcome).take(np.array([self.places[position] for position in positions], np.int64))
        table, classes = outcome.run.tested_table, outcome.shown.result.classes
        labels, decided = answers.under(outcome.policy)
        likeliest, lines = iter(likeliest_of(answers.rows[~decided])), []
        names, values = table.ids(answers.rows), table.text(answers.rows, data_columns(outcome))
        for name, truth, label, confidence, is_decided, rest in zip(
            names, answers.truth, labels, answers.confidences[outcome.confidence], decided, values, strict=True
        ):
            answer = ["", "", "rejected", ""]
            if label != REJECTED:
                decision = "auto" if is_decided else "review"
                answer = [classes[label], f"{confidence:.4g}", decision, "right" if label == truth else "wrong"]
            lines.append([name, classes[truth], *answer, "" if is_decided else next(likeliest), *rest])
        return lines


def _passes(outcome: Outcome, wanted: str | MatrixCell) -> np.ndarray:
    answers = answers_of(outcome)
    given, decided = answers.under(outcome.shown.policy if isinstance(wanted, MatrixCell) else outcome.policy)
    answered = answers.labels != REJECTED
    if isinstance(wanted, MatrixCell):
        column = (
            answered & ~decided if wanted.predicted is None else (decided | ~answered) & (given == wanted.predicted)
        )
        return column & (answers.truth == wanted.truth)
    wrong = answered & (given != answers.truth)
    masks = {"auto": decided, "review": answered & ~decided, "rejected": ~answered, "wrong": wrong}
    return decided & wrong if wanted == "auto-wrong" else masks[wanted]


def likeliest_texts(outcome: Outcome, job: Job, rows: np.ndarray) -> list[str]:
    """It may fit a split's model again, so it belongs on a worker."""
    texts = shortlist_texts(outcome.run.explainer.likeliest(rows, job), outcome.shown.result.classes)
    return texts.fill_null("").to_pylist()


def data_columns(outcome: Outcome) -> list[str]:
    table = outcome.run.tested_table
    return [name for name in table.names[:DATA_COLUMNS] if name not in (table.label, table.id_column)]


def sorted_by(outcome: Outcome, column: int, descending: bool) -> np.ndarray:
    """Slow for a big table, so it belongs on a worker."""
    plain, table = answers_of(outcome), outcome.run.tested_table
    name = table.id_column if column == 0 else None
    if column >= len(ANSWER_COLUMNS):
        name = data_columns(outcome)[column - len(ANSWER_COLUMNS)]
    if name is None:
        rejected = plain.labels == REJECTED
        given, decided = plain.under(outcome.policy)
        decision = np.where(rejected, 2, ~decided)
        result = np.where(rejected, -1, given != plain.truth)
        likeliest = np.where(decided, len(plain.classes), plain.labels)
        keys = (plain.rows, plain.truth, given, plain.confidences[outcome.confidence], decision, result, likeliest)[
            column
        ]
    elif table.column(name).type_class.is_ordered:
        keys = table.numbers(name)[plain.rows]
    else:
        import pyarrow.compute as pc

        keys = pc.rank(table.contents[name].cells.text(plain.rows), tiebreaker="dense").to_numpy().astype(np.int64)
    return np.argsort(-keys if descending else keys, kind="stable")
