"""`surecut.Review`, from a frame to the finished file, with real models."""

import numpy as np
import pandas as pd
import pytest

import surecut
from surecut import SurecutError
from surecut.api import relearning
from surecut.evaluation.run import run_to_end
from surecut.promise.confirmation import Standing
from surecut.review import history


def loans(rows, seed, turned=False, dated=False):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 2)).round(3), columns=["debt", "income"])
    frame["region"] = random.choice(["north", "south"], rows)
    if dated:
        frame["date"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(rows) // 4 + 200 * seed, "D")
    is_late = frame.debt - frame.income + random.normal(0, 0.3, rows) > 0.5
    frame["outcome"] = np.where(is_late != turned, "late", "paid")
    return frame.set_axis([f"L{seed}-{row}" for row in range(rows)])


def finish(review, truth):
    asked = []
    while rows := review.next_rows():
        review.answer({row: truth[row] for row in rows})
        asked += rows
    return asked


def check_finished(review, frame, asked):
    result = review.result()
    assert result.index.equals(frame.index) and list(result.columns[-2:]) == ["prediction", "decision"]
    assert len(asked) == len(set(asked)) and (result.decision[asked] == "person").all()
    assert set(result.decision) == {"auto", "person"} and review.progress.finished
    right = result.prediction == frame.outcome
    assert right[result.decision == "person"].all() and right[result.decision == "auto"].mean() >= 0.95


@pytest.fixture(scope="module")
def model():
    return surecut.train(loans(800, 0), "outcome", target=0.95, algorithm="boosted")


def test_a_backlog_is_finished_with_a_fraction_of_the_answers_and_the_same_for_a_seed():
    frame = loans(1500, 1)
    backlog = frame.assign(outcome=frame.outcome.where(np.arange(1500) < 10))
    untouched = backlog.copy()
    reviews = [surecut.Review(backlog, label="outcome", target=0.95, seed=3) for _ in range(2)]
    assert set(reviews[0].result().decision[10:]) == {"review"}
    first, second = (finish(review, frame.outcome) for review in reviews)
    assert first == second and len(first) < 600 and not set(first) & set(frame.index[:10])
    check_finished(reviews[0], frame, first)
    pd.testing.assert_frame_equal(backlog, untouched)
    assert "With 95% confidence, at least 95% of the" in str(reviews[0])

    learned = reviews[0].learn()
    assert learned.comparison is None and learned.model.description[1].startswith("No promise")
    new = loans(1000, 2)
    assert set(learned.model.score(new.drop(columns="outcome")).decision) == {"review"}
    review = surecut.Review(new.drop(columns="outcome"), model=learned.model)
    check_finished(review, new, asked := finish(review, new.outcome))
    assert len(asked) < 500


def test_tickets_need_no_label_column():
    random = np.random.default_rng(0)
    topics = {"billing": "invoice refund charge price", "login": "password locked account code"}
    truth = pd.Series(random.choice(list(topics), 700))
    filler = ["please", "help", "with", "my", "the", "since", "today", "again", "thanks", "really", "soon", "urgent"]
    words = [[*random.choice(topics[topic].split(), 2), *random.choice(filler, 7)] for topic in truth]
    tickets = pd.DataFrame({"message": [" ".join(random.permutation(each)) for each in words]})
    review = surecut.Review(tickets, label="team", classes=list(topics), target=0.95)
    assert len(finish(review, truth)) < 350
    assert (review.result().prediction == truth).mean() > 0.97


def test_numbers_as_classes_and_empty_rows():
    frame = pd.DataFrame({"x": [1.5, 2.5, None, 4.5, 5.5], "y": [0.0, 1.0, None, None, None]}, index=[9, 8, 7, 6, 5])
    review = surecut.Review(frame, label="y", target=0.9)
    assert sorted(review.next_rows()) == [5, 6, 7]
    review.answer({7: 1.0, 6: np.int64(2), 5: None})
    assert review.result().prediction.tolist()[:4] == ["0", "1", "1", "2"]
    assert review.next_rows() == [] and review.result().decision[5] == "review" and not review.progress.finished
    review.revisit_skipped()
    assert review.next_rows() == [5]


def test_a_scored_file_starts_as_scoring_left_it_and_ends_confirmed(model, tmp_path):
    frame = loans(1500, 3)
    review = surecut.Review(frame.drop(columns="outcome"), model=model)
    scored = model.score(frame.drop(columns="outcome"))
    assert review.result().decision.tolist() == scored.decision.tolist() and review.progress.cover == "promise"
    row = review.next_rows()[0]
    assert review.likeliest(row)[0][0] == scored.prediction[row] and " = " in review.explain(row).reasons[0]
    check_finished(review, frame, finish(review, frame.outcome))

    review.save(tmp_path / "done.csv")
    assert pd.read_csv(tmp_path / "done.csv").to_numpy().tolist() == review.result().to_numpy().tolist()
    review.save_report(tmp_path / "done.html")
    assert f"of the {review.progress.auto:,} automatic rows are right" in (tmp_path / "done.html").read_text()
    learned = review.learn(loans(800, 0))
    assert (learned.model is not model) == learned.comparison.better


def test_a_file_on_hold_is_released_by_its_audit(model):
    frame = loans(6000, 4).query("income > 0.5")
    review = surecut.Review(frame.drop(columns="outcome"), model=model)
    assert review.session.on_hold and set(review.result().decision) == {"review"}
    check_finished(review, frame, asked := finish(review, frame.outcome))
    assert len(asked) < len(frame) / 3


def test_a_changed_rule_fails_the_audit_and_is_learned(model, tmp_path, monkeypatch):
    monkeypatch.setenv("SURECUT_HOME", str(tmp_path))
    frame = loans(1500, 5, turned=True)
    history.record_scored(model.pipeline, "The table", 1500, 1400, False)
    review = surecut.Review(frame.drop(columns="outcome"), model=model)
    review.answer(frame.outcome[review.next_rows(30)])
    assert review.progress.verdict.standing is Standing.FAILED and "auto" not in set(review.result().decision)
    check_finished(review, frame, finish(review, frame.outcome))
    assert review.progress.auto > 700

    learned = review.learn(loans(800, 0))
    assert learned.comparison.old_accuracy < 0.2 < 0.85 < learned.comparison.new_accuracy
    assert not learned.model.policy.promised  # the past is out of date, and the answers were picked
    learned.model.save(tmp_path / "new.surecut-model")
    new = loans(300, 6, turned=True)
    scored = surecut.load_model(tmp_path / "new.surecut-model").score(new.drop(columns="outcome"))
    assert (scored.prediction == new.outcome).mean() > 0.85

    history.record(review.session)
    history.record(review.session)
    model.save(tmp_path / "old.surecut-model")
    (entry,) = history.history_of(surecut.load_model(tmp_path / "old.surecut-model").pipeline)
    assert (entry.standing, entry.auto) == (Standing.FAILED, review.progress.auto) and entry.accuracy < 0.2
    assert history.history_of(learned.model.pipeline) == []


@pytest.mark.parametrize("dated", [False, True])
def test_picked_rows_train_and_never_calibrate(dated, monkeypatch):
    past, frame, results = loans(800, 0, dated=dated), loans(1000, 1, dated=dated), []
    model = surecut.train(past, "outcome", target=0.95, algorithm="boosted")
    review = surecut.Review(frame.drop(columns="outcome"), model=model)
    review.answer(frame.outcome[review.next_rows(60)])
    monkeypatch.setattr(relearning, "run_to_end", lambda *given: results.append(run_to_end(*given)) or results[-1])
    review.learn(past)
    (result,) = results
    assert result.spec.protocol == ("ordered" if dated else "kfold")
    assert result.calibration.answers.rows.max() < 800 and (result.final.rows >= 800).sum() == 60


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"target": 0.9}, "needs label="),
        ({"label": "outcome"}, "needs a target"),
        ({"label": "outcom", "target": 0.9}, "Did you mean 'outcome'"),
        ({"label": "outcome", "targt": 0.9}, "Did you mean target"),
        ({"label": "debt", "target": 0.9}, "regression"),
        ({"label": "outcome", "max_miss": {"lost": 0.1}}, "'lost'"),
        ({"model": "loans.surecut-model"}, "load_model"),
        ({"label": "outcome", "target": 0.9, "seed": -1}, "seed"),
    ],
)
def test_bad_input_names_its_cause(keywords, message):
    with pytest.raises(SurecutError, match=message):
        surecut.Review(loans(300, 0), **keywords)


