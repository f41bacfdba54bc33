"""A fitted classifier with what it takes to make it again, as models and projects both save it."""

from surecut.classifiers.base import Classifier, Settings
from surecut.classifiers.catalog import ALGORITHMS, find_algorithm
from surecut.io import limits
from surecut.runtime.errors import SurecutError
from surecut.runtime.state import Damaged, State, checked
from surecut.table.schema import Schema


def predicted_classes(
    algorithm: str, settings: Settings, classes: tuple[str, ...]
) -> tuple[tuple[str, ...], list[int]]:
    """The classes that the algorithm predicts among, and the place there of each of the table's."""
    relabel = find_algorithm(algorithm).relabel
    return relabel(settings, classes) if relabel else (classes, list(range(len(classes))))


def classifier_state(classifier: Classifier, training_rows: int) -> State:
    return {"settings": classifier.settings, "seed": classifier.seed, "rows": training_rows, "fit": classifier.state()}


def restore_classifier(state: State, algorithm: str, schema: Schema) -> tuple[Classifier, tuple[str, ...], int]:
    """The classifier, its classes, and how many rows it learned from."""
    if algorithm not in ALGORITHMS:
        raise SurecutError(f"its algorithm '{algorithm[:40]}' is not one that this version of Surecut has")
    entry, rows, seed = ALGORITHMS[algorithm], checked(state, "rows", int), checked(state, "seed", int)
    if not 0 < rows <= limits.ROWS or not 2 <= len(schema.classes) <= limits.CLASSES or seed < 0:
        raise Damaged("classifier")
    if schema.sparse and not entry.takes_sparse:
        raise Damaged("schema")
    classifier = entry.create(checked(state, "settings", dict), seed)
    classes = predicted_classes(algorithm, classifier.settings, schema.classes)[0]
    classifier.restore(checked(state, "fit", dict), schema.levels, classes, rows)
    return classifier, classes, rows
