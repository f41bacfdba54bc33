"""Everything that the user can ask for. Each action stands once, in its menu, with its callback, condition and keys.

The menus show before the engine has loaded, so this module must not import it.
"""

from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

from surecut_app.views.about import about_text
from surecut_app.views.dialogs import Dialogs
from surecut_app.views.menus import SEPARATOR, Action, Menu

if TYPE_CHECKING:
    from surecut_app.controller import Controller

Key = QKeySequence.StandardKey


class AppAction(Action["Controller"]):
    """If it is chosen while the engine loads, it waits."""


class WindowAction(Action[Dialogs]):
    """Needs no engine, and has no condition."""


def at_desk(app: "Controller") -> bool:
    return app.reviewing.desk is not None


def has_table(app: "Controller") -> bool:
    """And it is in view: the desk stands in front of the project."""
    return app.workspace.table is not None and not at_desk(app)


def has_file(app: "Controller") -> bool:
    return bool(has_table(app) and app.workspace.table and app.workspace.table.path)


def has_run(app: "Controller") -> bool:
    return has_table(app) and app.workspace.current is not None


def has_plots(app: "Controller") -> bool:
    return has_table(app) and app.workspace.shown is not None


def has_model(app: "Controller") -> bool:
    return bool(has_table(app) and app.workspace.current and app.workspace.current.result.final)


def can_score_unlabelled(app: "Controller") -> bool:
    run = app.workspace.current
    return bool(run and has_model(app) and any(note.kind == "unlabelled" for note in run.table.notes))


def can_run(app: "Controller") -> bool:
    table_is_changing = app.opening.busy or app.bench.tabs.data.editing
    return has_table(app) and not app.workspace.obstacle and not table_is_changing and not app.running.busy


def is_working(app: "Controller") -> bool:
    return bool(app.tasks.shown()) or app.running.busy


def is_desk_free(app: "Controller") -> bool:
    return bool(app.reviewing.desk and not app.reviewing.desk.is_paused)


def has_row(app: "Controller") -> bool:
    return bool(is_desk_free(app) and app.reviewing.desk and app.reviewing.desk.row is not None)


def has_review(app: "Controller") -> bool:
    return app.reviewing.review is not None


def has_open_rows(app: "Controller") -> bool:
    return bool(app.reviewing.review and not app.reviewing.review.is_complete)


def has_skipped_rows(app: "Controller") -> bool:
    return bool(app.reviewing.review and app.reviewing.review.progress.skipped)


def can_audit_further(app: "Controller") -> bool:
    return bool(app.reviewing.review and app.reviewing.review.progress.can_audit_further)


def has_history(app: "Controller") -> bool:
    return has_model(app) or bool(app.reviewing.review and app.reviewing.review.terms.model)


# Two lines to an action: what the user reads, then what it does, when it can, and its keys.
# fmt: off
SAVE_MODEL = AppAction("save_model", "Save &model…", "Save this run's model and threshold, to score files later.",
                       lambda app: app.scoring.save_model(), has_model)
COPY_PLOTS = AppAction("copy_plots", "Copy pl&ots", "Copy the plots as a picture.",
                       lambda app: app.exporting.copy_plots(), has_run, ["Ctrl+Shift+C"])

EXPORT = Menu("export", "&Export", [
    AppAction("html", "Report as a &web page…", "One HTML file that opens in any browser.",
              lambda app: app.exporting.report(".html"), has_run, ["Ctrl+E"]),
    AppAction("pdf", "Report as &PDF…", "Pages to print or send.",
              lambda app: app.exporting.report(".pdf"), has_run),
    AppAction("xlsx", "Report as an &Excel workbook…", "The report's tables and curves, as sheets.",
              lambda app: app.exporting.report(".xlsx"), has_run),
    SEPARATOR,
    AppAction("predictions", "P&redictions as CSV…", "Each tested row's answer, confidence and decision.",
              lambda app: app.exporting.predictions(), has_run),
    AppAction("curves", "&Curves as CSV…", "Every point of the curves.",
              lambda app: app.exporting.curves(), has_run),
    AppAction("plots", "P&lots as PNG or SVG…", "The plots that are shown, in light colours.",
              lambda app: app.exporting.plots(), has_run),
    COPY_PLOTS,
    SEPARATOR,
    SAVE_MODEL,
])

