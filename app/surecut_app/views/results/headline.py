"""The sentence that the window leads with."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from surecut.presentation.promise_words import statement
from surecut.presentation.wording import target_percent
from surecut.runtime.errors import SurecutError
from surecut.runtime.phrases import counted, quoted
from surecut_app.state.runs import LiveRun, Outcome
from surecut_app.state.workspace import Workspace
from surecut_app.views.widgets.basic import STRETCH, button, column, having, label, row, set_state

TALLEST = 14  # lines

Words = tuple[str, str, str]  # the lead, the rest of the news, and the small print


def _before_any_run(workspace: Workspace) -> Words:
    table, target = workspace.table, workspace.goal.target
    if table is None or table.label is None:
        return "Choose the column to predict.", "It holds the known answer for each row.", ""
    try:
        table.labels()
    except SurecutError as error:
        return f"{quoted(table.label)} cannot be predicted.", str(error), ""
    goal = f"how many rows can be decided at {target_percent(target)} accuracy" if target else "how well that goes"
    lead = f"Ready to learn {quoted(table.label)} from {counted(table.row_count, 'row')}."
    return lead, f"Press Run to see {goal}.", ""


def _while_live(live: LiveRun) -> Words:
    title = live.spec.entry.title
    if live.stopped:
        return f"{title} was cancelled.", "The curves so far are kept. There is no model." if live.snapshot else "", ""
    running = f"Running {title}" + f" ({live.place})" * bool(live.place)
    if live.warning:
        return f"{running} will take a while.", f"{live.warning} You can cancel at any time.", ""
    if live.snapshot and live.snapshot.candidates and not live.snapshot.splits_done:
        news = f"Tried {counted(len(live.snapshot.candidates), 'candidate')}. Stop early to keep the best so far."
        return f"{running}…", news, live.spec.entry.summary
    promise = "The promise comes at the end, from rows that were locked away." if live.spec.goal else ""
    return f"{running}…", f"The curves settle as the splits arrive. {promise}", live.spec.entry.summary


def _caveats(outcome: Outcome) -> list[str]:
    policy = outcome.promise and outcome.promise.policy
    if policy and policy.promised and policy.goal.target and not policy.differs_by_class:
        accuracy = outcome.run.result.curve(outcome.confidence).at(policy.thresholds[0]).accuracy
        if accuracy is not None and accuracy < policy.goal.target:
            return ["The splits' own models, in the plots, fell short of the target here; the final model did not."]
    if not policy and not outcome.goal:
        return ["Without a target there is no promise. Set one and run again to get it."]
    return []


def _when_done(outcome: Outcome) -> Words:
    stated = statement(outcome.run.result, outcome.promise)
    return stated.lead, stated.news, " ".join((*stated.details, *_caveats(outcome)))


class Headline(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        having(self, objectName="promise", accessibleName="Result")
        self._workspace = workspace
        self._offer: float | None = None
        self.lines = (
            label(scale=1.3, bold=True, wrap=True),
            label(wrap=True),
            label("", "muted", scale=0.92, wrap=True),
        )
        for line in self.lines:
            line.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.switch = button("", "", lambda: workspace.set_threshold(self._offer))
        lead = row(self.lines[0], column(self.switch, STRETCH), spacing=12, grow=self.lines[0])
        self._body = QWidget(self)  # not in a layout, or each new word would lay out the whole window
        self._body.setLayout(column(lead, *self.lines[1:], STRETCH, spacing=3))
        self._body.setContentsMargins(14, 9, 12, 9)
        workspace.threshold_changed.connect(self._refresh)
        workspace.data_changed.connect(self._refresh)

    def text(self) -> str:
        return " ".join(line.text() for line in self.lines)

    def _refresh(self) -> None:
        workspace, outcome = self._workspace, self._workspace.outcome
        if outcome:
            words = _when_done(outcome)
        else:
            words = _while_live(workspace.live) if workspace.live else _before_any_run(workspace)
        for line, text in zip(self.lines, words, strict=True):
            line.setText(text)
            line.setVisible(bool(text))
        promise, warning = outcome and outcome.promise, not outcome and workspace.live and workspace.live.warning
        set_state(self, "promised", promise.promised if promise else not warning)
        self._offer_switch(outcome)
        self._fit(may_shrink=workspace.hand_set is None)  # the plots must not jump under the pointer during a drag

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._body.resize(event.size())
        if event.size().width() != event.oldSize().width():
            QTimer.singleShot(0, self, self._fit)

    def _fit(self, may_shrink: bool = True) -> None:
        """Left to itself, Qt asks for room as if the lines were short, and the window outgrows the screen."""
        needed = min(self._body.heightForWidth(self.width()), TALLEST * self.fontMetrics().height())
        self.setFixedHeight(needed if may_shrink else max(needed, self.height()))

    def _offer_switch(self, outcome: Outcome | None) -> None:
        self._offer, text = None, ""
        if outcome and outcome.hand_set is not None:
            text = "Back to the promise" if outcome.certified and outcome.certified.promised else "Clear threshold"
        elif outcome and outcome.certified and outcome.certified.refusal:
            estimate = outcome.run.result.estimate(outcome.certified.policy)
            self._offer, text = (estimate.threshold, "Use the estimate") if estimate else (None, "")
        self.switch.setText(text)
        self.switch.setAccessibleName(text)
        self.switch.setVisible(bool(text))
