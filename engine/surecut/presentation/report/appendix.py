"""What follows the first page: the runs, this one in detail, and the data."""

from collections.abc import Iterator, Sequence

import numpy as np

from surecut.evaluation.curves import Curve
from surecut.evaluation.result import RunResult
from surecut.presentation.charts import trade_off_chart
from surecut.presentation.class_table import class_grid
from surecut.presentation.document import SERIES, Block, Grid, Heading, Paragraph, Points
from surecut.presentation.report.front_page import CLASSES_ON_FRONT
from surecut.presentation.run_words import peak_table, protocol_text, run_notes, summary_text, work_text
from surecut.presentation.wording import target_percent
from surecut.promise.answers import Tally
from surecut.promise.promise import Promise
from surecut.runtime.figures import Cell, Fine, share
from surecut.table.table import Table

MOST_ROWS = 2000  # of a list that could run to millions
FINDING_ROWS_ON_PAPER = 20
MISTAKES = 10
WORKLOADS = (1, 0.9, 0.75, 0.5, 0.25, 0.1)  # shares of rows decided


def _promised_share(promise: Promise) -> Cell:
    return share(promise.decided) if promise.promised else "none"


def run_comparison(
    result: RunResult, runs: Sequence[RunResult], promise: Promise | None, confidence: str
) -> Iterator[Block]:
    goal = (promise and promise.policy.goal) or result.spec.goal
    target = goal.target
    rows: list[tuple[Cell, ...]] = []
    curves: dict[str, Curve] = {}
    for number, run in enumerate(runs, 1):
        own = run is result
        name, curve = f"{number}. {run.spec.entry.title}", run.curve(confidence if own else None)
        remark = "; ".join(filter(None, [run.spec.settings_label(), "cancelled" * run.cancelled, "this report" * own]))
        promised = [_promised_share(run.promise(goal, confidence if own else None))] if target else []
        aurc = None if curve.aurc is None else Fine(curve.aurc)
        figures = share(run.accuracy), share(run.answered), *promised, aurc, run.splits_done, round(run.seconds, 2)
        rows.append((f"{name} ({remark})" if remark else name, *figures))
        if len(curve) and (own or len(curves) < len(SERIES) - 1):
            curves[name] = curve
    promised_title = [f"Promised at {target_percent(target)}"] if target else []
    yield Grid(("Run", "Raw accuracy", "Answered", *promised_title, "AURC", "Splits", "Seconds"), tuple(rows))
    yield Paragraph(
        "Raw accuracy is measured on the answered rows. "
        + "Promised is the share of rows that can be decided under a promise. " * bool(target)
        + "AURC is the mean error rate as ever less sure rows are let in: lower is better.",
        quiet=True,
    )
    if curves:
        yield trade_off_chart(curves, target, result.majority_accuracy)


def _other_thresholds(curve: Curve) -> Iterator[Block]:
    if not len(curve):
        return
    points = np.unique([np.abs(curve.surviving - workload).argmin() for workload in WORKLOADS])
    thresholds = curve.confidence[points]
    digits = next(n for n in range(4, 18) if len({f"{threshold:.{n}g}" for threshold in thresholds}) == len(points))
    rows = tuple(
        (f"{at.threshold:.{digits}g}", share(at.surviving), share(at.accuracy), share(at.low), share(at.high))
        for at in map(curve.at, thresholds)
    )
    yield Heading("What other thresholds would give (estimates, not promises)")
    yield Grid(("Least confidence", "Rows decided", "Of those, right", "95% interval: from", "to"), rows)


def run_details(result: RunResult, confidence: str, tally: Tally, counted_on: str) -> Iterator[Block]:
    sentences = (result.description, protocol_text(result), summary_text(result), *run_notes(result), work_text(result))
    yield Points(tuple(filter(None, sentences)))
    yield from _other_thresholds(result.curve(confidence))
    if len(tally.classes) > CLASSES_ON_FRONT:
        yield Heading(f"Errors of every class, on the {counted_on}")
        yield class_grid(tally.by_class(), bool(tally.rejected.any()))
    truths, answers = np.nonzero(tally.confusion * ~np.eye(len(tally.classes), dtype=bool))
    if len(counts := tally.confusion[truths, answers]):
        worst = np.argsort(-counts, kind="stable")[:MISTAKES]
        rows = tuple((tally.classes[truths[i]], tally.classes[answers[i]], int(counts[i])) for i in worst)
        yield Heading(f"The commonest mistakes on the {counted_on}")
        yield Grid(("True class", "Decided as", "Rows"), rows, total=len(counts), names=2)
    for finding in (peak_table(result), *result.findings):
        if finding.rows:
            yield Heading(finding.title)
            yield Grid(finding.header, finding.rows[:MOST_ROWS], len(finding.rows), FINDING_ROWS_ON_PAPER)


def data_notes(table: Table, test_table: Table | None) -> Iterator[Block]:
    notes = [*map(str, table.notes)]
    if test_table:
        notes += [f"{test_table.name}: {note}" for note in test_table.notes]
    yield Points(tuple(notes)) if notes else Paragraph("Nothing was skipped, merged or flagged in reading the table.")
    yield Heading("Columns")
    columns = sorted(map(table.column, table.contents), key=lambda column: column.role == "feature")
    rows = tuple((column.name, column.role, column.type, column.missing) for column in columns[:MOST_ROWS])
    yield Grid(("Column", "Role", "Type", "Missing"), rows, total=len(columns))
    if sparse := len(table.columns) - len(columns):
        yield Paragraph(f"The features are {sparse:,} sparse columns of numbers.")
