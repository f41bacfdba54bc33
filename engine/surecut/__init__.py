"""Surecut's Python interface. Names load on first use, so that the window opens before scikit-learn does."""

from importlib import import_module
from typing import Any

from surecut.runtime.errors import SurecutError
from surecut.version import __version__

_HOMES = {
    "KNNClassifier": "surecut.classifiers.knn.estimator",
    "Review": "surecut.api.review",
    "SVMClassifier": "surecut.classifiers.svm.estimator",
    "load_model": "surecut.api.loading",
    "train": "surecut.api.training",
}

__all__ = ["KNNClassifier", "Review", "SVMClassifier", "SurecutError", "__version__", "load_model", "train"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'surecut' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
