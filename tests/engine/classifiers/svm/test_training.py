import os
import subprocess
import sys
import time
from functools import partial

import numpy as np
import pytest
from sklearn.svm import SVC

from surecut import SVMClassifier
from surecut.classifiers.svm import training as svm_training
from surecut.classifiers.svm.training import in_words, train
from surecut.runtime.errors import Cancelled, SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.worker import in_process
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


def test_errors_and_deaths_of_the_process_are_reported():
    with pytest.raises(ValueError, match="invalid literal"):
        in_process(partial(int, "x"), lambda: None)
    with pytest.raises(SurecutError, match="want of memory"):
        in_process(partial(os._exit, 9), lambda: None)
    assert in_process(partial(print, "noise", flush=True), lambda: None) is None


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    script = tmp_path / "plain.py"
    script.write_text(
        "import os\nfrom surecut.runtime.worker import in_process\nprint('top', flush=True)\n"
        "print(in_process(os.getpid, lambda: None) != os.getpid())\n"
    )
    assert subprocess.check_output([sys.executable, script], text=True, timeout=60).split() == ["top", "True"]


def test_the_process_ends_when_its_parent_is_killed(tmp_path):
    beats = tmp_path / "beats"
    work = f"import time\nfor _ in range(3000):\n    open({str(beats)!r}, 'ab', 0).write(b'.')\n    time.sleep(0.01)"
    script = (
        "from functools import partial\nfrom surecut.runtime.worker import in_process\n"
        f"in_process(partial(exec, {work!r}), lambda: None)"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as parent:
        while not beats.exists():
            assert parent.poll() is None
            time.sleep(0.02)
        parent.kill()
    size = -1
    while size != (size := beats.stat().st_size):
        time.sleep(0.5)
    assert size < 1000
