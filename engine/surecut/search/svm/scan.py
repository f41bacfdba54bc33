"""Drive the SVM's kernels: the float32 scan, the bounds on balls, and the float64 redo."""

from functools import cached_property

import numpy as np

from surecut.kernels.arrays import aligned, frozen
from surecut.kernels.rows import Rows, as_rows
from surecut.kernels.svm import svp1
from surecut.kernels.svm.redo import redo
from surecut.kernels.svm.svp1 import BLOCK, TILE, UNSURE, Answers, Scratch
from surecut.runtime.jobs import Job
from surecut.runtime.threads import for_chunks
from surecut.search.svm.machine import Machine
from surecut.search.svm.plan import make_plan

NO_RADII, ALL_ALIVE = np.empty(0), np.empty(0, np.int64)
LEAST_STEPS = 50_000  # passes of the inner loop in the smallest chunk, which is then worth a thread


class Scanner:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.plan = make_plan(machine)
        self.vector_count = len(self.plan.norms)
        self.steps = len(self.plan.values) + 8 * self.vector_count + len(self.plan.term_weights) + 1  # for one tile

    def blank_answers(self, count: int, with_margins: bool = False) -> Answers:
        margins = np.empty((count if with_margins else 0, self.plan.classes))
        return Answers(np.full(count, UNSURE, np.int32), np.zeros(count), margins)

    def scan(
        self,
        rows: Rows,
        chosen: np.ndarray,
        answers: Answers,
        job: Job | None,
        *,
        radii: np.ndarray = NO_RADII,
        alive: np.ndarray = ALL_ALIVE,
        with_clearances: bool = False,
    ) -> int:
        """See `kernels.svp1.scan`."""
        flatness = self.flatness(job) if with_clearances else np.ones(len(self.plan.offsets), np.float32)
        spare: list[Scratch] = []
        distances = []

        def work(start: int, stop: int) -> None:
            try:
                scratch = spare.pop()
            except IndexError:
                scratch = self._scratch(rows)
            distances.append(svp1.scan(rows, chosen, radii, start, stop, self.plan, flatness, alive, scratch, answers))
            spare.append(scratch)

        for_chunks(work, len(chosen), job, TILE * min(1 + LEAST_STEPS // self.steps, 64))
        return sum(distances)

    def redo_unsure(self, rows: Rows, chosen: np.ndarray, answers: Answers, job: Job | None) -> int:
        unsure = chosen[answers.labels[chosen] == UNSURE]

        def work(start: int, stop: int) -> None:
            scratch = np.empty(self.vector_count), np.empty(len(self.plan.offsets)), np.empty(self.plan.classes, int)
            redo(rows, unsure[start:stop], *self._exact_machine, *scratch, answers)

        for_chunks(work, len(unsure), job, 1 + LEAST_STEPS // self.steps)
        return len(unsure) * self.vector_count

    @cached_property
    def _exact_machine(self) -> tuple[Rows, np.ndarray, np.ndarray, np.ndarray, float]:
        machine = self.machine
        class_starts = np.append(0, np.cumsum(machine.counts))
        return as_rows(machine.vectors), class_starts, frozen(machine.weights), self.plan.offsets, machine.gamma

    def duels(self, rows: Rows, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every duel's float32 margin and its error bound, as duels x rows, for at most one tile of rows."""
        scratch, flatness = self._scratch(rows), np.ones(len(self.plan.offsets), np.float32)
        answers = self.blank_answers(chosen.max() + 1)
        svp1.scan(rows, chosen, NO_RADII, 0, len(chosen), self.plan, flatness, ALL_ALIVE, scratch, answers)
        return scratch.margins.reshape(-1, TILE)[:, : len(chosen)], scratch.errors.reshape(-1, TILE)[:, : len(chosen)]

    _flatness: np.ndarray | None = None

    def flatness(self, job: Job | None) -> np.ndarray:
        """At most 1 / |w| for each duel, w being its normal in the kernel's feature space. Worked out once.

        |w| ** 2 is the sum of weight * (margin - offset) at the support vectors, and |w| is at most the total weight.
        """
        if self._flatness is None:
            vectors, duels, weights = self.machine.terms()
            rows, shares = as_rows(self.machine.vectors), np.empty(len(weights))

            def work(start: int, stop: int) -> None:
                for first in range(start, stop, TILE):
                    margins, errors = self.duels(rows, np.arange(first, min(first + TILE, stop)))
                    terms = slice(*np.searchsorted(vectors, [first, first + TILE]))
                    places = duels[terms], vectors[terms] - first
                    sums = margins[places] - self.plan.offsets[duels[terms]]
                    shares[terms] = weights[terms] * sums + np.abs(weights[terms]) * errors[places]

            for_chunks(work, self.vector_count, job, TILE)
            squares, totals = (np.bincount(duels, part, len(self.plan.offsets)) for part in (shares, np.abs(weights)))
            self._flatness = (0.999 / np.clip(np.minimum(np.sqrt(squares), totals), 1e-6, None)).astype(np.float32)
        return self._flatness

    def _scratch(self, rows: Rows) -> Scratch:
        width, duels, classes = len(self.plan.centre), len(self.plan.offsets), self.plan.classes
        longest = int(np.diff(rows.starts).max(initial=0)) if len(rows.starts) else width
        most_columns = 1 + min(width, TILE * longest, len(rows.values))
        heights = {"tile": most_columns, "middles": BLOCK, "spreads": BLOCK, "errors": duels}
        heights |= {"weakest": classes, "clearances": classes}
        heights |= dict.fromkeys(("norms", "radii", "gains", "vetoes", "doubts"), 1)
        space, parts = aligned(TILE * (sum(heights.values()) + 2 * duels)), {}
        for name, height in heights.items():
            parts[name], space = space[: TILE * height], space[TILE * height :]
        parts["tile"][:TILE] = 0
        slots, filled = np.zeros(width, np.int32), np.empty(most_columns, np.int32)
        return Scratch(slots, filled, margins=space.view(np.float64), votes=np.empty(classes, np.int64), **parts)
