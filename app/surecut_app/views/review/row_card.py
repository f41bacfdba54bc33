"""One row, large. Its cells are inserted as text, so none is ever read as markup."""

from collections.abc import Sequence

from PySide6.QtGui import QColor, QTextBlockFormat, QTextCharFormat, QTextCursor, QTextLength, QTextTableFormat
from PySide6.QtWidgets import QFrame, QTextEdit

from surecut_app.state.desk import RowCells
from surecut_app.theme import colours
from surecut_app.views.widgets.basic import having, resize_font

LONGEST_SHOWN = 20_000  # characters
ONE_COLUMN_CELLS = 9


class RowCard(QTextEdit):
    def __init__(self) -> None:
        super().__init__()
        having(self, accessibleName="The row to answer", readOnly=True, undoRedoEnabled=False, tabChangesFocus=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        resize_font(self, 1.3)

    def show_cells(self, cells: RowCells) -> None:
        """Texts come first, each under its name. The other cells follow in a grid."""
        self.clear()
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        for name, value in cells.texts:
            self._write_text(cursor, name, value)
        if cells.values:
            self._write_grid(cursor, cells.values)
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def _write_text(self, cursor: QTextCursor, name: str, value: str) -> None:
        cursor.insertText(name, self._name_format())
        cursor.insertBlock(QTextBlockFormat())
        rest = f" … and {len(value) - LONGEST_SHOWN:,} more characters" if len(value) > LONGEST_SHOWN else ""
        cursor.insertText(value[:LONGEST_SHOWN] + rest, QTextCharFormat())
        gap = QTextBlockFormat()
        gap.setTopMargin(12)
        cursor.insertBlock(gap)

    def _write_grid(self, cursor: QTextCursor, cells: Sequence[tuple[str, str]]) -> None:
        across = 1 if len(cells) <= ONE_COLUMN_CELLS else 2
        down, layout, muted = -(-len(cells) // across), QTextTableFormat(), self._name_format()
        layout.setBorder(0)
        layout.setCellSpacing(0)
        layout.setCellPadding(3)
        even = QTextLength(QTextLength.Type.PercentageLength, 24)  # so that no cell moves from row to row
        layout.setColumnWidthConstraints([even] * (2 * across))
        grid = cursor.insertTable(down, 2 * across, layout)
        for place, (name, value) in enumerate(cells):
            line, left = place % down, 2 * (place // down)
            grid.cellAt(line, left).firstCursorPosition().insertText(name, muted)
            grid.cellAt(line, left + 1).firstCursorPosition().insertText(value.strip() or "–", QTextCharFormat())

    def _name_format(self) -> QTextCharFormat:
        muted = QTextCharFormat()
        muted.setForeground(QColor(colours().muted))
        return muted
