"""The sidebar, and what the window says before a run."""

import numpy as np
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLabel,
    QWidget,
)

from surecut.classifiers.catalog import ALGORITHMS
from surecut.presentation.run_words import protocol_text
from tests.app.driving import (
    cells,
    run,
    write_table,
)


def test_every_control_has_a_name_and_every_setting_a_tooltip(user):
    for name, entry in ALGORITHMS.items():
        user.pick_algorithm(name)
        fields = user.bench.sidebar.algorithm.settings.fields
        assert list(fields) == [p.name for p in entry.parameters] and all(f.toolTip() for f in fields.values())
    for widget in user.window.findChildren(QWidget):
        is_control = isinstance(widget, QAbstractButton | QComboBox | QAbstractSpinBox | QAbstractItemView)
        if is_control and widget.isVisible() and not isinstance(widget, QHeaderView) and widget.focusPolicy().value:
            assert widget.accessibleName(), widget


def test_a_table_of_one_class_says_so_and_cannot_run(new_user, tmp_path):
    user = new_user(write_table(tmp_path / "one.csv", 50, classes=("same",)))
    assert "'class' cannot be predicted" in user.bench.headline.text() and not user.bench.sidebar.run.isEnabled()


def test_without_a_usable_column_run_is_off_until_there_is_one(new_user, tmp_path):
    user = new_user(write_table(tmp_path / "bare.csv", 50, columns=0))
    assert "no usable column" in user.bench.headline.text() and "'id' (id)" in user.bench.headline.text()
    assert not any(user.window.menus.actions[name].isEnabled() for name in ("run", "run_all", "compare"))
    user.bench.tabs.data.edit({"roles": {"id": "feature"}, "types": {"id": "category"}})
    user.wait()
    assert user.bench.headline.text().startswith("Ready") and user.bench.sidebar.run.isEnabled()


def test_the_sidebar_says_why_run_is_off_while_an_earlier_run_is_shown(user):
    run(user)
    user.bench.tabs.data.edit({"roles": {f"x{n}": "ignored" for n in range(4)}})
    user.wait()
    sidebar = user.bench.sidebar
    assert any("no usable column" in label.text() and label.isVisible() for label in sidebar.findChildren(QLabel))
    assert not sidebar.run.isEnabled() and user.bench.score.isEnabled()


def test_only_labelled_rows_count_as_learnt_from(new_user, tmp_path):
    user = new_user(write_table(tmp_path / "few.csv", 10_000, unlabelled=9_700))
    assert "from the 300 labelled rows of 10,000." in user.bench.headline.text()


def test_a_guessed_label_is_questioned_until_it_is_confirmed(new_user, tmp_path):
    lines = [f"{'ab'[n % 3 < 1]},{'pq'[n % 7 < 3]},{n % 41 / 7:.3f}" for n in range(120)]
    (tmp_path / "vague.csv").write_text("\n".join(["colour,shape,weight", *lines]))
    user = new_user(tmp_path / "vague.csv")
    guess, notices = user.workspace.table.label, user.bench.sidebar.table.notices
    assert user.bench.headline.text().startswith(f"Is '{guess}' the column to predict?")
    question, yes = (notices.itemAt(0).widget().layout().itemAt(place).widget() for place in (0, 1))
    assert "is a guess" in question.text() and yes.isVisible()
    before = run(user)
    assert yes.isVisible()
    yes.click()
    user.wait()
    after = run(user)
    assert user.workspace.comparable_runs() == [before, after]
    for _ in range(2):
        user.choose("remove_run")
    assert user.bench.headline.text().startswith(f"Ready to learn '{guess}' from 120 rows.")
    assert not [label for label in user.bench.findChildren(QLabel) if "a guess" in label.text()]


def test_settings_reach_the_run_and_a_bad_one_is_named(user):
    user.pick_algorithm("knn")
    user.bench.sidebar.algorithm.settings.fields["k"].setValue(3)
    first = run(user)
    assert first.spec.settings["k"] == 3
    assert run(user, repeats="many") is first
    assert "repeats cannot be 'many'" in user.dialogs.problems[0]


def test_the_label_can_be_changed_and_older_runs_say_what_they_predict(new_user, tmp_path):
    lines = [f"{n % 17},{n % 5},{'ab'[n % 7 < 3]},{'pq'[n % 17 < 8]}" for n in range(120)]
    (tmp_path / "two.csv").write_text("\n".join(["x,y,kind,class", *lines]))
    user = new_user(tmp_path / "two.csv")
    run(user)
    user.bench.sidebar.table.label.textActivated.emit("kind")
    assert run(user).number == 1  # not on a table that is about to change
    assert run(user).result.classes == ("a", "b")
    assert cells(user.bench.tabs.runs)[0]["Settings"].startswith("predicts class")


def test_grouped_splits_have_a_visible_note_that_can_be_overruled(new_user, tmp_path):
    random = np.random.default_rng(0)
    people = [(f"P{n}", random.normal(size=2), random.choice(["ill", "well"])) for n in range(60)]
    lines = [f"{name},{x + v / 1e3},{y - v / 1e3},{state}" for name, (x, y), state in people for v in range(5)]
    (tmp_path / "visits.csv").write_text("\n".join(["patient,a,b,diagnosis", *lines]))
    user = new_user(tmp_path / "visits.csv")
    notice = user.bench.sidebar.table.notices.itemAt(0).widget()
    note, undo = (notice.layout().itemAt(place).widget() for place in (0, 1))
    assert notice.isVisible() and "grouped" in note.text() and "related rows" in protocol_text(run(user).result)
    undo.click()
    user.wait()
    assert "related rows" not in protocol_text(run(user).result)
