"""Wiring: which action each command and each view calls, and when each command is possible."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from surecut_app.actions.context import Context
from surecut_app.actions.exporting import Exporting, copy_selection
from surecut_app.actions.opening import Opening
from surecut_app.actions.projects import Projects
from surecut_app.actions.promising import Promising
from surecut_app.actions.recovery import Recovery
from surecut_app.actions.running import Running
from surecut_app.actions.scoring import Scoring
from surecut_app.actions.warming import Warming
from surecut_app.state.workspace import Workspace
from surecut_app.views.workbench import Workbench

if TYPE_CHECKING:
    from surecut_app.window import Window


class Controller:
    def __init__(self, window: "Window") -> None:
        self._window = window
        self.workspace = workspace = Workspace()
        self.bench = bench = Workbench(workspace, window.tasks, window.menus)
        bench.restore_layout(window.preferences.layout)
        window.pages.addWidget(bench)
        self._context = context = Context(
            workspace, window.tasks, window.dialogs, window.preferences, window.status.say
        )
        self.projects, self.scoring, self.running = Projects(context), Scoring(context), Running(context)
        self.opening = Opening(context, self.projects, self.scoring)
        self.recovery = Recovery(context, self.opening, window)
        self._promising = Promising(context)
        self.warming = Warming(window.tasks, window.status.remark)
        workspace.runs_changed.connect(lambda: self.warming.give_way() if workspace.live else None)
        exporting = Exporting(context, bench.curves)
        self._handlers: dict[str, Callable[[], object]] = {
            "open": self.opening.browse,
            "import": self.opening.browse_with_options,
            "open_model": self.opening.browse_for_model,
            "paste": self.opening.paste,
            "reread": self.opening.change_options,
            "test_file": self.opening.browse_for_test_file,
            "close": self.opening.close,
            "save": self.projects.save,
            "save_as": self.projects.save_as,
            "save_model": self.scoring.save_model,
            "score": self.scoring.score_file,
            "score_unlabelled": self.scoring.score_unlabelled,
            **{kind: partial(exporting.report, f".{kind}") for kind in ("html", "pdf", "xlsx")},
            "predictions": exporting.predictions,
            "curves": exporting.curves,
            "plots": exporting.plots,
            "copy_plots": exporting.copy_plots,
            "copy": copy_selection,
            "remove_run": workspace.remove_current_run,
            "run": self.running.run,
            "run_all": self.running.run_all,
            "compare": self.running.compare_methods,
            "finish": self.running.finish_early,
            "cancel": self.running.cancel,
            "reset_zoom": bench.curves.reset_zoom,
            "next_tab": bench.tabs.show_next,
        }
        bench.tabs.data.options_edited.connect(self.opening.reread)
        bench.why.export_asked.connect(exporting.voters)
        self.running.comparing.connect(bench.show_comparison)
        window.theme.changed.connect(bench.recolour)
        window.tasks.changed.connect(self._enable)
        workspace.edited.connect(self._show_state)

    def perform(self, name: str) -> None:
        self._enable()
        if self._window.menus.actions[name].isEnabled():
            self._handlers[name]()

    def before_quitting(self, then: Callable[[], object]) -> None:
        if self._context.may_stop_writing():
            self.projects.before_discarding(then)

    def close(self) -> None:
        self._window.preferences.layout |= self.bench.layout_to_save()
        self.recovery.close()

    def _show_state(self) -> None:
        window, workspace = self._window, self.workspace
        name = workspace.path.name if workspace.path else workspace.table.name if workspace.table else ""
        window.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – Surecut" if name else "Surecut")
        window.setWindowModified(workspace.unsaved)
        self._enable()
        if window.pages.currentWidget() is not (page := self.bench if workspace.table else window.welcome):
            window.pages.setCurrentWidget(page)
            (self.bench.sidebar.run if workspace.table else window.welcome.open_button).setFocus()

    def _enable(self) -> None:
        table, run = self.workspace.table, self.workspace.current
        has_model = bool(run and run.result.final)
        changing = self.opening.busy or self.bench.tabs.data.editing
        conditions = {
            "table": table,
            "file": table and table.path,
            "ready": table and not changing and not self.running.busy,
            "running": self.running.can_finish_early,
            "working": self._window.tasks.shown() or self.running.busy,
            "run": run,
            "model": has_model,
            "blanks": run and has_model and any(note.kind == "unlabelled" for note in run.table.notes),
        }
        self._window.menus.enable({name for name, holds in conditions.items() if holds})
