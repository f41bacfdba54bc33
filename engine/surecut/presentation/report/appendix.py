"""The technical part of a report: this run in detail, the other runs, and the data."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from surecut.evaluation.result import RunResult
from surecut.presentation import tables
from surecut.presentation.charts import confidence_charts, trade_off_chart
from surecut.presentation.document import Block, Bullets, Paragraph
from surecut.presentation.goal_tables import options_table
from surecut.presentation.report.front_page import CLASSES_ON_FRONT
from surecut.presentation.run_words import protocol_text, run_notes, summary_text, work_text
from surecut.presentation.shown import ShownRun
from surecut.presentation.wording import percent
from surecut.promise.goal import Goal
from surecut.promise.promise import Promise
from surecut.runtime.errors import SurecutError
from surecut.table.table import Table


def _curves(shown: ShownRun) -> Iterator[Block]:
    result, promise = shown.result, shown.promise
    if not len(curve := result.curve(shown.confidence)):
        return
    title = next(entry.title for entry in result.confidences if entry.name == shown.confidence)
    by_class = bool(promise and promise.policy.differs_by_class)
    common = promise.policy.threshold if promise and not by_class else None
    yield confidence_charts(curve, title, common, shown.target, result.majority_accuracy)
    reading = "Asking for more confidence leaves fewer rows to decide. The true accuracy is likely to lie in the band."
    if shown.promised:
        reading += " The curves pool the test splits, so they may differ a little from the promise's counts."
    if by_class:
        reading += " Each class has a threshold of its own."
    screened = result.calibration.answers.screened if result.calibration else None
    if shown.promised and screened is not None and screened.mean() >= 0.01:
        odd = percent(float(screened.mean()), 0)
        reading += f" They do not show that {odd} of rows are so unusual that they go to review, however sure."
    yield Paragraph(reading, quiet=True)


def this_run(shown: ShownRun) -> Iterator[Block]:
    result = shown.result
    sentences = (result.description, protocol_text(result), summary_text(result), *run_notes(result), work_text(result))
    yield Bullets(tuple(filter(None, sentences)))
    yield from _curves(shown)
    if len(shown.tally.classes) > CLASSES_ON_FRONT:
        yield tables.by_class(shown)
    yield from tables.details(shown)


def other_goals(shown: ShownRun) -> Iterator[Block]:
    if shown.typed_options:
        yield options_table(shown)


def _promise_if_any(result: RunResult, goal: Goal, confidence: str) -> Promise | None:
    """A run of one class against the rest may lack a class that the goal names."""
    with suppress(SurecutError):
        return result.promise(goal, confidence) if goal else None
    return None


def compared_runs(shown: ShownRun, others: Sequence[RunResult]) -> Iterator[Block]:
    own = shown.typed_result
    goal = (shown.typed_promise and shown.typed_promise.policy.goal) or own.spec.goal
    results = others if any(result is own for result in others) else (*others, own)
    runs, names = [], []
    for number, result in enumerate(results, 1):
        confidence = shown.confidence if result is own else result.default_confidence
        runs.append(ShownRun(result, _promise_if_any(result, goal, confidence), confidence))
        names.append(tables.run_name(number, result.spec) + (", this report" if result is own else ""))
    yield tables.run_comparison(runs, names, goal)
    own_first = sorted(zip(names, runs, strict=True), key=lambda named: named[1].typed_result is not own)
    if curves := {name: curve for name, run in own_first if len(curve := run.typed_result.curve(run.confidence))}:
        yield trade_off_chart(curves, goal.target, own.majority_accuracy)


def data_notes(table: Table, test_table: Table | None) -> Iterator[Block]:
    notes = [*map(str, table.notes)]
    if test_table:
        notes += [f"{test_table.name}: {note}" for note in test_table.notes]
    yield Bullets(tuple(notes)) if notes else Paragraph("Nothing was skipped, merged or flagged in reading the table.")
    columns = sorted(map(table.column, table.contents), key=lambda column: column.role == "feature")
    listed = tables.table_columns(columns)
    if sparse := len(table.columns) - len(columns):
        listed = replace(listed, note=f"The features are {sparse:,} sparse columns of numbers.")
    yield listed
