"""Each report, read back by a library that had no part in writing it."""

import re
import threading
import zipfile
from html.parser import HTMLParser

import openpyxl
import pypdf
import pytest
from PySide6.QtGui import QColor, QPalette

from surecut import SurecutError
from surecut.presentation.promise_words import statement
from surecut.presentation.report.sections import build_report
from surecut.runtime.errors import Cancelled
from surecut.runtime.jobs import Job
from surecut_app.cli import main
from surecut_app.export import export_report
from tests.engine.presentation.runs import AWKWARD_COLUMNS, AWKWARD_LABELS, awkward_table, run_of, shown

SUFFIXES = (".html", ".pdf", ".xlsx")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, text):
        self.texts.append(text)


def squeezed(text):
    return "".join(text.split())


def filled_cells(path):
    return [cell for sheet in openpyxl.load_workbook(path) for row in sheet.rows for cell in row if cell.value]


def text_of(path):
    if path.suffix == ".pdf":
        return squeezed("".join(page.extract_text() for page in pypdf.PdfReader(path).pages))
    parts = Page(path).texts if path.suffix == ".html" else [str(cell.value) for cell in filled_cells(path)]
    return squeezed("".join(parts))


@pytest.fixture
def table(tmp_path_factory):
    return awkward_table(tmp_path_factory.getbasetemp())


@pytest.fixture
def export(qapp, table, tmp_path):
    def export(name, job=None):
        export_report(tmp_path / name, build_report(table, shown(run_of(table, target=0.8))), job or Job())
        return tmp_path / name

    return export


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_labels_and_column_names_stay_whole_and_stay_text(export, table, suffix):
    text = text_of(export(f"report{suffix}"))
    result = run_of(table, target=0.8)
    headline = statement(result, result.promise()).headline
    for expected in (*AWKWARD_LABELS, *AWKWARD_COLUMNS[:2], *AWKWARD_COLUMNS[3:], headline, table.sha256):
        assert squeezed(expected) in text
    assert sum(map(len, re.findall("[long_]{10,}", text))) >= len(AWKWARD_COLUMNS[2])


def test_the_page_runs_and_fetches_nothing(export):
    path = export("report.html")
    page = Page(path)
    assert not page.tags & {"script", "link", "img", "iframe", "a", "r"}
    assert not page.attributes & {"src", "href"}
    assert not re.search(r"url\(|@import", path.read_text(encoding="utf-8"))


def test_the_workbook_has_numbers_and_charts_but_no_formula(export, table):
    path = export("report.xlsx")
    cells = filled_cells(path)
    assert {cell.data_type for cell in cells} == {"s", "n"}
    shares = [cell.value for cell in cells if cell.number_format == "0.0%"]
    assert pytest.approx(run_of(table, target=0.8).accuracy) in shares
    assert not [cell.value for cell in cells if re.fullmatch(r"[\d,.]+%?", str(cell.value)) and cell.data_type == "s"]
    with zipfile.ZipFile(path) as book:
        assert sum(name.startswith("xl/charts/chart") for name in book.namelist()) >= 3


def test_the_first_page_of_the_pdf_is_the_whole_summary(export):
    first, second = (squeezed(page.extract_text()) for page in pypdf.PdfReader(export("report.pdf")).pages[:2])
    for title in ("The promise", "How much work is saved", "What slips through", "What the promise rests on"):
        assert squeezed(title) in first
    assert not [term for term in ("AURC", "hreshold", "urviving", "split") if term in first]
    assert second.startswith(squeezed("What drives it"))


def test_the_text_of_the_pdfs_charts_can_be_searched(export):
    assert squeezed("Least confidence accepted") in text_of(export("report.pdf"))


def test_the_pdf_is_the_same_in_a_dark_theme_and_from_a_worker(export, qapp, tmp_path):
    def drawing(path):
        return [page.get_contents().get_data() for page in pypdf.PdfReader(path).pages]

    light, palette = export("light.pdf"), qapp.palette()
    qapp.setPalette(QPalette(QColor("black")))
    worker = threading.Thread(target=export, args=["dark.pdf"])
    worker.start()
    worker.join()
    qapp.setPalette(palette)
    assert drawing(tmp_path / "dark.pdf") == drawing(light)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_cancel_leaves_the_earlier_report(export, tmp_path, suffix):
    path = tmp_path / f"report{suffix}"
    path.write_text("earlier")
    job = Job(lambda *_: job.cancel())
    with pytest.raises(Cancelled):
        export(path.name, job)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(("name", "cause"), [("report.docx", "must end in"), ("no/report.pdf", "does not exist")])
def test_a_bad_name_is_refused(export, name, cause):
    with pytest.raises(SurecutError, match=cause):
        export(name)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_command_line_reports_a_table_too_small_to_promise(qapp, tmp_path, suffix):
    data, report = awkward_table(tmp_path, 60).path, tmp_path / f"report{suffix}"
    options = ["--algorithm", "knn", "--repeats", "2", "--target", "0.95", "--report", str(report)]
    assert main(["evaluate", str(data), *options]) == 0
    assert squeezed("No promise at 95%") in text_of(report)
