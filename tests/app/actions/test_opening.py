"""Opening tables."""

import pytest
from PySide6.QtGui import QGuiApplication

from tests.app.driving import run, write_table


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "is empty"), (bytes(range(256)) * 9, "binary"), (None, "not exist")]
)
def test_a_bad_file_is_named_and_the_results_stay(user, tmp_path, content, cause):
    first, bad = run(user), tmp_path / "bad.csv"
    if content is not None:
        bad.write_bytes(content)
    user.drop(bad)
    (problem,) = user.dialogs.problems
    assert "bad.csv" in problem and cause in problem
    assert user.workspace.current is first and not user.dialogs.messages


def test_pasted_cells_open_and_a_separate_file_tests_them(new_user, table_file, tmp_path):
    user = new_user()
    QGuiApplication.clipboard().setText(table_file.read_text().replace(",", "\t"))
    user.choose("paste")
    user.choose("test_file", write_table(tmp_path / "test.csv", 77, seed=2))
    user.run("knn")
    assert user.workspace.table.row_count == 600 and len(user.workspace.current.result.tested) == 77
