"""Running counts over the chunks of a file, and what they show once it has ended. Their memory is bounded."""

from dataclasses import dataclass, replace

import numpy as np

from surecut.evaluation.study import UNKNOWN_CLASS
from surecut.model.decisions import Decisions
from surecut.model.known_rows import MODULUS, KnownRows, stirred
from surecut.model.pipeline import Pipeline
from surecut.promise.answers import Tally
from surecut.promise.confirmation import Confirmation, confirm
from surecut.promise.odd.association import dense_columns
from surecut.promise.odd.screen import Oddity
from surecut.promise.shift.baseline import FEWEST_ROWS, MOST_ROWS, Baseline, Observed, Shift, rows_a_family

MOSTLY_ODD = 0.75  # a column that makes this share of the rows odd has moved, whatever the other rows look like


@dataclass(frozen=True)
class FileFindings:
    """As if no row were put on hold."""

    rows: int
    decided: int
    odd: int
    odd_columns: tuple[str, ...]  # the commonest cause first
    late: int  # rows dated after the promise's horizon
    copied: int  # rows of the training table; a few in a thousand of the others pass for such
    labelled: Tally  # without those; its last class stands for any that training never saw
    confirmation: Confirmation | None  # None without a promise, or without labels
    shift: Shift
    moved: tuple[str, ...]  # the columns of the shift

    @property
    def of_new_classes(self) -> int:
        return self.labelled.by_class()[-1].rows

    @property
    def can_be_checked(self) -> bool:
        """A label column with none of the model's classes may hold something else, such as 'to do'."""
        return self.labelled.rows > self.of_new_classes


class FileTally:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._classes = pipeline, (*pipeline.classes, UNKNOWN_CLASS)
        self.rows = self._decided = self._claimed = self._total = 0
        self._kinds, self._blamed = np.zeros(len(Oddity), np.int64), np.zeros(len(pipeline.schema.levels), np.int64)
        none = np.empty(0, np.int32)
        self._labelled = self._fresh = Tally.of(self._classes, none, none, none > 0)
        self._sample = pipeline.baseline and _Sample(pipeline.baseline)

    def add(self, decisions: Decisions) -> None:
        oddities, known = decisions.oddities, self._pipeline.known_rows
        hashes, claimed = np.zeros(len(decisions), np.uint64), np.zeros(len(decisions), bool)
        if known:
            hashes = known.hashes(decisions.read.features)
            claimed = known.claims(hashes) & (oddities.kinds != Oddity.EMPTY)
        if self._sample:
            self._sample.add(decisions, hashes, self.rows)
        self.rows += len(decisions)
        self._decided += int(decisions.decided.sum())
        self._claimed += int(claimed.sum())
        self._total = (self._total + int(hashes.sum())) % MODULUS
        self._kinds += np.bincount(oddities.kinds, minlength=len(Oddity))
        np.add.at(self._blamed, oddities.columns[oddities.columns >= 0], 1)
        if decisions.truth is not None:
            self._labelled = _with_rows(self._labelled, decisions, decisions.truth >= 0)
            self._fresh = _with_rows(self._fresh, decisions, (decisions.truth >= 0) & ~claimed)

    def findings(self) -> FileFindings:
        pipeline, (copied, labelled) = self._pipeline, self._without_copies()
        shift, family_size, sources = Shift(), 1.0, pipeline.schema.sources
        if self._sample and pipeline.known_rows:
            shift, family_size = self._sample.compared(pipeline.known_rows.repeat_chance)
            shift = replace(shift, features=(*self._mostly_odd(), *shift.features))
        blamed = np.flatnonzero(self._blamed)
        found = FileFindings(
            rows=self.rows,
            decided=self._decided,
            odd=self.rows - int(self._kinds[Oddity.NONE]),
            odd_columns=tuple(dict.fromkeys(sources[each] for each in blamed[np.argsort(-self._blamed[blamed])])),
            late=int(self._kinds[Oddity.LATE]),
            copied=copied,
            labelled=labelled,
            confirmation=None,
            shift=shift,
            moved=tuple(dict.fromkeys(sources[feature] for feature in shift.features)),
        )
        only_copies = self._labelled.rows and not labelled.rows
        if pipeline.policy.promised and pipeline.policy.goal.has_conditions and (found.can_be_checked or only_copies):
            return replace(found, confirmation=confirm(pipeline.policy.goal, pipeline.classes, labelled, family_size))
        return found

    @property
    def _with_data(self) -> int:
        return self.rows - int(self._kinds[Oddity.EMPTY])

    def _without_copies(self) -> tuple[int, Tally]:
        known, none = self._pipeline.known_rows, np.empty(0, np.int32)
        if known and self._total and self._total == known.total:
            return self._with_data, Tally.of(self._classes, none, none, none > 0)
        if KnownRows.could_be_false(self._claimed, self.rows):
            return 0, self._labelled
        return self._claimed, self._fresh

    def _mostly_odd(self) -> list[int]:
        baseline = self._pipeline.baseline
        assert baseline
        if self._with_data < FEWEST_ROWS * baseline.rows_a_family:
            return []
        return np.flatnonzero(self._blamed >= MOSTLY_ODD * self._with_data).tolist()


