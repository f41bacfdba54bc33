"""Giving the classes names to be shown by."""

from surecut_app.state.workspace import Workspace
from surecut_app.views.dialogs import Dialogs
from surecut_app.views.results.class_names import ClassNamesDialog


def rename_classes(workspace: Workspace, dialogs: Dialogs) -> None:
    if run := workspace.current:
        dialog = ClassNamesDialog(run.result.classes, workspace.class_names(run), dialogs.parent)
        if dialogs.run(dialog):
            workspace.name_classes(run, dialog.names())
