"""What scoring says of each row, and why."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from surecut.classifiers.base import REJECTED
from surecut.promise.policy import Policy
from surecut.promise.screen import Oddity, Reasons
from surecut.runtime.phrases import quoted
from surecut.table.features import Features
from surecut.table.schema import Schema

ADDED_COLUMNS = ("prediction", "confidence", "decision", "reason")
NEIGHBOURS_COLUMN = "neighbours"

_WHOLE_ROW = {
    Oddity.EMPTY: "the row is empty",
    Oddity.MOSTLY_BLANK: "most of the row is blank",
    Oddity.FAR: "the row is far from all the training rows",
}
_NO_ANSWER = "the algorithm gave no answer"


@dataclass(frozen=True)
class Verdicts:
    labels: np.ndarray  # int32 positions in the model's classes, or REJECTED
    confidence: np.ndarray
    decided: np.ndarray  # bool
    odd: np.ndarray  # bool: sent to review whatever the confidence
    empty: np.ndarray  # bool: the odd rows that hold no data
    odd_reasons: list[str]  # one for each odd row
    truth: np.ndarray | None  # int32, if the rows came with labels: -1 for none, and len(classes) for a new class
    neighbours: list[str] | None = None
    fingerprint: int = 0

    def columns(self, classes: tuple[str, ...], policy: Policy) -> dict[str, Any]:
        """Arrow arrays, by name."""
        # Ordinary reasons stand at the predicted class's position, after one for no answer.
        words = [_NO_ANSWER, *(_reason_for_review(policy, bar) for bar in policy.thresholds)]
        words.append("no threshold is set" if policy.status == "none" else "confidence meets the threshold")
        reasons = np.where(self.decided, len(words) - 1, self.labels + 1)
        reasons[self.odd] = len(words) + np.arange(len(self.odd_reasons))
        added = [
            _texts(classes).take(pa.array(self.labels, mask=self.labels == REJECTED)),
            pa.array(self.confidence),
            _texts(["review", "auto"]).take(self.decided.view(np.uint8)),
            _texts(words + self.odd_reasons).take(reasons),
        ]
        columns = dict(zip(ADDED_COLUMNS, added, strict=True))
        return columns if self.neighbours is None else columns | {NEIGHBOURS_COLUMN: _texts(self.neighbours)}


def _reason_for_review(policy: Policy, threshold: float) -> str:
    if threshold < np.inf:
        return "confidence below the threshold"
    return "no promise could be made for this class" if policy.promised else "no promise could be made"


def _texts(strings: Any) -> Any:
    return pa.array(strings, pa.large_string())


def screen_reasons(found: Reasons, rows: np.ndarray, features: Features, schema: Schema) -> list[str]:
    """The screen's findings for these rows, in words."""

    def words(row: int, kind: int, column: int) -> str:
        if column < 0:
            return _WHOLE_ROW[Oddity(kind)]
        name, value = quoted(schema.sources[column]), features.matrix[features.rows[row], column]
        if kind == Oddity.NEVER_BLANK:
            return f"{name} is blank, which it was in no training row"
        if kind == Oddity.UNSEEN:
            return f"{name} is {quoted(schema.vocabulary(column)[int(value)])}, which no training row had"
        name = quoted(schema.feature_names[column])
        return f"{name} is {schema.describe(column, value)}, which is far outside the training range"

    return list(map(words, rows.tolist(), found.kinds[rows].tolist(), found.columns[rows].tolist()))


def names_beside(typed: list[Any], added: list[str]) -> list[Any]:
    """The input's column names. The added columns keep their own, so one that clashes, say `decision`, gives way."""
    taken, names = {*typed, *added}, []
    for name in typed:
        if name in added:
            while name in taken:
                name += " (input)"
            taken.add(name)
        names.append(name)
    return names
