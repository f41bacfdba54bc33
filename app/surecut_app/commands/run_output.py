"""A run's result on standard output, for people or as JSON."""

import json
import math
from dataclasses import asdict
from typing import Any

import numpy as np

from surecut.presentation import tables
from surecut.presentation.goal_tables import options_table
from surecut.presentation.run_words import protocol_text, run_notes, summary_text, work_text
from surecut.presentation.shown import ShownRun
from surecut.promise.answers import ratio
from surecut.promise.options import Option
from surecut.promise.policy import Policy
from surecut.promise.promise import Promise
from surecut.runtime.phrases import counted
from surecut.table.table import Table
from surecut_app.commands.terminal import say, say_notes, say_table

MOST_ROWS_SHOWN = 30


def print_text(table: Table, shown: ShownRun) -> None:
    result, spec = shown.result, shown.result.spec
    if shown.promise:
        say(shown.statement.headline)
        for detail in shown.statement.details:
            say(f"  {detail}")
        say()
    settings = f" ({spec.settings_label()})" if spec.settings_label() else ""
    say(f"{table.name}: {counted(table.row_count, 'row')}; predicting '{table.label}' with {spec.algorithm}{settings}.")
    for line in filter(None, (result.description, protocol_text(result), summary_text(result), work_text(result))):
        say(line)
    if (aurc := result.curve(shown.confidence).aurc) is not None:
        say(f"AURC {aurc:.4f}, by the confidence '{shown.confidence}'.")
    options = [options_table(shown)] if shown.typed_options else []
    for block in (tables.by_class(shown), *options, tables.drivers(shown), *tables.details(shown)):
        say_table(tables.table_of(block), MOST_ROWS_SHOWN)
    say_notes([*table.notes, *run_notes(result)])


def policy_json(policy: Policy, classes: tuple[str, ...]) -> dict[str, Any]:
    thresholds = zip(classes, policy.thresholds, strict=True)
    return policy.goal.state() | {
        "guaranteed": policy.promised and policy.goal.has_conditions,
        "switches": [
            {"likeliest": classes[label], "answer": classes[to], "below": below if math.isfinite(below) else None}
            for label, to, below in policy.switches
        ],
        "threshold": policy.threshold,
        "thresholds": {name: threshold if math.isfinite(threshold) else None for name, threshold in thresholds},
    }


def option_json(option: Option) -> dict[str, Any]:
    return option.goal.state() | {
        "promised": option.promised,
        "decided": option.decided,
        "accuracy": option.accuracy,
        "cost_per_row": option.costs and asdict(option.costs),
    }


def promise_json(promise: Promise) -> dict[str, Any]:
    limited = dict(promise.policy.goal.max_miss)
    lines = [line for line in promise.tally.by_class() if line.name in limited]
    return policy_json(promise.policy, promise.tally.classes) | {
        "decided": promise.decided,
        "accuracy": promise.accuracy,
        "rows": promise.tally.rows,
        "missed": {line.name: ratio(line.waved_through, line.rows) for line in lines},
        "cost_per_row": promise.costs and asdict(promise.costs),
        "by_class": [asdict(line) for line in promise.tally.by_class()],
    }


def print_json(table: Table, shown: ShownRun) -> None:
    """Sentences use the classes' names for display. Keys and values hold them as typed."""
    result, promise = shown.typed_result, shown.typed_promise
    curve, spec = result.curve(shown.confidence), result.spec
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
        "promise": promise_json(promise) if promise and promise.promised else None,
        "hand_set": promise_json(promise) if promise and promise.policy.status == "hand-set" else None,
        "nearest": shown.typed_nearest and option_json(shown.typed_nearest),
        "other_goals": [option_json(option) for option in shown.typed_options],
        "headline": shown.statement.headline,
        "details": shown.statement.details,
        "by_class": [asdict(line) for line in shown.typed_tally.by_class()],
        "counted_on": shown.counted_on,
        "class_names": shown.class_names,
        "protocol": spec.protocol,
        "group": table.group,
        "splits": result.splits_done,
        "seed": spec.seed,
        "cancelled": result.cancelled,
        "distances": int(result.work.distances),
        "naive_distances": int(result.work.naive),
        "description": result.description,
        "drivers": [
            asdict(each) | {"favours": None if each.favours is None else result.classes[each.favours]}
            for each in result.drivers
        ],
        "peaks": [asdict(peak) for peak in result.peaks],
        "findings": [asdict(finding) for finding in result.findings],
        "notes": [*table.notes, *run_notes(result)],
        "confidence": shown.confidence,
        "curve": [dict(zip(columns, point, strict=True)) for point in zip(*columns.values(), strict=True)],
    }
    print(json.dumps(described, allow_nan=False, default=np.generic.item))
