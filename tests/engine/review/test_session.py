import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surecut import SurecutError
from surecut.presentation.report.review_page import review_report
from surecut.presentation.review_words import audit_line, progress_line
from surecut.review.session import DECISIONS
from tests.engine.review.worlds import CLASSES, world

FILE = world(0, rows=600, sharpness=10)
STEPS = ("answer", "batch", "skip", "undo", "bulk", "correct", "revisit")


def state_of(session):
    outcome, progress = session.outcome(), session.progress()
    settled = np.where(outcome.decisions > 0, outcome.labels, -1)
    return settled.tolist(), outcome.decisions.tolist(), session.classes, progress.cover, progress.attempts


@given(steps=st.lists(st.sampled_from(STEPS), max_size=12), is_backlog=st.booleans())
def test_any_steps_keep_the_counts_true_and_resume_from_the_journal(tmp_path_factory, steps, is_backlog):
    opened, journal = FILE.backlog if is_backlog else FILE.scored, tmp_path_factory.mktemp("review") / "journal"
    session = opened(journal=journal)
    for step in steps:
        rows = session.next_rows(3)
        assert rows == session.next_rows(3) and len(set(rows)) == len(rows)
        match step:
            case "answer" | "batch":
                FILE.answer(session, 1 if step == "answer" else 80)
            case "skip":
                session.skip(*rows[:1])
                assert not set(rows[:1]) & set(session.next_rows(50))
            case "undo":
                session.undo()
            case "bulk":
                session.answer_all(session.open_rows()[:30], "a")
            case "correct":
                session.answer({7: session.add_class("other")})
            case "revisit":
                session.revisit_skipped()
        progress, counts = session.progress(), np.bincount(session.outcome().decisions, minlength=3)
        assert (progress.open, progress.auto, progress.person) == tuple(counts)
        assert session.next_rows() or progress.finished or progress.skipped
        assert progress_line(progress) and review_report(session).sections
    assert state_of(opened(journal=journal)) == state_of(session)


def test_undo_puts_the_row_back_in_front_and_restores_a_corrected_answer():
    session = FILE.scored()
    before, row = state_of(session), session.next_rows()[0]
    session.answer({row: "a"})
    session.answer({row: "B "})
    assert session.label_of(row) == "b" and session.next_rows() != [row]
    assert session.undo() == [row] and session.label_of(row) == "a"
    assert session.undo() == [row] == session.next_rows() and state_of(session) == before
    assert session.undo() == []


def test_audit_rows_are_mixed_in_and_look_like_any_other():
    session = FILE.scored(threshold=0.9)
    rows = session.next_rows(30)
    is_auto = session.outcome().decisions[rows] == DECISIONS.index("auto")
    assert 3 <= is_auto.sum() <= 15 and np.count_nonzero(np.diff(is_auto)) > 2
    assert all(session.likeliest(row)[0][0] == CLASSES[FILE.chances[row].argmax()] for row in rows)
    assert "would confirm it" in audit_line(session.progress(), session.goal)


def test_a_bad_answer_changes_nothing():
    session = FILE.backlog()
    with pytest.raises(SurecutError, match="'z' is not a class"):
        session.answer({1: "a", 2: "z"})
    with pytest.raises(SurecutError, match="no row 600"):
        session.answer({1: "a", 600: "a"})
    assert session.progress().person == 0 and session.add_class(" A") == "a"


def test_answers_go_on_while_a_lesson_runs():
    session = FILE.backlog()
    FILE.answer(session, 150)
    lesson = session.lesson()
    session.answer({row: CLASSES[FILE.truth[row]] for row in session.next_rows(40)})
    session.undo()
    session.undo()  # even rows that the lesson holds
    session.adopt(lesson.run())
    assert FILE.finish(session).progress().finished and not FILE.misses_goal(session)


def test_a_backlog_that_is_resumed_in_its_audit_goes_on_with_it(tmp_path):
    session = FILE.backlog(journal=tmp_path / "journal")
    while not session.progress().verdict:
        FILE.answer(session, 10)
    progress = FILE.finish(FILE.backlog(journal=tmp_path / "journal")).progress()
    assert progress.finished and progress.auto and progress.attempts == 1


def test_a_journal_cut_at_any_byte_keeps_its_whole_steps(tmp_path):
    path = tmp_path / "journal"
    session = FILE.backlog(journal=path)
    for row in range(2):
        session.answer({row: "a"})
    whole = path.read_bytes()
    for size in range(0, len(whole), 23):
        path.write_bytes(whole[:size])
        FILE.backlog(journal=path).answer({9: "b"})
        assert FILE.backlog(journal=path).progress().person == max(whole[:size].count(b"\n") - 1, 0) + 1


def test_a_file_that_is_no_sound_journal_is_left_alone(tmp_path):
    path = tmp_path / "journal"
    first, second = FILE.backlog(journal=path), FILE.backlog(journal=path)
    first.answer({0: "a"})
    with pytest.raises(SurecutError, match="another review"):
        second.answer({1: "a"})
    assert second.label_of(1) is None
    for text, message in ((path.read_bytes() + b"{]\n", "is damaged"), (b"id,class\n", "not the journal")):
        path.write_bytes(text)
        with pytest.raises(SurecutError, match=message):
            FILE.backlog(journal=path)
        assert path.read_bytes() == text


def test_the_queue_can_pause_on_a_promise_after_a_spot_check():
    file = world(0, rows=2000)
    session = file.scored(threshold=0.7)
    session.pauses_on_promise = True
    progress = file.finish(session, 10).progress()
    assert progress.can_audit_further and not progress.open and not progress.finished and progress.verdict.checked >= 30
    session.audit_further()
    assert file.finish(session).progress().finished


def test_colleagues_get_rows_of_the_audit_last():
    session = FILE.scored(threshold=0.9)
    unsure = session.open_rows()
    assert sorted(session.spare_rows(len(unsure))) == unsure.tolist()
    session.records.hand_out(np.array(session.spare_rows(600)))
    assert "with a colleague" in audit_line(session.progress(), session.goal) and session.next_rows()


def test_a_resumed_review_does_not_suggest_by_a_model_that_failed(tmp_path):
    file = world(0, sharpness=8, turned=True)
    session = file.scored(journal=tmp_path / "journal")
    while session.progress().attempts < 2:
        file.answer(session, 10)
    resumed = file.scored(journal=tmp_path / "journal")
    file.answer(resumed, 1)
    assert np.mean([resumed.likeliest(row)[0][0] == CLASSES[file.truth[row]] for row in resumed.open_rows()]) > 0.8


def test_a_pause_spares_automatic_rows_that_are_too_few_to_confirm():
    file = world(0, rows=200)
    session = file.scored()
    session.pauses_on_promise, auto = True, session.progress().auto
    assert file.finish(session, 1).progress().auto == auto - 30
