"""Davi's rules as a fluent user of NumPy and the fastest tree libraries would write them."""

import numpy as np
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree
from sklearn.neighbors import NearestNeighbors
from sklearnex.neighbors import NearestNeighbors as IntelNeighbors


def _as_bytes(rows):
    """Rows as strings that sort as they do: searchsorted is several times faster on these than on records."""
    bits = np.ascontiguousarray(rows + 0.0).view(np.int64)
    return (bits ^ (bits >> 63 | np.int64(-(2**63)))).astype(">i8").view(f"S{8 * rows.shape[1]}").ravel()


def _line(rows, labels, queries):
    """Where each block of equal rows starts, running label counts, and the blocks before and after each query."""
    ranking = np.argsort(-np.ptp(rows, axis=0) / np.abs(rows.mean(axis=0)), kind="stable")
    order = np.lexsort(rows.T[ranking[::-1]])
    keys, asked = _as_bytes(rows[order][:, ranking]), _as_bytes(queries[:, ranking])
    edges = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1], True])
    running = np.zeros((len(rows) + 1, labels.max() + 1), np.int64)
    np.cumsum(labels[order, np.newaxis] == np.arange(labels.max() + 1), axis=0, out=running[1:])
    heads = keys[edges[:-1]]
    first = np.searchsorted(heads, asked)
    return edges, running[edges], first, first + (heads[np.minimum(first, len(heads) - 1)] == asked)


def sort_supervised(rows, labels, queries):
    edges, running, first, stop = _line(rows, labels, queries)
    counts = np.diff(running, axis=0)
    pure = np.where(counts.max(axis=1) == np.diff(edges), counts.argmax(axis=1), -1)
    run = np.cumsum(np.r_[0, pure[1:] != pure[:-1]])
    left, right = np.maximum(stop - 1, 0), np.minimum(first, len(pure) - 1)
    return np.where(run[left] == run[right], pure[left], -1), np.bincount(run, np.diff(edges))[run[left]]


def sort_modal(rows, labels, queries, width):
    edges, running, first, stop = _line(rows, labels, queries)
    centre = (edges[first] + edges[stop]) / 2
    first = np.maximum(np.searchsorted(edges, centre - width, side="right") - 1, 0)
    counts = running[np.minimum(np.searchsorted(edges, centre + width), len(edges) - 1)] - running[first]
    alone = (counts == counts.max(axis=1, keepdims=True)).sum(axis=1) == 1
    return np.where(alone, counts.argmax(axis=1), -1), counts.sum(axis=1)


def _intelex(algorithm):
    def nearest(rows, queries):
        distances, found = IntelNeighbors(n_neighbors=1, algorithm=algorithm).fit(rows).kneighbors(queries)
        return distances[:, 0], found[:, 0]

    return nearest


NEAREST = {
    "pykdtree": lambda rows, queries: KDTree(rows).query(queries),
    "intelex brute": _intelex("brute"),
    "intelex k-d tree": _intelex("kd_tree"),
}


def delta_supervised(nearest, rows, labels, queries):
    """Labels only, and deltas only where needed. Neither library can count the rows in a cluster."""
    distances, found = nearest(rows, queries)
    needed, deltas = np.unique(found), np.empty(len(rows))
    for label in np.unique(labels[needed]):
        mine = needed[labels[needed] == label]
        deltas[mine] = nearest(rows[labels != label], rows[mine])[0]
    return np.where(distances < deltas[found], labels[found], -1)


def _flattened(balls):
    return np.repeat(np.arange(len(balls)), [len(ball) for ball in balls]), np.concatenate(balls).astype(int)


def _pykdtree_balls(rows, queries, radius, largest):
    found = KDTree(rows).query(queries, k=largest, distance_upper_bound=radius)[1].reshape(len(queries), -1)
    inside = found < len(rows)
    return np.nonzero(inside)[0], found[inside]


# intelex leaves radius searches to scikit-learn. pykdtree has none, so it is told the size of the largest ball.
BALLS = {
    "pykdtree": _pykdtree_balls,
    "scikit-learn": lambda rows, queries, radius, _: _flattened(
        NearestNeighbors(n_jobs=-1).fit(rows).radius_neighbors(queries, radius, return_distance=False)
    ),
    "SciPy": lambda rows, queries, radius, _: _flattened(
        cKDTree(rows, balanced_tree=False).query_ball_point(queries, radius, workers=-1, return_sorted=False)
    ),
}


def delta_modal(balls, rows, labels, queries, radius, largest):
    """It is given the radius, which Surecut has to choose."""
    owners, found = balls(rows, queries, radius, largest)
    classes = labels.max() + 1
    counts = np.bincount(owners * classes + labels[found], minlength=len(queries) * classes).reshape(-1, classes)
    return np.where(counts.any(axis=1), counts.argmax(axis=1), -1)
