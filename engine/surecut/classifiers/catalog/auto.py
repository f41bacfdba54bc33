"""The catalog entries of Auto and of the boosted trees that it builds on."""

from surecut.classifiers.catalog.entry import Algorithm, Confidence, Parameter

CHANCE = Confidence("chance", "Estimated chance", "The model's own estimate of the chance that its answer is right.")
ROUNDS = Parameter(
    "rounds",
    "Rounds",
    "How many times trees are added. auto stops when they no longer help on training rows that they have not seen.",
    "integer",
    "auto",
    ("auto",),
    1,
    10_000,
)
RATE = Parameter(
    "rate",
    "Learning rate",
    "How far each round moves the answer. Smaller steps need more rounds and are often a little more accurate.",
    "number",
    "auto",
    ("auto",),
    0.001,
    1,
)
LEAVES = Parameter(
    "leaves",
    "Leaves",
    "The most leaves in a tree. Larger trees find finer patterns, and more easily learn noise.",
    "integer",
    "auto",
    ("auto",),
    2,
    1_024,
)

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
        lists_neighbours=True,
    ),
    Algorithm(
        name="boosted",
        title="Boosted trees",
        summary="Hundreds of small decision trees, each correcting those before it. Strong on business tables.",
        implementation="surecut.classifiers.boosted:BoostedTrees",
        parameters=(ROUNDS, RATE, LEAVES),
        confidences=(CHANCE,),
        default_repeats=lambda rows: max(1, min(20, 100_000 // (rows + 3_000))),
        takes_sparse=True,
    ),
)
