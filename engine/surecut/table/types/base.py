"""What every column type provides: a reading of a training column, and a field that reads later rows alike."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from surecut.io.cells import Cells
from surecut.io.options import ReadOptions
from surecut.runtime.state import State
from surecut.table.faults import Cause

if TYPE_CHECKING:
    from surecut.table.content import ColumnContent

GLANCE = 2000  # spellings that are enough to rule a type out
STRAY_SHARE = 0.05  # of the rows may hold slips of the keyboard
NO_ROWS = np.empty(0, np.int64)
EVERY_ROW = slice(None)

Rows = np.ndarray | slice


@dataclass(frozen=True)
class Gaps:
    missing: int  # rows with no value
    unreadable: np.ndarray  # those of them that hold something else


class ColumnType(ABC):
    """An instance is one column read as this type. Each fact is worked out once."""

    name: ClassVar[str]  # in options and saved files
    summary: ClassVar[str]  # for whoever chooses a type
    is_ordered: ClassVar[bool] = False  # its values are amounts, not codes
    aligns_right: ClassVar[bool] = False  # in a table

    def __init__(self, content: "ColumnContent") -> None:
        self.content, self.cells, self.options = content, content.cells, content.options

    @abstractmethod
    def fits(self) -> bool:
        """Whether the cells look like this type, given that no narrower one fits."""

    @abstractmethod
    def values(self, rows: Rows = EVERY_ROW) -> np.ndarray:
        """These rows as floats, NaN where there is none. Do not write to the result."""

    @cached_property
    @abstractmethod
    def gaps(self) -> Gaps: ...

    @cached_property
    @abstractmethod
    def distinct(self) -> int: ...

    @cached_property
    def is_constant(self) -> bool:
        """One value beside blanks is not: it marks its rows."""
        return not self.gaps.missing and self.distinct == 1

    @staticmethod
    def brief(value: float) -> str:
        """One of an ordered type's values, for a caption."""
        return f"{value:,.7g}"

    def why_unusable(self) -> str | None:
        """Why the column is no feature unless the user asks for it."""
        return "no values" if self.gaps.missing == len(self.cells) else None

    @abstractmethod
    def field(self) -> "Field":
        """What a model must remember of the column."""

    @staticmethod
    @abstractmethod
    def restore_field(state: State) -> "Field": ...


@dataclass(frozen=True)
class Field(ABC):
    """A column that a model reads, and the features that it becomes."""

    name: str

    type: ClassVar[str]  # the name of the ColumnType that restores it

    @property
    def feature_names(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def vocabulary(self) -> tuple[str, ...]:
        """The names of its codes, if its features are codes."""
        return ()

    @property
    def levels(self) -> int:
        """How many codes its features have; 0 if they are amounts."""
        return len(self.vocabulary)

    @property
    def expected_unit(self) -> str:
        return ""

    @property
    def needs(self) -> tuple[str, ...]:
        """The other fields that its features use."""
        return ()

    @abstractmethod
    def read(self, cells: Cells, options: ReadOptions) -> tuple[np.ndarray, dict[Cause, np.ndarray]]:
        """Each row's value, on the scale of training, and the rows that cannot be trusted."""

    def features(self, values: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        """From the values of every field, by name."""
        return [values[self.name]]

    @abstractmethod
    def describe(self, value: float, feature: int = 0) -> str:
        """A value of one of its features, as a person would write it."""

    @abstractmethod
    def state(self) -> State:
        """All but its name and type."""
