"""Read-only tables that sort and copy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QAction, QColor, QGuiApplication, QKeySequence, QPainter
from PySide6.QtWidgets import QAbstractItemView, QFrame, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from surecut.io.writers.delimited import clipboard_text
from surecut.presentation.wording import percent
from surecut_app.theme import colours
from surecut_app.views.widgets.basic import having, tooltip

ModelIndex = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
WIDEST_COLUMN = 320
LONGEST_DRAWN = 400  # characters

# Looking a role up on the enum is slow, and a view asks for seven roles of every cell.
_TEXT, _ALIGNMENT, _TIP = int(Role.DisplayRole), int(Role.TextAlignmentRole), int(Role.ToolTipRole)
_INK, _FILL, _SWATCH = int(Role.ForegroundRole), int(Role.BackgroundRole), int(Role.DecorationRole)
_ANSWERED = {_TEXT, _ALIGNMENT, _TIP, _INK, _FILL, _SWATCH}
_SELECTED, _FOCUSED = QStyle.StateFlag.State_Selected.value, QStyle.StateFlag.State_HasFocus.value
_DRAWN_LEFT, _DRAWN_RIGHT = (int(side) | int(Qt.TextFlag.TextSingleLine) for side in (LEFT, RIGHT))
_ELIDE = Qt.TextElideMode.ElideRight


@dataclass(slots=True)
class StyledCell:
    text: str
    number: float | None = None  # sorts by this, and aligns right
    ink: QColor | None = None
    fill: QColor | None = None
    swatch: QColor | None = None
    tip: str = ""


def cell_of(value: StyledCell | str | float | None) -> StyledCell:
    if isinstance(value, StyledCell):
        return value
    if value is None or isinstance(value, str):
        return StyledCell(value or "")
    return StyledCell(f"{value:,.4g}" if isinstance(value, float) and abs(value) < 1000 else f"{value:,.0f}", value)


def share_cell(share: float | None, tip: str = "") -> StyledCell:
    return StyledCell(percent(share), -1 if share is None else share, tip=tip)


class CellModel(QAbstractTableModel):
    """Subclasses give `cell`, so that only what is on the screen is ever made."""

    header: Sequence[str] = ()
    header_tips: Sequence[str] = ()
    row_count = 0
    ticked_column = -1  # the one with check boxes

    def cell(self, row: int, column: int) -> StyledCell:
        raise NotImplementedError

    def is_numeric(self, column: int) -> bool:
        return bool(self.row_count) and self.cell(0, column).number is not None

    def rowCount(self, parent: ModelIndex | None = None) -> int:
        return self.row_count

    def columnCount(self, parent: ModelIndex | None = None) -> int:
        return len(self.header)

    def data(self, index: ModelIndex, role: int = _TEXT) -> Any:
        if role not in _ANSWERED:
            return None
        cell = self.cell(index.row(), index.column())
        if role == _TEXT:
            return cell.text
        if role == _ALIGNMENT:
            return LEFT if cell.number is None else RIGHT
        if role == _TIP:
            return tooltip(cell.tip or (cell.text if len(cell.text) > 8 and cell.number is None else ""))
        return cell.ink if role == _INK else cell.fill if role == _FILL else cell.swatch

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _TEXT) -> Any:
        if role not in _ANSWERED or orientation != Qt.Orientation.Horizontal or section >= len(self.header):
            return None
        if role == _ALIGNMENT:
            return RIGHT if self.is_numeric(section) else LEFT
        if role == _TIP and section < len(self.header_tips):
            return tooltip(self.header_tips[section])
        return self.header[section] if role == _TEXT else None


class ListModel(CellModel):
    """For tables small enough to hold whole."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[StyledCell]] = []
        self.order: list[int] = []  # the position in `rows` of each row on the screen
        self._sort = (-1, Qt.SortOrder.AscendingOrder)

    def fill(self, header: Sequence[str], rows: Sequence[Sequence[Any]], tips: Sequence[str] = ()) -> bool:
        """Keeps the selection and the scroll position if the shape is the same; says whether it changed."""
        reshaped = tuple(header) != tuple(self.header) or len(rows) != self.row_count
        if reshaped:
            self.beginResetModel()
        self.header, self.header_tips, self.row_count = header, tips, len(rows)
        self.rows = [[cell_of(value) for value in row] for row in rows]
        self._arrange()
        if reshaped:
            self.endResetModel()
        elif rows:
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(header) - 1))
        return reshaped

    def cell(self, row: int, column: int) -> StyledCell:
        return self.rows[self.order[row]][column]

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.beginResetModel()
        self._sort = (column, order)
        self._arrange()
        self.endResetModel()

    def _arrange(self) -> None:
        column, order = self._sort
        self.order = list(range(self.row_count))
        if 0 <= column < len(self.header):
            keys = [(row[column].number or 0, row[column].text.casefold()) for row in self.rows]
            self.order.sort(key=keys.__getitem__, reverse=order == Qt.SortOrder.DescendingOrder)


