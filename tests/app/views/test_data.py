"""The data view and the import dialog, and `surecut inspect`, which shows the same in a terminal."""

import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QDialogButtonBox, QLabel, QPushButton

from surecut.table.reading import ReadOptions, read_pasted, read_table
from surecut_app.cli import main
from surecut_app.theme import colours
from surecut_app.views.data.import_dialog import ImportDialog
from surecut_app.views.data.tables import BARS, ROLE, TYPE
from surecut_app.views.data.view import DataView
from tests.engine.io.tables import HEADER, as_text, as_workbook, loans

TEXT = "id,size,code,<b>kind</b>\n007,1.50,1,a\n008,?,2,b\n009,4,1,A\n,,,\n010,7,2,b\n"
BOOK = as_workbook(Loans=[HEADER, *loans()], Small=[["x", "y"], [1, "a"], [2, "b"]])


def shown(view):
    model = view.model()
    return [[model.index(r, c).data() for c in range(model.columnCount())] for r in range(model.rowCount())]


def pick(box, text):
    box.setCurrentIndex(box.findText(text))
    box.textActivated.emit(text)


@pytest.fixture
def view(qtbot, tasks):
    qtbot.addWidget(view := DataView(tasks))
    view.resize(900, 400)
    view.show()
    view.set_table(read_pasted(TEXT))
    return view


def choose(qtbot, view, row, column, value):
    place = view.columns.visualRect(view.columns.model().index(row, column)).center()
    qtbot.mouseClick(view.columns.viewport(), Qt.MouseButton.LeftButton, pos=place)
    next(action for action in view.columns.menu.actions() if action.text() == value).trigger()
    view.columns.menu.close()


