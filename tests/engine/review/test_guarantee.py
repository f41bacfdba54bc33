"""Whole reviews of files whose truth is known. `tests.benchmarks.backlog --simulate` runs many more."""

import numpy as np
import pytest

from surecut.promise.confirmation import Standing
from surecut.promise.goal import Goal
from surecut.review import audit
from tests.engine.review.worlds import CLASSES, SCENES, World, simulate, sure_and_wrong, world

HARDEST = "sure and a little too often wrong"


@pytest.mark.parametrize("scene", [scene for scene in SCENES if scene != HARDEST])
def test_the_finished_file_meets_its_goal(scene):
    assert simulate(scene, 8)[0] <= 1


def test_the_hardest_file_seldom_slips_through_and_would_past_a_lax_audit(monkeypatch):
    assert simulate(HARDEST, 60)[0] <= 6  # at a true 5%, more would come once in thirty times
    monkeypatch.setattr(audit, "RISK", 0.8)
    assert simulate(HARDEST, 30)[0] > 9


@pytest.mark.parametrize("scene", ["a backlog", "a changed rule"])
def test_much_is_left_to_the_model(scene):
    assert simulate(scene, 3)[1] > 0.4


def test_answering_only_the_rows_that_the_model_got_right_confirms_nothing():
    file = sure_and_wrong(0, share=0.2)
    session, is_right = file.scored(on_hold=True), file.chances.argmax(axis=1) == file.truth
    session.answer({row: CLASSES[file.truth[row]] for row in np.flatnonzero(is_right)[:600].tolist()})
    assert session.progress().auto == 0 and session.progress().verdict.checked < 20


def test_bulk_answers_are_no_evidence_and_drawn_rows_are_asked_again():
    file = sure_and_wrong(0, share=0.3)
    session = file.scored(on_hold=True)
    queued = np.array(session.next_rows(200))
    for label, name in enumerate(CLASSES):
        session.answer_all(queued[file.chances[queued].argmax(axis=1) == label], name)
    assert session.progress().verdict.checked == 0 and session.progress().auto == 0
    assert session.course.audit.attempt.rows[0] in session.next_rows(400)
    assert not file.misses_goal(file.finish(session))


def test_a_failure_withdraws_the_promise_and_a_stricter_threshold_is_confirmed():
    fair = world(0, rows=4000)
    file = World(np.zeros_like(fair.points), fair.chances, fair.truth)  # nothing can be learned
    session = file.scored(Goal(0.95), threshold=0)
    assert session.progress().cover == "promise" and session.progress().auto == 4000
    while session.progress().verdict.standing is Standing.TOO_FEW:
        file.answer(session, 10)
    assert session.progress().verdict.standing is Standing.FAILED and session.progress().auto == 0
    progress = file.finish(session).progress()
    assert progress.cover == "audit" and progress.auto > 1200 and not file.misses_goal(session)
    assert not session.course.is_taught


def test_a_miss_limit_is_audited_where_accuracy_would_hide_the_class():
    seen = world(0, rows=3000, sharpness=30)
    truth = np.where(np.arange(3000) % 50 == 0, 2, seen.chances[:, :2].argmax(axis=1))
    file = World(seen.points, np.eye(3)[seen.chances[:, :2].argmax(axis=1)] * 0.985 + 0.005, truth)
    assert file.finish(file.scored(Goal(0.9))).progress().answers < 200
    session = file.finish(file.scored(Goal(0.9, max_miss={"c": 0.3})), 200)
    assert session.progress().answers > 1500 and not file.misses_goal(session)


def test_the_answers_to_go_are_about_right():
    guessed, taken = 0, 0
    for seed in range(5):
        file = world(seed, rows=3000)
        session = file.scored(threshold=0.7)
        guessed += session.progress().to_go
        taken += file.finish(session, 10).progress().answers
        assert session.progress().to_go == 0
    assert 0.8 < guessed / taken < 1.25
