"""scikit-learn as a fourth searcher."""

import numpy as np
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors

from digitree.core.data.labelled import Values
from digitree.core.search import SearchResult

_SPARE = 8
_ROUNDING = 1e-4
_VALUES_AT_ONCE = 2**22
_VALUES_IN_CACHE = 2**15


class SklearnSearcher:
    """Brute force, which is what `NearestNeighbors` itself picks above 15 dimensions."""

    node_count = 0

    def __init__(self, points: Values, p: float) -> None:
        self._points = points.astype(np.result_type(points, np.float32))
        self._fitted = NearestNeighbors(algorithm="brute", p=p).fit(self._points)

    def query(self, queries: Values, k: int, p: float) -> SearchResult:
        """scikit-learn's own answer, which is what gets timed. Among equals, it returns any."""
        distances, indices = self._fitted.kneighbors(self._converted(queries), k)
        return self._result(indices, distances)

    def query_in_our_order(self, queries: Values, k: int, p: float) -> SearchResult:
        """Asks for more neighbours until all that tie are in hand, and orders those by index."""
        count, queries = len(self._points), self._converted(queries)
        indices, distances = np.empty((len(queries), k), np.int64), np.empty((len(queries), k))
        waiting, asked = np.arange(len(queries)), min(k + _SPARE, count)
        while len(waiting):
            unsettled = []
            for rows in np.array_split(waiting, -(-len(waiting) * asked // _VALUES_AT_ONCE)):
                rough, found = self._fitted.kneighbors(queries[rows], asked)
                close = rough <= rough[:, k - 1, None] * (1 + _ROUNDING)
                exact = np.full(found.shape, np.inf)
                exact[close] = self._distances(queries, rows[close.nonzero()[0]], found[close], p)
                order = np.lexsort((found, exact))[:, :k]
                indices[rows] = np.take_along_axis(found, order, 1)
                distances[rows] = np.take_along_axis(exact, order, 1)
                unsettled.append(rows[close[:, -1] & (asked < count)])
            waiting, asked = np.concatenate(unsettled), min(8 * asked, count)
        return self._result(indices, distances)

    def _converted(self, queries: Values) -> Values:
        return queries.astype(np.result_type(queries, self._points))

    def _result(self, indices: NDArray[np.int64], distances: NDArray[np.float64]) -> SearchResult:
        nodes = np.zeros(len(indices), np.int64)
        return SearchResult(indices, distances, nodes, nodes + len(self._points))

    def _distances(
        self, queries: Values, rows: NDArray[np.intp], indices: NDArray[np.intp], p: float
    ) -> NDArray[np.float64]:
        distances = np.empty(len(rows))
        step = 1 + _VALUES_IN_CACHE // queries.shape[1]
        for start in range(0, len(rows), step):
            part = slice(start, start + step)
            gaps = np.subtract(queries[rows[part]], self._points[indices[part]], dtype=np.float64)
            # High powers would overflow; low ones are left alone, which keeps ties exact.
            unit = np.abs(gaps).max(axis=1) + np.finfo(float).tiny if p > 16 else np.ones(1)
            distances[part] = unit * np.linalg.norm(gaps / unit[:, None], p, axis=1)
        return distances
