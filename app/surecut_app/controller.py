"""The part of the window that needs the engine: the open project, its views, and the work that is done on it."""

from collections.abc import Callable

from surecut_app.actions.autosave import Autosave
from surecut_app.actions.context import ActionContext
from surecut_app.actions.exporting import Exporting
from surecut_app.actions.installing import Installing
from surecut_app.actions.naming import rename_classes
from surecut_app.actions.opening import Opening
from surecut_app.actions.projects import Projects
from surecut_app.actions.promising import Promising
from surecut_app.actions.running import Running
from surecut_app.actions.scoring import Scoring
from surecut_app.actions.warming import Warming
from surecut_app.state.preferences import Preferences
from surecut_app.state.workspace import Workspace
from surecut_app.tasks import Tasks
from surecut_app.views.dialogs import Dialogs
from surecut_app.views.menus import Menus
from surecut_app.views.status import Status
from surecut_app.views.workbench import Workbench


class Controller:
    def __init__(self, tasks: Tasks, dialogs: Dialogs, preferences: Preferences, status: Status, menus: Menus) -> None:
        self.tasks = tasks
        self.workspace = workspace = Workspace()
        self.bench = bench = Workbench(workspace, tasks, menus)
        bench.restore_layout(preferences.layout)
        self._context = context = ActionContext(workspace, tasks, dialogs, preferences, status.say)
        self.projects, self.scoring, self.running = Projects(context), Scoring(context), Running(context)
        self.opening = Opening(context, self.projects, self.scoring)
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

    def rename_classes(self) -> None:
        rename_classes(self.workspace, self._context.dialogs)

    def before_quitting(self, then: Callable[[], object]) -> None:
        if self._context.may_stop_writing():
            self.projects.before_discarding(then)

    def close(self) -> None:
        self._context.preferences.layout |= self.bench.layout_to_save()
        self.autosave.close()
