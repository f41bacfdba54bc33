"""IDs, repeated subjects, and columns that give the label away."""

import json

import numpy as np
import pandas as pd
import pytest

from surecut.table.reading import read_pasted
from surecut_app.cli import main
from tests.engine.io.tables import notes, roles

COUNT = 600


def plain(**extra):
    """Rows that have nothing to do with each other."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(COUNT, 4)).round(3), columns=list("abcd"))
    frame["label"] = random.choice(["no", "yes"], COUNT)
    for name, make in extra.items():
        frame.insert(0, name, make(random, frame))
    return read_pasted(frame.to_csv(index=False))


def visits(name, spell, patients=200, each=5, shuffle=False):
    """Near-identical visits, and a random diagnosis for each patient."""
    random = np.random.default_rng(0)
    who = np.repeat(np.arange(patients), each)
    measured = random.normal(size=(patients, 5))[who] + random.normal(0, 0.05, (len(who), 5))
    frame = pd.DataFrame(measured.round(3), columns=list("abcde"))
    frame.insert(0, name, [spell(patient, row % each) for row, patient in enumerate(who)])
    frame["diagnosis"] = random.choice(["ill", "well"], patients)[who]
    return (frame.sample(frac=1, random_state=0) if shuffle else frame).to_csv(index=False)


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("n", lambda random, _: np.arange(COUNT)),
        ("ticket", lambda random, _: random.permutation(COUNT) + 5000),
        ("CustomerID", lambda random, _: random.integers(10**8, size=COUNT)),
        ("account_no", lambda random, _: random.integers(10**8, size=COUNT)),
        ("card", lambda random, _: [f"{n:018}" for n in random.integers(10**18, size=COUNT)]),
        ("token", lambda random, _: [random.bytes(8).hex() for _ in range(COUNT)]),
        ("email", lambda random, _: [f"p{n}@example.org" for n in range(COUNT)]),
    ],
)
def test_an_id_is_no_feature(name, make):
    assert roles(plain(**{name: make})) == {name: "id", "label": "label"}


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("salary", lambda random, _: random.integers(20_000, 900_000, COUNT)),
        ("amount paid", lambda random, _: random.integers(10**6, size=COUNT)),
        ("age", lambda random, _: random.integers(18, 90, COUNT)),
        ("patient_age", lambda random, _: random.integers(18, 90, COUNT)),
        ("region_id", lambda random, _: random.integers(8, size=COUNT)),
        ("zip code", lambda random, _: random.integers(10_000, 10_040, COUNT)),
        ("town", lambda random, _: [f"town {n}" for n in random.integers(60, size=COUNT)]),
        ("subject", lambda random, _: random.choice(["art", "law", "maths", "music", "french", "drama"], COUNT)),
        ("family", lambda random, _: random.integers(8, size=COUNT)),
        ("age group", lambda random, _: random.integers(20, size=COUNT)),
        ("telling", lambda random, frame: (frame["label"] == "yes") * 2.5 + random.normal(size=COUNT)),
        ("often blank", lambda random, _: np.where(random.random(COUNT) < 0.8, np.nan, 1.5)),
    ],
)
def test_a_measurement_stays_a_feature(name, make):
    table = plain(**{name: make})
    assert roles(table) == {"label": "label"} and not table.notes


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize(
    ("name", "spell", "patients", "each"),
    [
        ("patient", lambda patient, _: patient, 200, 5),
        ("patient", lambda patient, _: f"P{patient:03}", 200, 5),
        ("MRN", lambda patient, _: patient * 7919 % 100_003, 200, 5),
        ("who", lambda patient, _: f"Person {patient}", 200, 2),
        ("recording", lambda patient, visit: f"S{patient}_{visit}", 200, 5),
        ("subject", lambda patient, _: patient, 8, 100),
        ("ID", lambda patient, _: patient, 12, 50),
    ],
)
def test_repeated_subjects_group_the_splits(name, spell, patients, each, shuffle):
    table = read_pasted(visits(name, spell, patients, each, shuffle))
    assert roles(table) == {name: "group", "diagnosis": "label"}
    assert np.bincount(table.groups()).tolist() == [each] * patients
    assert table.notes[0].is_warning and "the splits are grouped" in table.notes[0]


def test_patients_with_a_random_diagnosis_score_a_half_unless_overruled(saved, capsys):
    def accuracy(*options):
        assert main(["evaluate", str(path), "--algorithm", "knn", "--set", "k=3", "--json", *options]) == 0
        return json.loads(capsys.readouterr().out)["accuracy"]

    path = saved(visits("patient", lambda patient, _: patient))
    assert 0.4 < accuracy() < 0.6
    assert accuracy("--no-group") > 0.9


def test_a_column_that_is_filled_in_for_one_class_is_left_out_until_asked_for():
    table = plain(refund=lambda random, frame: np.where(frame["label"] == "yes", random.random(COUNT), np.nan))
    assert table.column("refund").role == "ignored" and "'refund' gives the label away" in notes(table)
    assert "refund" in table.with_role("refund", "feature").features().names


def test_a_file_sorted_by_its_label_has_no_leak_but_its_row_numbers():
    text = "n,constant,x,label\n" + "".join(f"{n},1,{n % 7},{n // 50}\n" for n in range(100))
    assert roles(read_pasted(text)) == {"n": "id", "constant": "ignored", "label": "label"}
    assert "gives the label away" not in notes(read_pasted(text))
