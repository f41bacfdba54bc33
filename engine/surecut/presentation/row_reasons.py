"""The columns that scoring adds to each row, with its reason in words."""

from typing import Any

import numpy as np
import pyarrow as pa

from surecut.classifiers.base import REJECTED
from surecut.model.decisions import Decisions
from surecut.model.pipeline import Pipeline
from surecut.promise.policy import Policy
from surecut.promise.screen import Oddity
from surecut.runtime.phrases import quoted
from surecut.table.schema import Schema

_WHOLE_ROW = {
    Oddity.EMPTY: "the row is empty",
    Oddity.MOSTLY_BLANK: "most of the row is blank",
    Oddity.FAR: "the row is far from all the training rows",
}
_NO_ANSWER = "the algorithm gave no answer"


def added_columns(decisions: Decisions, pipeline: Pipeline) -> dict[str, Any]:
    """Arrow arrays, by name."""
    policy, labels, odd = pipeline.policy, decisions.labels, decisions.oddities.flagged
    # Ordinary reasons stand at the predicted class's position, after one for no answer.
    words = [_NO_ANSWER, *(_reason_for_review(policy, bar) for bar in policy.thresholds)]
    words.append("no threshold is set" if policy.status == "none" else "confidence meets the threshold")
    reasons = np.where(decisions.decided, len(words) - 1, labels + 1)
    reasons[odd] = len(words) + np.arange(odd.sum())
    columns = {
        "prediction": _texts(pipeline.classes).take(pa.array(labels, mask=labels == REJECTED)),
        "confidence": pa.array(decisions.confidence),
        "decision": _texts(["review", "auto"]).take(decisions.decided.view(np.uint8)),
        "reason": _texts(words + _odd_reasons(decisions, pipeline.schema)).take(reasons),
    }
    if decisions.neighbours is not None:
        columns["neighbours"] = _texts(decisions.neighbours)
    return columns


def _texts(strings: Any) -> Any:
    return pa.array(strings, pa.large_string())


def _reason_for_review(policy: Policy, threshold: float) -> str:
    if threshold < np.inf:
        return "confidence below the threshold"
    return "no promise could be made for this class" if policy.promised else "no promise could be made"


def _odd_reasons(decisions: Decisions, schema: Schema) -> list[str]:
    """One for each odd row."""
    oddities, read = decisions.oddities, decisions.read
    if not (odd := oddities.flagged).any():
        return []
    reasons = np.full(len(decisions), "", object)
    for faults in reversed(oddities.faults):
        reasons[faults.rows] = faults.sentences()
    reasons[list(read.asides)] = list(read.asides.values())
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
