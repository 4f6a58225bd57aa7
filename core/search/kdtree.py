"""The product's kd-tree: exact, and quick in many dimensions. `traversal` has its search."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from digitree.core.search.building import build_arrays
from digitree.core.search.quantiser import bounding_norm, grid_order
from digitree.core.search.repeats import find_repeats
from digitree.core.search.results import Doubles, Outline, SearchResult
from digitree.core.search.rows import stored_table
from digitree.core.search.searcher import Tree
from digitree.core.search.traversal import search
from digitree.core.search.tree_arrays import (
    FEW_COLUMNS,
    TreeArrays,
    check_leaf_size,
)

_WORTH_SORTING = 4096  # queries


class KDTree(Tree):
    """Exact nearest neighbours. The first query with p far from 2 builds a tree for that norm.

    `leaf_size` is 8 or a multiple of 32. The default is the quickest for the data;
    8 compares the fewest points.
    """

    def __init__(self, points: ArrayLike, leaf_size: int | None = None) -> None:
        table = stored_table(points)
        super().__init__(table)
        check_leaf_size(leaf_size)
        self._repeats = repeats = find_repeats(table)
        distinct = table.take(repeats.firsts, axis=0) if len(repeats.firsts) else table
        self._arrays_by_norm = {2.0: build_arrays(distinct, repeats, 2.0, leaf_size)}
        self.leaf_size = self._arrays_by_norm[2.0].leaf_size
        self.node_count = len(self._arrays_by_norm[2.0].nodes)

    def outline(self, p: float = 2) -> Outline:
        arrays = self._arrays(p)
        first, sizes, axes = (
            arrays.nodes[name].astype(np.int64) for name in ("child", "count", "axis")
        )
        children = np.where(first[:, None] > 0, first[:, None] + [0, 1], -1)
        quantiser, quantised = arrays.quantiser, len(arrays.boxes) > 0
        turned = quantised and len(quantiser.components) > 0
        splits = arrays.nodes["high_face"] / (quantiser.scale if quantised else 1)
        if quantised and not turned:
            axes = quantiser.columns[axes]
            splits += quantiser.origin[axes]
        axes[first == 0], splits[first == 0] = -1, math.nan
        directions = np.hstack(list(quantiser.components)).T if turned else None
        points = np.full(len(first), -1)
        return Outline(children, sizes, axes, splits, points, turned, directions)

    def _arrays(self, p: float) -> TreeArrays:
        norm = bounding_norm(p)
        if norm not in self._arrays_by_norm:  # two threads may both build it, to the same effect
            self._arrays_by_norm[norm] = self._for_norm(self._arrays_by_norm[2.0], norm)
        return self._arrays_by_norm[norm]

    def _for_norm(self, first: TreeArrays, norm: float) -> TreeArrays:
        if self._width <= FEW_COLUMNS:  # exact values serve every norm
            return first._replace(quantiser=first.quantiser._replace(norm=norm))
        given = self._repeats.firsts if len(self._repeats.firsts) else np.arange(self._count)
        positions = np.empty(self._count, np.intp)
        positions[first.indices] = np.arange(len(first.indices))
        table = first.rows.table().take(positions[given], axis=0)
        return build_arrays(table, self._repeats, norm, self.leaf_size)

    def _search_batch(self, table: NDArray[Any], p: float, found: SearchResult) -> None:
        quantiser = self._arrays(p).quantiser  # built before the threads start
        if self._width > FEW_COLUMNS or len(table) < _WORTH_SORTING:
            return super()._search_batch(table, p, found)
        # Queries that lie together use the same nodes, which then stay in the cache.
        order = grid_order(quantiser, table)
        in_order, places = SearchResult.empty(*found.indices.shape), np.empty_like(order)
        super()._search_batch(table.take(order, axis=0), p, in_order)
        places[order] = np.arange(len(order))
        for source, target in zip(in_order, found, strict=True):
            source.take(places, axis=0, out=target, mode="clip")  # "clip" spares a copy

    def _search(self, queries: Doubles, p: float, found: SearchResult, log: Doubles) -> bool:
        return search(self._arrays_by_norm.get(p) or self._arrays(p), queries, p, found, log)
