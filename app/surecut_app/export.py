"""Write a report in the format that its file name asks for. Safe on a worker thread, and needs no display."""

from pathlib import Path
from typing import TYPE_CHECKING

from surecut.runtime.atomic import atomic_write, refuse_to_overwrite
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut_app.system_libraries import require_qt_libraries

if TYPE_CHECKING:
    from surecut.presentation.document import Report

REPORT_SUFFIXES = (".html", ".htm", ".pdf", ".xlsx")


def check_report_path(path: str | Path) -> None:
    """Refuse now what would otherwise fail only after a long run."""
    path = Path(path)
    if path.suffix.lower() not in REPORT_SUFFIXES:
        raise SurecutError(f"{path}: the name of a report must end in .html, .pdf or .xlsx.")
    if not path.parent.is_dir():
        raise SurecutError(f"{path} could not be written: its folder does not exist.")
    if path.suffix.lower() == ".pdf":
        require_qt_libraries(display=False)


def export_report(path: str | Path, report: "Report", job: Job) -> None:
    check_report_path(path)
    refuse_to_overwrite(path, *report.inputs)
    job.report(f"Writing {Path(path).name}")
    match Path(path).suffix.lower():
        case ".pdf":
            from surecut_app.pdf.report import pdf_bytes as render
        case ".xlsx":
            from surecut.presentation.writers.workbook import workbook_bytes as render
        case _:
            from surecut.presentation.writers.html import page_bytes as render
    written = render(report, job)
    with atomic_write(path) as stream:
        stream.write(written)