def test_rows_must_have_names_of_their_own():
    frame = loans(50, 0)
    with pytest.raises(SurecutError, match="index repeats"):
        surecut.Review(pd.concat([frame, frame]), label="outcome", target=0.9)
    with pytest.raises(SurecutError, match="no row 3"):
        surecut.Review(frame, label="outcome", target=0.9).answer({3: "late"})


def test_a_journal_follows_rows_that_move_and_drops_those_that_change(tmp_path):
    frame, path, journal = loans(60, 0), tmp_path / "loans.csv", tmp_path / "loans.jsonl"
    blank = frame.assign(outcome="").reset_index(drop=True)
    blank.to_csv(path, index=False)
    typed = path.read_bytes()
    review = surecut.Review(path, label="outcome", target=0.9, journal=journal)
    review.answer({0: "late", 1: "paid", 2: "paid"})
    for output in (path, journal):
        with pytest.raises(SurecutError, match="would be overwritten"):
            review.save(output)
    assert path.read_bytes() == typed and b"north" not in journal.read_bytes()

    blank.loc[1, "debt"] = 7
    blank[::-1].to_csv(path, index=False)
    again = surecut.Review(path, label="outcome", target=0.9, journal=journal)
    people = again.result().query("decision == 'person'")
    assert people.prediction.to_dict() == {59: "late", 57: "paid"} and again.session.lost_answers == 1
