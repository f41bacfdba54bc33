"""Every table of a run, built once for the window, the terminal and the reports."""

import math
from collections.abc import Sequence

import numpy as np

from surecut.classifiers.base import Finding
from surecut.evaluation.curves import Curve, Reading
from surecut.evaluation.result import RunResult
from surecut.evaluation.spec import RunSpec
from surecut.presentation.cells import Plain, rounded_threshold
from surecut.presentation.document import SERIES, BarChart, FigureTable, Strip
from surecut.presentation.goal_tables import NO_PROMISE, cost_heading, cost_of
from surecut.presentation.run_words import peak_table
from surecut.presentation.shown import ShownRun
from surecut.presentation.wording import target_percent
from surecut.promise.answers import ratio
from surecut.promise.goal import Goal
from surecut.promise.odd.reliance import Driver
from surecut.runtime.figures import Cell, Fine, Share, share
from surecut.runtime.phrases import quoted
from surecut.table.roles.assign import Column

FATE_COLOURS = (SERIES[0], SERIES[1], "#b8c0cc")  # right, wrong, and left to a person
MISTAKES = 10
SAME_SHARE = 0.002
FINDING_ROWS_ON_PAPER = 20
WORKLOADS = (1, 0.9, 0.75, 0.5, 0.25, 0.1)  # shares of rows decided

_BY_CLASS = {
    "Rows": "Rows that truly belong to the class. The counts after it add up to this.",
    "Decided right": "Decided automatically as this class.",
    "Missed": "Decided automatically as another class.",
    "To review": "Answered, but not surely enough.",
    "Rejected": "Given no answer. A person reviews these too.",
    "Share missed": "The missed rows, as a share of all the rows of the class.",
}
_COMPARISON = {
    "Estimate": "The most rows that met the target on the tested rows. This is hindsight, not a promise.",
    "Raw accuracy": "Of all the rows that were answered, at any confidence.",
    "Answered": "The share of rows that were not rejected.",
    "AURC": "The mean error rate as ever less sure rows are let in. Lower is better.",
}


def _strip(*fates: int) -> Strip:
    return tuple((rows / max(sum(fates), 1), colour) for rows, colour in zip(fates, FATE_COLOURS, strict=True))


def by_class(shown: ShownRun, most: int | None = None) -> FigureTable:
    """What became of each class's own rows. Of more than `most` classes, those with the most misses."""
    lines, title, note = shown.tally.by_class(), "By class", shown.counted_on
    if most and len(lines) > most:
        title += f": the {most} of {len(lines):,} with the most rows missed"
        lines = tuple(sorted(lines, key=lambda line: (-line.waved_through, -line.rows))[:most])
    columns: dict[str, list[Cell]] = {
        "True class": [line.name for line in lines],
        "Rows": [line.rows for line in lines],
        "Decided right": [line.right for line in lines],
        "Missed": [line.waved_through for line in lines],
        "To review": [line.review for line in lines],
        "Rejected": [line.rejected for line in lines],
        "Share missed": [share(ratio(line.waved_through, line.rows)) for line in lines],
    }
    note += " A missed row is decided as another class."
    if shown.tally.rejected.any():
        note += " A rejected row got no answer: it is no error, and a person reviews it too."
    else:
        del columns["Rejected"]
    strips = tuple(_strip(line.right, line.waved_through, line.review + line.rejected) for line in lines)
    return FigureTable.of_columns(title, columns, note=note, meanings=_BY_CLASS, strips=strips)


def switched_answers(shown: ShownRun) -> dict[str, str]:
    """What the policy does instead with each class's unsure answers, where it switches them."""
    classes = shown.tally.classes
    return {
        classes[label]: f"answered as {quoted(classes[to])}" + (f" below {below:.6g}" if math.isfinite(below) else "")
        for label, to, below in shown.policy.switches
    }


def by_decision(shown: ShownRun) -> FigureTable:
    """How far each automatic decision can be trusted, which says nothing of the class's rows that were missed."""
    lines = shown.tally.by_class()
    columns: dict[str, list[Cell]] = {
        "Decided as": [line.name for line in lines],
        "Decisions": [line.decided_as for line in lines],
        "Truly that class": [line.right for line in lines],
        "Truly another": [line.decided_as - line.right for line in lines],
        "Share of decisions right": [share(line.accuracy) for line in lines],
    }
    if len(set(shown.policy.thresholds)) > 1:
        columns["Threshold"] = [
            rounded_threshold(bar) if math.isfinite(bar) else "never" for bar in shown.policy.thresholds
        ]
    if switches := switched_answers(shown):
        columns["When unsure"] = [switches.get(line.name, "") for line in lines]
    note = f"{shown.counted_on} Rows of a class that were missed are not in its line here."
    strips = tuple(_strip(line.right, line.decided_as - line.right, 0) for line in lines)
    return FigureTable.of_columns("By decision", columns, note=note, strips=strips)


def commonest_mistakes(shown: ShownRun) -> FigureTable:
    tally = shown.tally
    truths, answers = np.nonzero(tally.confusion * ~np.eye(len(tally.classes), dtype=bool))
    counts = tally.confusion[truths, answers]
    worst = np.argsort(-counts, kind="stable")[:MISTAKES]
    rows = tuple((tally.classes[truths[i]], tally.classes[answers[i]], int(counts[i])) for i in worst)
    header = ("True class", "Decided as", "Rows")
    return FigureTable("The commonest mistakes", header, rows, shown.counted_on, total=len(counts))


