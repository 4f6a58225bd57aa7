"""A scikit-learn classifier on `KDTree`."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from digitree.core.model.settings import Settings
from digitree.core.model.vote import ClassIndices, Shares, distance_weights, tally_votes
from digitree.core.search import KDTree, SearchResult

_WEIGHTS = ("uniform", "distance")


class KNNClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The vote of the `n_neighbors` nearest samples, by the Minkowski distance of order `p`.

    `weights` is "uniform" for a plain majority, or "distance" for `Recognizer`'s weighting.
    A tie goes to the class with the nearest member.
    """

    def __init__(self, n_neighbors: int = 5, p: float = 2, weights: str = "uniform") -> None:
        self.n_neighbors = n_neighbors
        self.p = p
        self.weights = weights

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        Settings(k=self.n_neighbors, p=self.p)  # refuses a bad k or p
        if self.weights not in _WEIGHTS:
            raise ValueError(f"weights must be {' or '.join(_WEIGHTS)}, not {self.weights!r}")
        X, y = validate_data(self, X, y)
        check_classification_targets(y)
        self.classes_, self._labels = np.unique(y, return_inverse=True)
        self.tree_ = KDTree(X)
        return self

    def kneighbors(self, X: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """The distances and indices of each sample's neighbours, nearest first."""
        found = self._search(X)
        return found.distances, found.indices

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        winners, _ = self._vote(X)
        return self.classes_[winners]

    def predict_proba(self, X: ArrayLike) -> Shares:
        """Each class's share of the vote."""
        winners, shares = self._vote(X)
        # The least possible nudge makes the largest share name the winner of a tie too.
        tied = np.flatnonzero(shares.argmax(axis=1) != winners)
        shares[tied, winners[tied]] = np.nextafter(shares[tied].max(axis=1), 1)
        return shares

    def _search(self, X: ArrayLike) -> SearchResult:
        check_is_fitted(self)
        return self.tree_.query(validate_data(self, X, reset=False), self.n_neighbors, self.p)

    def _vote(self, X: ArrayLike) -> tuple[ClassIndices, Shares]:
        found = self._search(X)
        weights = distance_weights(found.distances) if self.weights == "distance" else None
        return tally_votes(self._labels[found.indices], weights, len(self.classes_))
