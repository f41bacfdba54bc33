"""The report as an Excel workbook: a sheet for each section, with real numbers and charts that Excel draws itself."""

import io
import math
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

import xlsxwriter

from surecut.io.writers.workbook import write_text
from surecut.presentation import document as doc
from surecut.presentation.cells import Plain, RoundShare, cell_text
from surecut.presentation.wording import percent_decimals
from surecut.runtime.figures import Cell, Fine, Share
from surecut.runtime.jobs import Job

WIDTHS = (32, *[15] * 7)  # of the columns, in digits
LAST = len(WIDTHS) - 1
PIXELS = sum(7 * width + 5 for width in WIDTHS)
CHART_ROWS = 19
POINTS_SHEET = "Chart points"
MOST_ROWS = 2000  # of a list that could run to millions
SMALL = {"size": 9, "bold": False, "color": doc.MUTED}
GRIDLINES = {"major_gridlines": {"visible": True, "line": {"color": doc.RULE}}}


def _number_format(number: float) -> str:
    """With the digits that the other reports show."""
    if isinstance(number, Plain):
        return "General"
    if isinstance(number, RoundShare):
        decimals = -min(int(Decimal(f"{100 * number:.10g}").as_tuple().exponent), 0)
        return f"{0:.{decimals}f}%"
    if isinstance(number, Share):
        return f"{0:.{percent_decimals(number, 1)}f}%"
    if isinstance(number, Fine):
        return "0.0000"
    return "#,##0" if number % 1 == 0 else "0.0###"


def _height(text: str, width: float, size: float) -> float:
    """Excel does not fit a row to merged cells, so reckon generously."""
    lines = sum(math.ceil(len(line) * size / 10.5 / width) or 1 for line in text.splitlines() or [""])
    return min(409, 1.36 * size * lines + 3)


