"""A saved model holds only what it needs to answer."""

import zipfile

import numpy as np
import pandas as pd
import pytest

from surecut import SurecutError, load_model
from surecut.classifiers.auto import tuning
from surecut.runtime.jobs import Job
from surecut.storage.container import read_container
from tests.engine.api.loans import fitted, loans, on_loans
from tests.engine.model.formats import FOLDER


def saved_bytes(path):
    with zipfile.ZipFile(path) as archive:
        return b"".join(archive.read(name) for name in archive.namelist())


def longest_array(part):
    if isinstance(part, np.ndarray):
        return max(part.shape, default=0)
    inner = part.values() if isinstance(part, dict) else part if isinstance(part, list) else ()
    return max(map(longest_array, inner), default=0)


@pytest.mark.parametrize("algorithm", ["knn", "svm", "boosted"])
def test_by_default_no_id_is_saved_and_the_answers_are_the_same(algorithm, tmp_path):
    model, new = on_loans(algorithm)[1], loans(200, seed=1)
    model.save(path := tmp_path / "m")
    assert b"secret-" not in saved_bytes(path)
    pd.testing.assert_frame_equal(load_model(path).score(new, reasons=2), model.score(new, reasons=2))
    with pytest.raises(SurecutError, match="Boosted" if algorithm == "boosted" else "--keep-evidence"):
        load_model(path).score(new, neighbours=2)


def test_rows_that_do_not_vote_are_not_saved(tmp_path, monkeypatch):
    monkeypatch.setattr(
        tuning, "best_blend", lambda alone, *_: next(each for each in alone if "linear" in each.weights)
    )
    frame = loans(700)
    model = fitted(frame, "auto")[1]
    model.save(tmp_path / "plain")
    model.save(tmp_path / "full", keep_evidence=True)
    assert "no training rows" in model.privacy_note and "IDs from 'id'" in model.as_saved(True).privacy_note
    plain, full = (longest_array(read_container(tmp_path / name, "model", Job())) for name in ("plain", "full"))
    assert plain < model.pipeline.training_rows / 2 and full >= model.pipeline.training_rows
    assert b"secret-" not in saved_bytes(tmp_path / "plain")


def test_evidence_that_was_asked_for_stays_until_it_is_declined(tmp_path):
    on_loans("knn")[1].save(tmp_path / "a", keep_evidence=True)
    load_model(tmp_path / "a").save(tmp_path / "b")
    assert load_model(tmp_path / "b").score(loans(1, seed=1), neighbours=1).neighbours[0].startswith("secret-0-")
    load_model(tmp_path / "b").save(tmp_path / "c", keep_evidence=False)
    assert b"secret-" in saved_bytes(tmp_path / "b") and b"secret-" not in saved_bytes(tmp_path / "c")


def test_an_older_model_still_names_its_neighbours():
    new = pd.read_csv(FOLDER / "1" / "new.csv")
    assert load_model(FOLDER / "1" / "auto.surecut-model").score(new, neighbours=2).neighbours.str.contains("0-0").all()
