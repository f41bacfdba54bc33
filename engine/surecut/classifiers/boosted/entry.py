"""The catalog entry of boosted trees."""

from surecut.classifiers.algorithm import Algorithm, Confidence, Parameter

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
        name="boosted",
        title="Boosted trees",
        summary="Hundreds of small decision trees, each correcting those before it. Strong on business tables.",
        implementation="surecut.classifiers.boosted.classifier:BoostedTrees",
        parameters=(ROUNDS, RATE, LEAVES),
        confidences=(CHANCE,),
        default_repeats=lambda rows: max(1, min(20, 100_000 // (rows + 3_000))),
        takes_sparse=True,
    ),
)
