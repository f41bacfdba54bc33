"""Every question that the window asks. The self-test and the tests answer them by standing in for this class."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QWidget

from surecut_app.state.preferences import Preferences
from surecut_app.views.widgets.basic import literal

Icon, ButtonRole = QMessageBox.Icon, QMessageBox.ButtonRole
Kinds = dict[str, str]  # the name of each kind of file, by its suffix


class Dialogs:
    def __init__(self, parent: QWidget, preferences: Preferences) -> None:
        self.parent = parent
        self._preferences = preferences
        self.manual: QDialog | None = None

    def run(self, dialog: QDialog) -> bool:
        accepted = dialog.exec() == QDialog.DialogCode.Accepted
        dialog.deleteLater()
        return accepted

    def file_to_open(self, title: str, kinds: Kinds | None = None) -> Path | None:
        filters = [*(f"{name} (*{suffix})" for suffix, name in (kinds or {}).items()), "All files (*)"]
        name, _ = QFileDialog.getOpenFileName(self.parent, title, str(self.folder()), ";;".join(filters))
        return self._picked(name)

    def file_to_save(self, title: str, stem: str, kinds: Kinds) -> Path | None:
        """The path always ends in one of the suffixes."""
        filters = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
        dialog = QFileDialog(self.parent, title, str(self.folder()), ";;".join(filters))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(next(iter(kinds)))
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
        dialog.selectFile(stem + next(iter(kinds)))
        if not self.run(dialog) or not (path := self._picked(dialog.selectedFiles()[0])):
            return None
        if path.suffix.lower() in kinds:
            return path
        path = path.with_name(path.name + filters[dialog.selectedNameFilter()])
        replace = not path.exists() or self.ask(f"Replace {path.name}?", "The file already exists.", ["Replace"])
        return path if replace else None

    def ask(self, question: str, detail: str, answers: Sequence[str], refusal: str = "Cancel") -> str | None:
        """The answer chosen, or None for the refusal. The first is the default."""
        box = self._box(Icon.Question, question, detail)
        buttons = [box.addButton(literal(answer), ButtonRole.AcceptRole) for answer in answers]
        box.setEscapeButton(box.addButton(refusal, ButtonRole.RejectRole))
        box.setDefaultButton(buttons[0])
        self.run(box)
        return next((answer for answer, b in zip(answers, buttons, strict=True) if b is box.clickedButton()), None)

    def tell(self, headline: str, detail: str) -> None:
        self.run(self._box(Icon.Information, headline, detail))

    def show_manual(self) -> None:
        from surecut_app.views.manual import Manual  # loading Qt's text classes would delay the first window

        self.manual = self.manual or Manual(self.parent)
        self.manual.show()
        self.manual.activateWindow()

    def refuse(self, headline: str, cause: str, remedy: str = "") -> bool:
        """Whether the user took the remedy."""
        box = self._box(Icon.Warning, headline, cause)
        taken = box.addButton(remedy, ButtonRole.ActionRole) if remedy else None
        box.setEscapeButton(box.addButton(QMessageBox.StandardButton.Ok))
        box.setDefaultButton(QMessageBox.StandardButton.Ok)
        self.run(box)
        return taken is not None and box.clickedButton() is taken

    def apologise(self, details: str, log: Path | None) -> None:
        where = f" The details are also in {log}." if log else ""
        box = self._box(
            Icon.Critical, "Something went wrong inside Surecut.", f"Your data and runs are still open.{where}"
        )
        box.setDetailedText(details)
        copy = box.addButton("Copy details", ButtonRole.ActionRole)
        box.setEscapeButton(box.addButton(QMessageBox.StandardButton.Close))
        self.run(box)
        if box.clickedButton() is copy:
            QGuiApplication.clipboard().setText(details)

    def _box(self, icon: QMessageBox.Icon, headline: str, detail: str) -> QMessageBox:
        box = QMessageBox(icon, "Surecut", f"{headline}\n\n{detail}".strip(), parent=self.parent)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        return box

    def folder(self) -> Path:
        return Path(self._preferences.folder) if self._preferences.folder else Path.home()

    def _picked(self, name: str) -> Path | None:
        if not name:
            return None
        self._preferences.folder = str(Path(name).parent)
        return Path(name)
