"""A run's result on standard output, for people or as JSON."""

import json
import math
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from surecut.classifiers.base import Finding
from surecut.evaluation.curves import Curve
from surecut.presentation.document import cell_text
from surecut.presentation.promise_words import statement
from surecut.presentation.run_words import peak_table, protocol_text, run_notes, summary_text, work_text
from surecut.presentation.wording import BY_CLASS_HEADER, by_class_rows, percent
from surecut.runtime.phrases import counted
from surecut_app.commands.terminal import say, say_table

if TYPE_CHECKING:
    from surecut.evaluation.result import RunResult
    from surecut.promise.promise import Promise
    from surecut.table.table import Table

SHOWN_SHARES = (1, 0.9, 0.75, 0.5, 0.25, 0.1)
MOST_ROWS_SHOWN = 30


def _say_finding(finding: Finding) -> None:
    say(f"\n{finding.title}")
    say_table(finding.header, [list(map(cell_text, row)) for row in finding.rows[:MOST_ROWS_SHOWN]])
    if len(finding.rows) > MOST_ROWS_SHOWN:
        say(f"  and {len(finding.rows) - MOST_ROWS_SHOWN:,} more, which --json and --report list")


def _curve_table(curve: Curve, confidence: str) -> Finding:
    points = np.unique([np.abs(curve.surviving - share).argmin() for share in SHOWN_SHARES])
    rows = tuple(
        (f"{at.threshold:.6g}", percent(at.surviving), percent(at.accuracy), f"{percent(at.low)} to {percent(at.high)}")
        for at in map(curve.at, curve.confidence[points])
    )
    title = f"Accuracy by confidence ({confidence}); AURC {curve.aurc:.4f}"
    return Finding(title, ("At least", "Surviving", "Accuracy", "95% band"), rows)


def print_text(table: "Table", result: "RunResult", promise: "Promise | None", confidence: str) -> None:
    spec, curve = result.spec, result.curve(confidence)
    if promise:
        stated = statement(result, promise)
        say(stated.headline)
        for detail in stated.details:
            say(f"  {detail}")
        say()
    settings = f" ({spec.settings_label()})" if spec.settings_label() else ""
    say(f"{table.name}: {counted(table.row_count, 'row')}; predicting '{table.label}' with {spec.algorithm}{settings}.")
    for line in filter(None, (result.description, protocol_text(result), summary_text(result), work_text(result))):
        say(line)
    if len(curve):
        _say_finding(_curve_table(curve, confidence))
        _say_finding(peak_table(result))
    tally = promise.tally if promise and promise.policy.status != "refused" else result.tally(-math.inf, confidence)
    rows = "the calibration rows" if promise and promise.promised else "the tested rows, each counted once"
    threshold = "at the threshold" if promise and promise.policy.status != "refused" else "with no threshold"
    _say_finding(Finding(f"By class, {threshold}, on {rows}", BY_CLASS_HEADER, by_class_rows(tally)))
    for finding in result.findings:
        _say_finding(finding)
    if notes := (*table.notes, *run_notes(result)):
        say("\nNotes")
        for note in notes:
            say(f"  - {note}")


def _promise_json(promise: "Promise") -> dict[str, Any]:
    thresholds = zip(promise.tally.classes, promise.policy.thresholds, strict=True)
    return {
        "target": promise.policy.goal.target,
        "threshold": promise.policy.threshold,
        "decided": promise.decided,
        "accuracy": promise.accuracy,
        "per_class": promise.policy.goal.per_class,
        "thresholds": {name: threshold if math.isfinite(threshold) else None for name, threshold in thresholds},
        "rows": promise.tally.rows,
        "by_class": [asdict(line) for line in promise.tally.by_class()],
    }


def print_json(table: "Table", result: "RunResult", promise: "Promise | None", confidence: str) -> None:
    curve, spec = result.curve(confidence), result.spec
    columns = {name: getattr(curve, name).tolist() for name in ("confidence", "accuracy", "surviving", "low", "high")}
    described = {
        "rows": table.row_count,
        "label": table.label,
        "algorithm": spec.algorithm,
        "settings": spec.settings,
        "accuracy": result.accuracy,
        "answered": result.answered,
        "majority_accuracy": result.majority_accuracy,
        "aurc": curve.aurc,
        "promise": _promise_json(promise) if promise and promise.promised else None,
        "hand_set": _promise_json(promise) if promise and promise.policy.status == "hand-set" else None,
        "headline": statement(result, promise).headline,
        "details": statement(result, promise).details,
        "protocol": spec.protocol,
        "group": table.group,
        "splits": result.splits_done,
        "seed": spec.seed,
        "cancelled": result.cancelled,
        "distances": int(result.work.distances),
        "naive_distances": int(result.work.naive),
        "description": result.description,
        "peaks": [asdict(peak) for peak in result.peaks],
        "findings": [asdict(finding) for finding in result.findings],
        "notes": [*table.notes, *run_notes(result)],
        "confidence": confidence,
        "curve": [dict(zip(columns, point, strict=True)) for point in zip(*columns.values(), strict=True)],
    }
    print(json.dumps(described, allow_nan=False, default=np.generic.item))
