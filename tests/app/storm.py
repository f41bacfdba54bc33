"""A seeded storm of window actions that do not wait for one another."""

import random
import time
from collections import Counter

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QSpinBox

from surecut.classifiers.catalog import ALGORITHMS
from surecut.storage.container import kind_of
from surecut_app.views.review.dialogs import BacklogDialog, NewClassDialog
from tests.app.driving import ENDLESS, leftovers, write_table

SLOW = ("auto", "boosted", "svm")
EXPORTS = {"html": ".html", "xlsx": ".xlsx", "pdf": ".pdf", "predictions": ".csv", "curves": ".csv", "plots": ".svg"}
DESK = dict.fromkeys(["skip", "undo", "add_class", "answer_set", "revisit", "audit_further", "history", "close"], "")
DESK |= {"hand_out": ".xlsx", "take_back": ".xlsx", "finished_file": ".csv", "review_report": ".html"}
DESK |= {"relearn": ".surecut-model"}


class _Storm:
    def __init__(self, user, folder, seed, slow_algorithms):
        self.user, self.bench, self.random, self.slow = user, user.bench, random.Random(seed), slow_algorithms
        self.out = folder / "out"
        self.out.mkdir()
        (folder / "empty.csv").touch()
        (folder / "damaged.surecut").write_bytes(b"PK\3\4 cut short")
        self.tables = [
            write_table(folder / "two.csv", 500),
            write_table(folder / "five.csv", 300, classes="abcde", unlabelled=9),
            write_table(folder / "tiny.csv", 14, 2),
        ]
        self.bad = [folder / "empty.csv", folder / "damaged.surecut", folder / "absent.csv"]
        self.inputs = {path: path.read_bytes() for path in self.tables}
        self.saved = set()
        user.dialogs.file_to_save = self.file_to_save

    def file_to_save(self, title, stem, kinds):
        """A dialog that opens late meets the files of a later action. It is cancelled unless the next one suits it."""
        path = self.user.dialogs.file_to_open(title)
        return path if path and path.parent == self.out and path.suffix in kinds else None

    def choose(self, command, *files):
        self.user.choose(command, *files, wait=False)

    def output(self, suffix):
        return self.out / f"{self.random.randrange(2)}{suffix}"

    def open(self):
        own = [self.output(".surecut"), self.output(".surecut-model")]
        self.user.dialogs.answers = self.random.choice([[], [], [None]])
        self.choose(
            "open", self.random.choice(self.tables * 4 + self.bad + own * 2), self.tables[0], self.output(".csv")
        )

    def close(self):
        self.choose("close")

    def run(self):
        self.user.workspace.setup.numbers["repeats"] = self.random.choice([1, 2, 3, 3, ENDLESS])
        self.choose(self.random.choice(["run"] * 20 + ["compare", *["run_all"] * self.slow]))

    def cancel(self):
        self.choose(self.random.choice(["cancel", "finish"]))

    def algorithm(self):
        self.user.pick_algorithm(self.random.choice([name for name in ALGORITHMS if self.slow or name not in SLOW]))

    def setting(self):
        panel = self.bench.sidebar.algorithm
        field = self.random.choice([panel.protocol, *panel.settings.fields.values()])
        if isinstance(field, QSpinBox):
            field.setValue(self.random.choice([1, 4, 50, 900]))
        elif isinstance(field, QComboBox):
            field.setCurrentIndex(self.random.choice([0, self.random.randrange(field.count())]))

    def target(self):
        panel = self.bench.sidebar.goal
        panel.wanted.setChecked(self.random.random() < 0.85)
        panel.per_class.setChecked(self.random.random() < 0.2)
        self.user.set_target(self.random.choice([50, 75, 90, 99.9]))

    def column(self):
        if self.user.workspace.table:
            self.bench.tabs.data.edit({"roles": {"x0": self.random.choice(["ignored", "feature"])}})

    def threshold(self):
        self.bench.curves.tabs.setCurrentIndex(self.random.randrange(2))
        QTest.keyClick(self.bench.curves.board, self.random.choice([Qt.Key.Key_PageUp, Qt.Key.Key_Left]))

    def explore(self):
        tabs = self.bench.tabs
        tabs.setCurrentIndex(self.random.randrange(tabs.count()))
        tabs.rows.filter.setCurrentIndex(self.random.randrange(tabs.rows.filter.count()))
        view = self.random.choice([tabs.rows.view, tabs.runs])
        view.sortByColumn(self.random.randrange(-1, 7), Qt.SortOrder.DescendingOrder)
        view.selectRow(self.random.randrange(max(1, view.cells.row_count)))
        self.random.choice([self.bench.curves.overlay.click, lambda: QTest.keyClick(view, Qt.Key.Key_Space)])()

    def export(self):
        command, suffix = self.random.choice(list(EXPORTS.items()))
        self.choose(command, self.output(suffix))

    def save(self):
        command, suffix = self.random.choice([("save_as", ".surecut"), ("save_model", ".surecut-model")])
        self.choose(command, self.output(suffix))

    def score(self):
        self.choose("score", self.random.choice(self.tables), self.output(".csv"))

    def review(self):
        self.user.dialogs.on_dialog = self.fill_in
        self.choose(self.random.choice(["review_file"] * 3 + ["backlog", "correct"]), self.random.choice(self.tables))

    def fill_in(self, dialog):
        if isinstance(dialog, BacklogDialog):
            dialog.classes.setPlainText("a\nb")
        elif isinstance(dialog, NewClassDialog):
            dialog.name.setText(self.random.choice(["<b>new", "a", " "]))

    def answer(self):
        finder = self.user.controller.desk_page.picker.finder
        for _ in range(self.random.choice([1, 5, 40]) if self.user.controller.reviewing.desk else 0):
            QTest.keyClick(finder, self.random.choice([Qt.Key.Key_Return] * 4 + [Qt.Key.Key_1, Qt.Key.Key_Down]))

    def desk(self):
        command, suffix = self.random.choice(list(DESK.items()))
        self.choose(command, *([self.output(suffix)] if suffix else []))

    def remove(self):
        self.choose("remove_run")

    def theme(self):
        self.user.window.choose_theme(self.random.choice(["light", "dark"]))

    def check(self):
        """Nothing on the screen is stale, and no file is lost."""
        workspace = self.user.workspace
        assert all(run.table.path == workspace.table.path for run in workspace.runs)
        assert len({run.number for run in workspace.runs}) == len(workspace.runs)
        desk, page = self.user.controller.reviewing.desk, self.user.controller.desk_page
        assert (self.bench.isVisible(), page.isVisible()) == (bool(workspace.table and not desk), bool(desk))
        assert not desk or desk.row is None or page.title.text() == desk.title_of(desk.row)
        if workspace.current:
            main, curve = self.bench.curves.board.picture.main, workspace.curve
            assert workspace.outcome.run is workspace.current and workspace.current in workspace.runs
            assert np.array_equal(main.curve.rows, curve.rows) if len(curve) else main is None
        self.saved |= {path for path in self.out.iterdir() if not path.name.startswith(".")}
        assert all(path.stat().st_size for path in self.saved)


