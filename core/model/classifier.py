"""A scikit-learn classifier on `KDTree`."""

import math
from collections.abc import Callable
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from digitree.core.errors import InputError
from digitree.core.model.settings import Settings
from digitree.core.model.vote import ClassIndices, Shares, distance_weights, tally_votes
from digitree.core.search import KDTree

_POWERS = {
    "minkowski": None,
    "euclidean": 2,
    "l2": 2,
    "manhattan": 1,
    "l1": 1,
    "cityblock": 1,
    "chebyshev": math.inf,
}

Weights = str | Callable[[NDArray[np.float64]], ArrayLike] | None


class KNNClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`KNeighborsClassifier` on our tree. A tie goes to the class with the nearest member.

    `algorithm`, `leaf_size` and `n_jobs` are taken, but change nothing: the tree picks its own
    leaves, and a batch always uses every core.
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        p: float = 2,
        weights: Weights = "uniform",
        *,
        metric: str = "minkowski",
        n_jobs: int | None = None,
        algorithm: str = "auto",
        leaf_size: int = 30,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.p = p
        self.weights = weights
        self.metric = metric
        self.n_jobs = n_jobs
        self.algorithm = algorithm
        self.leaf_size = leaf_size

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        Settings(k=self.n_neighbors, p=self._power())  # refuses a bad k or p
        if not (callable(self.weights) or self.weights in ("uniform", "distance", None)):
            raise InputError(
                f"weights must be uniform, distance or a function, not {self.weights!r}"
            )
        self._points, y = validate_data(self, X, y)
        check_classification_targets(y)
        self.classes_, self._labels = np.unique(y, return_inverse=True)
        self.tree_, self.n_samples_fit_ = KDTree(self._points), len(self._labels)
        return self

    def kneighbors(
        self,
        X: ArrayLike | None = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
    ) -> Any:
        """The distances and indices of each sample's neighbours, nearest first.

        Without `X`, they are those of each fitted sample, which is not its own neighbour.
        """
        check_is_fitted(self)
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        if X is not None:
            indices, distances, *_ = self.tree_.query(
                validate_data(self, X, reset=False), k, self._power()
            )
        else:
            if not (isinstance(k, Integral) and 1 <= k < self.n_samples_fit_):
                raise InputError(
                    f"n_neighbors must be from 1 to {self.n_samples_fit_ - 1}, not {k!r}"
                )
            indices, distances, *_ = self.tree_.query(self._points, k + 1, self._power())
            others = indices != np.arange(len(indices))[:, None]
            others[others.all(axis=1), -1] = False  # its duplicates have crowded it out
            indices, distances = indices[others].reshape(-1, k), distances[others].reshape(-1, k)
        return (distances, indices) if return_distance else indices

    def kneighbors_graph(
        self, X: ArrayLike | None = None, n_neighbors: int | None = None, mode: str = "connectivity"
    ) -> Any:
        """A sparse row for each sample, with 1 or the distance at each of its neighbours."""
        if mode not in ("connectivity", "distance"):
            raise InputError(f"mode must be connectivity or distance, not {mode!r}")
        distances, indices = self.kneighbors(X, n_neighbors)
        values = distances if mode == "distance" else np.ones(distances.shape)
        starts = np.arange(0, indices.size + 1, indices.shape[1])
        shape = len(indices), self.n_samples_fit_
        return csr_matrix((values.ravel(), indices.ravel(), starts), shape)

    def predict(self, X: ArrayLike | None) -> NDArray[Any]:
        winners, _ = self._vote(X)
        return self.classes_[winners]

    def predict_proba(self, X: ArrayLike | None) -> Shares:
        """Each class's share of the vote."""
        winners, shares = self._vote(X)
        # The least possible nudge makes the largest share name the winner of a tie too.
        tied = np.flatnonzero(shares.argmax(axis=1) != winners)
        shares[tied, winners[tied]] = np.nextafter(shares[tied].max(axis=1), 1)
        return shares

    def _power(self) -> float:
        if self.metric not in list(_POWERS):
            raise InputError(f"metric must be one of {', '.join(_POWERS)}, not {self.metric!r}")
        return _POWERS[self.metric] or self.p

    def _vote(self, X: ArrayLike | None) -> tuple[ClassIndices, Shares]:
        distances, indices = self.kneighbors(X)
        weights = None
        if callable(self.weights):
            weights = np.asarray(self.weights(distances), np.float64)
            weights = weights / weights.sum(axis=1, keepdims=True)
        elif self.weights == "distance":
            weights = distance_weights(distances, power=1)
        return tally_votes(self._labels[indices], weights, len(self.classes_))
