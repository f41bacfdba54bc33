"""Files of every format version open, and damaged ones are refused or do no harm."""

import copy
import math
import os
import random
import shutil

import numpy as np
import pandas as pd
import pytest

from surecut import load_model
from surecut.api.model import Model
from surecut.api.scoring import score_file
from surecut.model.explain import Explainer
from surecut.presentation.promise_words import statement
from surecut.presentation.run_words import peak_table, summary_text, work_text
from surecut.project.project import load_project
from surecut.promise.goal import Goal
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.storage.container import FORMAT, read_container, write_container
from tests.engine.model.formats import FOLDER
from tests.engine.model.tables import read_rows, word_counts
from tests.shared_data import shared_file

VERSIONS = [FOLDER / str(version) for version in range(1, FORMAT + 1)]
MODELS = sorted(FOLDER.glob("*/*.surecut-model"))
DAMAGES = int(os.environ.get("SURECUT_DAMAGES", 25))  # for each file; raise it for a long search


def title(path):
    return f"{path.parent.name}/{path.stem}"


def new_rows(path):
    if path.stem == "sparse":
        return word_counts(8, seed=1)[0]
    return pd.read_csv(path.with_name("new-text.csv" if path.stem.startswith("text") else "new.csv"))


@pytest.mark.parametrize("path", MODELS, ids=title)
def test_a_saved_model_still_gives_its_answers(path):
    expected = pd.read_csv(path.with_name("expected.csv"), index_col="model", dtype={"prediction": str}).loc[path.stem]
    scored = load_model(path).score(new_rows(path))
    assert list(scored.prediction.fillna("")) == list(expected.prediction.fillna(""))
    assert list(scored.decision) == list(expected.decision)
    assert list(scored.confidence) == pytest.approx(list(expected.confidence), rel=1e-5)


@pytest.mark.parametrize("folder", VERSIONS, ids=title)
def test_a_saved_project_still_opens(folder):
    project = load_project(folder / "accounts.surecut")
    assert [run.result.spec.algorithm for run in project.runs] == ["knn", "sort-modal"]
    assert (project.view, project.table.column("secret").role) == ({"threshold": 0.75}, "ignored")
    assert (
        project.runs[0].result.promise().policy.thresholds == load_model(folder / "knn.surecut-model").policy.thresholds
    )


def test_the_shared_project_of_format_1_opens_whole():
    folder = shared_file("../cases/stored-format-1")
    expected, new = pd.read_csv(folder / "expected.csv", index_col="model"), pd.read_csv(folder / "new.csv")
    project = load_project(folder / "tickets.surecut")
    assert [run.result.spec.algorithm for run in project.runs] == ["auto", "knn"]
    for run in project.runs:
        name = run.result.spec.algorithm
        assert "fitted again" not in Explainer(run.table, run.result).explain(run.result.tested.rows[0], Job()).note
        for model in (load_model(folder / f"{name}.surecut-model"), Model.from_run(run.table, run.result)):
            scored = model.score_with_summary(new)[0]
            assert list(scored.prediction) == list(expected.loc[name].prediction)
            assert list(scored.decision) == list(expected.loc[name].decision)
            assert list(scored.confidence) == pytest.approx(list(expected.loc[name].confidence), rel=1e-5)


def places(part):
    for key, value in part.items() if isinstance(part, dict) else list(enumerate(part))[:3]:
        yield part, key
        if isinstance(value, dict | list):
            yield from places(value)


def damaged(state, rng):
    """A copy with one part removed, of another type, or of the same type and a wrong size or value."""
    state = copy.deepcopy(state)
    holder, key = rng.choice(list(places(state)))
    value, choices = holder[key], [None, "x", -1, 0, 1, 2**40, 1e300, math.nan, [], {}, np.zeros(3)]
    if isinstance(value, np.ndarray) and value.size and rng.random() < 0.9:
        choices = [value.ravel()[1:], value[None], value.astype(np.float32), np.zeros_like(value)]
        choices += [value[:-1], value[:0], value[::-1], np.concatenate([value, value])] if value.ndim else []
        for cell in (math.nan, -math.inf, 1e308, -1, 0) if value.dtype.kind == "f" else (-2, -1, 0, 1, 200, 2**31 - 1):
            choices.append(changed := value.copy())
            changed.flat[rng.randrange(value.size)] = np.array(cell).astype(value.dtype)
    elif isinstance(value, list):
        choices += [value[1:], value * 2] * 3
    holder[key] = rng.choice(choices)
    if rng.random() < 0.1:
        del holder[key]
    return state, f"{key} = {holder[key] if isinstance(holder, dict) and key in holder else '?'!r}"


def survives_damage(source, kind, use, path, times):
    state, rng, refused = read_container(source, kind, Job()), random.Random(source.name), 0
    for _ in range(times):
        changed, what = damaged(state, rng)
        write_container(path, kind, changed, Job())
        try:
            use(path)
        except SurecutError:
            refused += 1
        except Exception as error:
            raise AssertionError(what) from error
    return refused > times / 3


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("source", MODELS, ids=title)
def test_a_damaged_model_is_refused_or_harmless(source, tmp_path):
    rows = new_rows(source)

    def use(path):
        model = load_model(path)
        assert len(model.score_with_summary(rows, 2 * model.pipeline.names_neighbours)[0]) == 8 and model.description

    assert survives_damage(source, "model", use, tmp_path / source.name, DAMAGES)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_damaged_project_is_refused_or_harmless(tmp_path):
    def use(path):
        for run in load_project(path).runs:
            result = run.result
            assert summary_text(result) and work_text(result) and peak_table(result) and result.aurc is not None
            assert statement(result, result.promise(Goal(0.8))).headline and result.hand_set(0.5).tally.by_class()
            assert Explainer(run.table, result).explain(result.tested.rows[0], Job()).id
            Model.from_run(run.table, result)

    shutil.copy(VERSIONS[-1] / "accounts.csv", tmp_path)
    assert survives_damage(VERSIONS[-1] / "accounts.surecut", "project", use, tmp_path / "p.surecut", 2 * DAMAGES)


def test_a_libsvm_model_gives_the_labels_of_libsvm(tmp_path):
    model = load_model(shared_file("files/heart_scale.model"))
    summary = score_file(model, shared_file("files/heart_scale"), tmp_path / "out.csv")
    expected = shared_file("files/heart_scale_out").read_text().split()
    assert [row["prediction"] for row in read_rows(tmp_path / "out.csv")] == expected
    assert summary.accuracy == pytest.approx(234 / 270)


def test_a_libsvm_model_counts_features_that_it_never_saw(tmp_path):
    header = "svm_type c_svc\nkernel_type rbf\ngamma 1\nnr_class 2\ntotal_sv 2\nrho 0.5\nlabel 7 3\nnr_sv 1 1\nSV\n"
    (tmp_path / "m.model").write_text(header + "1 1:1 \n-1 1:-1 \n")
    (tmp_path / "new.svm").write_text("7 1:1\n3 1:1 5:2\n")  # margins: 1 - e^-4 - 0.5, and e^-4 - e^-8 - 0.5
    score_file(load_model(tmp_path / "m.model"), tmp_path / "new.svm", tmp_path / "out.csv")
    assert [row["prediction"] for row in read_rows(tmp_path / "out.csv")] == ["7", "3"]
