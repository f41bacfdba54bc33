"""Each rule written out plainly. An answer is (label, the rows of the cluster), or None for a rejection."""

import math
from collections import Counter
from itertools import groupby, pairwise

import numpy as np
import pytest

from surecut.classifiers.base import REJECTED
from surecut.runtime.jobs import Job


def entropy(labels):
    return -sum(count / len(labels) * math.log2(count / len(labels)) for count in Counter(labels).values())


def assert_agrees(classifier, queries, labels, answers):
    predictions = classifier.predict(queries, Job())
    evidence = classifier.explain(queries, Job())
    bits = math.log2(max(2, len(set(labels))))
    for i, answer in enumerate(answers):
        found = {name: values[i] for name, values in predictions.confidences.items()}
        if answer is None:
            assert predictions.labels[i] == REJECTED
            assert set(found.values()) == {0}
            assert evidence[i].note.startswith("Rejected")
            continue
        label, members = answer
        inside = labels[members].tolist()
        information = math.log1p(len(inside) * (bits - entropy(inside))) / math.log1p(len(labels) * bits)
        expected = {"size": len(inside), "share": inside.count(label) / len(inside), "information": information}
        assert predictions.labels[i] == label
        assert found == pytest.approx(expected, abs=1e-8)
        assert sorted(evidence[i].rows) == sorted(members)


class SortOracle:
    def __init__(self, rows, labels):
        gaps = [math.fsum(np.diff(np.sort(column))) for column in rows.T]
        self.ranking = sorted(range(rows.shape[1]), key=lambda j: -float(f"{gaps[j]:.6e}"))
        self.labels = labels
        self.keys = [tuple(row[self.ranking]) for row in rows]
        order = sorted(range(len(rows)), key=self.keys.__getitem__)
        self.blocks = [list(block) for _, block in groupby(order, self.keys.__getitem__)]

    def around(self, query):
        """The blocks before the query, nearest first; its equals; the blocks after it."""
        key = tuple(query[self.ranking])
        before = [block for block in reversed(self.blocks) if self.keys[block[0]] < key]
        after = [block for block in self.blocks if self.keys[block[0]] > key]
        return before, [i for i, other in enumerate(self.keys) if other == key], after

    def supervised(self, query):
        before, equal, after = self.around(query)
        found = set(self.labels[equal or [i for block in before[:1] + after[:1] for i in block]])
        if len(found) > 1:
            return None
        members = list(equal)
        for side in before, after:
            for block in side:
                if set(self.labels[block]) != found:
                    break
                members += block
        return found.pop(), members

    def window(self, query, width):
        before, equal, after = self.around(query)
        members = list(equal)
        for side in before, after:
            taken = len(equal) / 2
            for block in side:
                if taken < width:
                    members += block
                    taken += len(block)
        return members

    def modal(self, query, width):
        members = self.window(query, width)
        (label, count), *others = Counter(self.labels[members]).most_common()
        return None if others and others[0][1] == count else (label, members)


def squared_distances(queries, rows):
    total = np.zeros((len(queries), len(rows)))
    for j in range(rows.shape[1]):
        total += np.square(queries[:, j, np.newaxis] - rows[:, j])
    return total


def delta_supervised(rows, labels, queries):
    """Every delta comes from the full matrix of distances."""
    between = squared_distances(rows, rows)
    deltas = np.where(labels[:, np.newaxis] != labels, between, np.inf).min(axis=1)
    clusters = [np.flatnonzero(distances < delta) for distances, delta in zip(between, deltas, strict=True)]
    for distances in squared_distances(queries, rows):
        nearest = np.flatnonzero(distances == distances.min())
        row = max(nearest, key=lambda i: (deltas[i], len(clusters[i]), tuple(rows[i])))
        answered = len(set(labels[nearest])) == 1 and distances[row] < deltas[row]
        yield (labels[row], clusters[row]) if answered else None


def ball_votes(rows, tags, queries, radius):
    """For each query, the winning tag and the ball; None if the ball is empty."""
    sizes = Counter(tags)
    for distances in squared_distances(queries, rows):
        ball = np.flatnonzero(distances <= radius * radius)
        votes = Counter(tags[ball])
        merits = [(-votes[tags[i]], distances[i], -sizes[tags[i]], tags[i]) for i in ball]
        yield (min(merits)[-1], ball) if merits else None


def in_canonical_order(rows, labels):
    return sorted(range(len(rows)), key=lambda i: (*rows[i], labels[i]))


def sub_classes(rows, labels, radius, seed=0):
    """The seed and the rows of each, largest first."""
    order, between = in_canonical_order(rows, labels), squared_distances(rows, rows)
    free, found = set(order), []
    for turn in np.random.default_rng(seed).permutation(len(rows)):
        if (row := order[turn]) in free:
            found.append((row, [i for i in free if between[row, i] <= radius * radius]))
            free -= set(found[-1][1])
    return sorted(found, key=lambda pair: -len(pair[1]))


def label_based(rows, labels, queries, radius):
    found, tags = sub_classes(rows, labels, radius), np.empty(len(rows), int)
    for tag, (_, members) in enumerate(found):
        tags[members] = tag
    for vote in ball_votes(rows, tags, queries, radius):
        yield vote and (labels[found[vote[0]][0]], found[vote[0]][1])


def growth_by_step(rows, step):
    """For a table small enough that every row is tried: each step's growth, or 0 where most rows are still alone."""
    between = squared_distances(rows, rows)
    sizes = [(between <= (i * step) * (i * step)).sum(axis=1) for i in range(26)]
    growth = [np.mean(np.log(after / before)) * (np.mean(after > 1) >= 0.5) for before, after in pairwise(sizes)]
    return np.round(growth, 8)
