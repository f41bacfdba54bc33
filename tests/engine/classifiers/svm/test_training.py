import subprocess

import numpy as np
import pytest
from sklearn.svm import SVC

from surecut import SVMClassifier
from surecut.classifiers.svm import training as svm_training
from surecut.classifiers.svm.training import in_words, train
from surecut.runtime.errors import Cancelled
from surecut.runtime.jobs import Job
from tests.engine.classifiers.svm.machines import blobs


@pytest.fixture
def children(monkeypatch):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[-1])
    return started


def test_a_small_fit_starts_no_process(children):
    assert len(train(*blobs(500, 4, 3), {}, Job(), pytest.fail).classes_) == 3
    assert not children


@pytest.mark.filterwarnings("error")
def test_a_small_fit_that_drags_on_moves_to_a_process_and_gives_the_same_machine(children, monkeypatch):
    monkeypatch.setattr(svm_training, "STEP_SECONDS", 1e-4)
    rows, labels = blobs(500, 4, 2, spread=5)
    fitted = train(rows, labels, {"C": 10}, Job(), pytest.fail)
    np.testing.assert_array_equal(fitted.dual_coef_, SVC(C=10).fit(rows, labels).dual_coef_)
    assert [child.poll() is not None for child in children] == [True]


def test_a_long_fit_warns_first_and_cancel_kills_it(children, monkeypatch):
    monkeypatch.setattr(svm_training, "QUICK_SECONDS", 0.2)
    random, warnings, statuses = np.random.default_rng(0), [], []

    def listen(status, fraction):
        statuses.append(status)
        if children:
            job.cancel()

    def warn(message):
        assert not children
        warnings.append(message)

    job = Job(listen)
    with pytest.raises(Cancelled):
        train(random.normal(size=(300_000, 4)), random.integers(2, size=300_000), {}, job, warn)
    assert warnings[0].startswith(statuses[-1])
    assert statuses[-1].startswith("Training the SVM on 300,000 rows will take roughly")
    assert [child.poll() is not None for child in children] == [True]


def test_the_estimator_warns_in_pythons_way(monkeypatch):
    for limit in "QUICK_SECONDS", "ESTIMATE_ABOVE_SECONDS", "WARN_ABOVE_SECONDS":
        monkeypatch.setattr(svm_training, limit, 1e-3 * (limit == "QUICK_SECONDS"))
    monkeypatch.setattr(svm_training, "in_process", lambda function, waiting: function())
    with pytest.warns(UserWarning, match="will take") as caught:
        SVMClassifier().fit(*blobs(600, 3, 2))
    assert caught[0].filename == __file__


def test_times_in_words():
    assert [in_words(s) for s in (5, 70, 200, 9000)] == [
        "under a minute",
        "roughly a minute",
        "roughly 3 minutes",
        "roughly 2 hours",
    ]
