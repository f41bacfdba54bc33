"""From a run to the sections of its report."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date

from surecut.evaluation.result import RunResult
from surecut.presentation.document import BarChart, Block, Paragraph, Report, Section
from surecut.presentation.report.appendix import compared_runs, data_notes, other_goals, this_run
from surecut.presentation.report.front_page import front_page
from surecut.presentation.report.repeat import how_to_repeat
from surecut.presentation.shown import ShownRun
from surecut.presentation.tables import drivers
from surecut.runtime.jobs import Job
from surecut.table.table import Table


def build_report(
    table: Table,
    shown: ShownRun,
    runs: Sequence[RunResult] = (),
    test_table: Table | None = None,
    job: Job | None = None,
) -> Report:
    """`runs` are those to compare it with, and may include it."""
    shown = shown.with_options(job or Job())
    chart = drivers(shown)
    untitled = BarChart(replace(chart.table, title="")) if chart.table.rows else Paragraph(chart.table.note)
    body: dict[str, Iterable[Block]] = {
        "Summary": front_page(table, shown),
        chart.table.title: [untitled],
        "Other goals": other_goals(shown),
    }
    appendix: dict[str, Iterable[Block]] = {
        "This run": this_run(shown),
        "Run comparison": compared_runs(shown, runs),
        "Data notes": data_notes(table, test_table),
        "How to repeat it": how_to_repeat(table, shown, test_table),
    }
    sections = (Section(title, tuple(blocks), title in appendix) for title, blocks in (body | appendix).items())
    algorithm = shown.result.spec.entry.title
    return Report(
        title=f"Predicting '{table.label}' in {table.name}",
        subtitle=f"Surecut report · {table.row_count:,} rows · {algorithm} · {date.today().isoformat()}",
        sections=tuple(sections),
        inputs=tuple(source.path for source in (table, test_table) if source and source.path),
    )
