"""Each block of a report, on paper."""

import sys
from dataclasses import replace

from PySide6.QtCore import QBuffer, QByteArray, QMarginsF, QRectF
from PySide6.QtGui import QColor, QFontDatabase, QPageSize, QPainter, QPdfWriter, QPen
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from surecut.presentation import document as doc
from surecut.presentation.writers.svg import charts_svg
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut_app.pdf.paper import BOTTOM, DOTS_PER_INCH, MONOSPACE, TOP, WIDTH, Paper, Style, Text, row_height
from surecut_app.system_libraries import FONT_PACKAGE

GAP, CELL_MARGIN, ROW_PADDING, STRIP_WIDTH = 66, 45, 16, 900
ROOM_UNDER_HEADING, ROOM_FOR_A_SECTION = 750, 2000


class _Typesetter:
    """Its styles are its own, as a font must not be shared between threads."""

    def __init__(self, paper: Paper) -> None:
        self.paper = paper
        self.body, self.quiet = Style(90), Style(77, doc.MUTED)
        self.cell, self.label = Style(85), Style(78, doc.MUTED, bold=True)

    def line(self, words: str, style: Style, before: float = 0, after: float = 0) -> None:
        self.paper.y += before
        self.paper.row([Text(words, style)])
        self.paper.y += after

    def banner(self, banner: doc.Banner, style: Style) -> None:
        paper, (colour, tint) = self.paper, banner.colours
        title = Text(banner.title, Style(86, colour, bold=True), 130, WIDTH - 230)
        text = replace(title, words=banner.text, style=style)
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
            [Text(item[part], style, i * step + 80, step - GAP - 130) for i, item in enumerate(tiles.items)]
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

    def bar(self, bar: doc.Bar) -> None:
        paper, left, captions = self.paper, 0.0, []
        paper.make_room(300)
        self.strip(bar.strip, paper.area(110))
        for caption, (_, colour) in zip(bar.captions, bar.strip, strict=True):
            paper.fill(paper.area(62, left, 62, down=175), colour)
            captions.append(Text(caption, self.body, left + 95))
            left += self.body.width(caption) + 300
        paper.y += 150
        paper.row(captions)

    def charts(self, charts: doc.Charts) -> None:
        paper = self.paper
        picture = QSvgRenderer(QByteArray(charts_svg(charts, self.body.family).encode()))
        height = WIDTH * picture.viewBoxF().height() / picture.viewBoxF().width()
        paper.y += 2 * GAP
        paper.make_room(height)
        picture.render(paper.painter, paper.area(height))
        paper.y += height + GAP / 2

    def column_widths(self, grid: doc.Grid, rows: list[list[str]]) -> list[float]:
        """Narrow columns get what they need, and the wide ones share the rest. Titles wrap before cells do."""
        room: float = WIDTH - STRIP_WIDTH * bool(grid.strips)
        cells = [max((self.cell.width(row[i]) for row in rows), default=0) for i in range(len(grid.header))]
        one_line = [self.label.width(name) for name in grid.header]
        longest_word = [max(map(self.label.width, name.split()), default=0) for name in grid.header]
        two_lines = [max(0.6 * whole, word) for whole, word in zip(one_line, longest_word, strict=True)]
        for titles in (one_line, two_lines):
            needed = [2 * CELL_MARGIN + 4 + max(pair) for pair in zip(titles, cells, strict=True)]
            if sum(needed) <= room:
                return [width + (room - sum(needed)) / len(needed) for width in needed]
        for done, i in enumerate(sorted(range(len(needed)), key=needed.__getitem__)):
            needed[i] = min(needed[i], room / (len(needed) - done))
            room -= needed[i]
        return needed

    def grid(self, grid: doc.Grid) -> None:
        paper, rows, figures = self.paper, grid.texts(), grid.figure_columns
        widths = self.column_widths(grid, rows)

        def texts(cells: list[str], style: Style) -> list[Text]:
            return [
                Text(cell, style, sum(widths[:i]) + CELL_MARGIN, widths[i] - 2 * CELL_MARGIN, figures[i])
                for i, cell in enumerate(cells)
            ]

        header = texts(list(grid.header), self.label)
        for number, row in enumerate(texts(cells, self.cell) for cells in rows):
            above = 0 if number else row_height(header, ROW_PADDING)
            if paper.make_room(above + row_height(row, ROW_PADDING)) or not number:
                paper.row(header, padding=ROW_PADDING)
                paper.fill(paper.area(6), doc.RULE)
                paper.y += 6
            paper.row(row, doc.STRIPE if number % 2 else None, ROW_PADDING)
            if grid.strips:
                first_line = max(40 - row_height(row, ROW_PADDING), TOP - paper.y)
                self.strip(
                    grid.strips[number], paper.area(70, WIDTH - STRIP_WIDTH + 100, STRIP_WIDTH - 140, first_line)
                )
        if grid.shortfall():
            self.block(doc.Paragraph(grid.shortfall(), quiet=True))

    def block(self, block: doc.Block, leads: bool = False) -> None:
        paper = self.paper
        match block:
            case doc.Heading(text):
                paper.make_room(ROOM_UNDER_HEADING)
                self.line(text, Style(98, bold=True), before=1.5 * GAP, after=GAP / 2)
            case doc.Paragraph(text, quiet):
                self.line(text, self.quiet if quiet else self.body, before=GAP / 2, after=GAP / 3)
            case doc.Points(items):
                for item in items:
                    paper.row([Text("•", self.body, 20), Text(item, self.body, 110, WIDTH - 110)], padding=6)
            case doc.Banner():
                self.banner(block, Style(108) if leads else self.body)
            case doc.Tiles():
                self.tiles(block)
            case doc.Bar():
                self.bar(block)
            case doc.Charts():
                self.charts(block)
            case doc.Grid():
                self.grid(block)
            case doc.Facts(items):
                for number, (name, value) in enumerate(items):
                    row = [Text(name, self.label, CELL_MARGIN, 950), Text(value, self.cell, 1050, WIDTH - 1100)]
                    paper.row(row, doc.STRIPE if number % 2 else None, ROW_PADDING)
            case doc.Code(text):
                for line in text.splitlines():
                    paper.row([Text(line, Style(80, families=MONOSPACE), 80, WIDTH - 160)], doc.STRIPE, ROW_PADDING)

    def content(self, content: doc.Content) -> None:
        front, *sections = content.sections
        self.line(content.subtitle, self.quiet)
        self.line(content.title, Style(160, bold=True), after=GAP)
        for block in front.blocks:
            self.block(block, leads=block is front.blocks[0])
        if self.paper.page == 1:
            self.paper.turn()
        for section in sections:
            self.paper.y += 4 * GAP * (self.paper.y > TOP)
            self.paper.make_room(ROOM_FOR_A_SECTION)
            self.line(section.title, Style(130, doc.ACCENT, bold=True), after=GAP)
            for block in section.blocks:
                self.block(block)
        self.paper.number_page()


def _start_qt() -> None:
    """Fonts need an application. Other systems have one without a display, and no fonts off screen."""
    if QApplication.instance() is None:
        QApplication(["surecut", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])
    if not QFontDatabase.families():
        raise SurecutError(f"A PDF needs a font, and this computer has none. Install one, such as {FONT_PACKAGE}.")


def pdf_bytes(content: doc.Content, job: Job) -> bytes:
    _start_qt()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(DOTS_PER_INCH)
    writer.setTitle(content.title)
    writer.setCreator("Surecut")
    with QPainter(writer) as painter:
        _Typesetter(Paper(writer, painter, job)).content(content)
    return bytes(buffer.data().data())
