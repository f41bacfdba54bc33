"""Exact k-NN as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from surecut.classifiers.caller_threads import within_callers_limit
from surecut.classifiers.catalog import find_algorithm
from surecut.classifiers.knn.voting import NeighbourVoting
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job


class KNNClassifier(ClassifierMixin, BaseEstimator):
    """The k nearest training rows vote; rows at exactly the k-th distance share the votes that are left.

    It takes dense or sparse rows as they are, without scaling, and keeps a reference to them: do not change them
    after `fit`.

    Parameters
    ----------
    k : the number of neighbours. With fewer training rows than that, all of them vote.
    method : "auto", "scan", "kns1", "kns2" or "kns3". All give the same answers; the last two need two classes.
    weights : "uniform", or "distance" for votes of 1 / distance.
    metric : "euclidean", or "cosine" to scale every row to length 1 first.
    positive : the class that q counts; by default the rarer of two. Among more than two classes it is set against
        the rest, and the answers are True and False.
    q : answer `positive` when it has at least this many of the k uniform votes, instead of a majority.
    """

    def __init__(
        self,
        k: int = 9,
        method: str = "auto",
        weights: str = "uniform",
        metric: str = "euclidean",
        positive: Any = None,
        q: int | None = None,
    ) -> None:
        self.k = k
        self.method = method
        self.weights = weights
        self.metric = metric
        self.positive = positive
        self.q = q

    @within_callers_limit
    def fit(self, X: Any, y: Any) -> Self:
        chosen = {name: getattr(self, name) for name in ("k", "method", "weights", "metric")}
        settings = find_algorithm("knn").settings(chosen if self.q is None else {**chosen, "q": self.q})
        X, y = self._validated(X, y)
        classes, labels = _encode_labels(y)
        positive = None
        if self.positive is not None:
            if self.positive not in classes.tolist():
                raise SurecutError(f"The positive class {self.positive!r} is not among the labels.")
            positive = classes.tolist().index(self.positive)
            if len(classes) > 2:
                classes, labels, positive = np.array([False, True]), labels == positive, 1
        self._voting = NeighbourVoting(X, labels, len(classes), settings, positive, Job())
        self.classes_ = classes
        return self

    @within_callers_limit
    def predict(self, X: Any) -> np.ndarray:
        queries = self._queries(X)
        return self.classes_[self._voting.labels(queries, Job()).winners]

    @within_callers_limit
    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's share of the vote."""
        queries = self._queries(X)
        return self._voting.shares(queries, Job())

    @within_callers_limit
    def kneighbors(self, X: Any, n_neighbors: int | None = None, return_distance: bool = True) -> Any:
        """The distances and positions of the nearest training rows, nearest first.

        Under the cosine metric, a distance is the Euclidean one between rows of length 1.
        """
        queries = self._queries(X)
        k = self._voting.k if n_neighbors is None else find_algorithm("knn").settings({"k": n_neighbors})["k"]
        rows, distances = self._voting.index.neighbours(self._voting.measured(queries), k)
        return (distances, rows) if return_distance else rows

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_class = self.method not in ("kns2", "kns3") and self.q is None
        return tags

    def _queries(self, X: Any) -> Any:
        if not hasattr(self, "_voting"):
            check_is_fitted(self, "_voting")
        return self._validated(X, reset=False)

    def _validated(self, X: Any, *y: Any, reset: bool = True) -> Any:
        """The search refuses values that are not finite, as it reads every value anyway."""
        # scikit-learn's checks take longer than a small search, and have nothing to do for plain arrays.
        plain = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size > 0
        plain = plain and all(type(a) is np.ndarray and a.shape == X.shape[:1] and a.dtype.kind in "biuU" for a in y)
        if not plain:
            return validate_data(
                self, X, *y, reset=reset, accept_sparse="csr", dtype=np.float64, ensure_all_finite=False
            )
        if reset and not hasattr(self, "feature_names_in_"):
            self.n_features_in_ = X.shape[1]
        elif reset or hasattr(self, "feature_names_in_") or X.shape[1] != self.n_features_in_:
            validate_data(self, X, reset=reset, skip_check_array=True)
        return (X, *y) if y else X


def _encode_labels(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As np.unique with its inverse, without sorting every label where that can be avoided."""
    if y.dtype.kind in "iu" and y.min() >= 0 and y.max() < len(y):
        present = np.bincount(y.astype(np.intp, copy=False)) > 0
        labels = y.astype(np.int32) if present.all() else (np.cumsum(present, dtype=np.int32) - 1)[y]
        return np.flatnonzero(present).astype(y.dtype), labels
    if y.dtype.kind not in "biuU":
        check_classification_targets(y)
    classes = np.unique(y[:: 1 + len(y) // 1000])
    labels = np.minimum(np.searchsorted(classes, y), len(classes) - 1)
    if (missed := classes[labels] != y).any():
        everything = np.union1d(classes, y[missed])
        labels = np.searchsorted(everything, classes)[labels]
        classes, labels[missed] = everything, np.searchsorted(everything, y[missed])
    return classes, labels