def _to_type(curve: Curve, at: Reading) -> Plain:
    """The threshold, with the fewest digits that decide about the same rows."""
    shortest_first = (rounded_threshold(at.threshold, digits) for digits in range(4, 18))
    return next(short for short in shortest_first if curve.at(short).surviving - at.surviving < SAME_SHARE)


def other_thresholds(shown: ShownRun) -> FigureTable:
    curve = shown.result.curve(shown.confidence)
    points = sorted({int(np.abs(curve.surviving - workload).argmin()) for workload in WORKLOADS if len(curve)})
    readings = [curve.at(curve.confidence[point]) for point in points]
    rows = tuple(
        (_to_type(curve, at), share(at.surviving), share(at.accuracy), share(at.low), share(at.high)) for at in readings
    )
    header = ("Least confidence", "Rows decided", "Of those, right", "95% interval: from", "to")
    return FigureTable("What other thresholds would give", header, rows, "Estimates from the splits, not promises.")


def _direction(driver: Driver, classes: Sequence[str]) -> str:
    if driver.favours is None:
        return "No single direction"
    cause = "Higher values point" if driver.value is None else f"{quoted(driver.value)} points"
    return f"{cause} to {quoted(classes[driver.favours])}"


def drivers(shown: ShownRun) -> BarChart:
    """The columns that matter. With none to draw, its note says why."""
    measured, classes = shown.result.drivers, shown.result.classes
    rows = tuple(
        (each.column, Share(each.importance), _direction(each, classes)) for each in measured if each.importance
    )
    if rows:
        note = (
            "Importance is the share of its skill that the model loses, on rows it has not seen, when the column is "
            "shuffled. Columns that stand in for each other may each look small. These need not be causes."
        )
    elif measured:
        note = "No single column matters clearly: shuffling any one of them changes the answers no more than chance."
    else:
        note = "This run did not measure what drives it. Let a new run finish."
    return BarChart(FigureTable("What drives it", ("Column", "Importance", "Direction"), rows, note))


def of_finding(finding: Finding) -> FigureTable | BarChart:
    """A list of names and shares reads better as a chart."""
    table = FigureTable(finding.title, finding.header, finding.rows, on_paper=FINDING_ROWS_ON_PAPER)
    is_list_of_shares = len(table.header) == 2 and all(isinstance(row[1], Share) for row in table.rows)
    return BarChart(table) if is_list_of_shares else table


def table_of(block: FigureTable | BarChart) -> FigureTable:
    return block.table if isinstance(block, BarChart) else block


def details(shown: ShownRun) -> list[FigureTable | BarChart]:
    """What follows the by-class table, less any that has nothing in it."""
    findings = map(of_finding, (peak_table(shown.result), *shown.result.findings))
    blocks = (by_decision(shown), commonest_mistakes(shown), other_thresholds(shown), *findings)
    return [block for block in blocks if table_of(block).rows]


def run_name(number: int, spec: RunSpec) -> str:
    return f"{number}. {spec.entry.title}" + (f" ({label})" if (label := spec.settings_label()) else "")


def _promised_share(run: ShownRun) -> Cell:
    if run.promised:
        return Share(run.tally.decided)
    if run.typed_result.cancelled:
        return "cancelled"
    return NO_PROMISE if run.typed_promise else None


def _estimated_share(result: RunResult, confidence: str, target: float | None) -> Cell:
    estimate = result.curve(confidence).loosest_at(target) if target else None
    return share(estimate.surviving) if estimate else None


def run_comparison(runs: Sequence[ShownRun], names: Sequence[str], goal: Goal) -> FigureTable:
    results = [run.typed_result for run in runs]
    aurcs = [run.typed_result.curve(run.confidence).aurc for run in runs]
    is_only_target = not (goal.max_miss or goal.has_costs)
    promised = "Decided" if goal.has_costs and not goal.has_conditions else "Promised"
    if goal.target and is_only_target:
        promised += f" at {target_percent(goal.target)}"
    beside: dict[str, Sequence[Cell]] = {}
    if is_only_target:
        beside["Estimate"] = [_estimated_share(run.typed_result, run.confidence, run.target) for run in runs]
    elif goal.has_costs:
        beside[cost_heading(goal)] = [cost_of(run.typed_promise) for run in runs]
    columns: dict[str, Sequence[Cell]] = {
        "Run": names,
        promised: [_promised_share(run) for run in runs],
        **beside,
        "Raw accuracy": [share(result.accuracy) for result in results],
        "Answered": [share(result.answered) for result in results],
        "AURC": [None if aurc is None else Fine(aurc) for aurc in aurcs],
        "Splits": [result.splits_done for result in results],
        "Seconds": [round(result.seconds, 1) for result in results],
    }
    meanings = {promised: "The share of rows that is decided under the goal."}
    meanings |= {name: meaning for name, meaning in _COMPARISON.items() if name in columns}
    note = " ".join(f"{name}: {meaning}" for name, meaning in meanings.items())
    return FigureTable.of_columns("", columns, note=note, meanings=meanings)


def table_columns(columns: Sequence[Column]) -> FigureTable:
    rows = tuple((column.name, column.type, column.role, column.missing) for column in columns)
    return FigureTable("Columns", ("Column", "Type", "Role", "Missing"), rows)
