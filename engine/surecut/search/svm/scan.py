"""Drive the SVM's kernels: the float32 scan, the bounds on balls, and the float64 redo."""

from functools import cached_property

import numpy as np

from surecut.kernels.arrays import aligned, frozen
from surecut.kernels.rows import FlatRows, as_rows
from surecut.kernels.svm import svp1
from surecut.kernels.svm.redo import redo
from surecut.kernels.svm.svp1 import BLOCK, TILE, UNSURE, ScanResults, TileScratch
from surecut.runtime.jobs import Job
from surecut.runtime.threads import for_chunks
from surecut.search.svm.layout import lay_out_machine
from surecut.search.svm.machine import Machine

NO_RADII, ALL_ALIVE = np.empty(0), np.empty(0, np.int64)
LEAST_STEPS = 50_000  # passes of the inner loop in the smallest chunk, which is then worth a thread


class Scanner:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.layout = lay_out_machine(machine)
        self.vector_count = len(self.layout.norms)
        self.steps = len(self.layout.values) + 8 * self.vector_count + len(self.layout.term_weights) + 1  # for one tile

    def blank_answers(self, count: int, with_margins: bool = False) -> ScanResults:
        margins = np.empty((count if with_margins else 0, self.layout.classes))
        return ScanResults(np.full(count, UNSURE, np.int32), np.zeros(count), margins)

    def scan(
        self,
        rows: FlatRows,
        chosen: np.ndarray,
        answers: ScanResults,
        job: Job | None,
        *,
        radii: np.ndarray = NO_RADII,
        alive: np.ndarray = ALL_ALIVE,
        with_clearances: bool = False,
    ) -> int:
        """See `kernels.svp1.scan`."""
        flatness = self.flatness(job) if with_clearances else np.ones(len(self.layout.offsets), np.float32)
        spare: list[TileScratch] = []
        distances = []

        def work(start: int, stop: int) -> None:
            try:
                scratch = spare.pop()
            except IndexError:
                scratch = self._scratch(rows)
            distances.append(
                svp1.scan(rows, chosen, radii, start, stop, self.layout, flatness, alive, scratch, answers)
            )
            spare.append(scratch)

        for_chunks(work, len(chosen), job, TILE * min(1 + LEAST_STEPS // self.steps, 64))
        return sum(distances)

    def redo_unsure(self, rows: FlatRows, chosen: np.ndarray, answers: ScanResults, job: Job | None) -> int:
        unsure = chosen[answers.labels[chosen] == UNSURE]

        def work(start: int, stop: int) -> None:
            scratch = (
                np.empty(self.vector_count),
                np.empty(len(self.layout.offsets)),
                np.empty(self.layout.classes, int),
            )
            redo(rows, unsure[start:stop], *self._exact_machine, *scratch, answers)

        for_chunks(work, len(unsure), job, 1 + LEAST_STEPS // self.steps)
        return len(unsure) * self.vector_count

    @cached_property
    def _exact_machine(self) -> tuple[FlatRows, np.ndarray, np.ndarray, np.ndarray, float]:
        machine = self.machine
        class_starts = np.append(0, np.cumsum(machine.counts))
        return as_rows(machine.vectors), class_starts, frozen(machine.weights), self.layout.offsets, machine.gamma

    def pair_margins(self, rows: FlatRows, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every pair's float32 margin and its error bound, as pairs x rows, for at most one tile of rows."""
        scratch, flatness = self._scratch(rows), np.ones(len(self.layout.offsets), np.float32)
        answers = self.blank_answers(chosen.max() + 1)
        svp1.scan(rows, chosen, NO_RADII, 0, len(chosen), self.layout, flatness, ALL_ALIVE, scratch, answers)
        return scratch.margins.reshape(-1, TILE)[:, : len(chosen)], scratch.errors.reshape(-1, TILE)[:, : len(chosen)]

    _flatness: np.ndarray | None = None

    def flatness(self, job: Job | None) -> np.ndarray:
        """At most 1 / |w| for each pair, w being its normal in the kernel's feature space. Worked out once.

        |w| ** 2 is the sum of weight * (margin - offset) at the support vectors, and |w| is at most the total weight.
        """
        if self._flatness is None:
            vectors, pairs, weights = self.machine.terms()
            rows, shares = as_rows(self.machine.vectors), np.empty(len(weights))

            def work(start: int, stop: int) -> None:
                for first in range(start, stop, TILE):
                    margins, errors = self.pair_margins(rows, np.arange(first, min(first + TILE, stop)))
                    terms = slice(*np.searchsorted(vectors, [first, first + TILE]))
                    places = pairs[terms], vectors[terms] - first
                    sums = margins[places] - self.layout.offsets[pairs[terms]]
                    shares[terms] = weights[terms] * sums + np.abs(weights[terms]) * errors[places]

            for_chunks(work, self.vector_count, job, TILE)
            squares, totals = (np.bincount(pairs, part, len(self.layout.offsets)) for part in (shares, np.abs(weights)))
            self._flatness = (0.999 / np.clip(np.minimum(np.sqrt(squares), totals), 1e-6, None)).astype(np.float32)
        return self._flatness

    def _scratch(self, rows: FlatRows) -> TileScratch:
        width, pairs, classes = len(self.layout.centre), len(self.layout.offsets), self.layout.classes
        longest = int(np.diff(rows.starts).max(initial=0)) if len(rows.starts) else width
        most_columns = 1 + min(width, TILE * longest, len(rows.values))
        heights = {"tile": most_columns, "middles": BLOCK, "spreads": BLOCK, "errors": pairs}
        heights |= {"weakest": classes, "clearances": classes}
        heights |= dict.fromkeys(("norms", "radii", "gains", "vetoes", "doubts"), 1)
        space, parts = aligned(TILE * (sum(heights.values()) + 2 * pairs)), {}
        for name, height in heights.items():
            parts[name], space = space[: TILE * height], space[TILE * height :]
        parts["tile"][:TILE] = 0
        slots, filled = np.zeros(width, np.int32), np.empty(most_columns, np.int32)
        return TileScratch(slots, filled, margins=space.view(np.float64), votes=np.empty(classes, np.int64), **parts)
