"""The classic kd-tree: one point in each node, split at the median of one axis.

Nodes are numbered in pre-order, so a subtree of `size` nodes occupies `node : node + size`: its
root, then `size // 2` nodes on the low side, then the rest on the high side.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from digitree.core.errors import InputError
from digitree.core.search import heap, simd
from digitree.core.search.jit import inlined, kernel
from digitree.core.search.median import MAX_DEPTH, selection, widest_axis
from digitree.core.search.metric import distance, is_finite
from digitree.core.search.results import Doubles, Integers, Outline, SearchResult, Step
from digitree.core.search.rows import Rows, stored_table, value_at
from digitree.core.search.searcher import Tree, record

_SPLIT_RULES = ("variance", "cycle")
_ROUNDING = 1 - 1e-12  # a computed distance can fall this far short of its widest gap


class TextbookTree(Tree):
    """`split` is "cycle", for the axes in turn, or "variance", for the axis of largest variance
    among those not yet used on the path from the root (starting over when all have been).
    """

    def __init__(self, points: ArrayLike, split: str = "variance") -> None:
        if split not in _SPLIT_RULES:
            raise InputError(f"split must be {' or '.join(_SPLIT_RULES)}, not {split!r}")
        table = stored_table(points)
        super().__init__(table)
        self.node_count = count = len(table)
        self._indices = np.arange(count, dtype=np.int64)
        self._sizes, self._axes, self._depths = np.zeros((3, count), np.int64)
        _build(
            Rows.of(table),
            split == "cycle",
            self._indices,
            self._sizes,
            self._axes,
            self._depths,
            np.empty(count, np.complex128),
            np.empty(2 * self._width),
        )
        self._rows = Rows.of(table.take(self._indices, axis=0))

    def preorder(self) -> Iterator[tuple[int, int, int]]:
        """(point index, split axis, depth) of every node: a root, its low side, its high side."""
        return zip(self._indices.tolist(), self._axes.tolist(), self._depths.tolist(), strict=True)

    def outline(self, p: float = 2) -> Outline:
        nodes, sizes = np.arange(self.node_count), self._sizes
        low = np.where(sizes > 1, nodes + 1, -1)
        high = np.where(sizes > 2, nodes + 1 + sizes // 2, -1)
        splits = self._rows.table()[nodes, self._axes].astype(np.float64)
        children = np.column_stack([low, high])
        return Outline(children, sizes.copy(), self._axes.copy(), splits, self._indices.copy())

    def _search(self, queries: Doubles, p: float, found: SearchResult, log: Doubles) -> bool:
        return _search(self._rows, self._indices, self._sizes, self._axes, queries, p, found, log)


@kernel
def _search(
    rows: Rows,
    indices: Integers,
    sizes: Integers,
    axes: Integers,
    queries: Doubles,
    p: float,
    found: SearchResult,
    log: Doubles,
) -> bool:
    stack = simd.scratch(MAX_DEPTH, np.int64)
    bounds = simd.scratch(MAX_DEPTH, np.float64)  # how near a point of each could be
    for row in range(len(queries)):
        query, heap_distances, heap_indices = queries[row], found.distances[row], found.indices[row]
        if not is_finite(query):
            return False
        heap.clear(heap_distances, heap_indices)
        stack[0], bounds[0], top = 0, 0.0, 1
        visited = 0
        while top:
            top -= 1
            node, bound = stack[top], bounds[top]
            skip = bound * _ROUNDING > heap_distances[0]
            record(log, Step.SKIP if skip else Step.ENTER, node, -1, bound)
            if skip:
                continue
            visited += 1
            length = distance(rows, node, query, p, heap_distances[0])
            if heap.offer(heap_distances, heap_indices, length, indices[node]):
                record(log, Step.FIND, node, indices[node], length)

            # The query's own side goes on top. The other is at least as far as the splitting plane.
            gap = query[axes[node]] - value_at(rows, node * rows.width + axes[node])
            low = node + 1 if sizes[node] > 1 else -1
            high = node + 1 + sizes[node] // 2 if sizes[node] > 2 else -1
            near, far = (low, high) if gap < 0 else (high, low)
            if far >= 0:
                stack[top], bounds[top], top = far, abs(gap), top + 1
            if near >= 0:
                stack[top], bounds[top], top = near, bound, top + 1
        heap.sort(heap_distances, heap_indices)
        found.nodes_visited[row] = found.points_compared[row] = visited
    return True


@inlined
def _precedes(one: complex, other: complex) -> bool:
    return heap.precedes(one.real, one.imag, other.real, other.imag)


_select = selection(_precedes)


@kernel
def _build(
    rows: Rows,
    cycle: bool,
    indices: Integers,
    sizes: Integers,
    axes: Integers,
    depths: Integers,
    keys: NDArray[np.complex128],  # a value, and its point's index
    sums: Doubles,
) -> None:
    path = simd.scratch(MAX_DEPTH, np.int64)  # the axis used at each depth above this node
    sizes[0] = len(indices)
    for node in range(len(indices)):
        size, depth = sizes[node], depths[node]
        axis = depth % rows.width
        if not cycle:
            used = path[depth - axis : depth]
            axis = widest_axis(rows, indices[node : node + size], 1, used, sums)
        axes[node] = path[depth] = axis
        for at in range(node, node + size):
            keys[at] = complex(value_at(rows, indices[at] * rows.width + axis), indices[at])
        median = node + size // 2
        _select(keys, node, node + size, median)
        for at in range(node, node + size):
            indices[at] = keys[at].imag
        indices[node], indices[median] = indices[median], indices[node]
        if size > 1:
            sizes[node + 1], depths[node + 1] = size // 2, depth + 1
        if size > 2:
            sizes[median + 1], depths[median + 1] = (size - 1) // 2, depth + 1
