"""What follows the first page: the runs, the data, and all that is needed to repeat the work."""

import os
import shlex
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from surecut.data.arguments import table_words
from surecut.data.table import Table
from surecut.evaluation.answers import Tally
from surecut.evaluation.curves import Curve
from surecut.evaluation.promise import Promise
from surecut.evaluation.result import RunResult
from surecut.evaluation.wording import target_percent
from surecut.report.charts import trade_off_chart
from surecut.report.document import SERIES, Block, Cell, Code, Facts, Grid, Heading, Paragraph, Points, share
from surecut.report.front_page import CLASSES_ON_FRONT, class_grid
from surecut.version import __version__

MOST_ROWS = 2000  # of a list that could run to millions
MISTAKES = 10


def _promised_share(run: RunResult, target: float | None, per_class: bool) -> Cell:
    if target is None or not run.calibration:
        return None
    return share(run.promise(target, per_class).decided)


def run_comparison(result: RunResult, runs: Sequence[RunResult], promise: Promise | None) -> Iterator[Block]:
    target, per_class = (promise.target, promise.per_class) if promise and promise.target else (None, False)
    target = target or result.spec.target
    rows: list[tuple[Cell, ...]] = []
    curves: dict[str, Curve] = {}
    for number, run in enumerate(runs, 1):
        remarks = [run.spec.settings_label(), "cancelled" * run.cancelled, "this report" * (run is result)]
        remark = "; ".join(filter(None, remarks))
        if run is result and promise and promise.target:
            at_target: Cell = share(promise.decided)
        else:
            at_target = _promised_share(run, target, per_class)
        name = f"{number}. {run.spec.entry.title}{f' ({remark})' if remark else ''}"
        rows.append((name, share(run.accuracy), share(run.answered), at_target, run.aurc, round(run.seconds, 2)))
        if len(run.curve()):
            curves[f"Run {number}"] = run.curve()
    promised = f"Promised at {target_percent(target)}" if target else "Promised"
    yield Grid(("Run", "Raw accuracy", "Answered", promised, "AURC", "Seconds"), tuple(rows))
    yield Paragraph(
        "Raw accuracy is measured on the answered rows. Promised is the share of rows that can be decided under a "
        "promise. AURC is the mean error rate as ever less sure rows are let in: lower is better.",
        quiet=True,
    )
    if curves:
        yield trade_off_chart(dict(list(curves.items())[-len(SERIES) :]), target, result.majority_accuracy)


def run_details(result: RunResult, tally: Tally) -> Iterator[Block]:
    sentences = (result.description, result.protocol_text, result.summary(), *result.notes, result.work_text())
    yield Points(tuple(filter(None, sentences)))
    if len(tally.classes) > CLASSES_ON_FRONT:
        yield Heading("Errors by class: every class")
        yield class_grid(tally.by_class())
    truths, answers = np.nonzero(tally.confusion * ~np.eye(len(tally.classes), dtype=bool))
    if len(counts := tally.confusion[truths, answers]):
        worst = np.argsort(-counts, kind="stable")[:MISTAKES]
        rows = tuple((tally.classes[truths[i]], tally.classes[answers[i]], int(counts[i])) for i in worst)
        yield Heading("The commonest mistakes among decided rows")
        yield Grid(("True class", "Decided as", "Rows"), rows, total=len(counts))
    for finding in (result.peak_table(), *result.findings):
        if finding.rows:
            yield Heading(finding.title)
            yield Grid(finding.header, finding.rows[:MOST_ROWS], total=len(finding.rows))


def data_notes(table: Table, test_table: Table | None) -> Iterator[Block]:
    notes = [*map(str, table.notes)]
    if test_table:
        notes += [f"{test_table.name}: {note}" for note in test_table.notes]
    yield Points(tuple(notes)) if notes else Paragraph("Nothing was skipped, merged or flagged in reading the table.")
    yield Heading("Columns")
    rows = tuple((column.name, column.type, column.role, column.missing) for column in table.columns[:MOST_ROWS])
    yield Grid(("Column", "Type", "Role", "Missing"), rows, total=len(table.columns))


def _file_word(table: Table) -> str:
    """The bare name, as a report travels and the folders of its writer should not."""
    name = Path(table.path).name if table.path else "DATA.csv"
    return f"./{name}" if name.startswith("-") else name


def command_words(
    table: Table, result: RunResult, promise: Promise | None, confidence: str, test_table: Table | None
) -> list[str]:
    spec = result.spec
    if promise and promise.target and result.calibration:
        spec = replace(spec, target=promise.target, per_class=promise.per_class)
    words = ["surecut", "evaluate", _file_word(table), *table_words(table), *spec.command_words()]
    if test_table:
        words += ["--test", _file_word(test_table)]
    if confidence != result.default_confidence:
        words += ["--confidence", confidence]
    if promise and promise.status == "hand-set":
        words.append(f"--threshold={promise.thresholds[0]!r}")
    return words


def how_to_repeat(
    table: Table, result: RunResult, promise: Promise | None, confidence: str, test_table: Table | None
) -> Iterator[Block]:
    facts = []
    for title, source in (("Data", table), ("Test data", test_table)):
        if source:
            facts.append((title, f"{source.name}: {source.row_count:,} rows, {len(source.columns):,} columns"))
            facts.append((f"{title} SHA-256", source.sha256 or "none, as it was not read from a file"))
    spec = result.spec
    facts += [
        ("Label", str(table.label)),
        ("Algorithm", f"{spec.entry.title} ({spec.algorithm})"),
        ("Settings", ", ".join(f"{name}={value}" for name, value in spec.settings.items() if value != "") or "none"),
        ("Confidence", confidence),
    ]
    if promise and promise.threshold is not None:
        pairs = zip(result.classes, promise.thresholds, strict=False)
        each = ", ".join(f"{name}: {threshold:.6g}" for name, threshold in pairs if np.isfinite(threshold))
        facts.append(("Threshold", each if promise.per_class else f"{promise.threshold:.6g}"))
    yield Facts((*facts, ("Seed", str(spec.seed)), ("Version", f"Surecut {__version__}")))
    where = "In the folder of the data" if table.path else "Once the table is saved as DATA.csv"
    outcome = "runs it to the end" if result.cancelled else "gives the same figures"
    yield Paragraph(f"{where}, this command {outcome}:")
    words = command_words(table, result, promise, confidence, test_table)
    yield Code(subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words))
