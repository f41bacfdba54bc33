"""The types that a column can have. A new one is a file here and an entry in TYPES."""

from surecut.table.types.base import ColumnType, Field
from surecut.table.types.category import Category
from surecut.table.types.date import Date
from surecut.table.types.number import Number
from surecut.table.types.text import Text

__all__ = ["TYPES", "Category", "ColumnType", "Date", "Field", "Number", "Text"]

# By name, narrowest first: a column has the first type that fits it.
TYPES: dict[str, type[ColumnType]] = {kind.name: kind for kind in (Date, Number, Text, Category)}
