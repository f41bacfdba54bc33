"""Each block of a report, on paper."""

import sys
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QBuffer, QByteArray, QMarginsF, QRectF
from PySide6.QtGui import QColor, QFontDatabase, QPageSize, QPainter, QPdfWriter, QPen
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from surecut.presentation import document as doc
from surecut.presentation.cells import cell_text
from surecut.presentation.writers.svg import charts_svg
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut_app.pdf.paper import BOTTOM, DOTS_PER_INCH, MONOSPACE, TOP, WIDTH, Paper, Style, TextBox, row_height
from surecut_app.system_libraries import FONT_PACKAGE

GAP, CELL_MARGIN, ROW_PADDING = 66, 45, 16
STRIP_WIDTH, BAR_WIDTH = 900, 1900
ROOM_UNDER_HEADING, ROOM_FOR_A_SECTION = 750, 2000


class _Typesetter:
    """Its styles are its own, as a font must not be shared between threads."""

    def __init__(self, paper: Paper) -> None:
        self.paper = paper
        self.body, self.quiet = Style(90), Style(77, doc.MUTED)
        self.cell, self.label = Style(85), Style(78, doc.MUTED, bold=True)

    def line(self, words: str, style: Style, before: float = 0, after: float = 0) -> None:
        self.paper.y += before
        self.paper.row([TextBox(words, style)])
        self.paper.y += after

    def callout(self, callout: doc.Callout, style: Style) -> None:
        paper, (colour, tint) = self.paper, callout.colours
        title = TextBox(callout.title, Style(86, colour, bold=True), 130, WIDTH - 230)
        text = replace(title, words=callout.text, style=style)
        height = min(row_height([title]) + row_height([text]) + 140, BOTTOM - paper.y)
        paper.fill(paper.area(height), tint)
        paper.fill(paper.area(height, width=32), colour)
        paper.y += 65
        paper.row([title])
        paper.row([text])
        paper.y += 75 + GAP

    def tiles(self, tiles: doc.Tiles) -> None:
        paper, step = self.paper, (WIDTH + GAP) / len(tiles.items)
        rows = [
            [
                TextBox(cell_text(item[part]), style, i * step + 80, step - GAP - 130)
                for i, item in enumerate(tiles.items)
            ]
            for part, style in enumerate((Style(190, bold=True), self.quiet))
        ]
        height = sum(map(row_height, rows)) + 100
        paper.make_room(height)
        paper.painter.setPen(QPen(QColor(doc.RULE), 6))
        for i in range(len(tiles.items)):
            paper.painter.drawRoundedRect(paper.area(height, i * step, step - GAP), 35, 35)
        paper.y += 40
        for row in rows:
            paper.row(row)
        paper.y += 60 + GAP

    def strip(self, strip: doc.Strip, area: QRectF) -> None:
        left = area.left()
        for share, colour in strip:
            if share:
                self.paper.fill(QRectF(left, area.top(), share * area.width(), area.height()), colour)
            left += share * area.width()

    def bar(self, bar: doc.StackedBar) -> None:
        paper, left, captions = self.paper, 0.0, []
        paper.make_room(300)
        self.strip(bar.strip, paper.area(110))
        for count, what, colour in bar.parts:
            caption = f"{count:,} {what}"
            paper.fill(paper.area(62, left, 62, down=175), colour)
            captions.append(TextBox(caption, self.body, left + 95))
            left += self.body.width(caption) + 300
        paper.y += 150
        paper.row(captions)

    def charts(self, charts: doc.LineCharts) -> None:
        paper = self.paper
        picture = QSvgRenderer(QByteArray(charts_svg(charts, self.body.family).encode()))
        height = WIDTH * picture.viewBoxF().height() / picture.viewBoxF().width()
        paper.y += 2 * GAP
        paper.make_room(height)
        paper.painter.setFont(self.body.font)  # its text takes all but the size and weight from this
        picture.render(paper.painter, paper.area(height))
        paper.y += height + GAP / 2

    def column_widths(self, table: doc.FigureTable, rows: list[list[str]], room: float) -> list[float]:
        """Narrow columns get what they need, and the wide ones share the rest. Titles wrap before cells do."""
        cells = [max((self.cell.width(row[i]) for row in rows), default=0) for i in range(len(table.header))]
        one_line = [self.label.width(name) for name in table.header]
        longest_word = [max(map(self.label.width, name.split()), default=0) for name in table.header]
        two_lines = [max(0.6 * whole, word) for whole, word in zip(one_line, longest_word, strict=True)]
        for titles in (one_line, two_lines):
            needed = [2 * CELL_MARGIN + 4 + max(pair) for pair in zip(titles, cells, strict=True)]
            if sum(needed) <= room:
                return [width + (room - sum(needed)) / len(needed) for width in needed]
        for done, i in enumerate(sorted(range(len(needed)), key=needed.__getitem__)):
            needed[i] = min(needed[i], room / (len(needed) - done))
            room -= needed[i]
        return needed

    def table(self, table: doc.FigureTable, strips: Sequence[doc.Strip], strips_after: int, strip_width: float) -> None:
        """Each row's strip stands after the first `strips_after` columns."""
        paper, rows, figures = self.paper, table.texts(), table.figure_columns
        strip_width = strip_width if strips else 0
        widths = self.column_widths(table, rows, WIDTH - strip_width)
        lefts = [sum(widths[:i]) + (strip_width if i >= strips_after else 0) for i in range(len(widths))]

        def texts(cells: Sequence[str], style: Style) -> list[TextBox]:
            return [
                TextBox(cell, style, left + CELL_MARGIN, width - 2 * CELL_MARGIN, figure)
                for cell, left, width, figure in zip(cells, lefts, widths, figures, strict=True)
            ]

        if table.title:
            self.block(doc.Heading(table.title))
        header = texts(table.header, self.label)
        for number, row in enumerate(texts(cells, self.cell) for cells in rows):
            above = 0 if number else row_height(header, ROW_PADDING)
            if paper.make_room(above + row_height(row, ROW_PADDING)) or not number:
                paper.row(header, padding=ROW_PADDING)
                paper.fill(paper.area(6), doc.RULE)
                paper.y += 6
            paper.row(row, doc.STRIPE if number % 2 else None, ROW_PADDING)
            if strips:
                first_line = max(40 - row_height(row, ROW_PADDING), TOP - paper.y)
                left = sum(widths[:strips_after]) + 70
                self.strip(strips[number], paper.area(70, left, strip_width - 110, first_line))
        if footnote := table.footnote(table.on_paper):
            self.block(doc.Paragraph(footnote, quiet=True))

    def block(self, block: doc.Block, leads: bool = False) -> None:
        paper = self.paper
        match block:
            case doc.Heading(text):
                paper.make_room(ROOM_UNDER_HEADING)
                self.line(text, Style(98, bold=True), before=1.5 * GAP, after=GAP / 2)
            case doc.Paragraph(text, quiet):
                self.line(text, self.quiet if quiet else self.body, before=GAP / 2, after=GAP / 3)
            case doc.Bullets(items):
                for item in items:
                    paper.row([TextBox("•", self.body, 20), TextBox(item, self.body, 110, WIDTH - 110)], padding=6)
            case doc.Callout():
                self.callout(block, Style(108) if leads else self.body)
            case doc.Tiles():
                self.tiles(block)
            case doc.StackedBar():
                self.bar(block)
            case doc.LineCharts():
                self.charts(block)
            case doc.FigureTable():
                self.table(block, block.strips, len(block.header), STRIP_WIDTH)
            case doc.BarChart():
                self.table(block.table, block.strips, 2, BAR_WIDTH)
            case doc.Facts(items):
                for number, (name, value) in enumerate(items):
                    row = [
                        TextBox(name, self.label, CELL_MARGIN, 950),
                        TextBox(cell_text(value), self.cell, 1050, WIDTH - 1100),
                    ]
                    paper.row(row, doc.STRIPE if number % 2 else None, ROW_PADDING)
            case doc.ShellCommand(text):
                for line in text.splitlines():
                    paper.row([TextBox(line, Style(80, families=MONOSPACE), 80, WIDTH - 160)], doc.STRIPE, ROW_PADDING)

    def report(self, report: doc.Report) -> None:
        front, *sections = report.sections
        self.line(report.subtitle, self.quiet)
        self.line(report.title, Style(160, bold=True), after=GAP)
        for block in front.blocks:
            self.block(block, leads=block is front.blocks[0])
        if sections and self.paper.page == 1:
            self.paper.turn()
        for section in sections:
            self.paper.y += 4 * GAP * (self.paper.y > TOP)
            self.paper.make_room(ROOM_FOR_A_SECTION)
            self.line(section.heading, Style(130, doc.ACCENT, bold=True), after=GAP)
            for block in section.blocks:
                self.block(block)
        self.paper.number_page()


def _start_qt() -> None:
    """Fonts need an application. Other systems have one without a display, and no fonts off screen."""
    if QApplication.instance() is None:
        QApplication(["surecut", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])
    if not QFontDatabase.families():
        raise SurecutError(f"A PDF needs a font, and this computer has none. Install one, such as {FONT_PACKAGE}.")


def pdf_bytes(report: doc.Report, job: Job) -> bytes:
    _start_qt()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(DOTS_PER_INCH)
    writer.setTitle(report.title)
    writer.setCreator("Surecut")
    with QPainter(writer) as painter:
        _Typesetter(Paper(writer, painter, job)).report(report)
    return bytes(buffer.data().data())
