"""From a frozen result to the sections of its report."""

from collections.abc import Sequence
from datetime import date

from surecut.evaluation.result import RunResult
from surecut.presentation.document import Content, Section
from surecut.presentation.report.appendix import data_notes, run_comparison, run_details
from surecut.presentation.report.front_page import front_page, shown_tally
from surecut.presentation.report.repeat import how_to_repeat
from surecut.promise.promise import Promise
from surecut.table.table import Table

__all__ = ["Content", "build_content"]


def build_content(
    table: Table,
    result: RunResult,
    promise: Promise | None = None,
    *,
    threshold: float | None = None,
    confidence: str | None = None,
    runs: Sequence[RunResult] = (),
    test_table: Table | None = None,
) -> Content:
    """A given threshold is hand-set, and wins over the promise. With neither, the run's own target is used."""
    if threshold is not None:
        promise = result.hand_set(threshold, confidence)
    elif promise is None and result.spec.goal:
        promise = result.promise(confidence=confidence)
    confidence = promise.policy.confidence if promise else confidence or result.default_confidence
    runs = runs if any(run is result for run in runs) else (*runs, result)
    sections = {
        "Summary": front_page(table, result, promise, confidence),
        "Run comparison": run_comparison(result, runs, promise, confidence),
        "This run": run_details(result, confidence, *shown_tally(result, promise)),
        "Data notes": data_notes(table, test_table),
        "How to repeat it": how_to_repeat(table, result, promise, confidence, test_table),
    }
    return Content(
        title=f"Predicting '{table.label}' in {table.name}",
        subtitle=f"Surecut report · {table.row_count:,} rows · {result.spec.entry.title} · {date.today().isoformat()}",
        sections=tuple(Section(title, tuple(blocks)) for title, blocks in sections.items()),
        inputs=tuple(source.path for source in (table, test_table) if source and source.path),
    )
