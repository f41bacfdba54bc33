"""The columns that scoring adds to each row, with its reasons in words."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surecut.classifiers.base import REJECTED
from surecut.model.decisions import Decisions
from surecut.model.pipeline import Pipeline
from surecut.model.top_reasons import NONE, cell_texts
from surecut.presentation.shortlist_words import shortlist_texts
from surecut.promise.odd.screen import Oddity
from surecut.promise.policy import Policy
from surecut.runtime.phrases import quoted
from surecut.table.faults import Cause, Faults
from surecut.table.roles.outputs import ADDED_COLUMNS, NEIGHBOURS_COLUMN, TOP_REASONS_COLUMN
from surecut.table.schema import Applied, Schema


class Hold(Enum):
    """What becomes of the rows that the policy decides, once the whole file has been seen."""

    NONE = auto()
    HELD = auto()
    RELEASED = auto()


_ON_HOLD = {
    Hold.HELD: "on hold: the file differs from the rows that were checked",
    Hold.RELEASED: "not promised: the file differs from the rows that were checked, and was released",
}
_CLAUSES = {
    Cause.UNSEEN: "training never saw",
    Cause.NOT_A_NUMBER: "is not a usable number",
    Cause.OTHER_UNIT: "is in another unit than training's",
    Cause.OTHER_SCALE: "is on another scale than training's, as shares are for percentages",
    Cause.NOT_A_DATE: "is not a usable date",
    Cause.DATE_ORDER: "could have the day or the month first",
}
_WHOLE_ROW = {
    Oddity.EMPTY: "the row is empty",
    Oddity.MOSTLY_BLANK: "most of the row is blank",
    Oddity.FAR: "the row is far from all the training rows",
    Oddity.LATE: "the row is dated after the last day that the promise covers",
    Oddity.OFF_TOPIC: "the text seems to be about something else than the training rows",
}
_NO_ANSWER = "the algorithm gave no answer"


def added_columns(decisions: Decisions, pipeline: Pipeline, hold: Hold) -> dict[str, Any]:
    """Arrow arrays, by name."""
    policy, labels, odd = pipeline.policy, decisions.labels, decisions.oddities.flagged
    # Ordinary reasons stand at the predicted class's position, after one for no answer.
    words = [_NO_ANSWER, *(_reason_for_review(policy, bar) for bar in policy.thresholds)]
    met = "no threshold is set" if policy.status == "none" else "confidence meets the threshold"
    words += [_ON_HOLD.get(hold, met), _ON_HOLD.get(hold, "not the likeliest class, but the cheapest answer")]
    reasons = np.where(decisions.decided, len(words) - 2 + (labels != decisions.predicted), labels + 1)
    reasons[odd] = len(words) + np.arange(odd.sum())
    decided = decisions.decided & (hold is not Hold.HELD)
    added = [
        _texts(pipeline.classes).take(pa.array(labels, mask=labels == REJECTED)),
        pa.array(decisions.confidence),
        _texts(["review", "auto"]).take(decided.view(np.uint8)),
        _texts(words + _odd_reasons(decisions, pipeline.schema)).take(reasons),
        shortlist_texts(decisions.likeliest, pipeline.classes),
    ]
    columns = dict(zip(ADDED_COLUMNS, added, strict=True))
    if decisions.neighbours is not None:
        columns[NEIGHBOURS_COLUMN] = _texts(decisions.neighbours)
    if decisions.top_reasons is not None:
        reasons = decisions.top_reasons
        cells = cell_texts(reasons, decisions.read.features, pipeline.schema)
        ends = np.append(0, (reasons != NONE).sum(axis=1).cumsum())
        lists = pa.LargeListArray.from_arrays(ends, _texts(cells[reasons != NONE]))
        columns[TOP_REASONS_COLUMN] = pc.binary_join(lists, pa.scalar(" | ", pa.large_string()))
    return columns


def _texts(strings: Any) -> Any:
    return pa.array(strings, pa.large_string())


def _reason_for_review(policy: Policy, threshold: float) -> str:
    if threshold < np.inf:
        return "confidence below the threshold"
    return "no promise could be made for this class" if policy.promised else "no promise could be made"


def cell_reasons(read: Applied, faults: Sequence[Faults]) -> np.ndarray:
    """For each row, its first fault in words, or nothing."""
    reasons = np.full(len(read.empty), "", object)
    for fault in reversed(faults):
        clause = _CLAUSES[fault.cause]
        if fault.cause is Cause.OTHER_UNIT and fault.expected:
            clause += f" {fault.expected}"
        typed = fault.typed.texts.to_pylist()
        spelled = [f"{quoted(fault.column)} is {quoted(text.strip())}, which {clause}" for text in typed]
        reasons[fault.rows] = np.array(spelled, object)[fault.typed.codes]
    reasons[list(read.asides)] = list(read.asides.values())
    return reasons


def _odd_reasons(decisions: Decisions, schema: Schema) -> list[str]:
    """One for each odd row."""
    oddities, read = decisions.oddities, decisions.read
    if not (odd := oddities.flagged).any():
        return []
    reasons = cell_reasons(read, oddities.faults)
    for row in np.flatnonzero(odd & (reasons == "")).tolist():
        kind, column = Oddity(oddities.kinds[row]), int(oddities.columns[row])
        if kind in _WHOLE_ROW:
            reasons[row] = _WHOLE_ROW[kind]
        else:
            reasons[row] = _odd_value(kind, schema, column, read.features.matrix[row, column])
    return reasons[odd].tolist()


def _odd_value(kind: Oddity, schema: Schema, column: int, value: float) -> str:
    if kind == Oddity.NEVER_BLANK:
        return f"{quoted(schema.sources[column])} is blank, which it was in no training row"
    name, shown = quoted(schema.feature_names[column]), schema.describe(column, value)
    if kind == Oddity.UNSEEN:
        return f"{name} is {quoted(shown)}, which no training row had"
    return f"{name} is {shown}, which is far outside the training range"
