import numpy as np
import pytest
from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

from surecut import KNNClassifier, SVMClassifier
from surecut.classifiers.caller_threads import within_callers_limit
from surecut.runtime import threads


@pytest.mark.parametrize("estimator", [KNNClassifier, SVMClassifier])
@pytest.mark.parametrize("limit", [1, 2])
def test_helpers_are_asked_for_only_within_threadpoolctls_limit(estimator, limit, monkeypatch):
    asked, pool = [], threads._pool
    monkeypatch.setenv("SURECUT_THREADS", "2")
    monkeypatch.setattr(threads, "_pool", lambda *key: asked.append(key) or pool(*key))
    rows = np.random.default_rng(0).normal(size=(20_000, 4))
    with threadpool_limits(limit):
        estimator().fit(rows[:500], rows[:500, 0] > 0).predict(rows)
    assert bool(asked) == (limit > 1)


def test_joblibs_workers_keep_to_their_share():
    def count():
        return within_callers_limit(threads.thread_count)()

    with parallel_config("loky", inner_max_num_threads=1):
        assert Parallel(2)(delayed(count)() for _ in range(2)) == [1, 1]
