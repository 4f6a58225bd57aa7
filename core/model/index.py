"""References, made searchable."""

from typing import Any, Protocol

from digitree.core.features.coordinates import Coordinates, Features
from digitree.core.labels import class_indices, in_order
from digitree.core.model.references import References
from digitree.core.search import SEARCHER_CLASSES, KDTree, Searcher, SearchResult


class ExactSearch(Protocol):
    """Ours, or a peer's."""

    node_count: int

    def query(self, queries: Any, k: int, p: float) -> SearchResult: ...


class Index:
    def __init__(self, references: References, searcher: ExactSearch) -> None:
        self.references, self.searcher = references, searcher
        self.classes = in_order(references.labels.tolist())
        self.class_indices = class_indices(references.labels, self.classes)


def build_searcher(search: str, features: Features, points: Coordinates) -> Searcher:
    if (search, features.name) == ("kdtree", "shape"):
        # Small leaves add microseconds to a search, but compare a third as many references.
        return KDTree(points, leaf_size=8)
    return SEARCHER_CLASSES[search](points)
