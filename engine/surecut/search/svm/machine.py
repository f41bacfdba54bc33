"""A trained RBF support vector machine, as plain arrays in LIBSVM's layout."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from surecut.runtime.errors import SurecutError
from surecut.runtime.state import Damaged, State, checked, checked_array
from surecut.search.sparse.rows import canonical, restore_rows, rows_state

LARGEST_WEIGHT = 1e30  # so that float32 sums of them stay finite


@dataclass(frozen=True)
class Machine:
    """One against one: pairs of classes go (0, 1), (0, 2) ... (1, 2) ..., and a positive margin is for the first.

    margin = offset + the sum of weight * exp(-gamma * squared distance) over the support vectors of the two classes.
    """

    vectors: Any  # dense or CSR, class after class
    counts: np.ndarray  # int64: support vectors of each class
    weights: np.ndarray  # classes - 1 rows: each vector's weight against each of the other classes, in their order
    offsets: np.ndarray
    gamma: float

    def __post_init__(self) -> None:
        if not all((np.abs(part) <= LARGEST_WEIGHT).all() for part in (self.weights, self.offsets)):
            raise SurecutError(f"The SVM has a weight that is not a number or is above {LARGEST_WEIGHT:g}.")

    @classmethod
    def from_sklearn(cls, fitted: Any) -> "Machine":
        dense = isinstance(fitted.support_vectors_, np.ndarray)
        vectors = np.array(fitted.support_vectors_, np.float64) if dense else canonical(fitted.support_vectors_).copy()
        weights = fitted.dual_coef_ if dense else fitted.dual_coef_.toarray()
        counts = np.array(fitted.n_support_, np.int64)
        sign = -1.0 if len(counts) == 2 else 1.0  # scikit-learn turns a two-class margin round
        weights = np.ascontiguousarray(sign * weights)
        gamma = 1 / vectors.shape[1] if fitted.gamma == "auto" else fitted.gamma
        if gamma == "scale":  # only a caller's own SVC: the number came from its training rows, and is nowhere else
            gamma = fitted._gamma
        return cls(vectors, counts, weights, sign * np.asarray(fitted.intercept_), float(gamma))

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.vectors, np.ndarray)

    @property
    def vector_classes(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.counts)), self.counts)

    def terms(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The support vector, the pair and the weight of every term that is not zero, by support vector."""
        vectors, rivals = np.nonzero(self.weights.T)
        weights, own = self.weights[rivals, vectors], self.vector_classes[vectors]
        rivals = rivals + (rivals >= own)
        first, second = np.minimum(own, rivals), np.maximum(own, rivals)
        return vectors, first * (2 * len(self.counts) - first - 3) // 2 + second - 1, weights

    def state(self) -> State:
        return {**vars(self), "vectors": rows_state(self.vectors)}

    @classmethod
    def restore(cls, state: State, width: int) -> "Machine":
        vectors = restore_rows(checked(state, "vectors", dict), width)
        counts = checked_array(state, "counts", np.int64, (None,), within=(0, vectors.shape[0]))
        classes, gamma = len(counts), checked(state, "gamma", float)
        if classes < 2 or counts.sum() != vectors.shape[0]:
            raise Damaged("counts")
        if not 0 <= gamma < np.inf:
            raise Damaged("gamma")
        weights = checked_array(state, "weights", np.float64, (classes - 1, vectors.shape[0]))
        offsets = checked_array(state, "offsets", np.float64, (classes * (classes - 1) // 2,))
        return cls(vectors, counts, weights, offsets, gamma)
