"""The desk: how the review stands, the row and what speaks for each class, and the classes to answer with."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QAbstractSlider, QFrame, QProgressBar, QPushButton, QStackedWidget, QWidget

from surecut_app.state.desk import Desk, ReviewDesk, RowContext
from surecut_app.views.menus import Menus
from surecut_app.views.review.class_picker import ClassPicker
from surecut_app.views.review.row_card import RowCard
from surecut_app.views.widgets.banner import Banner
from surecut_app.views.widgets.basic import (
    STRETCH,
    LayoutPart,
    ShortLabel,
    column,
    having,
    holding,
    label,
    resize_font,
    row,
    rule,
)
from surecut_app.views.widgets.tables import ListView
from surecut_app.views.workbench import SMALLEST

STEPS = 1000
SIMILAR_LINES = 5
PAUSED = "Surecut is working with your answers. The desk carries on when that is done."


def _card(*parts: LayoutPart, grow: LayoutPart = None) -> QFrame:
    frame = having(QFrame(), objectName="card")
    frame.setLayout(column(*parts, margin=12, grow=grow))
    return frame


class DeskPage(QWidget):
    refreshing = Signal()  # the actions are to catch up, as its buttons follow them

    def __init__(self, menus: Menus) -> None:
        super().__init__()
        self._menus = menus
        self._desk: Desk | None = None
        self._shown_row: int | None = None
        self.name, self.last = ShortLabel(), ShortLabel("muted")
        resize_font(self.name, 1.1, bold=True)
        self.banner = Banner("How the review stands", self._keyed("close", "Close the desk"))
        self.bar = having(QProgressBar(), textVisible=False, maximum=STEPS, accessibleName="How far the review has got")
        self._stages = QStackedWidget()
        self._working, self._resting = self._working_stage(), self._resting_stage()
        self._stages.addWidget(self._working)
        self._stages.addWidget(self._resting)
        names = ("answer_set", "hand_out", "take_back", "relearn", "finished_file")
        self._of_a_file = holding(row(*(menus.button(name, "link") for name in names)))
        footer = row(self._keyed("undo", "Undo", "link"), self.last, self._of_a_file, grow=self.last)
        self.setLayout(column(self.banner, self.bar, self._stages, footer, grow=self._stages))
        self.setContentsMargins(8, 6, 8, 0)
        self.setMinimumSize(SMALLEST)
        self.picker.paged.connect(self._page)

    def _keyed(self, action: str, title: str = "", style: str = "") -> QPushButton:
        """A button that names its key."""
        keys = self._menus.actions[action].shortcut()
        title = title or self._menus.actions[action].text().replace("&", "")
        return self._menus.button(action, style, f"{title}  ({keys.toString(keys.SequenceFormat.NativeText)})")

    def _working_stage(self) -> QWidget:
        self.title, self.card, self.picker = ShortLabel(), RowCard(), ClassPicker()
        resize_font(self.title, 1.3, bold=True)
        self.name.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.reasons, self.similar = ShortLabel(), ListView("Similar rows", sortable=False)
        self.similar.horizontalHeader().setStretchLastSection(True)
        self.similar.setFixedHeight((SIMILAR_LINES + 2) * (self.fontMetrics().height() + 8))  # with its header and bar
        keeps_its_room = self.similar.sizePolicy()
        keeps_its_room.setRetainSizeWhenHidden(True)
        self.similar.setSizePolicy(keeps_its_room)
        heading = row(self.title, self.name)
        heading.setStretch(0, 1)
        heading.setStretch(1, 1)
        the_row = _card(heading, self.card, rule(), self.reasons, self.similar, grow=self.card)
        others = row(self._keyed("skip", "Skip", "link"), self._keyed("add_class", "Add a class…", "link"), STRETCH)
        across = row(the_row, _card(self.picker, others, grow=self.picker), spacing=8)
        across.setStretch(0, 2)
        across.setStretch(1, 1)
        return holding(across)

    def _resting_stage(self) -> QWidget:
        self.message = label(scale=1.3, wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._next_steps = [self._menus.button("revisit"), self._keyed("finished_file", "", "primary")]
        self._next_steps += [self._menus.button("audit_further")]
        self._next_steps += [self._keyed("review_report"), self._keyed("relearn"), self._menus.button("history")]
        return _card(STRETCH, self.message, 10, row(STRETCH, *self._next_steps, STRETCH), STRETCH)

    def show_desk(self, desk: Desk | None) -> None:
        self._desk, self._shown_row = desk, None
        if desk:
            self.name.setText(desk.table.name)
            self._of_a_file.setVisible(isinstance(desk, ReviewDesk))
            desk.changed.connect(self.refresh)
            desk.evidence_found.connect(self._show_evidence)
            self.refresh()

    def take_focus(self) -> None:
        offered = [button for button in self._next_steps if not button.isHidden() and button.isEnabled()]
        (self.picker if self._shown_row is not None else offered[0] if offered else self.banner.details).setFocus()

    def recolour(self) -> None:
        if self._desk and self._desk.row is not None:
            self.card.show_cells(self._desk.cells(self._desk.row))
            self.picker.recolour()

    def refresh(self) -> None:
        if not (desk := self._desk):
            return
        self.refreshing.emit()
        shown = None if desk.is_paused else desk.row
        overview, same_row = desk.overview(), shown == self._shown_row
        self.banner.show_words(
            overview.words, overview.is_warning, may_shrink=desk.row is None
        )  # the row must not jump
        self.bar.setValue(round(STEPS * overview.done))
        self.last.setText(
            " · ".join(filter(None, (desk.last, "Learning in the background" if desk.is_learning else "")))
        )
        self._stages.setCurrentWidget(self._resting if shown is None else self._working)
        self._shown_row = shown
        if shown is None:
            self.message.setText(PAUSED if desk.is_paused else desk.when_empty())
            for button in self._next_steps:
                button.setVisible(button.isEnabled() and not desk.is_learning)
        else:
            self.picker.show_classes(desk.classes, desk.likeliest(shown), same_row)
        if shown is not None and not same_row:
            self.title.setText(desk.title_of(shown))
            self.card.show_cells(desk.cells(shown))
            self._show_evidence()
        if shown is None or not same_row:
            self.take_focus()

    def _show_evidence(self) -> None:
        if self._desk and self._desk.row is not None:
            reasons, similar = self._desk.evidence.get(self._desk.row, RowContext())
            self.reasons.setText(reasons)
            self.similar.fill(("Similar row", "Its class", *self._desk.brief_columns), similar)
            if self._desk.has_texts:
                self.similar.setColumnWidth(2, self.card.width() * 3 // 5)
            self.similar.setVisible(bool(similar))

    def _page(self, direction: int) -> None:
        actions = QAbstractSlider.SliderAction
        step = actions.SliderPageStepAdd if direction > 0 else actions.SliderPageStepSub
        self.card.verticalScrollBar().triggerAction(step)