WEIGHTS = {"open": 5, "close": 1, "run": 16, "cancel": 6, "algorithm": 6, "setting": 5, "target": 5, "column": 2}
WEIGHTS |= {"threshold": 6, "explore": 10, "export": 5, "save": 4, "score": 3, "remove": 1, "theme": 1}
WEIGHTS |= {"review": 5}
AT_THE_DESK = {"answer": 8, "desk": 14, "close": 3, "cancel": 1, "open": 1, "run": 1, "theme": 1}


def storm(user, folder, actions, seed, slow_algorithms=True):
    """How often each action was taken. Raises if a check fails."""
    weather, taken = _Storm(user, folder, seed, slow_algorithms), Counter()
    user.drop(weather.tables[0])
    user.pick_algorithm("knn")
    for _ in range(actions):
        weights = AT_THE_DESK if user.controller.reviewing.desk else WEIGHTS
        (name,) = weather.random.choices(list(weights), list(weights.values()))
        getattr(weather, name if user.workspace.table else "open")()
        taken[name] += 1
        until = time.monotonic() + weather.random.choice([0, 0, 0.01, 0.05, 0.3])
        user.wait(lambda until=until: user.window.tasks.idle or time.monotonic() >= until)
        weather.check()
    user.choose("cancel")
    weather.check()
    while not user.window.tasks.idle:  # the copy of unsaved work may have just begun
        user.wait()
    assert not user.controller.running.busy
    assert not leftovers(), leftovers()
    assert not list(weather.out.glob(".*")), list(weather.out.iterdir())
    assert all(path.read_bytes() == before for path, before in weather.inputs.items())
    assert all(kind_of(path) for path in weather.out.glob("*.surecut*"))
    assert not [problem for problem in user.dialogs.problems if "Traceback" in problem]
    return taken
