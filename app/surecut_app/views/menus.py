"""Everything that the user can ask for, as actions in the menus. Buttons and shortcuts trigger the same actions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QPushButton

from surecut.table.samples import SAMPLES
from surecut_app.theme import THEMES
from surecut_app.views.widgets.basic import button, literal

Key = QKeySequence.StandardKey


@dataclass(frozen=True)
class Command:
    title: str
    help: str
    needs: str = ""  # the condition under which it is enabled
    keys: tuple[str | Key, ...] = ()


COMMANDS = {
    "open": Command("&Open…", "Open a table, a project or a model.", keys=(Key.Open,)),
    "import": Command("Open &with options…", "Choose how a table is read, with a preview.", keys=("Ctrl+Shift+O",)),
    "open_model": Command("Open a mo&del…", "Score files with a saved model, or with one from LIBSVM."),
    "save": Command("&Save project", "Save the column choices, the runs and the threshold.", "table", (Key.Save,)),
    "save_as": Command("Save project &as…", "Save the project under another name.", "table", ("Ctrl+Shift+S",)),
    "save_model": Command("Save &model…", "Save this run's model and threshold, to score files later.", "model"),
    "close": Command("&Close project", "Go back to the start page.", "table", ("Ctrl+W",)),
    "quit": Command("&Quit", "Close Surecut.", keys=("Ctrl+Q",)),
    "html": Command("Report as a &web page…", "One HTML file that opens in any browser.", "run", ("Ctrl+E",)),
    "pdf": Command("Report as &PDF…", "Pages to print or send.", "run"),
    "xlsx": Command("Report as an &Excel workbook…", "The report's tables and curves, as sheets.", "run"),
    "predictions": Command("P&redictions as CSV…", "Each tested row's answer, confidence and decision.", "run"),
    "curves": Command("&Curves as CSV…", "Every point of the curves.", "run"),
    "plots": Command("P&lots as PNG or SVG…", "The plots that are shown, in light colours.", "run"),
    "copy": Command("&Copy", "Copy the selected rows or text.", "table", (Key.Copy,)),
    "copy_plots": Command("Copy pl&ots", "Copy the plots as a picture.", "run", ("Ctrl+Shift+C",)),
    "paste": Command("&Paste a table", "Open cells that were copied from a spreadsheet.", keys=(Key.Paste,)),
    "reread": Command("&Import options…", "Change the separator, header row, sheet, decimal mark or encoding.", "file"),
    "remove_run": Command("&Remove this run", "Take the run that is shown out of the project.", "run"),
    "run": Command("&Run", "Test the algorithm on the table, and work out the promise.", "ready", ("Ctrl+R", "F5")),
    "run_all": Command("Run &all algorithms", "Run each on the same splits, and compare.", "ready", ("Ctrl+Shift+R",)),
    "compare": Command("Compare &methods", "Time and check each way of searching for the nearest neighbours.", "ready"),
    "finish": Command("Stop &early", "Keep the best so far, skip the other splits, and make the promise.", "running"),
    "cancel": Command("&Cancel", "Stop now. The curves so far are kept.", "working", ("Esc",)),
    "test_file": Command("Choose a &test file…", "Test on another labelled table.", "table"),
    "score": Command("&Score a file…", "Decide the rows of a new file with this run's model.", "model", ("Ctrl+D",)),
    "score_unlabelled": Command("Score the &unlabelled rows…", "Decide this table's rows without a label.", "blanks"),
    "reset_zoom": Command("Reset &zoom", "Show the whole of the curves.", "run", ("Ctrl+0",)),
    "next_tab": Command("&Next tab", "Go to the next tab under the plots.", "run", ("F6",)),
    "manual": Command("&Manual", "Read the manual.", keys=("F1",)),
    "about": Command("&About Surecut", "The version and the credits."),
}
EXPORTS = ("html", "pdf", "xlsx", "", "predictions", "curves", "plots", "copy_plots", "", "save_model")


class Menus(QObject):
    chosen = Signal(str)  # a key of COMMANDS
    file_chosen = Signal(Path)
    theme_chosen = Signal(str)

    def __init__(self, window: QMainWindow, theme: str) -> None:
        super().__init__(window)
        self.actions = {name: self._action(name, command) for name, command in COMMANDS.items()}
        self.recent, samples = QMenu("Open &recent", window), QMenu("Open a sam&ple", window)
        self._list(samples, [(sample.title, sample.path) for sample in SAMPLES])
        self.export = self._fill(QMenu("&Export", window), EXPORTS)
        opening = "open", "import", self.recent, samples, "open_model"
        bar: dict[str, Sequence[str | QMenu]] = {
            "&File": (*opening, "", "save", "save_as", "save_model", self.export, "", "close", "quit"),
            "&Edit": ("copy", "copy_plots", "paste", "", "reread", "test_file", "remove_run"),
            "&Run": ("run", "run_all", "compare", "", "finish", "cancel", "", "score", "score_unlabelled"),
            "&View": ("next_tab", "reset_zoom", "", self._themes(window, theme)),
            "&Help": ("manual", "about"),
        }
        for title, entries in bar.items():
            window.menuBar().addMenu(self._fill(QMenu(title, window), entries))
        self.enable(())

    def enable(self, conditions: Collection[str]) -> None:
        for name, action in self.actions.items():
            action.setEnabled(not COMMANDS[name].needs or COMMANDS[name].needs in conditions)

    def button(self, name: str, style: str = "", title: str = "") -> QPushButton:
        action, command = self.actions[name], COMMANDS[name]
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        help_text = f"{command.help} ({keys})" if keys else command.help
        result = button(title or command.title.replace("&", ""), help_text, action.trigger, style)
        result.setEnabled(action.isEnabled())
        action.enabledChanged.connect(result.setEnabled)
        return result

    def show_recent(self, paths: Sequence[Path]) -> None:
        self._list(self.recent, [(path.name, path) for path in paths])

    def _action(self, name: str, command: Command) -> QAction:
        action = QAction(command.title, self, toolTip=command.help)
        action.setShortcuts([QKeySequence(key) for key in command.keys])
        action.triggered.connect(lambda: self.chosen.emit(name))
        return action

    def _fill(self, menu: QMenu, entries: Sequence[str | QMenu]) -> QMenu:
        menu.setToolTipsVisible(True)
        for entry in entries:
            if isinstance(entry, QMenu):
                menu.addMenu(entry)
            elif entry:
                menu.addAction(self.actions[entry])
            else:
                menu.addSeparator()
        return menu

    def _list(self, menu: QMenu, files: Sequence[tuple[str, Path]]) -> None:
        menu.clear()
        menu.setEnabled(bool(files))
        for title, path in files:
            menu.addAction(literal(title)).triggered.connect(lambda _=False, path=path: self.file_chosen.emit(path))

    def _themes(self, window: QMainWindow, current: str) -> QMenu:
        menu, group = QMenu("&Theme", window), QActionGroup(self)
        for theme in THEMES:
            action = QAction(f"&{theme.capitalize()}", group, checkable=True, checked=theme == current)
            action.triggered.connect(lambda _=False, theme=theme: self.theme_chosen.emit(theme))
            menu.addAction(action)
        return menu
