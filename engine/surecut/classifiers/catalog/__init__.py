"""Every algorithm by name. Light to import: no NumPy, Numba or scikit-learn."""

from surecut.classifiers.catalog import auto, davi, knn, svm
from surecut.classifiers.catalog.entry import Algorithm
from surecut.errors import SurecutError

ALGORITHMS = {entry.name: entry for family in (auto, knn, svm, davi) for entry in family.ENTRIES}
DEFAULT_ALGORITHM = next(iter(ALGORITHMS))


def find_algorithm(name: str) -> Algorithm:
    if name not in ALGORITHMS:
        raise SurecutError(f"There is no algorithm '{name}'. Choose from {', '.join(ALGORITHMS)}.")
    return ALGORITHMS[name]
