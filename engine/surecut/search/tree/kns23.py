"""Drive KNS2 and KNS3 on a tree for each of two classes. KNS1 settles the ties that they leave."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surecut.kernels.simd.lanes import LEAF
from surecut.kernels.tree.collect import Search
from surecut.kernels.tree.kns23 import NEGATIVES, UNSETTLED, Ladder, climb
from surecut.kernels.tree.vote import Ballot, Outcome
from surecut.kernels.tree.walk import Queries
from surecut.runtime.jobs import Job
from surecut.search.tree.build import BallTree, build_tree
from surecut.search.tree.frame import choose_frame
from surecut.search.tree.kns1 import vote_by_kns1
from surecut.search.tree.searching import pile_capacity, search_all

MOST_COUNTED = 12  # with more positives than this among the neighbours, KNS1 is quicker than a rung for each


@dataclass(frozen=True)
class ClassTrees:
    tree: BallTree
    rare: int  # the class that the kernels call positive

    @classmethod
    def build(cls, rows: np.ndarray, ballot: Ballot, distinct: np.ndarray, job: Job) -> "ClassTrees":
        rare = int(ballot.class_sizes.argmin())
        is_rare = ballot.labels[distinct] == rare
        picks = np.concatenate([distinct[is_rare], distinct[~is_rare]])
        frame = choose_frame(rows, picks, bounded=True, counting=True)
        return cls(build_tree(rows, picks, ballot.counts, job, frame=frame, first_part=int(is_rare.sum())), rare)

    def vote(
        self,
        rows: np.ndarray,
        picks: np.ndarray,
        ballot: Ballot,
        rungs: Sequence[int] | None,
        outcome: Outcome,
        job: Job,
    ) -> int:
        """KNS2; or KNS3, which may round class 1's uniform votes, but never across one of the rungs."""
        k = ballot.k
        if ballot.weighted:  # then counting settles only the queries without one positive neighbour
            ladder = [1]
        elif rungs is None:
            ladder = list(range(1, min(k, MOST_COUNTED) + 1))
        else:
            ladder = sorted({int(q if self.rare else k + 1 - q) for q in rungs})
        queries, order = self.tree.place(rows, picks, job, k + 1 - ladder[0], NEGATIVES)
        votes = np.empty(len(picks), np.int64)
        distances = self._climb(queries, order, ballot, np.array(ladder), votes, job)
        unsettled = votes != 0 if ballot.weighted else (votes == UNSETTLED) | (2 * votes == k)
        if rungs is None and k > MOST_COUNTED:
            unsettled |= votes == MOST_COUNTED
        rare_wins = 2 * votes > k
        outcome.winners[:] = rare_wins == self.rare
        outcome.confidences[:] = np.where(rare_wins, votes, k - votes) / k
        if len(outcome.shares):
            outcome.shares[:, self.rare], outcome.shares[:, 1 - self.rare] = votes / k, (k - votes) / k
            outcome.shares[unsettled] = 0
        if unsettled.any():
            distances += vote_by_kns1(self.tree, queries, order[unsettled[order]], ballot, outcome, job)
        return distances

    def _climb(
        self, queries: Queries, order: np.ndarray, ballot: Ballot, rungs: np.ndarray, reached: np.ndarray, job: Job
    ) -> int:
        def step(search: Search, part: np.ndarray) -> None:
            sures, maybes = np.zeros((2, len(rungs), LEAF), np.float32)
            nearer, doubtful = np.empty((2, len(rungs), LEAF), np.int64)
            climb(search, Ladder(rungs, sures, maybes, nearer, doubtful, np.empty(LEAF, np.int64)), part, reached)

        return search_all(self.tree, queries, order, ballot, pile_capacity(self.tree, ballot.k), job, step)