class _Book:
    def __init__(self, stream: io.BytesIO, report: doc.Report, job: Job) -> None:
        self.book = xlsxwriter.Workbook(stream, {"in_memory": True, "nan_inf_to_errors": True})
        self.book.set_properties({"title": report.title[:255]})
        self.sheets = [self.book.add_worksheet(section.title) for section in report.sections]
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

    def spread(self, cell: Cell, first: int, last: int, **look: Any) -> float:
        """A cell over some columns of the current row; gives the height that it needs."""
        if isinstance(cell, int | float):
            look = {"align": "left", "num_format": _number_format(cell)} | look
        if last > first:
            self.sheet.merge_range(self.row, first, self.row, last, "", self.style(**look))
        if isinstance(cell, int | float):
            self.sheet.write_number(self.row, first, cell, self.style(**look))
        else:
            write_text(self.sheet, self.row, first, cell_text(cell), self.style(**look))
        return _height(cell_text(cell), sum(WIDTHS[first : last + 1]) or WIDTHS[LAST], look.get("font_size", 11))

    def end_row(self, *heights: float) -> None:
        self.job.check()
        self.sheet.set_row(self.row, max(heights))
        self.row += 1

    def line(self, text: str, **look: Any) -> None:
        self.end_row(self.spread(text, 0, LAST, **look))

    def cells(self, cells: Sequence[Cell], figures: list[bool], **look: Any) -> None:
        """Words in the last column have the rest of the row to run on in."""
        heights = [18.0]
        for column, (cell, figure) in enumerate(zip(cells, figures, strict=True)):
            last = max(column, LAST) if column == len(cells) - 1 and not figure else column
            side = {"align": "right"} if figure else {"align": "left", "indent": min(column, 1)}
            heights.append(self.spread(cell, column, last, **side, **look))
        self.end_row(*heights)

    def table(self, table: doc.FigureTable) -> None:
        if table.title:
            self.block(doc.Heading(table.title))
        figures, listed = table.figure_columns, replace(table, rows=table.rows[:MOST_ROWS], total=table.row_count)
        self.cells(
            table.header, figures, bold=True, font_color=doc.MUTED, valign="bottom", bottom=1, bottom_color=doc.RULE
        )
        for number, row in enumerate(listed.rows):
            self.cells(row, figures, bg_color=doc.STRIPE if number % 2 else "#ffffff")
        if footnote := listed.footnote(MOST_ROWS):
            self.block(doc.Paragraph(footnote, quiet=True))

    def bar_chart(self, table: doc.FigureTable) -> None:
        """The figures, and under them a chart that is drawn from those very cells."""
        self.table(replace(table, note="", total=0))
        first, bars = self.row - min(len(table.rows), MOST_ROWS), min(len(table.rows), table.on_paper)
        names, values = ([self.sheet.get_name(), first, column, first + bars - 1, column] for column in (0, 1))
        drawn = self.book.add_chart({"type": "bar"})
        drawn.add_series({"categories": names, "values": values, "fill": {"color": doc.SERIES[0]}, "gap": 40})
        drawn.set_y_axis({"reverse": True, "num_font": SMALL, "interval_unit": 1})
        drawn.set_x_axis(
            {"name": table.header[1], "min": 0, "num_format": "0%", "name_font": SMALL, "num_font": SMALL} | GRIDLINES
        )
        drawn.set_legend({"none": True})
        self.place(drawn, table.title, 0, PIXELS - 4, bars + 5)
        self.row += bars + 5
        if footnote := table.footnote(len(table.rows)):
            self.block(doc.Paragraph(footnote, quiet=True))

    def place(self, drawn: Any, title: str, left: int, width: int, rows: int) -> None:
        drawn.set_chartarea({"border": {"none": True}})
        drawn.set_size({"width": width, "height": 20 * rows - 8})
        self.sheet.insert_chart(self.row, 0, drawn, {"x_offset": left, "y_offset": 6, "description": title})

    def series(self, chart: doc.LineChart, line: doc.Series, width: float) -> dict[str, Any]:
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

    def chart(self, chart: doc.LineChart, left: int, width: int) -> None:
        drawn = self.book.add_chart({"type": "scatter", "subtype": "straight"})
        for line in chart.series:
            drawn.add_series(self.series(chart, line, 1 if line.dashed else 1.75))
        for name, edge in zip(("95% interval", "95% interval, top"), chart.band or (), strict=False):
            drawn.add_series(self.series(chart, doc.Series(name, chart.series[0].x, edge, "#a9cde3"), 0.75))

        def axis(title: str, ticks: tuple[float, ...], shares: bool) -> dict[str, Any]:
            step = ticks[1] - ticks[0]
            shown = ("0%" if step > 0.009 else "0.0%") if shares else "General"
            extent = {"min": ticks[0], "max": ticks[-1], "major_unit": step, "label_position": "low"}
            return extent | {"name": title, "num_format": shown, "name_font": SMALL, "num_font": SMALL}

        drawn.set_x_axis(axis(chart.x_title, chart.x_ticks, chart.x_is_share))
        drawn.set_y_axis(axis(chart.y_title, chart.y_ticks, True) | GRIDLINES)
        drawn.set_title({"name": chart.title, "name_font": {"size": 11, "color": doc.INK}})
        unnamed = [place for place, line in enumerate(chart.series) if not line.name]
        drawn.set_legend({"position": "bottom", "font": SMALL, "delete_series": [*unnamed, len(chart.series) + 1]})
        self.place(drawn, chart.title, left, width, CHART_ROWS)

    def block(self, block: doc.Block) -> None:
        match block:
            case doc.Heading(text):
                self.end_row(8)
                self.line(text, bold=True, font_size=12)
            case doc.Paragraph(text, quiet):
                self.line(text, font_color=doc.MUTED if quiet else doc.INK, font_size=10 if quiet else 11)
            case doc.Bullets(items):
                for item in items:
                    self.line(f"• {item}")
            case doc.Callout(title, text):
                self.end_row(6)
                self.line(title, bold=True, font_color=block.colours[0], bg_color=block.colours[1], indent=1)
                self.line(text, font_size=13, bg_color=block.colours[1], indent=1)
            case doc.Tiles(items):
                spans = ((0, 0), (1, 3), (4, 5), (6, 7))
                self.end_row(6)
                tiles = list(zip(items, spans, strict=True))
                self.end_row(*(self.spread(figure, *span, bold=True, font_size=22) for (figure, _), span in tiles))
                self.end_row(*(self.spread(meaning, *span, font_color=doc.MUTED) for (_, meaning), span in tiles))
            case doc.StackedBar(parts):
                for count, caption, _ in parts:
                    self.end_row(18, self.spread(caption.capitalize(), 0, 0), self.spread(count, 1, 1, align="right"))
            case doc.Facts(items):
                for name, value in items:
                    self.end_row(self.spread(name, 0, 0, bold=True, font_color=doc.MUTED), self.spread(value, 1, LAST))
            case doc.ShellCommand(text):
                self.end_row(6 + self.spread(text, 0, LAST, bg_color=doc.STRIPE))
            case doc.FigureTable():
                self.table(block)
            case doc.BarChart(table):
                self.bar_chart(table)
            case doc.LineCharts(charts):
                for place, chart in enumerate(charts):
                    self.chart(chart, place * PIXELS // len(charts), PIXELS // len(charts) - 4)
                self.row += CHART_ROWS


def workbook_bytes(report: doc.Report, job: Job) -> bytes:
    stream = io.BytesIO()
    writer = _Book(stream, report, job)
    for sheet, section in zip(writer.sheets, report.sections, strict=True):
        writer.begin(sheet)
        if section is report.sections[0]:
            writer.block(doc.Paragraph(report.subtitle, quiet=True))
            writer.line(report.title, bold=True, font_size=18)
        else:
            writer.line(section.heading, bold=True, font_size=16, font_color=doc.ACCENT)
        for block in section.blocks:
            writer.block(block)
    writer.book.close()
    return stream.getvalue()
