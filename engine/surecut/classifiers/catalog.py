"""Every algorithm by name. Light to import: no NumPy, Numba or scikit-learn."""

from surecut.classifiers.algorithm import Algorithm
from surecut.classifiers.auto import entry as auto
from surecut.classifiers.boosted import entry as boosted
from surecut.classifiers.davi import entry as davi
from surecut.classifiers.knn import entry as knn
from surecut.classifiers.svm import entry as svm
from surecut.runtime.errors import SurecutError

ALGORITHMS = {entry.name: entry for family in (auto, boosted, knn, svm, davi) for entry in family.ENTRIES}
DEFAULT_ALGORITHM = next(iter(ALGORITHMS))


def find_algorithm(name: str) -> Algorithm:
    if name not in ALGORITHMS:
        raise SurecutError(f"There is no algorithm '{name}'. Choose from {', '.join(ALGORITHMS)}.")
    return ALGORITHMS[name]
