"""The catalog entry of exact k-nearest-neighbour voting."""

from typing import Any

from surecut.classifiers.algorithm import Algorithm, Confidence, Parameter, scaling_parameter
from surecut.runtime.errors import SurecutError

METHODS = ("auto", "scan", "kns1", "kns2", "kns3")
MOST_NEIGHBOURS = 1_000_000


def one_against_rest(settings: dict[str, Any], classes: tuple[str, ...]) -> tuple[tuple[str, ...], list[int]]:
    positive = settings["positive"]
    if positive and positive not in classes:
        raise SurecutError(f"There is no class '{positive}'. The classes are {', '.join(classes[:30])}.")
    if not positive or len(classes) == 2:
        return classes, list(range(len(classes)))
    return (f"not {positive}", positive), [int(name == positive) for name in classes]


K = Parameter("k", "Neighbours", "How many of the nearest training rows vote.", "integer", 9, (), 1, MOST_NEIGHBOURS)
WEIGHTS = Parameter(
    "weights",
    "Votes",
    "distance: nearer rows count for more, which gives smoother curves. uniform: every neighbour counts the same, "
    "which lets kns2 and kns3 save the most time.",
    "choice",
    "distance",
    ("distance", "uniform"),
)
METRIC = Parameter(
    "metric",
    "Distance",
    "euclidean: the straight-line distance. cosine: the angle between rows, which suits word counts.",
    "choice",
    "euclidean",
    ("euclidean", "cosine"),
)
METHOD = Parameter(
    "method",
    "Search method",
    "Every method is exact and gives the same labels; they differ in speed. kns2 and kns3 need two classes, or a "
    "positive class.",
    "choice",
    "auto",
    METHODS,
)
POSITIVE = Parameter(
    "positive", "Positive class", "Predict only whether a row is of this class or of any other.", "class", ""
)
Q = Parameter(
    "q",
    "Positive votes needed",
    "Answer with the positive class when at least this many of the neighbours belong to it. Lower it when a missed "
    "positive costs more than a false alarm.",
    "integer",
    "majority",
    ("majority",),
    1,
    MOST_NEIGHBOURS,
)

ENTRIES = (
    Algorithm(
        name="knn",
        title="Nearest neighbours",
        summary="The most similar training rows vote. Exact, fast and easy to explain.",
        implementation="surecut.classifiers.knn.classifier:NearestNeighbours",
        parameters=(K, WEIGHTS, scaling_parameter(), METRIC, METHOD, POSITIVE, Q),
        confidences=(Confidence("vote", "Vote", "How firmly the neighbours back the predicted class."),),
        default_repeats=lambda rows: max(1, min(100, 1_000_000 // rows)),
        pooled_worth=0.8,  # neighbours vote on each other, so their errors go together
        takes_sparse=True,
        reads_words=True,
        lists_neighbours=True,
        relabel=one_against_rest,
    ),
)