class _PlainCells(QStyledItemDelegate):
    """Qt's own asks Python seven questions about each cell, which is too slow for a drag."""

    def __init__(self, model: CellModel, parent: QTableView) -> None:
        super().__init__(parent)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        cell, area, state = self._model.cell(index.row(), index.column()), option.rect, option.state.value
        if cell.swatch or index.column() == self._model.ticked_column:
            super().paint(painter, option, index)
            return
        if fill := colours().selection if state & _SELECTED else cell.fill:
            painter.fillRect(area, QColor(fill))
        if state & _FOCUSED:
            painter.setPen(QColor(colours().accent))
            painter.drawRect(area.adjusted(0, 0, -1, -1))
        if cell.text:
            area = area.adjusted(6, 0, -6, 0)
            text = option.fontMetrics.elidedText(cell.text[:LONGEST_DRAWN], _ELIDE, area.width())
            painter.setPen(cell.ink or option.palette.text().color())
            painter.drawText(area, _DRAWN_LEFT if cell.number is None else _DRAWN_RIGHT, text)


class CellView(QTableView):
    moved_to = Signal(int)  # the row under the cursor, on the screen

    def __init__(self, name: str, model: CellModel, sortable: bool = True) -> None:
        super().__init__()
        having(self, accessibleName=name, showGrid=False, alternatingRowColors=True, wordWrap=False)
        self.cells = model
        model.setParent(self)
        self.setModel(model)
        self.setItemDelegate(_PlainCells(model, self))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(8)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        self.setSortingEnabled(sortable)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        copy = QAction("&Copy", self, shortcutContext=Qt.ShortcutContext.WidgetShortcut)
        copy.triggered.connect(self.copy)
        self.addAction(copy)

    def currentChanged(self, current: ModelIndex, previous: ModelIndex) -> None:
        super().currentChanged(current, previous)
        if current.isValid() and current.row() != previous.row():
            self.moved_to.emit(current.row())

    def keyPressEvent(self, event: Any) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def fit_columns(self, most: int = 60) -> None:
        """By the first and last rows and the first columns only, as a table may have a million of either."""
        width = self.fontMetrics().horizontalAdvance
        rows = range(self.cells.row_count)
        for column, title in enumerate(self.cells.header[:most]):
            cells = [self.cells.cell(row, column) for row in (*rows[:25], *rows[25:][-5:])]
            widest = max((width(cell.text) + (39 if cell.swatch else 15) for cell in cells), default=0)
            self.setColumnWidth(column, min(max(widest, width(title) + 18), WIDEST_COLUMN))

    def selected_spans(self) -> list[range]:
        """The selected rows, each once; every row if none is selected."""
        spans: list[range] = []
        selection = self.selectionModel().selection()
        for top, bottom in sorted((span.top(), span.bottom()) for span in map(selection.at, range(selection.count()))):
            spans.append(
                range(max(top, spans[-1].stop if spans else 0), max(bottom + 1, spans[-1].stop if spans else 0))
            )
        return spans or [range(self.cells.row_count)]

    def copy(self) -> None:
        columns = range(len(self.cells.header))
        rows = [[self.cells.cell(row, c).text for c in columns] for span in self.selected_spans() for row in span]
        QGuiApplication.clipboard().setText(clipboard_text([self.cells.header, *rows]))


class ListView(CellView):
    def __init__(self, name: str, sortable: bool = True, model: ListModel | None = None) -> None:
        self.list = model or ListModel()
        super().__init__(name, self.list, sortable)

    def fill(self, header: Sequence[str], rows: Sequence[Sequence[Any]], tips: Sequence[str] = ()) -> None:
        self.list.fill(header, rows, tips)
        self.fit_columns()
