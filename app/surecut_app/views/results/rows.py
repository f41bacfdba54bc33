"""The tested rows: sorted, filtered and copied without ever being held as text."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication
from PySide6.QtWidgets import QWidget

from surecut.classifiers.base import REJECTED
from surecut.io.writers.delimited import clipboard_text
from surecut.runtime.batches import batches
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import counted, quoted
from surecut_app.state.row_list import (
    ANSWER_COLUMNS,
    FILTERS,
    Listing,
    MatrixCell,
    data_columns,
    likeliest_texts,
    sorted_by,
)
from surecut_app.state.runs import Outcome
from surecut_app.tasks import Task, Tasks
from surecut_app.theme import colours
from surecut_app.views.results.likeliest import LikeliestOnDemand
from surecut_app.views.widgets.basic import ShortLabel, column, combo, row
from surecut_app.views.widgets.tables import CellModel, CellView, StyledCell

PAGE = 32  # rows fetched at once for the screen
COPY_BATCH = 500
RESULT, LIKELIEST = map(ANSWER_COLUMNS.index, ("Result", "Likeliest"))
LIKELIEST_WIDTH = 26  # characters


class _RowListModel(CellModel):
    listing: Listing | None = None

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._likeliest = LikeliestOnDemand(tasks, self)
        self._likeliest.found.connect(lambda: self.show_listing(self.listing, same_rows=True))

    def show_listing(self, listing: Listing | None, same_rows: bool) -> None:
        if not same_rows:
            self.beginResetModel()
        before, self.listing = self.listing, listing
        self._likeliest.follow(listing.outcome if listing else None)
        self._pages: dict[int, list[list[StyledCell]]] = {}
        self.row_count = len(listing.places) if listing else 0
        if listing is None:
            self.header = ()
        elif before is None or before.outcome.run is not listing.outcome.run:
            table, names = listing.outcome.run.tested_table, data_columns(listing.outcome)
            self.header = (table.id_column or ANSWER_COLUMNS[0], *ANSWER_COLUMNS[1:], *names)
            numeric = [name == "Confidence" for name in ANSWER_COLUMNS] + [
                table.column(n).type_class.aligns_right for n in names
            ]
            self._numbers = [0 if is_number else None for is_number in numeric]
        if not same_rows:
            self.endResetModel()
        elif self.row_count:
            self.dataChanged.emit(self.index(0, 0), self.index(self.row_count - 1, len(ANSWER_COLUMNS) - 1))

    def is_numeric(self, column: int) -> bool:
        return self._numbers[column] is not None

    def cell(self, row: int, column: int) -> StyledCell:
        page = row // PAGE
        if page not in self._pages:
            assert self.listing
            if len(self._pages) > 8:
                self._pages.clear()
            lines = self.listing.text(range(page * PAGE, min(self.row_count, (page + 1) * PAGE)), self._likeliest.texts)
            self._pages[page] = [list(map(StyledCell, line, self._numbers)) for line in lines]
            for cells in self._pages[page]:
                if (result := cells[RESULT]).text == "wrong":
                    result.ink = QColor(colours().warning)
        return self._pages[page][row % PAGE][column]

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        """The panel does it, on a worker."""


class _RowListView(CellView):
    def __init__(self, model: _RowListModel, tasks: Tasks) -> None:
        super().__init__("Rows", model)
        self._model, self._tasks = model, tasks

    def copy(self) -> None:
        listing, header, spans = self._model.listing, self._model.header, self.selected_spans()

        def work(job: Job) -> str:
            assert listing
            parts, total = [clipboard_text([header])], sum(map(len, spans))
            for span in spans:
                for part in batches(len(span), COPY_BATCH):
                    job.report(f"Copying {counted(total, 'row')}", min(1, len(parts) * COPY_BATCH / total))
                    parts.append(
                        clipboard_text(listing.text(span[part], partial(likeliest_texts, listing.outcome, job)))
                    )
            return "\n".join(parts)

        if listing:
            self._tasks.start(work, done=QGuiApplication.clipboard().setText, title="Copying rows")


class RowsTab(QWidget):
    row_chosen = Signal(int)  # a row of the tested table

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks = tasks
        self._sorting: Task | None = None
        self._model = _RowListModel(tasks)
        self.view = _RowListView(self._model, tasks)
        self.view.moved_to.connect(self._choose)
        self.view.clicked.connect(lambda index: self._choose(index.row()))
        self.view.horizontalHeader().sortIndicatorChanged.connect(self._sort)
        self.filter = combo("Show", "Which of the tested rows to list.", 24)
        for name, title in FILTERS.items():
            self.filter.addItem(title, name)
        self.filter.currentIndexChanged.connect(self._refilter)
        self.count = ShortLabel("muted")
        self.setLayout(column(row(self.filter, 4, self.count, grow=self.count), self.view, margin=4, spacing=3))

    def show_outcome(self, outcome: Outcome | None) -> None:
        before = self._model.listing
        if outcome and before and (before.outcome.run, before.outcome.confidence) == (outcome.run, outcome.confidence):
            same_answers = not (before.outcome.policy.switches or outcome.policy.switches)
            self._list(
                outcome, before.order, same_answers and self.filter.currentData() in ("all", "rejected", "wrong")
            )
            return
        self._model.show_listing(None, same_rows=False)
        self.view.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._drop_cell_filter()
        self.count.setText("")
        if outcome:
            self._list(outcome, None)
            self.view.fit_columns(most=len(self._model.header))
            self.view.setColumnWidth(LIKELIEST, self.fontMetrics().averageCharWidth() * LIKELIEST_WIDTH)

    def show_cell(self, cell: MatrixCell) -> None:
        assert self._model.listing
        classes = self._model.listing.outcome.shown.result.classes
        if cell.predicted is None:
            fate = "sent to review"
        else:
            fate = "rejected" if cell.predicted == REJECTED else f"answered as {quoted(classes[cell.predicted], 20)}"
        self._drop_cell_filter()
        self.filter.addItem(f"{quoted(classes[cell.truth], 20)} {fate}", cell)
        self.filter.setCurrentIndex(len(FILTERS))

    def _drop_cell_filter(self) -> None:
        if self.filter.currentIndex() == len(FILTERS):
            self.filter.setCurrentIndex(0)
        self.filter.removeItem(len(FILTERS))

    def _list(self, outcome: Outcome, order: np.ndarray | None, same_rows: bool = False) -> None:
        listing, tested = Listing.of(outcome, order, self.filter.currentData()), len(outcome.run.result.tested)
        self._model.show_listing(listing, same_rows)
        self.count.setText(f"{len(listing.places):,} of {counted(tested, 'tested row')}. Select one to see why.")

    def _refilter(self) -> None:
        if listing := self._model.listing:
            self._list(listing.outcome, listing.order)

    def _sort(self, section: int, direction: Qt.SortOrder) -> None:
        if self._sorting:
            self._sorting.abandon()
        if not (listing := self._model.listing):
            return
        outcome, descending = listing.outcome, direction == Qt.SortOrder.DescendingOrder

        def show(order: np.ndarray | None) -> None:
            now = self._model.listing
            if now and (now.outcome.run, now.outcome.confidence) == (outcome.run, outcome.confidence):
                self._list(now.outcome, order)

        if section < 0:
            show(None)
        else:
            self._sorting = self._tasks.start(lambda _: sorted_by(outcome, section, descending), done=show)

    def _choose(self, position: int) -> None:
        if listing := self._model.listing:
            self.row_chosen.emit(int(listing.outcome.run.result.tested.rows[listing.places[position]]))
