"""A report as plain data. The HTML, PDF and workbook writers lay out the same blocks, and know nothing of runs."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from surecut.presentation.wording import percent
from surecut.runtime.figures import Cell, Fine, Share

ROWS_ON_PAPER = 150  # of one table; the workbook holds more

# Reports are always light. The series are Okabe and Ito's, which colour-blind readers can tell apart.
INK, MUTED, RULE, STRIPE = "#1b2029", "#59626f", "#d3d7de", "#f5f7f9"
ACCENT, TINT, WARNING, WARNING_TINT = "#0068a5", "#e4f0f8", "#a64600", "#fdf1e0"
SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#59626f", "#8a7d00")

_FIGURE = re.compile(r"–?|none|-?[\d,.]+(e[+-]?\d+)?%?")


Strip = tuple[tuple[float, str], ...]  # shares that add up to 1, each with its colour


def cell_text(cell: Cell) -> str:
    if cell is None or isinstance(cell, Share):
        return percent(cell)
    if isinstance(cell, str):
        return cell
    if isinstance(cell, Fine):
        return f"{cell:.4f}"
    return f"{cell:,.0f}" if cell % 1 == 0 or abs(cell) >= 1000 else f"{cell:.4g}"


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    quiet: bool = False


@dataclass(frozen=True)
class Points:
    items: tuple[str, ...]


@dataclass(frozen=True)
class Banner:
    title: str
    text: str
    warns: bool

    @property
    def colours(self) -> tuple[str, str]:
        """Of its title and of its background."""
        return (WARNING, WARNING_TINT) if self.warns else (ACCENT, TINT)


@dataclass(frozen=True)
class Tiles:
    items: tuple[tuple[str, str], ...]  # a figure, and what it is


@dataclass(frozen=True)
class Bar:
    captions: tuple[str, ...]
    strip: Strip


@dataclass(frozen=True)
class Facts:
    items: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Grid:
    header: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    total: int = 0  # rows, if these are only the first
    on_paper: int = ROWS_ON_PAPER
    names: int = 1  # leading columns that are names, even where they look like numbers
    strips: tuple[Strip, ...] = ()  # a picture of each row

    @property
    def figure_columns(self) -> list[bool]:
        """Which columns are set flush right."""
        texts = self.texts()
        return [i >= self.names and all(_FIGURE.fullmatch(row[i]) for row in texts) for i in range(len(self.header))]

    def texts(self) -> list[list[str]]:
        return [list(map(cell_text, row)) for row in self.rows[: self.on_paper]]

    def shortfall(self, on_paper: bool = True) -> str:
        shown, total = len(self.rows[: self.on_paper] if on_paper else self.rows), max(self.total, len(self.rows))
        more = " The Excel report lists more." if shown < len(self.rows) else ""
        return f"The first {shown:,} of {total:,}.{more}" if shown < total else ""


@dataclass(frozen=True)
class Line:
    name: str  # empty leaves it out of the legend
    x: np.ndarray
    y: np.ndarray  # shares
    colour: str
    dashed: bool = False


@dataclass(frozen=True)
class Chart:
    title: str
    x_title: str
    y_title: str
    lines: tuple[Line, ...]
    x_ticks: tuple[float, ...]  # from edge to edge, evenly spaced
    y_ticks: tuple[float, ...]
    x_is_share: bool = False
    band: tuple[np.ndarray, np.ndarray] | None = None  # below and above the first line


@dataclass(frozen=True)
class Charts:
    items: tuple[Chart, ...]  # side by side


Block = Heading | Paragraph | Points | Banner | Tiles | Bar | Facts | Code | Grid | Charts


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class Content:
    title: str
    subtitle: str
    sections: tuple[Section, ...]  # the first has a page to itself
    inputs: tuple[Path, ...]  # files that the report must not replace
