"""The RBF SVM as a scikit-learn estimator."""

import warnings
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import SVC, NuSVC
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from surecut.classifiers.base import Work
from surecut.classifiers.caller_threads import within_callers_limit
from surecut.classifiers.svm.classifier import confidence_of
from surecut.classifiers.svm.libsvm import read_libsvm, refuse_other_kernels
from surecut.classifiers.svm.training import train
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.search.sparse.rows import canonical
from surecut.search.svm.machine import Machine
from surecut.search.svm.svp1 import METHODS, Predictor, SvmPredictions

_ROWS: dict[str, Any] = {"accept_sparse": "csr", "dtype": np.float64, "order": "C"}


class SVMClassifier(ClassifierMixin, BaseEstimator):
    """An RBF support vector machine that gives the labels of `sklearn.svm.SVC`, many times faster.

    `C`, `gamma`, `class_weight` and `tol` are SVC's. `method` ("auto", "scan" or "svp1") changes only the speed.
    Rows may be dense or sparse, and are not scaled.
    """

    def __init__(
        self,
        C: float = 1.0,
        gamma: float | str = "scale",
        *,
        class_weight: dict[Any, float] | str | None = None,
        tol: float = 1e-3,
        method: str = "auto",
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.class_weight = class_weight
        self.tol = tol
        self.method = method

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @within_callers_limit
    def fit(self, X: Any, y: Any) -> Self:
        """Warns first if it will take minutes. Ctrl+C stops it."""
        self._check_method()
        X, y = validate_data(self, X, y, **_ROWS)
        check_classification_targets(y)
        options = {"C": self.C, "gamma": self.gamma, "class_weight": self.class_weight, "tol": self.tol}
        rows = X if isinstance(X, np.ndarray) else canonical(X)
        fitted = train(rows, y, options, Job(), partial(warnings.warn, stacklevel=4))
        return self._adopt(Machine.from_sklearn(fitted), fitted.classes_)

    @classmethod
    def from_sklearn(cls, fitted: Any) -> Self:
        """From a fitted SVC or NuSVC with the RBF kernel, without training again."""
        if not isinstance(fitted, SVC | NuSVC):
            raise SurecutError(f"from_sklearn takes a fitted SVC or NuSVC, not a {type(fitted).__name__}.")
        refuse_other_kernels(fitted.kernel)
        check_is_fitted(fitted)
        if fitted.break_ties and len(fitted.classes_) > 2:
            raise SurecutError("This SVC has break_ties=True, but Surecut settles tied votes as LIBSVM does.")
        if len(fitted.n_support_) != len(fitted.classes_):
            raise SurecutError(
                "This SVC was fitted with a class of zero weight. Leave that class out and fit it again."
            )
        made = cls(getattr(fitted, "C", 0) or 1.0, fitted.gamma, class_weight=fitted.class_weight, tol=fitted.tol)
        made.n_features_in_ = fitted.n_features_in_
        if hasattr(fitted, "feature_names_in_"):
            made.feature_names_in_ = fitted.feature_names_in_
        return made._adopt(Machine.from_sklearn(fitted), fitted.classes_)

    @classmethod
    def from_libsvm(cls, path: Path | str) -> Self:
        """From a model file of `svm-train`. Column 0 is feature 1, or 0 if it has one; rows may have any width."""
        machine, labels, _ = read_libsvm(path)
        return cls(gamma=machine.gamma)._adopt(machine, labels)

    def predict(self, X: Any) -> np.ndarray:
        winners = self._predictions(X, with_margins=False).labels
        return self._labels[winners]

    def decision_function(self, X: Any) -> np.ndarray:
        """For two classes, SVC's margin. For more, each class's weakest margin: positive only for the predicted one."""
        margins = self._predictions(X, with_margins=True).margins[:, np.argsort(self._labels)]
        return margins[:, 1] if len(self.classes_) == 2 else margins

    def confidence(self, X: Any) -> np.ndarray:
        """In the predicted class, from 0.5 on a boundary up to 1. It ranks rows, and is not a probability."""
        return confidence_of(self._predictions(X, with_margins=True).margins)

    def count_work(self, X: Any) -> Work:
        """The distances that `predict` computes for these rows, beside rows x support vectors."""
        predictions = self._predictions(X, with_margins=False)
        return Work(predictions.distances, len(predictions.labels) * int(self.n_support_.sum()))

    def _adopt(self, machine: Machine, labels: np.ndarray) -> Self:
        self._predictor, self._labels = Predictor(machine), labels
        self.classes_, self.n_support_ = np.sort(labels), machine.counts[np.argsort(labels)]
        return self

    def _check_method(self) -> None:
        if self.method not in METHODS:
            raise SurecutError(f"The method cannot be '{self.method}'. Use {' or '.join(METHODS)}.")

    @within_callers_limit
    def _predictions(self, X: Any, with_margins: bool) -> SvmPredictions:
        check_is_fitted(self)
        self._check_method()
        rows = (
            validate_data(self, X, reset=False, **_ROWS) if hasattr(self, "n_features_in_") else check_array(X, **_ROWS)
        )
        return self._predictor.predict(rows, Job(), with_margins, self.method)
