"""References, made searchable."""

from typing import Any, Protocol

import numpy as np

from digitree.core.features.coordinates import Coordinates, Features
from digitree.core.model.references import References
from digitree.core.model.results import Label
from digitree.core.search import SEARCHER_CLASSES, KDTree, Searcher, SearchResult


class ExactSearch(Protocol):
    """Ours, or a peer's."""

    node_count: int

    def query(self, queries: Any, k: int, p: float) -> SearchResult: ...


class Index:
    def __init__(self, references: References, searcher: ExactSearch) -> None:
        self.references, self.searcher = references, searcher
        labels, self.class_indices = np.unique(references.labels, return_inverse=True)
        self.classes: list[Label] = labels.tolist()


def build_searcher(search: str, features: Features, points: Coordinates) -> Searcher:
    if (search, features.name) == ("kdtree", "shape"):
        # Small leaves add microseconds to a search, but compare a third as many references.
        return KDTree(points, leaf_size=8)
    return SEARCHER_CLASSES[search](points)
