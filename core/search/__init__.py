"""Exact nearest-neighbour search."""

from digitree.core.search.brute import BruteForce
from digitree.core.search.kdtree import KDTree
from digitree.core.search.results import Outline, SearchResult, Step, Trace
from digitree.core.search.searcher import Searcher, Tree
from digitree.core.search.textbook import TextbookTree

__all__ = [
    "SEARCHER_CLASSES",
    "BruteForce",
    "KDTree",
    "Outline",
    "SearchResult",
    "Searcher",
    "Step",
    "TextbookTree",
    "Trace",
    "Tree",
]

SEARCHER_CLASSES: dict[str, type[KDTree | TextbookTree | BruteForce]] = {
    "kdtree": KDTree,
    "textbook": TextbookTree,
    "brute": BruteForce,
}
