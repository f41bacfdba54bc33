"""Text from the table to the decision."""

import zipfile
from functools import cache

import numpy as np
import pandas as pd
import pytest

import surecut
from surecut.api.loading import load_model
from surecut.api.model import Model
from surecut.encoders.encoder import SentenceEncoder
from surecut.encoders.installed import remove_encoder
from surecut.model.explain import Explainer
from surecut.presentation.run_words import run_notes
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.table.reading import table_from_frame
from tests.engine.messages import ARABIC, CHINESE, ENGLISH, tickets
from tests.engine.model.tables import finish

OFF_TOPIC = ["who won the football match last night", "Wie spät ist es in Zürich?", "recipe for a quick fish curry"]


@cache
def trained(algorithm="auto"):
    table = table_from_frame(tickets(500, slips=0.05))
    result = finish(table, algorithm, repeats=None)
    return table, result, Model.from_run(table, result)


def accuracy(model, frame):
    return np.mean(model.score(frame.drop(columns="label"), hold=False).prediction == frame.label)


@pytest.mark.parametrize("algorithm", ["auto", "knn", "svm"])
def test_a_saved_model_reads_text_and_holds_none(algorithm, tmp_path):
    model, new = trained(algorithm)[2], tickets(100, seed=1)
    model.save(path := tmp_path / "m.surecut-model")
    assert accuracy(model, new) > 0.85
    scored = model.score(new)
    pd.testing.assert_frame_equal(load_model(path).score(new), scored)
    assert model.score(new[7:8]).confidence[7] == scored.confidence[7]
    with zipfile.ZipFile(path) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert not any(word in content for word in (b"mortgage", b"password", b"contactless"))


@pytest.mark.parametrize(("language", "space"), [(CHINESE, ""), (ARABIC, " ")])
def test_any_script_is_read(language, space):
    model = surecut.train(tickets(200, language=language, space=space), label="label")
    assert accuracy(model, tickets(100, 1, language, space)) > 0.95


def test_other_algorithms_say_why_they_read_no_words():
    with pytest.raises(SurecutError, match=r"only text.*Use auto, knn or svm"):
        finish(trained()[0], "boosted")
    mixed = table_from_frame(tickets(100).assign(amount=np.random.default_rng(0).random(100)))
    for algorithm in ("boosted", "sort-modal"):
        assert "To read the messages" in " ".join(run_notes(finish(mixed, algorithm)))


def test_auto_weighs_two_texts_and_a_number():
    def rows(count, seed):
        frame, rng = tickets(count, seed), np.random.default_rng(seed)
        large = rng.random(count) < 0.5
        noise = tickets(count, seed + 9).message.where(rng.random(count) < 0.7, "")
        return frame.assign(note=noise, amount=rng.normal(8 * large), label=frame.label + np.where(large, "+", "-"))

    table = table_from_frame(rows(500, 0)).with_label("label")
    result = finish(table, "auto", repeats=1)
    model, importance = Model.from_run(table, result), {d.column: d.importance for d in result.reliance.drivers}
    new = rows(200, 1)
    assert accuracy(model, new) > 0.9
    assert min(importance["message"], importance["amount"]) > 0.3 > 5 * importance["note"]
    reasons = model.score(new, reasons=2).top_reasons
    assert reasons.str.contains("message").mean() > 0.9


def test_a_new_spelling_of_a_category_is_decided():
    rng = np.random.default_rng(0)
    places = ["".join(letters) for letters in rng.choice(list("bcdfgklmpvwz"), (60, 5))]
    kinds = rng.choice(["fuel station", "book shop"], 900)
    frame = pd.DataFrame({"merchant": rng.choice(places, 900) + np.char.add(" ", kinds), "label": kinds})
    model = surecut.train(frame.assign(amount=rng.random(900)), label="label", target=0.9)
    scored = model.score(pd.DataFrame({"merchant": ["NEWTOWN FUEL STN 12", "ye olde bookshop"], "amount": 0.5}))
    assert scored.prediction.tolist() == ["fuel station", "book shop"]
    assert scored.decision.tolist() == ["auto", "auto"]


