"""Drive KNS2 and KNS3 on a tree for each of two classes. KNS1 settles the ties that they leave."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surecut.kernels.simd.lanes import LEAF
from surecut.kernels.tree.collect import Search
from surecut.kernels.tree.kns23 import NEGATIVES, UNSETTLED, QuotaCounts, count_votes
from surecut.kernels.tree.vote import Ballot, VoteResults
from surecut.kernels.tree.walk import Queries
from surecut.runtime.jobs import Job
from surecut.search.tree.build import BallTree, build_tree
from surecut.search.tree.frame import choose_frame
from surecut.search.tree.kns1 import vote_by_kns1
from surecut.search.tree.searching import buffer_capacity, search_all

MOST_COUNTED = 12  # with more positives than this among the neighbours, KNS1 is quicker than a quota for each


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
        quotas: Sequence[int] | None,
        results: VoteResults,
        job: Job,
    ) -> int:
        """KNS2; or KNS3, which may round class 1's uniform votes, but never across one of the quotas."""
        k = ballot.k
        if ballot.weighted:  # then counting settles only the queries without one positive neighbour
            counted = [1]
        elif quotas is None:
            counted = list(range(1, min(k, MOST_COUNTED) + 1))
        else:
            counted = sorted({int(q if self.rare else k + 1 - q) for q in quotas})
        queries, order = self.tree.place(rows, picks, job, k + 1 - counted[0], NEGATIVES)
        votes = np.empty(len(picks), np.int64)
        distances = self._count(queries, order, ballot, np.array(counted), votes, job)
        unsettled = votes != 0 if ballot.weighted else (votes == UNSETTLED) | (2 * votes == k)
        if quotas is None and k > MOST_COUNTED:
            unsettled |= votes == MOST_COUNTED
        rare_wins = 2 * votes > k
        results.winners[:] = rare_wins == self.rare
        results.confidences[:] = np.where(rare_wins, votes, k - votes) / k
        if len(results.shares):
            results.shares[:, self.rare], results.shares[:, 1 - self.rare] = votes / k, (k - votes) / k
            results.shares[unsettled] = 0
        if unsettled.any():
            distances += vote_by_kns1(self.tree, queries, order[unsettled[order]], ballot, results, job)
        return distances

    def _count(
        self, queries: Queries, order: np.ndarray, ballot: Ballot, quotas: np.ndarray, reached: np.ndarray, job: Job
    ) -> int:
        def step(search: Search, part: np.ndarray) -> None:
            sures, maybes = np.zeros((2, len(quotas), LEAF), np.float32)
            nearer, doubtful = np.empty((2, len(quotas), LEAF), np.int64)
            count_votes(
                search, QuotaCounts(quotas, sures, maybes, nearer, doubtful, np.empty(LEAF, np.int64)), part, reached
            )

        return search_all(self.tree, queries, order, ballot, buffer_capacity(self.tree, ballot.k), job, step)
