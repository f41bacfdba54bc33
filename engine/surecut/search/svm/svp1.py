"""SVP1: an SVM's exact labels, without the sums that cannot change them.

The queries go into the ball tree, and three rules save work:

- The interval rule (Liu, Moore and Gray): in a ball, each kernel value lies between K(d + r) and K(d - r). If every
  sum of such values gives one label, that is the label of the whole node.
- The slope rule: a margin is a linear function w of the kernel's feature space, where a row at distance g from the
  pivot is sqrt(2 - 2 K(g)) away from it. A row too near to use up the pivot's margins shares the pivot's label.
- The cutoff rule: a support vector that the scan would round to zero all over a leaf is not measured there.

Only the last rule leaves the margins as they are, to the bit, so only that one is used when margins are asked for.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from surecut.kernels.arrays import frozen
from surecut.kernels.rows import as_rows
from surecut.kernels.svm.lanes import CUTOFF
from surecut.kernels.svm.redo import measure
from surecut.kernels.svm.svp1 import TILE, UNSURE, ScanResults
from surecut.kernels.tree.build import CHILD, START, STOP
from surecut.kernels.tree.duplicates import LARGEST_VALUE
from surecut.runtime.batches import batches
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.search.duplicates import Merged, merge_duplicates
from surecut.search.sparse.rows import canonical
from surecut.search.svm.machine import Machine
from surecut.search.svm.scan import ALL_ALIVE, Scanner
from surecut.search.tree.build import build_tree

METHODS = ("auto", "scan", "svp1")
SLAB_ROWS, SLAB_CELLS = 1 << 17, 1 << 22  # one tree at a time holds this much
NODE_SIZES = (16 * TILE, TILE)  # the levels at which nodes are bounded
TINY = 1e-300
# Rough costs on one core, which choose the method and never the answer.
STEP_SECONDS, TREE_ROW_SECONDS, TREE_CELL_SECONDS = 2.5e-9, 2e-7, 3.5e-8
QUICK_SECONDS = 0.01
PROBED_ROWS, PROBED_PIVOTS = 1024, 24


@dataclass(frozen=True)
class SvmPredictions:
    labels: np.ndarray  # int32
    margins: np.ndarray  # rows x classes: each class's weakest pair, positive only for the label; no rows if not asked
    distances: int


class Predictor:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self._scanner = Scanner(machine)
        self._row_seconds = self._scanner.steps * STEP_SECONDS / TILE
        self._asked = 0  # rows of which only the labels were wanted

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.machine,)

    def predict(self, queries: Any, job: Job, with_margins: bool = False, method: str = "auto") -> SvmPredictions:
        """For finite rows, dense or sparse. A sparse machine also takes columns that it has never seen."""
        count, width = queries.shape[0], self.machine.vectors.shape[1]
        if queries.shape[1] != width and not self.machine.is_sparse:
            raise SurecutError(f"The rows to classify must have {width} columns, as the training rows do.")
        if not isinstance(queries, np.ndarray):
            queries = canonical(queries)
        both_sparse = self.machine.is_sparse and not isinstance(queries, np.ndarray)
        step = SLAB_ROWS if both_sparse else min(SLAB_ROWS, max(SLAB_CELLS // max(width, 1), 4 * TILE))
        answers, distances = self._scanner.blank_answers(count, with_margins), 0
        for batch in batches(count, step):
            slab = queries if step >= count else queries[batch]
            part = ScanResults(*(array[batch] for array in answers))
            distances += self._answer(self._like_vectors(slab), part, method, job)
        if with_margins:
            # A winner that lost a pair, or won one by exactly 0, still ranks first.
            winners = np.arange(count), answers.labels
            best = np.maximum(answers.margins[winners], TINY)
            np.minimum(answers.margins, -TINY, out=answers.margins)
            answers.margins[winners] = best
        return SvmPredictions(answers.labels, answers.margins, distances)

    def squared_distances(self, row: Any, job: Job) -> np.ndarray:
        """From a matrix of one row to every support vector."""
        job.check()
        squared = np.empty(self._scanner.vector_count)
        measure(as_rows(self._like_vectors(row)), 0, as_rows(self.machine.vectors), squared)
        return squared

    def _like_vectors(self, rows: Any) -> Any:
        if self.machine.is_sparse:
            return canonical(rows)
        return frozen(rows if isinstance(rows, np.ndarray) else rows.toarray())

    def _answer(self, slab: Any, answers: ScanResults, method: str, job: Job) -> int:
        count, labels_only = slab.shape[0], not len(answers.margins)
        too_quick = method == "auto" and count * self._row_seconds < QUICK_SECONDS
        if self.machine.is_sparse or method == "scan" or too_quick or max(slab.max(), -slab.min()) > LARGEST_VALUE:
            return self._scan(slab, np.arange(count), answers, job)
        merged = merge_duplicates(slab, frozen(np.zeros(count), np.int32), job)
        distinct = merged.distinct.astype(np.int64)
        if method == "svp1" or self._tree_pays_off(slab, distinct, labels_only, job):
            distances = self._answer_by_tree(slab, merged, answers, job)
        else:
            distances = self._scan(slab, distinct, answers, job)
        if len(distinct) < count:
            answers.labels[:] = answers.labels[merged.originals]
            if not labels_only:
                answers.margins[:] = answers.margins[merged.originals]
        return distances

    def _answer_by_tree(self, slab: np.ndarray, merged: Merged, answers: ScanResults, job: Job) -> int:
        tree, labels_only = build_tree(slab, merged.distinct, merged.counts, job), not len(answers.margins)
        nodes, order, distances = tree.arrays.nodes, tree.order.astype(np.int64), 0
        positions = np.arange(len(order))
        for size in NODE_SIZES if labels_only else ():
            if len(positions) > 4 * size or (len(positions) and size == TILE):
                cuts = np.sort(nodes[nodes[nodes[:, STOP] - nodes[:, START] > size, CHILD] + 1, START])
                firsts = np.unique(np.append(0, np.searchsorted(positions, cuts[cuts <= positions[-1]])))
                distances += self._settle(slab, order[positions], firsts, answers, job)
                positions = positions[answers.labels[order[positions]] == UNSURE]
        pending, alive = order[positions], ALL_ALIVE
        if len(pending) and self._reach < 0.9:
            pivots, radii, _ = _balls(slab, pending, np.arange(0, len(pending), TILE))
            alive = np.empty(-(-len(pivots) // TILE) * self._scanner.vector_count, np.int64)
            distances += self._ask_pivots(pivots, job, radii=radii, alive=alive)[1]
        return distances + self._scan(slab, pending, answers, job, alive)

    def _scan(
        self, slab: Any, chosen: np.ndarray, answers: ScanResults, job: Job, alive: np.ndarray = ALL_ALIVE
    ) -> int:
        rows = as_rows(slab)
        # A tile costs as much for one row as for 64. Margins always take it, so that they never depend on the batch.
        lone_label = len(chosen) == 1 and not len(answers.margins)
        distances = 0 if lone_label else self._scanner.scan(rows, chosen, answers, job, alive=alive)
        return distances + self._scanner.redo_unsure(rows, chosen, answers, job)

    def _ask_pivots(self, pivots: np.ndarray, job: Job, **options: Any) -> tuple[ScanResults, int]:
        answers = self._scanner.blank_answers(len(pivots))
        return answers, self._scanner.scan(as_rows(pivots), np.arange(len(pivots)), answers, job, **options)

    def _settle(self, slab: np.ndarray, pending: np.ndarray, firsts: np.ndarray, answers: ScanResults, job: Job) -> int:
        """Label what the rules can of the nodes that begin at pending[firsts]. Returns the distances computed."""
        pivots, radii, squared_gaps = _balls(slab, pending, firsts)
        sizes = np.diff(firsts, append=len(pending))
        at_pivots, distances = self._ask_pivots(pivots, job, with_clearances=True)
        near = squared_gaps < np.repeat(self._safe_gaps(at_pivots.clearances), sizes)
        labels = np.where(near, np.repeat(at_pivots.labels, sizes), UNSURE)
        is_open = np.minimum.reduceat(labels, firsts) == UNSURE
        whole, more = self._ask_pivots(pivots[is_open], job, radii=radii[is_open])
        node_labels = np.full(len(firsts), UNSURE)
        node_labels[is_open] = whole.labels
        answers.labels[pending] = np.maximum(labels, np.repeat(node_labels, sizes))
        return distances + more + len(pending)

    def _safe_gaps(self, clearances: np.ndarray) -> np.ndarray:
        """The squared distance g at which sqrt(2 - 2 K(g)) reaches each clearance."""
        with np.errstate(over="ignore"):
            return -np.log1p(-np.minimum(clearances**2 / 2, 0.999)) / max(self.machine.gamma, TINY)

    @cached_property
    def _reach(self) -> float:
        """In a sample, the share of support vectors that are within the cutoff of one another."""
        sample = self.machine.vectors[:: self._scanner.vector_count // 48 + 1]
        if not len(sample):
            return 1.0
        return float(np.mean(_squared_distances(sample, sample) * self._scanner.layout.scale**2 < CUTOFF))

    def _tree_pays_off(self, slab: np.ndarray, distinct: np.ndarray, labels_only: bool, job: Job) -> bool:
        """From a few rows: those whose margins would vouch for a leaf's worth of others are likely to be settled."""
        scan_seconds = len(distinct) * self._row_seconds
        tree_seconds = len(distinct) * (TREE_ROW_SECONDS + TREE_CELL_SECONDS * slab.shape[1]) + scan_seconds / 16
        if scan_seconds < tree_seconds + 2 * QUICK_SECONDS:
            return False
        saved = max(0.0, 1 - 2 * self._reach)  # a leaf reaches more support vectors than one row does
        self._asked += len(distinct) * labels_only
        # The slope rule must first scan the support vectors themselves, once.
        if labels_only and self._asked > 8 * self._scanner.vector_count:
            sample = slab[distinct[:: len(distinct) // PROBED_ROWS + 1]]
            pivots = sample[:: len(sample) // PROBED_PIVOTS + 1].copy()
            gaps = self._safe_gaps(self._ask_pivots(pivots, job, with_clearances=True)[0].clearances)
            others = np.count_nonzero(_squared_distances(pivots, sample) < gaps[:, np.newaxis], axis=1) - 1
            saved = max(saved, float(np.mean(others * len(distinct) / len(sample) >= 2 * TILE)))
        return saved * scan_seconds > tree_seconds


def _squared_distances(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.array([np.einsum("ij,ij->i", gaps := others - row, gaps) for row in some])


def _balls(slab: np.ndarray, chosen: np.ndarray, firsts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pivots and radii of the groups that begin at chosen[firsts], and each row's squared distance to its pivot.

    The tree's own balls are in its rotated float32 frame. These are in the machine's, and rounded outwards.
    """
    rows, sizes = slab.take(chosen, axis=0), np.diff(firsts, append=len(chosen))
    pivots = np.add.reduceat(rows, firsts) / sizes[:, None]
    rows -= np.repeat(pivots, sizes, axis=0)
    squared = np.einsum("ij,ij->i", rows, rows) * (1 + 1e-9) + TINY
    return pivots, np.sqrt(np.maximum.reduceat(squared, firsts)), squared
