"""The baseline: compare the query with every point.

For p=2, a float32 matrix product estimates all squared distances. A point gets its exact distance
unless the estimate, less its greatest possible error, is already worse than the k-th best.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from digitree.core.search import heap, simd
from digitree.core.search.jit import kernel
from digitree.core.search.metric import distance, is_finite
from digitree.core.search.results import Doubles, SearchResult
from digitree.core.search.rows import Rows, stored_table
from digitree.core.search.scaling import all_offsets, fit_scaling, offsets
from digitree.core.search.searcher import Searcher

Singles = NDArray[np.float32]

_CLIP = 1e9  # keeps sums of squares finite in float32
_UNDERFLOW = 1e-30
_PRODUCT_SIZE = 2**23
_GROUP = 32
_NO_ESTIMATES = np.empty((0, 0), np.float32), np.empty(0, np.float32), np.empty(0, np.float32)


class BruteForce(Searcher):
    def __init__(self, points: ArrayLike) -> None:
        table = stored_table(points)
        super().__init__(table)
        self._rows = Rows.of(table.copy())
        self._origin, self._scale = fit_scaling(table)
        self._moved = all_offsets(table, self._origin, self._scale, _CLIP)
        self._squares = self._least_squares(self._moved)

    def _least_squares(self, moved: Singles) -> Singles:
        """Squared lengths, less each point's share of all the rounding in |x|² + |q|² - 2x·q."""
        squares: Singles = np.einsum("ij,ij->i", moved, moved)
        return squares * np.float32(1 - (self._width + 16) * 2.0**-22)

    def _search_batch(self, table: NDArray[Any], p: float, found: SearchResult) -> None:
        if p != 2:
            return super()._search_batch(table, p, found)
        step = 1 + _PRODUCT_SIZE // max(self._count, self._width)
        for start in range(0, len(table), step):  # the matrix product has its own threads
            part = slice(start, start + step)
            self._search_part(table[part], p, found.part(part))

    def _search(self, queries: Doubles, p: float, found: SearchResult, log: Doubles) -> bool:
        estimates = _NO_ESTIMATES
        if p == 2:
            moved = offsets(queries, self._origin, self._scale, _CLIP)
            with np.errstate(all="ignore"):
                estimates = (-2 * moved) @ self._moved.T, self._squares, self._least_squares(moved)
        return _scan(self._rows, self._count, self._scale, *estimates, queries, p, found)


@kernel
def _scan(
    rows: Rows,
    count: int,
    scale: float,
    products: Singles,
    point_squares: Singles,
    query_squares: Singles,
    queries: Doubles,
    p: float,
    found: SearchResult,
) -> bool:
    for row in range(len(queries)):
        query, heap_distances, heap_indices = queries[row], found.distances[row], found.indices[row]
        if not is_finite(query):
            return False
        heap.clear(heap_distances, heap_indices)
        limit = np.inf
        for start in range(0, count, _GROUP):
            if p == 2 and start + _GROUP <= count:
                group = simd.load(products, row * count + start, _GROUP)
                if simd.smallest(group + simd.load(point_squares, start, _GROUP)) > limit:
                    continue
            for index in range(start, min(start + _GROUP, count)):
                if p == 2 and products[row, index] + point_squares[index] > limit:
                    continue
                length = distance(rows, index, query, p, heap_distances[0])
                if heap.offer(heap_distances, heap_indices, length, index) and p == 2:
                    reach = heap_distances[0] * scale
                    limit = reach * reach + _UNDERFLOW - query_squares[row]
        heap.sort(heap_distances, heap_indices)
        found.nodes_visited[row], found.points_compared[row] = 0, count
    return True
