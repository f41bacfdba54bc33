"""Saving models and scoring with them."""

import surecut
from tests.app.driving import read_rows, run, write_table
from tests.engine.api.loans import loans
from tests.shared_data import shared_file


def test_a_saved_model_comes_with_a_notice_and_scores_as_the_run_does(user, table_file, tmp_path):
    run(user)
    user.set_target(75)
    notes = []
    user.dialogs.on_dialog = lambda dialog: hasattr(dialog, "note") and notes.append(dialog.note.text())
    user.choose("save_model", tmp_path / "m.surecut-model")
    assert "the training rows that vote, without their IDs" in notes[0]
    assert not surecut.load_model(tmp_path / "m.surecut-model").pipeline.names_neighbours
    assert surecut.load_model(tmp_path / "m.surecut-model").policy.goal.target == 0.75
    user.choose("score", table_file, tmp_path / "by-run.csv")
    user.choose("open_model", tmp_path / "m.surecut-model", table_file, tmp_path / "by-file.csv")
    assert read_rows(tmp_path / "by-run.csv") == read_rows(tmp_path / "by-file.csv") and user.workspace.runs


def test_the_evidence_is_saved_if_that_is_ticked(user, tmp_path):
    run(user)
    user.dialogs.on_dialog = lambda dialog: dialog.keep_evidence.click()
    user.choose("save_model", tmp_path / "m.surecut-model")
    assert surecut.load_model(tmp_path / "m.surecut-model").pipeline.names_neighbours


def test_a_changed_file_is_held_until_it_is_released(new_user, tmp_path):
    loans().to_csv(tmp_path / "old.csv", index=False)
    loans(200, seed=1).assign(income=30).to_csv(tmp_path / "new.csv", index=False)
    user, seen = new_user(tmp_path / "old.csv"), []
    user.set_target(85)
    run(user)

    def answer(dialog):
        if hasattr(dialog, "give_reasons"):
            dialog.give_reasons.click()
        else:
            seen.append(read_rows(tmp_path / "out.csv"))
            if dialog.release.isVisible():
                dialog.release.click()

    user.dialogs.on_dialog = answer
    user.choose("score", tmp_path / "new.csv", tmp_path / "out.csv")
    held, released = seen
    assert {row["decision"] for row in held} == {"review"} and any(row["top_reasons"] for row in held)
    assert {row["reason"][:12] for row in released if row["decision"] == "auto"} == {"not promised"}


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
