"""Auto's voters by name, in the order that it tries them: the quickest first, then the most useful."""

from surecut.classifiers.auto.linear import Linear
from surecut.classifiers.auto.margins import Margins
from surecut.classifiers.auto.meanings import Meanings
from surecut.classifiers.auto.neighbours import Neighbours
from surecut.classifiers.auto.trees import RandomTrees, Trees
from surecut.classifiers.auto.voter import Voter
from surecut.classifiers.auto.words import Words

VOTERS: dict[str, type[Voter]] = {
    voter.name: voter for voter in (Neighbours, Words, Linear, Trees, Margins, RandomTrees, Meanings)
}
