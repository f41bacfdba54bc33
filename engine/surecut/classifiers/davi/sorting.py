"""Davi's sort methods: sort the training rows, and answer from the rows on either side of the query.

Scaling never changes the order of a column's values, so it only ranks the columns. The rows themselves are compared
unscaled, which lets one sorted order of a whole table serve many splits.
"""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from surecut.classifiers.base import REJECTED, Predictions, Training
from surecut.classifiers.davi.clusters import ClusterClassifier
from surecut.classifiers.davi.entry import MODAL_CONFIDENCES, MOST_WINDOW, PURE_CONFIDENCES
from surecut.classifiers.davi.ranking import FORESEEN_SCALINGS, RankingForecast, rank_columns
from surecut.classifiers.shortlist import favouring
from surecut.preprocessing.encoding import Encoder
from surecut.preprocessing.scaling import column_ends
from surecut.runtime.batches import batch_rows, batches
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged, State, checked, checked_array
from surecut.runtime.threads import look_ahead, thread_count
from surecut.search.clusters import Clusters
from surecut.search.sort.line import SortedLine, Spans
from surecut.search.sort.order import RecentOrders, sort_rows
from surecut.table.features import Features

MOST_ROWS_AT_ONCE = 1_000_000


def unscaled(encoder: Encoder) -> Encoder:
    ones, nothing = np.ones(len(encoder.sources)), encoder.knots[:0]
    return replace(encoder, centres=0 * ones, factors=ones, knots=nothing, ranks=nothing)


class _SortedTable:
    """All the rows of a run, encoded and sorted again only as far as a split differs from earlier ones."""

    def __init__(self, features: Features, job: Job) -> None:
        self._features = features
        self._has_blanks = np.zeros(len(features.levels), bool)
        for batch in batches(len(features), batch_rows(len(features.levels)), job):
            self._has_blanks |= np.isnan(features.take(batch).values()).any(axis=0)
        self._latest: tuple[bytes, RecentOrders] | None = None
        self.forecast: tuple[RankingForecast, RecentOrders] | None = None

    def begin_forecasts(self, scaling: str, job: Job) -> None:
        """Where every split encodes the table as the first did."""
        if self._latest and scaling in FORESEEN_SCALINGS and not (self._has_blanks | (self._features.levels > 0)).any():
            orders = self._latest[1]
            self.forecast = RankingForecast(orders.rows, scaling, job), orders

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
        self._rank(job)
        self._sort(job)
        self._tune(job)

    def _rank(self, job: Job) -> None:
        ends = column_ends(self._training.features, job)
        self._fit_encoder(job, ends)
        self._ranking = rank_columns(self._encoder, self._training.features, ends)

    def _sort(self, job: Job) -> None:
        training = self._training
        rows = unscaled(self._encoder).transform(training.features, job)
        self._line = SortedLine(rows, sort_rows(rows, self._ranking, job), training.labels, len(training.classes), job)

    def _learned_from(self) -> tuple[int, int]:
        return self._line.row_count, self._line.classes_present

    def _search(self, features: Features, job: Job) -> tuple[Clusters, Spans]:
        return self._clusters_at(self._line.locate(unscaled(self._encoder).transform(features, job), job), job)

    def _answer(self, features: Features, job: Job) -> Predictions:
        return self._predictions(self._search(features, job)[0])

    def class_weights(self, features: Features, job: Job) -> np.ndarray:
        clusters, spans = self._search(features, job)
        return favouring(self._line.class_counts(spans), clusters.labels)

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
        """The first split runs alone, for a quick first curve. The others run a few ahead of whoever pools them."""
        table = _SortedTable(data.features, job)

        def predict(split: tuple[np.ndarray, np.ndarray]) -> Predictions:
            return type(self)(self.settings, self.seed)._predict_split(table, data, *split, job)

        yield from map(predict, islice(splits, 1))
        if second := next(splits, None):
            table.begin_forecasts(self.settings["scaling"], job)
            ahead = min(4 * thread_count(), MOST_ROWS_AT_ONCE // len(data)) - 1
            yield from look_ahead(predict, chain([second], splits), ahead, thread_count())

    def _predict_split(
        self, table: _SortedTable, data: Training, train: np.ndarray, test: np.ndarray, job: Job
    ) -> Predictions:
        """Test rows are sorted with the rest, but have no label here, and so are no part of the line."""
        if len(train) + len(test) == len(data):
            labels = data.labels.copy()
            labels[test] = REJECTED
        else:
            labels = np.full(len(data), REJECTED, np.int32)
            labels[train] = data.labels[train]
        if table.forecast and (ranking := table.forecast[0].ranking(labels != REJECTED)) is not None:
            orders = table.forecast[1]
        else:
            self._training = data.take(train)
            self._rank(job)
            ranking, orders = self._ranking, table.orders(self._encoder, job)
        self._line = SortedLine(orders.rows, orders.under(ranking, job), labels, len(data.classes), job)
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
