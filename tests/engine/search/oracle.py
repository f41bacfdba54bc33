"""The definition of exact, as a plain scan with exact fractions for the votes."""

from fractions import Fraction

import numpy as np


def squared_distances(train, query):
    total = np.zeros(len(train))
    for column in range(train.shape[1]):
        total += (train[:, column] - query[column]) ** 2
    return total


def uniform_votes(squared, labels, classes, k):
    kth = np.sort(squared)[k - 1]
    nearer, level = (np.bincount(labels[chosen], minlength=classes) for chosen in (squared < kth, squared == kth))
    left = Fraction(k - int(nearer.sum()), int(level.sum()))
    return [int(whole) + int(part) * left for whole, part in zip(nearer, level, strict=True)]


def weighted_votes(squared, labels, classes, k):
    kth = np.sort(squared)[k - 1]
    share = (squared < kth) + (squared == kth) * (k - np.sum(squared < kth)) / np.sum(squared == kth)
    weights = squared == 0 if squared.min() == 0 else np.sqrt(squared.min()) / np.sqrt(squared)
    return list(np.bincount(labels, share * weights, classes))


def scan_votes(train, labels, classes, queries, k, weighted=False):
    """Each query's winner and its shares of the vote."""
    k, sizes = min(k, len(train)), np.bincount(labels, minlength=classes)
    winners, shares = [], []
    for query in queries:
        squared = squared_distances(train, query)
        votes = (weighted_votes if weighted else uniform_votes)(squared, labels, classes, k)
        least = max(votes) * (1 - 1e-13) if weighted else max(votes)
        tied = [label for label in range(classes) if votes[label] >= least]
        winners.append(min(tied, key=lambda label: (squared[labels == label].min(), -sizes[label], label)))
        shares.append([float(vote / sum(votes)) for vote in votes])
    return np.array(winners), np.array(shares)
