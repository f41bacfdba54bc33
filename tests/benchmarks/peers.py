"""The exact k-NN libraries that we measure against, each used the quickest way that we know."""

import logging
import time

import faiss
import numpy as np
from pykdtree.kdtree import KDTree
from sklearn.neighbors import KNeighborsClassifier
from sklearnex.neighbors import KNeighborsClassifier as IntelClassifier

from surecut.runtime.threads import thread_count
from tests.benchmarks.common import best_seconds

logging.getLogger("sklearnex").setLevel(logging.ERROR)
PROBED_SHARE = 32
HOPELESS = 2  # times the best so far


def peer_jobs(train, labels, test, k):
    """Each job takes a number of queries.

    FAISS and pykdtree only find the neighbours; they are not charged for a vote, nor FAISS for making float32.
    """
    train32, test32 = train.astype(np.float32), test.astype(np.float32)

    def classify(classifier):
        return lambda count: classifier.fit(train, labels).predict(test[:count])

    jobs = {
        "FAISS": lambda count: faiss.knn(test32[:count], train32, k),
        "intelex": classify(IntelClassifier(k, algorithm="brute")),
        "scikit-learn": classify(KNeighborsClassifier(k, n_jobs=thread_count())),
    }
    if train.shape[1] < 128:  # pykdtree's own limit
        jobs["pykdtree"] = lambda count: KDTree(train).query(test[:count], k)
    if train.shape[1] < 16:
        trees = {"intelex k-d tree": classify(IntelClassifier(k, algorithm="kd_tree")), "pykdtree": jobs["pykdtree"]}
        jobs = trees | jobs
    return jobs


def _estimate(job, queries):
    """From a run on a few queries and one on twice as many."""
    few, seconds = max(64, min(queries // PROBED_SHARE, 256)), []
    for count in (few, 2 * few):
        start = time.perf_counter()
        job(count)
        seconds.append(time.perf_counter() - start)
    return seconds[0] + (seconds[1] - seconds[0]) * (queries / few - 1)


def fastest_peer(train, labels, test, k):
    """Its name and its time. Where a job takes seconds, peers that a probe shows to be far behind are not run out."""
    best, name = np.inf, ""
    for peer, job in peer_jobs(train, labels, test, k).items():
        large = len(test) > 512 and len(train) * len(test) > 2e8
        if large and name and _estimate(job, len(test)) > HOPELESS * best:
            continue
        best, name = min((best, name), (best_seconds(lambda job=job: job(len(test)), budget=0.8), peer))
    return name, best
