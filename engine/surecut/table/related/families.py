"""Sets of rows, as a number for each row, and how links merge them without chaining into a giant."""

from typing import NamedTuple

import numpy as np

# A family may grow to this share of the rows, or to this many times the largest that is known to be real.
_LARGEST_SHARE, _LARGEST_GROWTH = 0.01, 3


class Links(NamedTuple):
    first: np.ndarray
    second: np.ndarray
    strength: np.ndarray

    def take(self, which: np.ndarray) -> "Links":
        return Links(self.first[which], self.second[which], self.strength[which])


def numbered(keys: np.ndarray) -> np.ndarray:
    """Equal keys get one number, from 0."""
    return np.unique(keys, return_inverse=True)[1].astype(np.int32)


def parted(families: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """With each of these rows on its own."""
    if not len(rows):
        return families
    keys = families.copy()
    keys[rows] = len(families) + np.arange(len(rows))
    return numbered(keys)


def family_sizes(families: np.ndarray) -> np.ndarray:
    """For each row."""
    return np.bincount(families)[families]


def has_relatives(families: np.ndarray) -> bool:
    return bool(families.max() + 1 < len(families))


def are_the_classes(families: np.ndarray, labels: np.ndarray) -> bool:
    """Whether most rows lie in a family that is most of their class. Kept whole, such families could not be learned."""
    known = (families >= 0) & (labels >= 0)
    families, labels = families[known], labels[known]
    cells = numbered(families.astype(np.int64) << 32 | labels)
    return bool(2 * np.sum(2 * family_sizes(cells) > family_sizes(labels)) > len(labels))


def representatives(families: np.ndarray) -> np.ndarray:
    """The first row of each family."""
    firsts = np.full(int(families.max()) + 1, len(families))
    np.minimum.at(firsts, families, np.arange(len(families)))
    return firsts


def size_limit(rows: int, largest_known: int) -> float:
    return max(_LARGEST_SHARE * rows, _LARGEST_GROWTH * largest_known)


def merged(families: np.ndarray, links: Links, limit: float) -> np.ndarray:
    """The families after linking. One that would outgrow the limit loses its weaker links until it falls apart."""
    links = links.take(families[links.first] != families[links.second])
    sizes = np.bincount(families)
    while len(links.first):
        component = _components(len(sizes), families[links.first], families[links.second])
        in_giant = (np.bincount(component, sizes) > limit)[component[families[links.first]]]
        if not in_giant.any():
            return component[families]
        links = links.take(~in_giant | (links.strength > np.median(np.unique(links.strength[in_giant]))))
    return families


def united(families: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Both kinds of family in one. Where they would chain, the largest of the others give way first."""
    links = Links(np.arange(len(others)), representatives(others)[others], -family_sizes(others))
    return merged(families, links, size_limit(len(families), np.bincount(families).max()))


def _components(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return connected_components(graph, directed=False)[1]
