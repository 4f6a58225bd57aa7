"""scikit-learn as a fourth searcher, with its ties put in our order."""

import numpy as np
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors

from digitree.core.data.labelled import Values
from digitree.core.search import Neighbors

_SPARE = 8
_ROUNDING = 1e-4
_VALUES_AT_ONCE = 2**22
_VALUES_IN_CACHE = 2**15


class SklearnSearcher:
    """Brute force, which is what `NearestNeighbors` itself picks above 15 dimensions."""

    def __init__(self, points: Values) -> None:
        self._points = points.astype(np.result_type(points, np.float32))
        self._models: dict[float, NearestNeighbors] = {}

    def query(self, queries: Values, k: int, p: float) -> Neighbors:
        count = len(self._points)
        queries = queries.astype(np.result_type(queries, self._points))
        if p not in self._models:
            self._models[p] = NearestNeighbors(algorithm="brute", p=p).fit(self._points)
        model = self._models[p]
        indices, distances = np.empty((len(queries), k), np.int64), np.empty((len(queries), k))
        # Among equals, scikit-learn returns any. Ask for more until all that tie are in hand.
        waiting, asked = np.arange(len(queries)), min(k + _SPARE, count)
        while len(waiting):
            unsettled = []
            for rows in np.array_split(waiting, -(-len(waiting) * asked // _VALUES_AT_ONCE)):
                rough, found = model.kneighbors(queries[rows], asked)
                close = rough <= rough[:, k - 1, None] * (1 + _ROUNDING)
                exact = np.full(found.shape, np.inf)
                exact[close] = self._distances(queries, rows[close.nonzero()[0]], found[close], p)
                order = np.lexsort((found, exact))[:, :k]
                indices[rows] = np.take_along_axis(found, order, 1)
                distances[rows] = np.take_along_axis(exact, order, 1)
                unsettled.append(rows[close[:, -1] & (asked < count)])
            waiting, asked = np.concatenate(unsettled), min(8 * asked, count)
        nodes = np.zeros(len(queries), np.int64)
        return Neighbors(indices, distances, nodes, nodes + count)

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
