"""The algorithm, its settings and the way it is tested. The forms follow from the catalog."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QWidget

from surecut.classifiers.catalog import ALGORITHMS
from surecut.evaluation.spec import PROTOCOLS
from surecut_app.state.setup import classes_of
from surecut_app.state.workspace import Workspace
from surecut_app.views.menus import Menus
from surecut_app.views.setup.forms import Form
from surecut_app.views.widgets.basic import Collapsible, ShortLabel, button, column, combo, holding, label, row, tooltip


def _offer(box: QComboBox, name: str, title: str, help_text: str) -> None:
    box.addItem(title, name)
    box.setItemData(box.count() - 1, tooltip(help_text), Qt.ItemDataRole.ToolTipRole)


class AlgorithmPanel(QWidget):
    def __init__(self, workspace: Workspace, menus: Menus) -> None:
        super().__init__()
        self._workspace = workspace
        self.choice = combo("Algorithm", "How the rows are classified. If in doubt, keep Auto.")
        for entry in ALGORITHMS.values():
            _offer(self.choice, entry.name, entry.title, entry.summary)
        self.choice.currentIndexChanged.connect(self._choose_algorithm)
        self.summary = label("", "muted", scale=0.92, wrap=True)
        self.settings = Form()
        self.settings.edited.connect(self._store_settings)
        self._compare = menus.button("compare", "link")
        defaults = button("Defaults", "Put this algorithm's settings back as they were.", self._reset, "link")
        body = holding(column(self.settings, row(defaults, None, self._compare), spacing=2))
        self.settings_fold = Collapsible(
            "Settings", "The algorithm's own settings. The defaults suit most tables.", body
        )

        self.protocol = combo("Testing", "Which rows are held back to test the algorithm.")
        for protocol in PROTOCOLS.values():
            _offer(self.protocol, protocol.name, protocol.title, protocol.help)
        self.protocol.currentIndexChanged.connect(self._choose_protocol)
        self.numbers = Form()
        self.numbers.edited.connect(self._store_numbers)
        self._test_name = ShortLabel("muted")
        self._test_file = holding(
            row(self._test_name, menus.button("test_file", title="Choose…"), grow=self._test_name)
        )
        body = holding(column(self.protocol, self._test_file, self.numbers, spacing=5))
        self.testing_fold = Collapsible(
            "Testing", "How the rows are split into those to learn from and those to test.", body
        )
        parts = label("Algorithm", bold=True), self.choice, self.summary, self.settings_fold, self.testing_fold
        self.setLayout(column(*parts, spacing=4))
        workspace.data_changed.connect(self._refresh)

    def _refresh(self) -> None:
        table, setup, test_table = self._workspace.table, self._workspace.setup, self._workspace.test_table
        if table is None:
            return
        entry = ALGORITHMS[setup.algorithm]
        self.choice.setCurrentIndex(self.choice.findData(setup.algorithm))
        self.protocol.setCurrentIndex(self.protocol.findData(setup.protocol))
        self.summary.setText(entry.summary)
        self.settings.build(entry.parameters, setup.settings.get(entry.name, {}), classes_of(table))
        self.settings_fold.setVisible(bool(entry.parameters))
        self._compare.setVisible(entry.name == "knn")
        self.numbers.build(setup.protocol_parameters(table), setup.numbers)
        self.testing_fold.set_title(f"Testing: {PROTOCOLS[setup.protocol].title.lower()}")
        self._test_file.setVisible(setup.protocol == "file")
        self._test_name.setText(test_table.name if test_table else "No file yet")
        self._order_tabs()

    def _order_tabs(self) -> None:
        """A new field would otherwise come last in the whole window."""
        for first, form in ((self.settings_fold.toggle, self.settings), (self._test_file.children()[-1], self.numbers)):
            for field in form.fields.values():
                assert isinstance(first, QWidget)
                self.setTabOrder(first, field)
                first = field

    def _choose_algorithm(self) -> None:
        if self._workspace.setup.algorithm != self.choice.currentData():
            self._workspace.setup.algorithm = self.choice.currentData()
            self._changed()

    def _choose_protocol(self) -> None:
        if self._workspace.setup.protocol != self.protocol.currentData():
            self._workspace.setup.protocol = self.protocol.currentData()
            self._changed()

    def _reset(self) -> None:
        self._workspace.setup.settings.pop(self._workspace.setup.algorithm, None)
        self._changed()

    def _changed(self) -> None:
        self._refresh()
        self._workspace.touch()

    def _store_settings(self) -> None:
        self._workspace.setup.settings[self._workspace.setup.algorithm] = self.settings.values()
        self._workspace.touch()

    def _store_numbers(self) -> None:
        self._workspace.setup.numbers |= self.numbers.values()
        self._workspace.touch()
