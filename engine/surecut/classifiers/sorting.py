"""Davi's sort methods: sort the training rows, and answer from the rows on either side of the query.

Scaling never changes the order of a column's values, so it only ranks the columns. The rows themselves are compared
unscaled, which lets one sorted order of a whole table serve many splits.
"""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from surecut.classifiers.base import REJECTED, Predictions, Training
from surecut.classifiers.catalog.davi import MODAL_CONFIDENCES, MOST_WINDOW, PURE_CONFIDENCES
from surecut.classifiers.clusters import ClusterClassifier
from surecut.data.encoding import NUMBER, Encoder
from surecut.data.features import Features
from surecut.data.scaling import column_ends
from surecut.jobs import Job
from surecut.kernels.pool import for_chunks
from surecut.search.clusters import Clusters
from surecut.search.sorted_line import SortedLine, Spans
from surecut.search.sorting import RecentOrders, sort_rows
from surecut.state import Damaged, State, checked, checked_array

MOST_SPLITS_AT_ONCE = 16
MOST_ROWS_AT_ONCE = 1_000_000


def rank_columns(encoder: Encoder, features: Features, job: Job) -> np.ndarray:
    """The encoded columns by falling scaled range. Ranges equal to nine digits keep the table's order."""
    low, high = encoder.transform(replace(features, matrix=np.array(column_ends(features, job)), rows=np.arange(2)))
    category_varies = np.bincount(encoder.sources)[encoder.sources] > 1
    ranges = np.where(encoder.codes == NUMBER, high - low, encoder.factors * category_varies)
    with np.errstate(divide="ignore"):
        return np.argsort(-np.log2(np.abs(ranges)).round(9), kind="stable")


def unscaled(encoder: Encoder) -> Encoder:
    ones, nothing = np.ones(len(encoder.sources)), encoder.knots[:0]
    return replace(encoder, centres=0 * ones, factors=ones, knots=nothing, ranks=nothing)


class _SortedTable:
    """All the rows of a run, encoded and sorted again only as far as a split differs from earlier ones."""

    def __init__(self, features: Features, job: Job) -> None:
        self._features = features
        self._has_blanks = np.zeros(len(features.levels), bool)
        for start in range(0, len(features), 50_000):
            job.check()
            self._has_blanks |= np.isnan(features.take(slice(start, start + 50_000)).values()).any(axis=0)
        self._latest: tuple[bytes, RecentOrders] | None = None

    def orders(self, encoder: Encoder, job: Job) -> RecentOrders:
        fills = encoder.fills[self._has_blanks[encoder.sources]]
        key = encoder.sources.tobytes() + encoder.codes.tobytes() + fills.tobytes()
        latest = self._latest
        if latest is None or latest[0] != key:
            latest = self._latest = None
            latest = self._latest = key, RecentOrders(unscaled(encoder).transform(self._features, job))
        return latest[1]


