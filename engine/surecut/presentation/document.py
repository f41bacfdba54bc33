"""Tables, charts and the other blocks as plain data. Whatever lays them out knows nothing of runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from surecut.presentation.cells import cell_text, is_number
from surecut.runtime.figures import Cell

ROWS_ON_PAPER = 150  # of one table; the workbook holds more

# Reports are always light. The series are Okabe and Ito's, which colour-blind readers can tell apart.
INK, MUTED, RULE, STRIPE = "#1b2029", "#59626f", "#d3d7de", "#f5f7f9"
ACCENT, TINT, WARNING, WARNING_TINT = "#0068a5", "#e4f0f8", "#a64600", "#fdf1e0"
SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#59626f", "#8a7d00")

Strip = tuple[tuple[float, str], ...]  # shares of its length, each with its colour


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    quiet: bool = False


@dataclass(frozen=True)
class Bullets:
    items: tuple[str, ...]


@dataclass(frozen=True)
class Callout:
    title: str
    text: str
    warns: bool

    @property
    def colours(self) -> tuple[str, str]:
        """Of its title and of its background."""
        return (WARNING, WARNING_TINT) if self.warns else (ACCENT, TINT)


@dataclass(frozen=True)
class Tiles:
    items: tuple[tuple[Cell, str], ...]  # a figure, and what it is


@dataclass(frozen=True)
class StackedBar:
    parts: tuple[tuple[int, str, str], ...]  # a count, what it counts, and its colour

    @property
    def strip(self) -> Strip:
        total = sum(count for count, _, _ in self.parts)
        return tuple((count / total, colour) for count, _, colour in self.parts)


@dataclass(frozen=True)
class Facts:
    items: tuple[tuple[str, Cell], ...]


@dataclass(frozen=True)
class ShellCommand:
    text: str


@dataclass(frozen=True)
class FigureTable:
    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    note: str = ""  # how to read it
    meanings: Mapping[str, str] = field(default_factory=dict)  # of the columns, where there is room to say
    total: int = 0  # rows, if these are only the first
    on_paper: int = ROWS_ON_PAPER
    strips: tuple[Strip, ...] = ()  # a picture of each row

    @classmethod
    def of_columns(cls, title: str, columns: Mapping[str, Sequence[Cell]], **rest: Any) -> "FigureTable":
        return cls(title, tuple(columns), tuple(zip(*columns.values(), strict=True)), **rest)

    @property
    def figure_columns(self) -> list[bool]:
        """Which columns are set flush right: those with a number, or the gap for one."""
        return [any(row[i] is None or is_number(row[i]) for row in self.rows) for i in range(len(self.header))]

    @property
    def row_count(self) -> int:
        return max(self.total, len(self.rows))

    def texts(self) -> list[list[str]]:
        return [list(map(cell_text, row)) for row in self.rows[: self.on_paper]]

    def footnote(self, shown: int, elsewhere: str = "The Excel report") -> str:
        """Its note, after a word that only the first `shown` rows are there."""
        shown = min(shown, len(self.rows))
        cut = f"The first {shown:,} of {self.row_count:,}." if shown < self.row_count else ""
        more = f"{elsewhere} lists more." if shown < len(self.rows) else ""
        return " ".join(filter(None, (cut, more, self.note)))


@dataclass(frozen=True)
class BarChart:
    """A table whose first column names the bars and whose second, of shares, sizes them. Any others stand beside."""

    table: FigureTable

    @property
    def strips(self) -> tuple[Strip, ...]:
        """The bars, of which the longest fills its room."""
        values = [max(value, 0) if isinstance(value, float) else 0 for _, value, *_ in self.table.rows]
        longest = max(values, default=0) or 1
        return tuple(((value / longest, SERIES[0]),) for value in values)


@dataclass(frozen=True)
class Series:
    name: str  # empty leaves it out of the legend
    x: np.ndarray
    y: np.ndarray  # shares
    colour: str
    dashed: bool = False


@dataclass(frozen=True)
class LineChart:
    title: str
    x_title: str
    y_title: str
    series: tuple[Series, ...]
    x_ticks: tuple[float, ...]  # from edge to edge, evenly spaced
    y_ticks: tuple[float, ...]
    x_is_share: bool = False
    band: tuple[np.ndarray, np.ndarray] | None = None  # below and above the first series


@dataclass(frozen=True)
class LineCharts:
    items: tuple[LineChart, ...]  # side by side


Block = (
    Heading
    | Paragraph
    | Bullets
    | Callout
    | Tiles
    | StackedBar
    | Facts
    | ShellCommand
    | FigureTable
    | BarChart
    | LineCharts
)


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]
    in_appendix: bool = False

    @property
    def heading(self) -> str:
        return f"Appendix: {self.title}" if self.in_appendix else self.title


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    sections: tuple[Section, ...]  # the first has a page to itself
    inputs: tuple[Path, ...]  # files that the report must not replace
