"""Exact nearest-neighbour search."""

from digitree.core.search.brute import BruteForce
from digitree.core.search.kdtree import KDTree
from digitree.core.search.results import Neighbors, Outline, Step, Trace
from digitree.core.search.searcher import Searcher, Tree
from digitree.core.search.textbook import SPLIT_RULES, TextbookTree
from digitree.core.search.threads import serial_blas

__all__ = [
    "SEARCHER_CLASSES",
    "SPLIT_RULES",
    "BruteForce",
    "KDTree",
    "Neighbors",
    "Outline",
    "Searcher",
    "Step",
    "TextbookTree",
    "Trace",
    "Tree",
    "serial_blas",
]

SEARCHER_CLASSES: dict[str, type[KDTree | TextbookTree | BruteForce]] = {
    "kdtree": KDTree,
    "textbook": TextbookTree,
    "brute": BruteForce,
}