def test_it_shows_each_column_and_the_rows_as_typed(view):
    assert shown(view.columns)[1] == ["size", "number  ▾", "feature  ▾", "1", "", "1.5 to 7"]
    assert [row[ROLE].split()[0] for row in shown(view.columns)] == ["id", "feature", "feature", "label"]
    assert [shown(view.rows)[row] for row in (0, 3)] == [["2", "007", "1.50", "1", "a"], ["6", "010", "7", "2", "b"]]
    bars = view.columns.viewport().grab(view.columns.visualRect(view.columns.model().index(1, BARS))).toImage()
    assert any(bars.pixelColor(x, bars.height() // 2) == QColor(colours().accent) for x in range(bars.width()))
    assert {label.textFormat() for label in view.notes.findChildren(QLabel)} == {Qt.TextFormat.PlainText}


def test_two_quick_edits_both_arrive(qtbot, view, tasks):
    edited = []
    view.table_edited.connect(edited.append)
    choose(qtbot, view, 2, TYPE, "category")
    choose(qtbot, view, 1, ROLE, "ignored")
    qtbot.waitUntil(lambda: tasks.idle)
    assert edited[-1].choices() == {"roles": {"size": "ignored"}, "types": {"code": "category"}}
    assert shown(view.columns)[2][TYPE].startswith("category")


def test_an_edit_that_cannot_be_made_says_why(qtbot, view):
    view.set_table(read_pasted("1 1:2 3:1\n0 2:5\n"))
    choose(qtbot, view, 0, TYPE, "date")
    qtbot.waitUntil(view.problem.isVisible)
    assert "'x1' cannot be set to 'date'" in view.problem.text()
    assert shown(view.rows) == [["1", "1", "1:2 3:1"], ["2", "0", "2:5"]]


def test_a_note_offers_its_undo_and_then_the_way_back(qtbot, view):
    def click(words):
        buttons = [b for b in view.notes.findChildren(QPushButton) if not b.isHidden()]
        with qtbot.waitSignal(view.options_edited) as signal:
            next(button for button in buttons if words in button.accessibleDescription()).click()
        view.set_table(read_pasted(TEXT, signal.args[0]))
        qtbot.wait(1)
        return signal.args[0].keep

    qtbot.wait(1)
    assert click("merged") == ("spellings",)
    assert click("You chose") == ()


def test_another_sheet_is_asked_for(qtbot, view, tmp_path):
    assert not view.sheet.isVisible()
    (path := tmp_path / "book.xlsx").write_bytes(BOOK)
    view.set_table(read_table(path))
    with qtbot.waitSignal(view.options_edited) as signal:
        pick(view.sheet, "Small")
    assert view.sheet.isVisible() and signal.args == [ReadOptions(sheet="Small")]


@pytest.fixture
def importing(qtbot, tasks, tmp_path):
    def start(content):
        (path := tmp_path / "data").write_bytes(content)
        qtbot.addWidget(dialog := ImportDialog(path, None, tasks))
        dialog.show()
        qtbot.waitUntil(lambda: tasks.idle)
        return dialog

    return start


def test_the_dialog_names_an_ambiguity_and_previews_each_choice(qtbot, tasks, importing):
    dialog = importing("x;goût\n1.234;thé\n2.500;café\n".encode("cp1252"))
    open_button = dialog.buttons.button(QDialogButtonBox.StandardButton.Open)
    assert "decimal mark or a thousands mark" in dialog.message.text() and not open_button.isEnabled()
    assert "2  1.234;thé" in dialog.lines.toPlainText()
    pick(dialog.lists["decimal"], "Comma")
    qtbot.waitUntil(open_button.isEnabled)
    assert dialog.lists["separator"].currentText() == "Automatic: Semicolon"
    assert shown(dialog.preview)[0] == ["2", "1.234", "thé"]
    pick(dialog.lists["encoding"], "Cyrillic")
    dialog.header_row.setValue(0)
    qtbot.waitUntil(lambda: tasks.idle)
    assert shown(dialog.preview)[0] == ["1", "x", "goыt"]
    assert dialog.options() == ReadOptions(header_row=0, decimal=",", encoding="cp1251")


def test_the_dialog_offers_the_sheets_and_nothing_that_a_workbook_lacks(qtbot, tasks, importing):
    dialog = importing(BOOK)
    assert not dialog.lists["separator"].isEnabled() and not dialog.lines.isVisible()
    pick(dialog.lists["sheet"], "Small")
    qtbot.waitUntil(lambda: tasks.idle)
    assert shown(dialog.preview) == [["2", "1", "a"], ["3", "2", "b"]]


def test_the_dialog_offers_the_sheets_when_the_first_choice_cannot_be_read(qtbot, tasks, importing):
    dialog = importing(as_workbook(Unsplit=[["x,y"], *[["1,a"]] * 9], Small=[["x", "y"], [1, "a"], [2, "b"]]))
    assert "each row in a single cell" in dialog.message.text()
    pick(dialog.lists["sheet"], "Small")
    qtbot.waitUntil(lambda: tasks.idle)
    assert len(shown(dialog.preview)) == 2


def test_inspect(tmp_path, capsys):
    (path := tmp_path / "loans.txt").write_text("Loans\n" + as_text(loans(), delimiter=":"), encoding="utf-8")
    options = [str(path), "--separator", "colon", "--header-row", "2", "--label", "city", "--type", "age=category"]
    assert main(["inspect", *options, "--ignore", "rate", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["rows"], found["label"]) == (40, "city") and "Skipped 1 line of titles" in found["notes"][-1]
    assert [list(column.values()) for column in found["columns"][:4]] == [
        ["income", "number", "feature", 1],
        ["age", "category", "feature", 0],
        ["rate", "number", "ignored", 0],
        ["joined", "date", "feature", 0],
    ]
    assert main(["inspect", *options]) == 0
    assert "loans.txt: 40 rows, 6 columns\nLabel: city" in capsys.readouterr().out
    assert main(["inspect", *options, "--ignore", "city"]) == 2
    assert "'city' is given with both --label and --ignore" in capsys.readouterr().err