FILE = Menu("file", "&File", [
    AppAction("open", "&Open…", "Open a table, a project or a model.",
              lambda app: app.opening.browse(), keys=[Key.Open]),
    AppAction("import", "Open &with options…", "Choose how a table is read, with a preview.",
              lambda app: app.opening.browse_with_options(), keys=["Ctrl+Shift+O"]),
    Menu("recent", "Open &recent"),
    Menu("samples", "Open a sam&ple"),
    AppAction("open_model", "Open a mo&del…", "Score files with a saved model, or with one from LIBSVM.",
              lambda app: app.opening.browse_for_model()),
    SEPARATOR,
    AppAction("save", "&Save project", "Save the column choices, the runs and the threshold.",
              lambda app: app.projects.save(), has_table, [Key.Save]),
    AppAction("save_as", "Save project &as…", "Save the project under another name.",
              lambda app: app.projects.save_as(), has_table, ["Ctrl+Shift+S"]),
    SAVE_MODEL,
    EXPORT,
    SEPARATOR,
    AppAction("close", "&Close", "Close the desk, whose answers are kept, or else the project.",
              lambda app: app.opening.close(), lambda app: has_table(app) or is_desk_free(app), ["Ctrl+W"]),
    WindowAction("quit", "&Quit", "Close Surecut.",
                 lambda dialogs: dialogs.parent.close(), keys=["Ctrl+Q"]),
])

EDIT = Menu("edit", "&Edit", [
    AppAction("copy", "&Copy", "Copy the selected rows or text.",
              lambda app: app.exporting.copy_selection(), has_table, [Key.Copy]),
    COPY_PLOTS,
    AppAction("paste", "&Paste a table", "Open cells that were copied from a spreadsheet.",
              lambda app: app.opening.paste(), keys=[Key.Paste]),
    SEPARATOR,
    AppAction("reread", "&Import options…", "Change the separator, header row, sheet, decimal mark or encoding.",
              lambda app: app.opening.change_options(), has_file),
    AppAction("test_file", "Choose a &test file…", "Test on another labelled table.",
              lambda app: app.opening.browse_for_test_file(), has_table),
    AppAction("rename_classes", "Re&name classes…", "Show the classes by names of your own, here and in reports.",
              lambda app: app.rename_classes(), has_run),
    AppAction("remove_run", "&Remove this run", "Take the run that is shown out of the project.",
              lambda app: app.workspace.remove_current_run(), has_run),
])

RUN = Menu("run", "&Run", [
    AppAction("run", "&Run", "Test the algorithm on the table, and work out the promise.",
              lambda app: app.running.run(), can_run, ["Ctrl+R", "F5"]),
    AppAction("run_all", "Run &all algorithms", "Run each on the same splits, and compare.",
              lambda app: app.running.run_all(), can_run, ["Ctrl+Shift+R"]),
    AppAction("compare", "Compare &neighbour searches", "Time and check each way of finding the nearest neighbours.",
              lambda app: app.running.compare_methods(), can_run),
    SEPARATOR,
    AppAction("finish", "Stop &early", "Keep the best so far, skip the other splits, and make the promise.",
              lambda app: app.running.finish_early(), lambda app: app.running.can_finish_early),
    AppAction("cancel", "&Cancel", "Stop now. The curves so far are kept.",
              lambda app: app.running.cancel(), is_working, ["Esc"]),
    SEPARATOR,
    AppAction("score", "&Score a file…", "Decide the rows of a new file with this run's model.",
              lambda app: app.scoring.score_file(), has_model, ["Ctrl+D"]),
    AppAction("score_unlabelled", "Score the &unlabelled rows…", "Decide this table's rows without a label.",
              lambda app: app.scoring.score_unlabelled(), can_score_unlabelled),
])

