"""The exact k-NN libraries that we measure against, each used the quickest way that we know."""

import logging

import faiss
import numpy as np
from pykdtree.kdtree import KDTree
from sklearn.neighbors import KNeighborsClassifier
from sklearnex.neighbors import KNeighborsClassifier as IntelClassifier

from surecut.kernels.pool import thread_count

logging.getLogger("sklearnex").setLevel(logging.ERROR)


def peer_jobs(train, labels, test, k):
    """FAISS and pykdtree only find the neighbours; they are not charged for a vote, nor FAISS for making float32."""
    train32, test32 = train.astype(np.float32), test.astype(np.float32)

    def classify(classifier):
        return lambda: classifier.fit(train, labels).predict(test)

    jobs = {
        "intelex": classify(IntelClassifier(k, algorithm="brute")),
        "FAISS": lambda: faiss.knn(test32, train32, k),
        "scikit-learn": classify(KNeighborsClassifier(k, n_jobs=thread_count())),
    }
    if train.shape[1] < 128:  # pykdtree's own limit
        jobs["pykdtree"] = lambda: KDTree(train).query(test, k)
    if train.shape[1] < 16:
        jobs["intelex k-d tree"] = classify(IntelClassifier(k, algorithm="kd_tree"))
    return jobs
