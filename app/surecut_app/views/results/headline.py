"""The sentence that the window leads with."""

from surecut.runtime.phrases import counted
from surecut_app.state.readiness import invitation_to_run
from surecut_app.state.runs import LiveRun, Outcome
from surecut_app.state.workspace import Workspace
from surecut_app.views.widgets.banner import Banner
from surecut_app.views.widgets.basic import button

Words = tuple[str, str, str]  # the lead, the rest of the news, and the small print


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
    stated = outcome.shown.statement
    return stated.lead, stated.news, " ".join((*stated.details, *_caveats(outcome)))


class Headline(Banner):
    def __init__(self, workspace: Workspace) -> None:
        switch = button("", "", lambda: workspace.set_threshold(self._offer))
        super().__init__("Result", switch)
        self._workspace, self.switch = workspace, switch
        self._offer: float | None = None
        workspace.threshold_changed.connect(self._refresh)
        workspace.data_changed.connect(self._refresh)

    def _refresh(self) -> None:
        workspace, outcome = self._workspace, self._workspace.outcome
        self._offer_switch(outcome)
        if outcome:
            is_warning = bool(outcome.promise and not outcome.promise.promised)
            # The plots must not jump under the pointer during a drag.
            self.show_words(_when_done(outcome), is_warning, may_shrink=workspace.hand_set is None)
        elif workspace.live:
            self.show_words(_while_live(workspace.live), bool(workspace.live.warning))
        elif workspace.obstacle:
            self.show_words(workspace.obstacle, is_warning=True)
        elif workspace.table:
            self.show_words(invitation_to_run(workspace.table, workspace.goal), workspace.table.label_is_guess)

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
