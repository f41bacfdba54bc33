"""Machines to test with, and a plain oracle for them."""

import itertools

import numpy as np
from scipy.sparse import csr_array

from surecut.search.svm.machine import Machine


def blobs(rows, columns, classes, seed=0, spread=1.0):
    random = np.random.default_rng(seed)
    labels = np.arange(rows) % classes
    return random.normal(size=(classes, columns))[labels] * 2 + spread * random.normal(size=(rows, columns)), labels


def random_machine(random, vectors, classes, gamma, sparse=False):
    """Not a trained one: nothing in the engine may rely on the weights being optimal."""
    counts = np.bincount(random.integers(classes, size=len(vectors)), minlength=classes)
    weights = random.normal(size=(classes - 1, len(vectors))) * (random.random((classes - 1, len(vectors))) < 0.7)
    offsets = random.normal(size=classes * (classes - 1) // 2) * random.choice([1e-6, 0.3])
    return Machine(csr_array(vectors) if sparse else vectors, counts, weights, offsets, gamma)


def oracle_pairs(machine, queries):
    vectors = machine.vectors.toarray() if machine.is_sparse else machine.vectors
    kernels = np.exp(-machine.gamma * ((queries[:, None] - vectors) ** 2).sum(axis=2))
    own = np.repeat(np.arange(len(machine.counts)), machine.counts)
    sums = [
        kernels[:, own == i] @ machine.weights[j - 1, own == i] + kernels[:, own == j] @ machine.weights[i, own == j]
        for i, j in itertools.combinations(range(len(machine.counts)), 2)
    ]
    return np.array(sums) + machine.offsets[:, None]


def oracle_labels(machine, queries):
    votes = np.zeros((len(queries), len(machine.counts)), int)
    pairs = itertools.combinations(range(len(machine.counts)), 2)
    for (i, j), margins in zip(pairs, oracle_pairs(machine, queries), strict=True):
        votes[np.arange(len(queries)), np.where(margins > 0, i, j)] += 1
    return votes.argmax(axis=1)
