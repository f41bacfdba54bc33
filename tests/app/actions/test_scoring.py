"""Saving models and scoring with them."""

import surecut
from tests.app.driving import read_rows, run, write_table
from tests.shared_data import shared_file


def test_a_saved_model_comes_with_a_notice_and_scores_as_the_run_does(user, table_file, tmp_path):
    run(user)
    user.set_target(75)
    user.choose("save_model", tmp_path / "m.surecut-model")
    assert "contains your training rows" in user.dialogs.messages[0]
    assert surecut.load_model(tmp_path / "m.surecut-model").policy.goal.target == 0.75
    user.choose("score", table_file, tmp_path / "by-run.csv")
    user.choose("open_model", tmp_path / "m.surecut-model", table_file, tmp_path / "by-file.csv")
    assert read_rows(tmp_path / "by-run.csv") == read_rows(tmp_path / "by-file.csv") and user.workspace.runs


def test_a_libsvm_model_is_imported(new_user, tmp_path):
    model, data, answers = (shared_file(f"files/heart_scale{ending}") for ending in (".model", "", "_out"))
    new_user().choose("open_model", model, data, tmp_path / "out.csv")
    assert [int(row["prediction"]) for row in read_rows(tmp_path / "out.csv")] == list(
        map(int, answers.read_text().split())
    )


def test_unlabelled_rows_are_scored_with_their_neighbours(new_user, tmp_path):
    user = new_user(write_table(tmp_path / "part.csv", unlabelled=25))
    run(user)
    user.dialogs.on_dialog = lambda dialog: hasattr(dialog, "name_neighbours") and dialog.name_neighbours.click()
    user.choose("score_unlabelled", tmp_path / "out.csv")
    rows = read_rows(tmp_path / "out.csv")
    assert [row["id"] for row in rows] == [f"A{n:05}" for n in range(25)]
    assert list(rows[0].values())[-1].startswith("A0")


def test_cancelled_scoring_leaves_no_file(user, tmp_path, monkeypatch):
    from surecut.model.pipeline import Pipeline

    def judge_until_cancelled(self, grid, job, *extras):
        while True:
            job.report("Judging", 0.5)

    run(user)
    monkeypatch.setattr(Pipeline, "decide", judge_until_cancelled)
    (folder := tmp_path / "out").mkdir()
    user.choose("score", user.workspace.table.path, folder / "scored.csv", wait=False)
    user.wait(lambda: user.window.status.text.text() == "Judging")
    user.window.status.cancel.click()
    user.wait()
    assert not list(folder.iterdir()) and not user.dialogs.problems
