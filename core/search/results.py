"""What a search returns."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Doubles: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]

_INT64 = np.dtype(np.int64)


class SearchResult(NamedTuple):
    """One row for each query. Neighbours are ordered by (distance, index)."""

    indices: Integers
    distances: Doubles
    nodes_visited: Integers
    points_compared: Integers

    @classmethod
    def empty(cls, count: int, k: int) -> "SearchResult":
        shape, empty, whole = (count, k), np.empty, _INT64
        fields = empty(shape, whole), empty(shape), empty(count, whole), empty(count, whole)
        return tuple.__new__(cls, fields)  # a tenth of a microsecond counts in a single query

    def part(self, rows: slice) -> "SearchResult":
        indices, distances, visited, compared = self
        return SearchResult(indices[rows], distances[rows], visited[rows], compared[rows])


class Step(IntEnum):
    ENTER = 0  # the search went into a node
    SKIP = 1  # it ruled out a node, with everything below
    FIND = 2  # a point of the node last entered joined the k nearest


class Outline(NamedTuple):
    """A tree's shape, with one entry for each node. The root is node 0; children follow parents."""

    children: Integers  # (nodes, 2): the low and the high side, or -1
    sizes: Integers  # how many points lie in or below the node
    axes: Integers  # the axis that it splits, or -1
    splits: Doubles  # where it splits that axis
    points: Integers  # the index of the point that it holds, or -1 if it holds none or many
    turned: bool = False  # the axes are the data's principal axes, not its columns
    directions: Doubles | None = None  # if so, a row for each: its weight for every column


@dataclass(frozen=True, eq=False)
class Trace:
    """The record of one search, with one entry for each step."""

    steps: Integers  # a `Step`
    nodes: Integers
    points: Integers  # the index that was found, or -1
    distances: Doubles  # to the point found; otherwise a lower bound for all points of the node
    found: SearchResult
    outline: Outline
