"""The catalog entry of the RBF support vector machine."""

from surecut.classifiers.algorithm import Algorithm, Confidence, Parameter, scaling_parameter
from surecut.classifiers.knn.entry import METRIC, POSITIVE, one_against_rest

C = Parameter(
    "C",
    "Cost of a mistake (C)",
    "Higher values follow the training rows more closely and train more slowly. Lower values give a smoother boundary.",
    "number",
    1.0,
    (),
    1e-6,
    1e9,
)
GAMMA = Parameter(
    "gamma",
    "Kernel sharpness (gamma)",
    "How quickly a training row's influence fades with distance. scale: 1 / (columns x variance). auto: 1 / columns.",
    "number",
    "scale",
    ("scale", "auto"),
    1e-12,
    1e9,
)

ENTRIES = (
    Algorithm(
        name="svm",
        title="Support vector machine",
        summary="A smooth boundary between the classes. Often accurate on small tables; slow to train on large ones.",
        implementation="surecut.classifiers.svm.classifier:SupportVectorMachine",
        parameters=(C, GAMMA, scaling_parameter(), METRIC, POSITIVE),
        confidences=(Confidence("margin", "Margin", "How far the row lies from the nearest boundary of its class."),),
        default_repeats=lambda rows: max(1, min(50, 100_000_000 // rows**2)),
        pooled_worth=0.8,  # a support vector sways the answers around it, so their errors go together
        takes_sparse=True,
        reads_words=True,
        relabel=one_against_rest,
    ),
)
