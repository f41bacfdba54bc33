"""The chart of the columns that matter."""

from PySide6.QtWidgets import QWidget

from surecut.presentation.tables import drivers
from surecut_app.state.runs import Outcome
from surecut_app.views.results.figure_view import FigureView
from surecut_app.views.widgets.basic import ShortLabel, column


class Drivers(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.caption, self.chart = ShortLabel("muted"), FigureView("What drives it")
        self.setLayout(column(self.caption, self.chart, margin=4, spacing=1))

    def show_outcome(self, outcome: Outcome | None) -> None:
        chart = drivers(outcome.shown) if outcome else None
        self.caption.setText(chart.table.note if chart else "")
        self.chart.show_block(chart if chart and chart.table.rows else None)
