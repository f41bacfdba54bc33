"""The report as an Excel workbook: a sheet for each section, with real numbers and charts that Excel draws itself."""

import io
import math
from collections.abc import Sequence
from typing import Any

import xlsxwriter

from surecut.presentation import document as doc
from surecut.runtime.figures import Cell, Fine, Share
from surecut.runtime.jobs import Job

WIDTHS = (32, *[15] * 7)  # of the columns, in digits
LAST = len(WIDTHS) - 1
PIXELS = sum(7 * width + 5 for width in WIDTHS)
CHART_ROWS = 19
POINTS_SHEET = "Chart points"
NUMBER_FORMATS = {Share: "0.0%", Fine: "0.0000"}


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    """Never as a formula or a link. XlsxWriter takes a string in <r> tags for its own markup, so that is split up."""
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)


def _height(text: str, width: float, size: float) -> float:
    """Excel does not fit a row to merged cells, so reckon generously."""
    lines = sum(math.ceil(len(line) * size / 10.5 / width) or 1 for line in text.splitlines() or [""])
    return min(409, 1.36 * size * lines + 3)


class _Book:
    def __init__(self, stream: io.BytesIO, content: doc.Content, job: Job) -> None:
        self.book = xlsxwriter.Workbook(stream, {"in_memory": True, "nan_inf_to_errors": True})
        self.book.set_properties({"title": content.title[:255]})
        self.sheets = [self.book.add_worksheet(section.title) for section in content.sections]
        self.points = self.book.add_worksheet(POINTS_SHEET)
        self.job, self.sheet, self.row, self.points_column = job, self.sheets[0], 0, 0
        self.styles: dict[tuple[Any, ...], Any] = {}

    def style(self, **look: Any) -> Any:
        if (key := tuple(look.items())) not in self.styles:
            plain = {"font_color": doc.INK, "text_wrap": True, "valign": "top"}
            self.styles[key] = self.book.add_format(plain | look)
        return self.styles[key]

    def begin(self, sheet: Any) -> None:
        self.sheet, self.row = sheet, 0
        sheet.hide_gridlines(2)
        sheet.set_paper(9)
        sheet.fit_to_pages(1, int(sheet is self.sheets[0]))
        sheet.ignore_errors({"number_stored_as_text": "A1:Z9999"})
        for column, width in enumerate(WIDTHS):
            sheet.set_column(column, column, width)

    def spread(self, text: str, first: int, last: int, **look: Any) -> float:
        """Text over some columns of the current row; gives the height that it needs."""
        if last > first:
            self.sheet.merge_range(self.row, first, self.row, last, "", self.style(**look))
        write_text(self.sheet, self.row, first, text, self.style(**look))
        return _height(text, sum(WIDTHS[first : last + 1]), look.get("font_size", 11))

    def end_row(self, *heights: float) -> None:
        self.job.check()
        self.sheet.set_row(self.row, max(heights))
        self.row += 1

    def line(self, text: str, **look: Any) -> None:
        self.end_row(self.spread(text, 0, LAST, **look))

    def cells(self, cells: Sequence[Cell], figures: list[bool], **look: Any) -> None:
        heights = [18.0]
        for column, cell in enumerate(cells):
            side = look | {"align": "right" if figures[column] else "left"}
            if cell is None or isinstance(cell, str):
                text = doc.cell_text(cell)
                write_text(self.sheet, self.row, column, text, self.style(**side))
                heights.append(_height(text, WIDTHS[min(column, LAST)], 11))
            else:
                shown = NUMBER_FORMATS.get(type(cell), "#,##0" if cell % 1 == 0 else "0.0###")
                self.sheet.write_number(self.row, column, cell, self.style(num_format=shown, **side))
        self.end_row(*heights)

    def grid(self, grid: doc.Grid) -> None:
        figures = grid.figure_columns
        self.cells(
            grid.header, figures, bold=True, font_color=doc.MUTED, valign="bottom", bottom=1, bottom_color=doc.RULE
        )
        for number, row in enumerate(grid.rows):
            self.cells(row, figures, bg_color=doc.STRIPE if number % 2 else "#ffffff")
        if shortfall := grid.shortfall(on_paper=False):
            self.block(doc.Paragraph(shortfall, quiet=True))

    def series(self, chart: doc.Chart, line: doc.Line, width: float) -> dict[str, Any]:
        """Put a line's points on their own sheet, and describe it."""
        column, self.points_column = self.points_column, self.points_column + 2
        self.points.set_column(column, column + 1, 22)
        for place, title, values in ((column, chart.x_title, line.x), (column + 1, line.name, line.y)):
            write_text(self.points, 0, place, title, self.style(bold=True))
            self.points.write_column(1, place, values.tolist())
        self.job.check()
        return {
            "name": line.name,
            "categories": [POINTS_SHEET, 1, column, len(line.x), column],
            "values": [POINTS_SHEET, 1, column + 1, len(line.x), column + 1],
            "line": {"color": line.colour, "width": width, "dash_type": "dash" if line.dashed else "solid"},
            "marker": {"type": "circle" if len(line.x) == 1 else "none"},
        }

    def chart(self, chart: doc.Chart, left: int, width: int) -> None:
        drawn = self.book.add_chart({"type": "scatter", "subtype": "straight"})
        for line in chart.lines:
            drawn.add_series(self.series(chart, line, 1 if line.dashed else 1.75))
        for name, edge in zip(("95% interval", "95% interval, top"), chart.band or (), strict=False):
            drawn.add_series(self.series(chart, doc.Line(name, chart.lines[0].x, edge, "#a9cde3"), 0.75))
        small = {"size": 9, "bold": False, "color": doc.MUTED}

        def axis(title: str, ticks: tuple[float, ...], shares: bool) -> dict[str, Any]:
            step = ticks[1] - ticks[0]
            shown = ("0%" if step > 0.009 else "0.0%") if shares else "General"
            extent = {"min": ticks[0], "max": ticks[-1], "major_unit": step, "label_position": "low"}
            return extent | {"name": title, "num_format": shown, "name_font": small, "num_font": small}

        rules = {"major_gridlines": {"visible": True, "line": {"color": doc.RULE}}}
        drawn.set_x_axis(axis(chart.x_title, chart.x_ticks, chart.x_is_share))
        drawn.set_y_axis(axis(chart.y_title, chart.y_ticks, True) | rules)
        drawn.set_title({"name": chart.title, "name_font": {"size": 11, "color": doc.INK}})
        unnamed = [place for place, line in enumerate(chart.lines) if not line.name]
        drawn.set_legend({"position": "bottom", "font": small, "delete_series": [*unnamed, len(chart.lines) + 1]})
        drawn.set_chartarea({"border": {"none": True}})
        drawn.set_size({"width": width, "height": 20 * CHART_ROWS - 8})
        self.sheet.insert_chart(self.row, 0, drawn, {"x_offset": left, "y_offset": 6, "description": chart.title})

    def block(self, block: doc.Block) -> None:
        match block:
            case doc.Heading(text):
                self.end_row(8)
                self.line(text, bold=True, font_size=12)
            case doc.Paragraph(text, quiet):
                self.line(text, font_color=doc.MUTED if quiet else doc.INK, font_size=10 if quiet else 11)
            case doc.Points(items):
                for item in items:
                    self.line(f"• {item}")
            case doc.Banner(title, text):
                self.end_row(6)
                self.line(title, bold=True, font_color=block.colours[0], bg_color=block.colours[1], indent=1)
                self.line(text, font_size=13, bg_color=block.colours[1], indent=1)
            case doc.Tiles(items):
                spans = ((0, 0), (1, 3), (4, 5), (6, 7))
                self.end_row(6)
                looks: list[dict[str, Any]] = [{"bold": True, "font_size": 22}, {"font_color": doc.MUTED}]
                for part, look in enumerate(looks):
                    self.end_row(*(self.spread(t[part], *span, **look) for t, span in zip(items, spans, strict=True)))
            case doc.Bar(captions):
                self.line(", ".join(captions) + ".")
            case doc.Facts(items):
                for name, value in items:
                    self.end_row(self.spread(name, 0, 0, bold=True, font_color=doc.MUTED), self.spread(value, 1, LAST))
            case doc.Code(text):
                self.end_row(6 + self.spread(text, 0, LAST, bg_color=doc.STRIPE))
            case doc.Grid():
                self.grid(block)
            case doc.Charts(charts):
                for place, chart in enumerate(charts):
                    self.chart(chart, place * PIXELS // len(charts), PIXELS // len(charts) - 4)
                self.row += CHART_ROWS


def workbook_bytes(content: doc.Content, job: Job) -> bytes:
    stream = io.BytesIO()
    writer = _Book(stream, content, job)
    for sheet, section in zip(writer.sheets, content.sections, strict=True):
        writer.begin(sheet)
        if section is content.sections[0]:
            writer.block(doc.Paragraph(content.subtitle, quiet=True))
            writer.line(content.title, bold=True, font_size=18)
        else:
            writer.line(section.title, bold=True, font_size=16, font_color=doc.ACCENT)
        for block in section.blocks:
            writer.block(block)
    writer.book.close()
    return stream.getvalue()
