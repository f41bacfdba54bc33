"""Columns that give the label away, and the guess at the label."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from surecut.table.reading import table_from_frame
from tests.engine.io.tables import roles
from tests.engine.table.frames import COUNT, days, people, typed_out

RANDOM = np.random.default_rng(5)
IS_YES = (people()["label"] == "yes").to_numpy()
THREE = RANDOM.choice(["paid", "late", "unpaid"], COUNT, p=[0.6, 0.25, 0.15])
AMOUNTS = RANDOM.uniform(1, 50, COUNT).round(2)

LEAKS = {
    "in numbers": people(x=IS_YES * 1),
    "in other words": people(x=np.where(IS_YES, "gone", "here")),
    "with a few slips": people(x=IS_YES ^ (np.arange(COUNT) < 3)),
    "in finer words": people(x=np.where(IS_YES, RANDOM.choice(["a", "c"], COUNT), RANDOM.choice(["b", "d"], COUNT))),
    "zero for one class": people(x=np.where(IS_YES, AMOUNTS, 0)),
    "a date that one of three lacks": people(x=days("2024-01-01", 90).where(THREE != "unpaid")).assign(label=THREE),
    "a value that one of three has": people(x=np.where(THREE == "late", -1, AMOUNTS)).assign(label=THREE),
}


@pytest.mark.parametrize("way", LEAKS)
def test_a_leak_is_left_out_with_an_undo(way):
    table = typed_out(LEAKS[way])
    assert (roles(table), table.event_date) == ({"x": "ignored", "label": "label"}, None)
    assert [(note.column, note.undo) for note in table.notes if note.kind == "leak"] == [("x", {"role": "feature"})]
    assert "x" in table.with_role("x", "feature").schema().sources
    assert table.with_role("x", "ignored").event_date is None


def test_a_rare_class_that_is_restated_in_a_long_table():
    frame = people(40_000).assign(label=np.arange(40_000) % 2000 == 7)
    assert roles(table_from_frame(frame.assign(x=frame["label"] * 1)))["x"] == "ignored"


def test_strong_measurements_stay():
    iris = load_iris(as_frame=True).frame
    for rows in (iris, iris[:100], iris[50:]):
        assert roles(typed_out(rows)) == {"target": "label"}
    nearly = IS_YES ^ (np.arange(COUNT) % 25 == 0)
    sign = np.where((THREE == "late") | (np.arange(COUNT) < 8), "odd", RANDOM.choice(["a", "b"], COUNT))
    assert (
        roles(typed_out(people(x=nearly))) == roles(typed_out(people(x=sign).assign(label=THREE))) == {"label": "label"}
    )


def test_a_measurement_that_predicts_every_row_is_flagged_and_kept():
    table = typed_out(people(x=IS_YES * 100 + AMOUNTS))
    assert (table.column("x").role, table.notes[0].undo) == ("feature", {"role": "ignored"})


def scored():
    frame = people().rename(columns={"label": "prediction"})
    decision = np.where(AMOUNTS < 30, "review", "auto")
    return frame.assign(confidence=AMOUNTS / 50, decision=decision, reason=np.char.add("so ", decision))


def test_our_own_columns_are_ignored_and_the_answers_beside_them_are_the_label():
    frame = scored().assign(checked=np.where(AMOUNTS < 20, RANDOM.choice(["yes", "no"], COUNT), ""), desk=THREE)
    ours = dict.fromkeys(["prediction", "confidence", "decision", "reason"], "ignored")
    assert roles(typed_out(frame)) == {"checked": "label", **ours}
    assert typed_out(scored().drop(columns="reason")).label == "region"
    assert typed_out(frame).with_label("prediction").label == "prediction"


def test_the_users_own_decision_is_not_taken_for_ours():
    assert typed_out(scored().assign(decision=np.where(AMOUNTS < 30, "grant", "deny"), reason=0)).label == "decision"


@pytest.mark.parametrize("names", [("loan_status", "gender"), ("a", "b")])
def test_the_label_is_the_column_that_the_others_explain(names):
    frame = people(age=RANDOM.integers(18, 80, COUNT)).drop(columns=["label", "region"])
    frame.insert(0, names[0], np.where(IS_YES, "paid", "collection"))
    table = typed_out(frame.assign(**{names[1]: RANDOM.choice(["male", "female"], COUNT)}))
    assert (table.label, table.label_is_guess) == (names[0], True)
    assert [note.column for note in table.notes if note.kind == "label"] == [names[0]]
    assert not table.with_label(names[0]).label_is_guess


def test_only_a_name_without_a_rival_is_no_guess():
    assert not typed_out(people()).label_is_guess
    assert typed_out(people().rename(columns={"label": "result"})).label_is_guess
    assert typed_out(pd.DataFrame({"class": THREE, "fare": AMOUNTS, "survived": IS_YES})).label_is_guess
