"""The part of the window that needs the engine: the open project, its views, and the work that is done on it."""

from collections.abc import Callable
from pathlib import Path

from surecut_app.actions.answering import Answering
from surecut_app.actions.autosave import Autosave
from surecut_app.actions.context import ActionContext
from surecut_app.actions.exporting import Exporting
from surecut_app.actions.installing import Installing
from surecut_app.actions.naming import rename_classes
from surecut_app.actions.opening import Opening
from surecut_app.actions.projects import Projects
from surecut_app.actions.promising import Promising
from surecut_app.actions.review_files import ReviewFiles
from surecut_app.actions.reviewing import Reviewing
from surecut_app.actions.running import Running
from surecut_app.actions.scoring import Scoring
from surecut_app.actions.warming import Warming
from surecut_app.state.preferences import Preferences
from surecut_app.state.workspace import Workspace
from surecut_app.tasks import Tasks
from surecut_app.views.dialogs import Dialogs
from surecut_app.views.menus import Menus
from surecut_app.views.review.page import DeskPage
from surecut_app.views.status import Status
from surecut_app.views.workbench import Workbench


class Controller:
    def __init__(self, tasks: Tasks, dialogs: Dialogs, preferences: Preferences, status: Status, menus: Menus) -> None:
        self.tasks = tasks
        self.workspace = workspace = Workspace()
        self.bench = bench = Workbench(workspace, tasks, menus)
        bench.restore_layout(preferences.layout)
        self._context = context = ActionContext(workspace, tasks, dialogs, preferences, status.say)
        self.desk_page, self.reviewing = DeskPage(menus), Reviewing(context)
        self.projects, self.scoring, self.running = (
            Projects(context),
            Scoring(context, self.reviewing),
            Running(context),
        )
        self.answering = Answering(context, self.reviewing, self.desk_page)
        self.review_files = ReviewFiles(context, self.reviewing, self.scoring)
        self.opening = Opening(context, self.projects, self.scoring, self.reviewing)
        self.autosave = Autosave(context, self.opening, dialogs.parent)
        self.exporting = Exporting(context, bench.curves)
        self._promising = Promising(context)
        self._installing = Installing(context, bench.sidebar.table.refresh)
        self.warming = Warming(tasks, status.remark)
        workspace.runs_changed.connect(lambda: self.warming.give_way() if workspace.live else None)
        bench.tabs.data.options_edited.connect(self.opening.reread)
        bench.sidebar.table.encoder_asked.connect(self._installing.install_encoder)
        bench.why.export_asked.connect(self.exporting.voters)
        self.running.comparing.connect(bench.show_comparison)

    def offer_earlier_work(self, path: Path | None) -> None:
        """At launch, with the file that was asked for."""
        self.autosave.offer(path)
        if path is None:
            self.reviewing.offer_to_resume()

    def rename_classes(self) -> None:
        rename_classes(self.workspace, self._context.dialogs)

    def before_quitting(self, then: Callable[[], object]) -> None:
        if self._context.may_stop_writing():
            self.projects.before_discarding(then)

    def close(self) -> None:
        self._context.preferences.layout |= self.bench.layout_to_save()
        self.autosave.close()
        self.reviewing.leave()
