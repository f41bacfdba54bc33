"""A row's text with its deciding words marked, and the labelled messages most like it."""

from collections.abc import Callable

from PySide6.QtGui import QColor, QFont, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from surecut.model.explain import Explanation
from surecut_app.theme import colours, faded
from surecut_app.views.widgets.basic import having

SIMILAR_CHARACTERS = 300


def _format(ink: str | None = None, bold: bool = False) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setFontWeight(QFont.Weight.Bold if bold else QFont.Weight.Normal)
    if ink:
        style.setForeground(QColor(ink))
    return style


def _marked(weight: float) -> QTextCharFormat:
    style = _format(bold=weight > 0)
    if weight:
        style.setBackground(faded(colours().accent, 0.1 + 0.3 * weight))
    return style


class Message(QTextEdit):
    """Everything is inserted as plain text with a format, so nothing in a cell can act as markup."""

    def __init__(self) -> None:
        super().__init__()
        having(self, readOnly=True, undoRedoEnabled=False, accessibleName="The text, and similar messages")

    def show_text(self, why: Explanation, class_name: Callable[[str], str]) -> None:
        self.clear()
        cursor, c = QTextCursor(self.document()), colours()

        def paragraph(space_above: int) -> None:
            if not cursor.atStart():
                block = QTextBlockFormat()
                block.setTopMargin(space_above)
                cursor.insertBlock(block)

        for text in why.texts:
            paragraph(8)
            is_marked = any(piece.weight for piece in text.pieces)
            cursor.insertText(text.column + (", with its deciding words marked" if is_marked else ""), _format(c.muted))
            paragraph(2)
            for piece in text.pieces:
                cursor.insertText(piece.text, _marked(piece.weight))
            if not text.pieces:
                cursor.insertText("(blank)", _format(c.muted))
        if why.similar:
            paragraph(12)
            cursor.insertText("The most similar labelled messages", _format(c.muted))
        for similar in why.similar:
            paragraph(6)
            agrees = similar.label == why.prediction
            cursor.insertText(class_name(similar.label), _format(None if agrees else c.warning, bold=True))
            cursor.insertText(f"  {'row ' if similar.id.isdigit() else ''}{similar.id}", _format(c.muted))
            paragraph(0)
            whole = " ".join(similar.text[: 2 * SIMILAR_CHARACTERS].split())
            cursor.insertText(whole[:SIMILAR_CHARACTERS] + ("…" if whole[SIMILAR_CHARACTERS:] else ""), _format())
        self.moveCursor(QTextCursor.MoveOperation.Start)
