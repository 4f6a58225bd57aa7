"""What the three searchers share: checks, batches and traces."""

from abc import ABC, abstractmethod
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from digitree.core.concurrency.threads import core_count, for_each_part
from digitree.core.errors import InputError
from digitree.core.search.jit import inlined
from digitree.core.search.results import Doubles, Outline, SearchResult, Step, Trace
from digitree.core.search.rows import as_table, not_finite

NO_LOG = np.empty((0, 4))
_WHOLE, _REAL = (int, Integral), (int, float, Real)  # the built-in types are quicker to test
_VALUES_WORTH_A_THREAD = 2**22


class Searcher(ABC):
    """Exact k nearest neighbours among fixed points. Any number of threads may query at once."""

    node_count = 0

    def __init__(self, table: NDArray[Any]) -> None:
        self._count: int = table.shape[0]
        self._width: int = table.shape[1]

    def __len__(self) -> int:
        return self._count

    def query(self, queries: ArrayLike, k: int = 5, p: float = 2) -> SearchResult:
        """The k nearest points to each row of `queries`, by the Minkowski distance of order p."""
        table, found, p = self._prepare(queries, k, p)
        if len(table) > 1:
            self._search_batch(table, p, found)
        elif not self._search(np.ascontiguousarray(table, np.float64), p, found, NO_LOG):
            raise not_finite("queries")
        return found

    def _prepare(
        self, queries: ArrayLike, k: int, p: float
    ) -> tuple[NDArray[Any], SearchResult, float]:
        table = as_table(queries, "queries")
        count, width = table.shape
        if width != self._width:
            raise InputError(f"queries have {width} columns, but the points have {self._width}")
        if not (isinstance(k, _WHOLE) and 1 <= k <= self._count):
            raise InputError(
                f"k must be a whole number from 1 to {self._count}, the number of points, not {k!r}"
            )
        if not (isinstance(p, _REAL) and p >= 1):
            raise InputError(f"p must be a number from 1 to infinity, not {p!r}")
        return table, SearchResult.empty(count, int(k)), float(p)

    def _search_batch(self, table: NDArray[Any], p: float, found: SearchResult) -> None:
        # A part should be worth a thread, yet small enough to share evenly and to stay in cache.
        worthwhile = 1 + _VALUES_WORTH_A_THREAD // (min(self._count, 4096) * max(self._width, 8))
        cached = 1 + 2**16 // self._width
        if len(table) <= min(worthwhile, cached):
            return self._search_part(table, p, found)
        part_size = min(max(worthwhile, -(-len(table) // (4 * core_count()))), cached)
        for_each_part(
            len(table), part_size, lambda part: self._search_part(table[part], p, found.part(part))
        )

    def _search_part(self, table: NDArray[Any], p: float, found: SearchResult) -> None:
        if not self._search(np.ascontiguousarray(table, np.float64), p, found, NO_LOG):
            raise not_finite("queries")

    @abstractmethod
    def _search(self, queries: Doubles, p: float, found: SearchResult, log: Doubles) -> bool:
        """Fill `found`, and `log` if it has rows. False means that a query is not finite."""


class Tree(Searcher):
    def trace(self, query: ArrayLike, k: int = 5, p: float = 2) -> Trace:
        """Search for one point, exactly as `query` does, and record every step."""
        table, found, p = self._prepare(np.atleast_2d(np.asarray(query)), k, p)
        if len(table) != 1:
            raise InputError(f"a trace follows one query, not {len(table)}")
        log = np.zeros((1 + self.node_count + self._count, 4))
        if not self._search(np.ascontiguousarray(table, np.float64), p, found, log):
            raise not_finite("queries")
        log = log[1 : 1 + int(log[0, 0])]
        steps, nodes, points = log[:, :3].T.astype(np.int64)
        return Trace(steps, nodes, points, log[:, 3].copy(), found, self.outline(p))

    @abstractmethod
    def outline(self, p: float = 2) -> Outline:
        """The shape of the tree that a search with this p walks."""


@inlined
def record(log: Doubles, step: Step, node: int, point: int, distance: float) -> None:
    """Add one step to a trace, if there is one. Its first value counts the steps."""
    if len(log):
        log[0, 0] += 1
        at = int(log[0, 0])
        log[at, 0], log[at, 1], log[at, 2], log[at, 3] = step.value, node, point, distance
