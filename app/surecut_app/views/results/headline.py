"""The sentence that the window leads with."""

from surecut.presentation.promise_words import MANY_LOOKS, estimate_for
from surecut.presentation.wording import named
from surecut.promise.goal import Goal
from surecut.runtime.phrases import counted
from surecut_app.state.readiness import invitation_to_run
from surecut_app.state.runs import LiveRun, Outcome
from surecut_app.state.workspace import Workspace
from surecut_app.views.widgets.banner import Banner
from surecut_app.views.widgets.basic import button

Words = tuple[str, str, str]  # the lead, the rest of the news, and the small print
BACKLOG = "If the rows have few answers yet, or none, choose Review > Label a backlog."


def _while_live(live: LiveRun) -> Words:
    title = live.spec.entry.title
    if live.stopped:
        return f"{title} was cancelled.", "The curves so far are kept. There is no model." if live.snapshot else "", ""
    running = f"Running {title} ({live.place})" if live.place else f"Running {title}"
    if live.warning:
        return f"{running} will take a while.", f"{live.warning} You can cancel at any time.", ""
    if live.snapshot and live.snapshot.candidates and not live.snapshot.splits_done:
        news = f"Tried {counted(len(live.snapshot.candidates), 'candidate')}. Stop early to keep the best so far."
        return f"{running}…", news, live.spec.entry.summary
    promise = "The promise comes at the end." if live.spec.goal else ""
    return f"{running}…", f"The curves settle as the splits arrive. {promise}", live.spec.entry.summary


def _caveats(outcome: Outcome) -> list[str]:
    policy, calibration = outcome.promise and outcome.promise.policy, outcome.run.result.calibration
    is_locked = calibration and not calibration.is_pooled
    if is_locked and policy and policy.promised and policy.goal.target and not policy.differs_by_class:
        accuracy = outcome.run.result.curve(outcome.confidence).at(policy.thresholds[0]).accuracy
        if accuracy is not None and accuracy < policy.goal.target:
            return ["The splits' own models, in the plots, fell short of the target here; the final model did not."]
    return []


def _when_done(outcome: Outcome, wanted: Goal) -> Words:
    stated, news = outcome.shown.statement, [outcome.shown.statement.news]
    if not outcome.promise and not outcome.goal:
        news.append("Without a goal there is no promise. Set one and run again to get it.")
    if lacking := sorted({label for label, _ in (*wanted.max_miss, *wanted.costs)} - set(outcome.run.result.classes)):
        news.append(f"This run has no class {named(lacking)}, so that part of the goal does not apply.")
    return stated.lead, " ".join(news), " ".join((*stated.details, *_caveats(outcome)))


class Headline(Banner):
    def __init__(self, workspace: Workspace) -> None:
        switch = button("", "", lambda: workspace.set_threshold(self._offer))
        nearest = button("Use the nearest goal", MANY_LOOKS, self._adopt_nearest)
        super().__init__("Result", switch, nearest)
        self._workspace, self.switch, self.nearest = workspace, switch, nearest
        self._offer: float | None = None
        workspace.threshold_changed.connect(self._refresh)
        workspace.data_changed.connect(self._refresh)

    def _refresh(self) -> None:
        workspace, outcome = self._workspace, self._workspace.outcome
        self._offer_switch(outcome)
        self.nearest.setVisible(bool(outcome and outcome.nearest))
        if outcome:
            is_warning = bool(outcome.promise and not outcome.promise.promised)
            # The plots must not jump under the pointer during a drag.
            words = _when_done(outcome, workspace.goal_for_label(outcome.run))
            self.show_words(words, is_warning, may_shrink=workspace.hand_set is None)
        elif workspace.live:
            self.show_words(_while_live(workspace.live), bool(workspace.live.warning))
        elif workspace.obstacle:
            lead, cause = workspace.obstacle
            self.show_words((lead, f"{cause} {BACKLOG}"), is_warning=True)
        elif workspace.table:
            self.show_words(invitation_to_run(workspace.table, workspace.goal), workspace.table.label_is_guess)

    def _adopt_nearest(self) -> None:
        if (outcome := self._workspace.outcome) and outcome.nearest:
            self._workspace.adopt_goal(outcome.run, outcome.nearest.goal)

    def _offer_switch(self, outcome: Outcome | None) -> None:
        self._offer, text = None, ""
        if outcome and outcome.hand_set is not None:
            text = "Clear threshold"
            if outcome.certified and outcome.certified.promised:
                text = "Back to the promise" if outcome.goal.has_conditions else "Back to the least cost"
        elif outcome and outcome.certified and outcome.certified.refusal:
            estimate = estimate_for(outcome.run.result, outcome.certified)
            self._offer, text = (estimate.threshold, "Use the estimate") if estimate else (None, "")
        self.switch.setText(text)
        self.switch.setAccessibleName(text)
        self.switch.setVisible(bool(text))