def _with_rows(tally: Tally, decisions: Decisions, rows: np.ndarray) -> Tally:
    assert decisions.truth is not None
    more = Tally.of(tally.classes, decisions.truth[rows], decisions.labels[rows], decisions.decided[rows])
    confusion = tally.confusion + more.confusion
    return Tally(tally.classes, confusion, tally.review + more.review, tally.rejected + more.rejected)


class _Sample:
    """The ordinary rows with the lowest lots. A row's lot follows from its place, however the file is cut up."""

    def __init__(self, baseline: Baseline) -> None:
        self._baseline, self._ordinary = baseline, 0
        self._kept: dict[str, np.ndarray] = {}

    def add(self, decisions: Decisions, hashes: np.ndarray, first_row: int) -> None:
        rows = np.flatnonzero(~decisions.oddities.flagged)
        self._ordinary += len(rows)
        lots = stirred(stirred((rows + first_row + 1).astype(np.uint64)))
        if len(self._kept.get("lots", ())) == MOST_ROWS:
            drawn = lots < self._kept["lots"].max()
            rows, lots = rows[drawn], lots[drawn]
        drawn = _lowest(lots)
        rows, lots = rows[drawn], lots[drawn]
        new = {
            "lots": lots,
            "hashes": hashes[rows],
            "subjects": _subjects(decisions, rows, lots),
            "values": dense_columns(decisions.read.features.take(rows), self._baseline.watched),
            "labels": decisions.predicted[rows],
            "confidence": decisions.confidence[rows],
            "decided": decisions.decided[rows],
        }
        both = {name: np.concatenate([self._kept.get(name, part[:0]), part]) for name, part in new.items()}
        drawn = _lowest(both["lots"])
        self._kept = {name: part[drawn] for name, part in both.items()}

    def compared(self, repeat_chance: float) -> tuple[Shift, float]:
        """The shift, and how many of the file's rows count as one."""
        if not self._ordinary:
            return Shift(), 1.0
        kept, size = self._kept, self._baseline.rows_a_family
        share = len(kept["lots"]) / self._ordinary
        # Rows that are equal by chance, as often as in training, are not related.
        copies = rows_a_family(kept["hashes"], share) / (1 + (self._ordinary - 1) * repeat_chance)
        size = min(max(size, copies, rows_a_family(kept["subjects"], share)), self._ordinary)
        observed = Observed(kept["values"], kept["labels"], kept["confidence"])
        return self._baseline.compare(observed, kept["decided"], 1 + (size - 1) * share), size


def _lowest(lots: np.ndarray) -> np.ndarray:
    return np.argsort(lots)[:MOST_ROWS]


def _subjects(decisions: Decisions, rows: np.ndarray, own: np.ndarray) -> np.ndarray:
    """A key for each row's subject. A row that names none has its `own`."""
    if decisions.subjects is None:
        return own
    names = decisions.subjects.text(rows).to_pylist()
    keys = np.array([hash(name) % MODULUS if name else 0 for name in names], np.uint64)
    return np.where(keys > 0, keys, own)
