"""The catalog entries of Davi's sort, delta and label-based classifiers."""

from collections.abc import Callable

from surecut.classifiers.algorithm import Algorithm, Confidence, Parameter, scaling_parameter

REPEATS = 300
MOST_WINDOW = 100_000
LARGEST_RADIUS = 1e153

SIZE = Confidence("size", "Size", "How many training rows are in the row's cluster.")
INFORMATION = Confidence(
    "information", "Information", "High for a cluster that is both large and mostly of one label. From 0 to 1."
)
SHARE = Confidence(
    "share",
    "Modal share",
    "The share of the cluster that has the predicted label. Always 1 for the supervised methods, whose clusters "
    "hold one label.",
)
PURE_CONFIDENCES = (SIZE, INFORMATION, SHARE)
MODAL_CONFIDENCES = (INFORMATION, SIZE, SHARE)
# A large sub-class is often a mixed one, and its seed may be of the minority; only the share shows that.
SUB_CLASS_CONFIDENCES = (SHARE, INFORMATION, SIZE)

WINDOW = Parameter(
    "window",
    "Rows on each side",
    "How many training rows on each side of a row, in the sorted order, vote. auto chooses from the training rows.",
    "integer",
    "auto",
    ("auto",),
    1,
    MOST_WINDOW,
)
RADIUS = Parameter(
    "radius",
    "Radius",
    "The distance, after scaling, within which training rows vote. auto chooses from the training rows, without "
    "their labels.",
    "number",
    "auto",
    ("auto",),
    0,
    LARGEST_RADIUS,
)


def _repeats_up_to(rows_at_full_repeats: int) -> Callable[[int], int]:
    """Larger tables get fewer repeats, so that a run stays within a minute or two."""
    return lambda rows: max(1, min(REPEATS, REPEATS * rows_at_full_repeats // rows))


ENTRIES = (
    Algorithm(
        name="sort-supervised",
        title="Sort, supervised",
        summary="Sorts the rows, and answers when the rows on both sides agree. Very fast, but approximate.",
        implementation="surecut.classifiers.davi.sorting:SortSupervised",
        parameters=(scaling_parameter("mean"),),
        confidences=PURE_CONFIDENCES,
        default_repeats=_repeats_up_to(500_000),
        pooled_worth=0,
    ),
    Algorithm(
        name="sort-modal",
        title="Sort, modal",
        summary="Sorts the rows, and takes the commonest label among those on either side. Very fast, but approximate.",
        implementation="surecut.classifiers.davi.sorting:SortModal",
        parameters=(WINDOW, scaling_parameter("mean")),
        confidences=MODAL_CONFIDENCES,
        default_repeats=_repeats_up_to(500_000),
        pooled_worth=0,
    ),
    Algorithm(
        name="delta-supervised",
        title="Delta, supervised",
        summary="Takes the nearest row's label, unless that row is as close to another class as to this row.",
        implementation="surecut.classifiers.davi.delta:DeltaSupervised",
        parameters=(scaling_parameter(),),
        confidences=PURE_CONFIDENCES,
        default_repeats=_repeats_up_to(100_000),
        pooled_worth=0,
    ),
    Algorithm(
        name="delta-modal",
        title="Delta, modal",
        summary="Takes the commonest label among the training rows within one radius.",
        implementation="surecut.classifiers.davi.delta:DeltaModal",
        parameters=(RADIUS, scaling_parameter()),
        confidences=MODAL_CONFIDENCES,
        default_repeats=_repeats_up_to(100_000),
        pooled_worth=0,
    ),
    Algorithm(
        name="label-based",
        title="Label-based",
        summary="Finds natural sub-classes without the labels, and answers with the class of the row that began each.",
        implementation="surecut.classifiers.davi.label_based:LabelBased",
        parameters=(RADIUS, scaling_parameter()),
        confidences=SUB_CLASS_CONFIDENCES,
        default_repeats=_repeats_up_to(60_000),
        pooled_worth=0,
    ),
)