def test_messages_about_something_else_go_to_review_one_by_one():
    odd = [*OFF_TOPIC, "", "😀" * 300_000, "half \ud83d"]
    scored = trained()[2].score(pd.DataFrame({"message": [*odd, *tickets(200, seed=1).message]}, dtype=object))
    assert (scored.decision[: len(odd)] == "review").all()
    assert scored.reason[:3].str.contains("about something else").all()
    assert (scored.decision[len(odd) :] == "auto").mean() > 0.9


def test_unknown_words_are_never_decided_even_if_training_had_such_rows():
    frame = tickets(100)
    frame.loc[:2, "message"] = ["qqq", "😀", "жжж"]
    model = surecut.train(frame, label="label", target=0.6)
    assert model.score(pd.DataFrame({"message": ["zzz", "card pin please"]})).decision.tolist() == ["review", "auto"]


def test_calibration_screens_by_the_rule_of_scoring():
    table = table_from_frame(frame := tickets(600, slips=0.15))
    result = finish(table, "auto", target=0.8, repeats=1, calibration_share=0.3)
    checked = result.calibration.answers
    scored = Model.from_run(table, result).score(frame.iloc[checked.rows], hold=False)
    assert checked.screened.any()
    assert scored.reason.str.contains("something else").tolist() == checked.screened.tolist()
    assert trained()[1].calibration.answers.screened.any()


def test_a_file_on_another_subject_is_held_and_training_rows_are_recognised():
    model = trained()[2]
    other = {"a": "goal referee striker", "b": "oven flour butter", "": "was very much so it we had then a of"}
    assert model.score_with_summary(tickets(200, 1, other)[["message"]])[1].on_hold
    fresh = model.score_with_summary(tickets(200, seed=1, slips=0.05))[1]
    assert not fresh.on_hold
    assert fresh.checked == fresh.decided > 150
    assert model.score_with_summary(tickets(500, slips=0.05)[:200])[1].checked == 0


@pytest.mark.parametrize("algorithm", ["auto", "svm"])
def test_the_marked_words_are_those_of_the_class(algorithm):
    table, result, _ = trained(algorithm)
    explainer, hits = Explainer(table, result), []
    for row in result.tested.rows[:20].tolist():
        why = explainer.explain(row, Job())
        (text,) = why.texts
        assert "".join(piece.text for piece in text.pieces) == table.text([row], ["message"])[0][0]
        assert why.id not in [similar.id for similar in why.similar]
        weightiest = max(text.pieces, key=lambda piece: piece.weight).text
        hits.append((weightiest in ENGLISH[why.prediction].split(), why.similar[0].label == why.truth))
    assert (np.mean(hits, axis=0) >= 0.75).all()


def test_auto_drops_an_encoder_that_does_not_help(real_encoder):
    table = table_from_frame(tickets(200, language=ARABIC))
    result = finish(table, "auto", repeats=1)
    assert "Sentence vectors" in result.candidates
    assert result.final.classifier.sentence_encoder is None


def test_vectors_know_words_that_training_lacked(real_encoder, tmp_path, monkeypatch):
    nouns = {
        "animal": "dog cat horse cow sheep goat lion tiger bear wolf fox rabbit mouse deer zebra monkey camel otter "
        "badger whale eagle owl frog snake donkey panda leopard squirrel giraffe elephant",
        "tool": "hammer saw drill wrench pliers chisel shovel rake axe screwdriver spanner clamp ladder crowbar mallet "
        "trowel scissors knife vice sander lathe grinder hacksaw pickaxe spade scraper file level stapler jack",
    }
    frame = pd.DataFrame(
        [(f"I saw a {noun} there", label) for label, each in nouns.items() for noun in each.split()],
        columns=["message", "label"],
    )
    encoded, encode = [], SentenceEncoder.encode
    monkeypatch.setattr(
        SentenceEncoder, "encode", lambda self, texts, job: encoded.extend(texts) or encode(self, texts, job)
    )
    model = surecut.train(frame, label="label")
    assert sorted(encoded) == sorted(frame.message)
    new = pd.DataFrame({"message": ["I saw a kangaroo there", "I saw a soldering iron there"]})
    scored = model.score(new)
    assert scored.prediction.tolist() == ["animal", "tool"]
    model.save(path := tmp_path / "m.surecut-model")
    assert load_model(path).score(new[1:]).confidence[1] == scored.confidence[1]
    remove_encoder(real_encoder)
    with pytest.raises(SurecutError, match="surecut encoder install"):
        load_model(path).score(new)
