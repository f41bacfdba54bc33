"""The manual, from the Markdown pages that ship with the app."""

from itertools import product

from PySide6.QtCore import QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QImageReader,
    QKeySequence,
    QShortcut,
    QTextCursor,
    QTextDocument,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QTextBrowser, QWidget

from surecut_app.theme import colours, faded
from surecut_app.views.widgets.basic import column, having, row
from surecut_resources import FOLDER

MANUAL = FOLDER / "manual"
FIRST_PAGES = (
    "index.md",
    "getting-started.md",
    "window.md",
    "algorithms.md",
    "promise.md",
    "files.md",
    "columns.md",
    "models.md",
    "reports.md",
    "auto.md",
    "knn.md",
    "svm.md",
    "davi.md",
    "sparse.md",
    "command-line.md",
    "python.md",
    "installing.md",
    "benchmarks.md",
)
PICTURE_WIDTH = 680


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        having(self, windowTitle="Surecut manual")
        self.resize(1000, 660)
        names = sorted(page.name for page in MANUAL.glob("*.md"))
        names.sort(key=lambda name: FIRST_PAGES.index(name) if name in FIRST_PAGES else len(FIRST_PAGES))
        self._pages = {name: (MANUAL / name).read_text(encoding="utf-8") for name in names}
        self.contents = having(QListWidget(), accessibleName="Pages", wordWrap=True, spacing=3)
        self.contents.addItems([text.partition("\n")[0].lstrip("# ") for text in self._pages.values()])
        self.contents.setFixedWidth(220)
        self.contents.currentRowChanged.connect(self._show_page)
        self.search = having(
            QLineEdit(), placeholderText="Search the manual", accessibleName="Search", clearButtonEnabled=True
        )
        self.search.setFixedWidth(220)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        self.page = having(QTextBrowser(), accessibleName="Page", openLinks=False, searchPaths=[str(MANUAL)])
        self.page.document().setDocumentMargin(20)
        self.page.anchorClicked.connect(self._follow)
        self.setLayout(row(column(self.search, self.contents), self.page, margin=10, spacing=10))
        self.contents.setCurrentRow(0)

    def _show_page(self, position: int) -> None:
        features = QTextDocument.MarkdownFeature
        text = list(self._pages.values())[position]
        self.page.document().setMarkdown(text, features.MarkdownDialectGitHub | features.MarkdownNoHTML)
        self._style(self.page.document())
        self.page.moveCursor(QTextCursor.MoveOperation.Start)
        self._find_next()

    def _style(self, document: QTextDocument) -> None:
        """Markdown carries no spacing, and its pictures come at full size."""
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                form = frame.format()
                form.setCellPadding(5)
                form.setBorder(0)
                form.setTopMargin(8)
                form.setBottomMargin(10)
                frame.setFormat(form)
                for place in product(range(frame.rows()), range(frame.columns())):
                    cell = frame.cellAt(*place)
                    edge = cell.format().toTableCellFormat()
                    edge.setBottomBorder(1)
                    edge.setBottomBorderStyle(form.BorderStyle.BorderStyle_Solid)
                    edge.setBottomBorderBrush(faded(colours().border, 1))
                    cell.setFormat(edge)
        block = document.begin()
        while block.isValid():
            cursor, spacing = QTextCursor(block), block.blockFormat()
            if spacing.hasProperty(spacing.Property.BlockCodeFence):
                spacing.setBackground(faded(colours().muted, 0.12))
                spacing.setNonBreakableLines(False)
            elif not cursor.currentTable():
                spacing.setTopMargin(18 if spacing.headingLevel() > 1 else 6)
                spacing.setLineHeight(2, spacing.LineHeightTypes.LineDistanceHeight.value)
            cursor.setBlockFormat(spacing)
            cursor.movePosition(QTextCursor.MoveOperation.NextCharacter, QTextCursor.MoveMode.KeepAnchor)
            if cursor.charFormat().isImageFormat():
                picture = cursor.charFormat().toImageFormat()
                picture.setWidth(min(PICTURE_WIDTH, QImageReader(str(MANUAL / picture.name())).size().width()))
                cursor.setCharFormat(picture)
            block = block.next()

    def _follow(self, link: QUrl) -> None:
        if link.scheme() in ("http", "https"):
            QDesktopServices.openUrl(link)
        elif link.fileName() in self._pages:
            self.contents.setCurrentRow(list(self._pages).index(link.fileName()))

    def _filter(self, words: str) -> None:
        found = [words.casefold() in text.casefold() for text in self._pages.values()]
        for position, has_words in enumerate(found):
            self.contents.setRowHidden(position, not has_words)
        if any(found) and not found[self.contents.currentRow()]:
            self.contents.setCurrentRow(found.index(True))
        self.page.moveCursor(QTextCursor.MoveOperation.Start)
        self._find_next()

    def _find_next(self) -> None:
        if self.search.text() and not self.page.find(self.search.text()):
            self.page.moveCursor(QTextCursor.MoveOperation.Start)
            self.page.find(self.search.text())
