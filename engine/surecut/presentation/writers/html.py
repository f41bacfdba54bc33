"""The report as one HTML file, with no script and nothing to fetch."""

import jinja2
from markupsafe import Markup

from surecut.presentation import document
from surecut.presentation.cells import cell_text
from surecut.presentation.writers.svg import FONTS, charts_svg
from surecut.runtime.jobs import Job
from surecut_resources import FOLDER


def page_bytes(report: document.Report, job: Job) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER / "report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["svg"] = lambda charts: Markup(charts_svg(charts))
    environment.filters["text"] = cell_text
    job.check()
    page = environment.get_template("report.html").render(report=report, colours=document, fonts=FONTS)
    return page.encode(errors="replace")
