"""Plain text and boxes, flowing down A4 pages. Lengths are in tenths of a point."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontMetricsF, QPainter, QPdfWriter, QTextLayout, QTextOption

from surecut.presentation.document import INK, MUTED
from surecut.presentation.writers.svg import FONTS
from surecut.runtime.jobs import Job

DOTS_PER_INCH = 720
LEFT, WIDTH, TOP, BOTTOM, FOOTER = 420, 5110, 380, 7940, 8140
MONOSPACE = ("Consolas", "Menlo", "Liberation Mono", "DejaVu Sans Mono")


@dataclass(frozen=True)
class Style:
    size: int
    colour: str = INK
    bold: bool = False
    families: tuple[str, ...] = FONTS

    @property
    def leading(self) -> float:
        return 1.34 * self.size

    @cached_property
    def family(self) -> str:
        return next(filter(QFontDatabase.hasFamily, self.families), self.families[-1])

    @cached_property
    def font(self) -> QFont:
        font = QFont(self.family)
        font.setPixelSize(self.size)
        font.setBold(self.bold)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        for ligatures in ("liga", "clig"):  # a search for "confidence" would not find one glyph for "fi"
            font.setFeature(QFont.Tag(ligatures), 0)
        return font

    def width(self, text: str) -> float:
        return QFontMetricsF(self.font).horizontalAdvance(text)

    def wrap(self, text: str, width: float) -> list[str]:
        """A word that is too long for a line is broken, never cut off."""
        text = " ".join(text.splitlines()).replace("\t", " ")
        if self.width(text) <= width:
            return [text]
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout = QTextLayout(text, self.font)
        layout.setTextOption(option)
        units, lines = text.encode("utf-16-le", "replace"), []  # Qt counts in these
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            lines.append(units[2 * line.textStart() : 2 * (line.textStart() + line.textLength())].decode("utf-16-le"))
        layout.endLayout()
        return lines


@dataclass(frozen=True)
class TextBox:
    words: str
    style: Style
    left: float = 0
    width: float = WIDTH
    flush_right: bool = False

    @cached_property
    def lines(self) -> list[str]:
        return self.style.wrap(self.words, self.width)


def row_height(texts: Sequence[TextBox], padding: float = 0) -> float:
    return max(len(text.lines) for text in texts) * max(text.style.leading for text in texts) + 2 * padding


class Paper:
    def __init__(self, writer: QPdfWriter, painter: QPainter, job: Job) -> None:
        self.writer, self.painter, self.job = writer, painter, job
        self.y: float = TOP
        self.page = 1

    def number_page(self) -> None:
        self._draw(TextBox("", Style(72, MUTED), flush_right=True), f"Surecut report · page {self.page}", FOOTER)

    def turn(self) -> None:
        self.number_page()
        self.writer.newPage()
        self.y, self.page = TOP, self.page + 1

    def make_room(self, height: float) -> bool:
        """Turn the page if this will not fit on it but would on a new one, and say so."""
        if turning := self.y + height > BOTTOM >= TOP + height:
            self.turn()
        return turning

    def area(self, height: float, left: float = 0, width: float = WIDTH, down: float = 0) -> QRectF:
        return QRectF(LEFT + left, self.y + down, width, height)

    def fill(self, area: QRectF, colour: str) -> None:
        self.painter.fillRect(area, QColor(colour))

    def row(self, texts: Sequence[TextBox], background: str | None = None, padding: float = 0) -> None:
        """Texts side by side. A row that is taller than a page runs on to the next."""
        self.job.check()
        self.make_room(row_height(texts, padding))
        leading = max(text.style.leading for text in texts)
        lines = max(len(text.lines) for text in texts)
        for number in range(lines):
            turned = self.make_room(leading + padding)
            if background and (turned or not number):
                self.fill(self.area(min((lines - number) * leading + 2 * padding, BOTTOM - self.y)), background)
            self.y += 0 if number else padding
            for text in texts:
                if number < len(text.lines):
                    self._draw(text, text.lines[number], self.y + 0.74 * leading)
            self.y += leading
        self.y += padding

    def _draw(self, text: TextBox, line: str, baseline: float) -> None:
        indent = text.width - text.style.width(line.rstrip()) if text.flush_right else 0
        self.painter.setFont(text.style.font)
        self.painter.setPen(QColor(text.style.colour))
        self.painter.drawText(QPointF(LEFT + text.left + indent, baseline), line)