class _SortClassifier(ClusterClassifier):
    @abstractmethod
    def _clusters_at(self, places: np.ndarray, job: Job) -> tuple[Clusters, Spans]: ...

    @abstractmethod
    def _note(self, rejected: bool) -> str: ...

    def _tune(self, job: Job) -> None:
        pass

    def _learn(self, job: Job) -> None:
        self._ranking = rank_columns(self._encoder, self._training.features, job)
        self._sort(job)
        self._tune(job)

    def _sort(self, job: Job) -> None:
        training = self._training
        rows = unscaled(self._encoder).transform(training.features, job)
        self._line = SortedLine(rows, sort_rows(rows, self._ranking, job), training.labels, len(training.classes))

    def _search(self, features: Features, job: Job) -> tuple[Clusters, Spans]:
        return self._clusters_at(self._line.locate(unscaled(self._encoder).transform(features, job), job), job)

    def predict(self, features: Features, job: Job) -> Predictions:
        return self._predictions(self._search(features, job)[0])

    def _members(self, features: Features, job: Job) -> Iterator[tuple[np.ndarray, str]]:
        clusters, spans = self._search(features, job)
        for label, first, stop in zip(clusters.labels, *spans, strict=True):
            yield self._line.members(first, stop), self._note(label == REJECTED)

    def predict_splits(
        self, data: Training, splits: Iterable[tuple[np.ndarray, np.ndarray]], job: Job
    ) -> Iterator[Predictions] | None:
        return None if data.features.is_sparse else self._share_sorts(data, iter(splits), job)

    def _share_sorts(
        self, data: Training, splits: Iterator[tuple[np.ndarray, np.ndarray]], job: Job
    ) -> Iterator[Predictions]:
        """The first split runs alone, for a quick first curve; the others in batches, on all cores."""
        table = _SortedTable(data.features, job)
        answers: dict[int, Predictions] = {}

        def work(start: int, stop: int) -> None:
            for i in range(start, stop):
                train, test = batch[i]
                answers[i] = type(self)(self.settings, self.seed)._predict_split(table, data, train, test, job)

        at_once = 1
        while batch := list(islice(splits, at_once)):
            for_chunks(work, len(batch), job)
            yield from (answers.pop(i) for i in range(len(batch)))
            at_once = max(1, min(MOST_SPLITS_AT_ONCE, MOST_ROWS_AT_ONCE // len(data)))

    def _predict_split(
        self, table: _SortedTable, data: Training, train: np.ndarray, test: np.ndarray, job: Job
    ) -> Predictions:
        """Test rows are sorted with the rest, but have no label here, and so are no part of the line."""
        self._fit_encoder(data.take(train), job)
        orders = table.orders(self._encoder, job)
        order = orders.under(rank_columns(self._encoder, self._training.features, job), job)
        labels = np.full(len(data), REJECTED, np.int32)
        labels[train] = self._training.labels
        self._line = SortedLine(orders.rows, order, labels, len(data.classes))
        self._tune(job)
        return self._predictions(self._clusters_at(self._line.places[test], job)[0])

    def describe(self) -> str:
        names = dict.fromkeys(self._training.features.names[j] for j in self._encoder.sources[self._ranking])
        return f"Sorted the rows by {', then '.join(islice(names, 3))}{', and so on' if len(names) > 3 else ''}."

    def state(self) -> State:
        return super().state() | {"ranking": self._ranking}

    def restore(self, state: State, levels: np.ndarray, classes: tuple[str, ...], training_rows: int) -> None:
        super().restore(state, levels, classes, training_rows)
        self._ranking = checked_array(state, "ranking", np.int64, self._encoder.sources.shape)
        if (np.sort(self._ranking) != np.arange(len(self._ranking))).any():
            raise Damaged("ranking")
        self._sort(Job())


class SortSupervised(_SortClassifier):
    confidence_names = tuple(confidence.name for confidence in PURE_CONFIDENCES)

    def _clusters_at(self, places: np.ndarray, job: Job) -> tuple[Clusters, Spans]:
        return self._line.runs_at(places)

    def _note(self, rejected: bool) -> str:
        if rejected:
            return "Rejected: the training rows beside this one in the sorted order have different labels."
        return "The unbroken run of one label around this row in the sorted order. They need not be its nearest rows."


class SortModal(_SortClassifier):
    confidence_names = tuple(confidence.name for confidence in MODAL_CONFIDENCES)

    def _tune(self, job: Job) -> None:
        window = self.settings["window"]
        self._width: int = self._line.choose_width(job) if window == "auto" else window

    def _clusters_at(self, places: np.ndarray, job: Job) -> tuple[Clusters, Spans]:
        return self._line.windows_at(places, self._width, job)

    def _note(self, rejected: bool) -> str:
        if rejected:
            return "Rejected: no label is the commonest among the rows around this one in the sorted order."
        return "The rows on either side of this one in the sorted order. They need not be its nearest rows."

    def describe(self) -> str:
        return f"{super().describe()} The window is {self._width:,} on each side."

    def state(self) -> State:
        return super().state() | {"width": self._width}

    def restore(self, state: State, levels: np.ndarray, classes: tuple[str, ...], training_rows: int) -> None:
        super().restore(state, levels, classes, training_rows)
        self._width = checked(state, "width", int)
        if not 1 <= self._width <= MOST_WINDOW:
            raise Damaged("width")