REVIEW = Menu("review", "Revie&w", [
    AppAction("review_file", "Review a &file…", "Score a file, answer its unsure rows, and audit the others.",
              lambda app: app.scoring.review_file(), has_model, ["Ctrl+Shift+D"]),
    AppAction("backlog", "Label a &backlog…", "Answer the rows that teach most, until the rest can be guaranteed.",
              lambda app: app.reviewing.label_backlog(), has_file, ["Ctrl+B"]),
    AppAction("correct", "Correct likely &mistakes", "Check the labels that their neighbours contradict.",
              lambda app: app.reviewing.correct_mistakes(), has_run),
    SEPARATOR,
    AppAction("skip", "S&kip this row", "Leave it for later, or for a colleague.",
              lambda app: app.answering.skip(), has_row, ["Ctrl+K"]),
    AppAction("undo", "&Undo", "Take back the last answer.",
              lambda app: app.answering.undo(), is_desk_free, ["Ctrl+Z"]),
    AppAction("add_class", "Add a &class…", "For a row that fits none of the classes.",
              lambda app: app.answering.add_class(), has_row, ["Ctrl+N"]),
    AppAction("answer_set", "&Answer a set…", "Give one class to all the open rows that match a filter.",
              lambda app: app.answering.answer_set(), has_open_rows, ["Ctrl+F"]),
    AppAction("revisit", "&Go back to skipped rows", "Put them in the queue again.",
              lambda app: app.answering.revisit(), has_skipped_rows),
    AppAction("audit_further", "Au&dit further", "Check more of the automatic rows, to confirm them on this file.",
              lambda app: app.answering.audit_further(), can_audit_further),
    SEPARATOR,
    AppAction("hand_out", "&Send to a colleague…", "Save part of the queue as a workbook with a drop-down.",
              lambda app: app.review_files.hand_out(), has_open_rows),
    AppAction("take_back", "&Take a workbook back…", "Add a colleague's answers. None of yours is overwritten.",
              lambda app: app.review_files.take_back(), has_review),
    SEPARATOR,
    AppAction("finished_file", "Sa&ve the complete file…", "Every row as typed, with its class and who gave it.",
              lambda app: app.review_files.save_finished(), has_review, ["Ctrl+Shift+E"]),
    AppAction("review_report", "Save the &report…", "One page on what was done, and what is guaranteed.",
              lambda app: app.review_files.save_report(), has_review, ["Ctrl+P"]),
    AppAction("relearn", "&Learn from these answers", "Train a new model, and compare it with the old one.",
              lambda app: app.review_files.relearn(), has_review, ["Ctrl+L"]),
    AppAction("history", "The model's &history…", "The files that it has scored, and their audits.",
              lambda app: app.review_files.show_history(), has_history),
])

VIEW = Menu("view", "&View", [
    AppAction("next_tab", "&Next tab", "Go to the next tab under the plots.",
              lambda app: app.bench.tabs.show_next(), has_run, ["F6"]),
    AppAction("toggle_plots", "Hide or show the &plots", "Give the tables the full height, or bring the plots back.",
              lambda app: app.bench.toggle_plots(), has_plots, ["F7"]),
    AppAction("reset_zoom", "Reset &zoom", "Show the whole of the curves.",
              lambda app: app.bench.curves.reset_zoom(), has_run, ["Ctrl+0"]),
    SEPARATOR,
    Menu("theme", "&Theme"),
])

HELP = Menu("help", "&Help", [
    WindowAction("manual", "&Manual", "Read the manual.",
                 lambda dialogs: dialogs.show_manual(), keys=["F1"]),
    WindowAction("about", "&About Surecut", "The version and the credits.",
                 lambda dialogs: dialogs.tell(*about_text())),
])
# fmt: on

MENU_BAR = (FILE, EDIT, RUN, REVIEW, VIEW, HELP)
