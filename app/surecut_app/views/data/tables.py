"""The data view's two tables: a table's columns, and its rows as typed."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from PySide6.QtCore import QModelIndex, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import QAbstractItemView, QMenu, QStyledItemDelegate, QStyleOptionViewItem

from surecut.table.distribution import Distribution, distribution
from surecut.table.table import Table
from surecut.table.types import TYPES
from surecut_app.theme import colours
from surecut_app.views.widgets.tables import CellModel, CellView, ModelIndex, StyledCell

NAME, TYPE, ROLE, MISSING, BARS, VALUES = range(6)
ROLES = {
    "feature": "Predict from this column",
    "label": "Predict this column",
    "id": "It names the rows, and is not used to predict",
    "group": "It marks subjects, whose rows stay together in every split",
    "ignored": "Leave this column out",
}
_PAGE = 64  # rows fetched at a time


def _choices(column: int) -> dict[str, str]:
    return ROLES if column == ROLE else {name: TYPES[name].summary for name in sorted(TYPES)}


class ColumnsModel(CellModel):
    header = ("Column", "Type", "Role", "Missing", "Distribution", "Values")
    header_tips = ("", "Click a type to change it.", "Click a role to change it.", "Rows with no usable value.")
    table: Table
    distribution: Callable[[str], Distribution]

    def show(self, table: Table, is_edit: bool) -> None:
        """An edit keeps the cursor and the scroll position."""
        if not is_edit:
            self.beginResetModel()
        self.table, self.row_count = table, len(table.names)
        self.distribution = lru_cache(500)(partial(distribution, table))
        if is_edit:
            self.dataChanged.emit(self.index(0, 0), self.index(self.row_count - 1, VALUES))
        else:
            self.endResetModel()

    def cell(self, row: int, column: int) -> StyledCell:
        about = self.table.columns[row]
        ink = {"feature": None, "label": QColor(colours().accent)}.get(about.role, QColor(colours().muted))
        if column in (TYPE, ROLE):
            value = about.type if column == TYPE else about.role
            return StyledCell(f"{value}  ▾", ink=ink, tip=_choices(column)[value])
        if column == MISSING:
            return StyledCell(f"{about.missing:,}", about.missing, ink if about.missing else QColor(colours().muted))
        if column == VALUES:
            return StyledCell(self.distribution(about.name).caption, ink=QColor(colours().muted))
        return StyledCell(about.name if column == NAME else "", ink=ink)


class _DistributionBars(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        super().paint(painter, option, index)
        model: Any = index.model()
        about, c = model.table.columns[index.row()], colours()
        bars, area = model.distribution(about.name).bars, QRectF(option.rect).adjusted(6, 3, -6, -3)
        colour = c.accent if about.role in ("feature", "label") else c.muted
        ink = QColor(colour)
        width = min(area.width() / max(len(bars), 1), 14)
        for place, bar in enumerate(bars):
            height = max(bar * area.height(), 1) if bar else 0
            painter.fillRect(QRectF(area.left() + place * width, area.bottom() - height, width - 1, height), ink)


class ColumnsView(CellView):
    chosen = Signal(dict)  # as `Table.with_choices` takes them

    def __init__(self) -> None:
        self.columns = ColumnsModel()
        super().__init__("Columns of the table", self.columns, sortable=False)
        self.menu = QMenu(self, toolTipsVisible=True)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.setItemDelegateForColumn(BARS, _DistributionBars(self))
        self.horizontalHeader().setStretchLastSection(True)
        self.clicked.connect(self._offer)

    def fit_columns(self, most: int = MISSING + 1) -> None:
        super().fit_columns(most)
        width = self.fontMetrics().horizontalAdvance
        self.setColumnWidth(NAME, min(self.columnWidth(NAME), 200))
        for column, text in ((TYPE, "category  ▾"), (ROLE, "ignored  ▾"), (BARS, "Distribution")):
            self.setColumnWidth(column, width(text) + 22)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space, Qt.Key.Key_F2):
            self._offer(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _offer(self, index: QModelIndex) -> None:
        if index.column() not in (TYPE, ROLE):
            return
        about = self.columns.table.columns[index.row()]
        part, now = ("types", about.type) if index.column() == TYPE else ("roles", about.role)
        self.menu.clear()
        for value, help_text in _choices(index.column()).items():
            action = self.menu.addAction(value)
            action.setCheckable(True)
            action.setChecked(value == now)
            action.setToolTip(help_text)
            action.triggered.connect(lambda _=False, value=value: self.chosen.emit({part: {about.name: value}}))
            if value == now:
                self.menu.setActiveAction(action)
        self.menu.popup(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))


class RowsModel(CellModel):
    """The first column says where each row is in the file."""

    _page: Callable[[int, int], list[str]]

    def show(self, table: Table, with_types: bool = False) -> None:
        grid = table.grid
        columns = [table.column(name) for name in grid.names]
        self.beginResetModel()
        titles = [f"{column.name}\n{column.type}" if with_types else column.name for column in columns]
        self.header = (grid.unit.capitalize(), *titles, *(["Features"] if grid.sparse else []))
        self.header_tips = ("Its place in the file", *(f"{column.type}, {column.role}" for column in columns))
        self._numeric = [True, *(column.type_class.aligns_right for column in columns), False]
        self.row_count, self._lines = table.row_count, grid.lines
        self._page = lru_cache(200)(partial(_page, table))
        self.endResetModel()

    def clear(self) -> None:
        self.beginResetModel()
        self.header, self.row_count = (), 0
        self.endResetModel()

    def is_numeric(self, column: int) -> bool:
        return self._numeric[column]

    def cell(self, row: int, column: int) -> StyledCell:
        if column == 0:
            return StyledCell(str(self._lines[row]), 0, QColor(colours().muted))
        return StyledCell(self._page(row // _PAGE, column - 1)[row % _PAGE], 0 if self._numeric[column] else None)


def _page(table: Table, page: int, column: int) -> list[str]:
    grid, rows = table.grid, slice(page * _PAGE, (page + 1) * _PAGE)
    return (
        grid.sparse.text(rows)
        if grid.sparse and column == len(grid.names)
        else grid.cells[column].text(rows).to_pylist()
    )
