"""The catalog entry of Auto."""

from surecut.classifiers.algorithm import Algorithm
from surecut.classifiers.boosted.entry import CHANCE

ENTRIES = (
    Algorithm(
        name="auto",
        title="Auto",
        summary="Tries nearest neighbours, boosted trees and more, and blends the best. Usually decides the most rows.",
        implementation="surecut.classifiers.auto.classifier:Auto",
        parameters=(),
        confidences=(CHANCE,),
        default_repeats=lambda rows: max(1, min(10, round((80_000 / rows) ** 0.5))),
        takes_sparse=True,
        reads_words=True,
        lists_neighbours=True,
    ),
)
