"""The product's kd-tree: exact, and quick in many dimensions.

A point must get past three tests, each costlier than the last: its node's bounding box, its own
quantised code, and the exact distance. The first two only give lower bounds, and only a bound
strictly beyond the k-th nearest rules anything out, so ties survive.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from digitree.core.search import heap, simd
from digitree.core.search.bounds import (
    RULED_OUT,
    box_bound,
    narrow_block_bounds,
    wide_block_bounds,
    write_box,
)
from digitree.core.search.jit import inlined, kernel
from digitree.core.search.median import MAX_DEPTH
from digitree.core.search.metric import distance, is_finite
from digitree.core.search.quantiser import (
    MAX_CODE,
    bounding_norm,
    encode,
    from_reduced,
    grid_order,
    norm_ratio,
    to_reduced,
)
from digitree.core.search.results import Doubles, Outline, SearchResult, Step
from digitree.core.search.rows import LANES, prefetch_value, stored_table
from digitree.core.search.searcher import Tree, record
from digitree.core.search.tree_arrays import (
    AXIS,
    CHILD,
    FEW_COLUMNS,
    MAX_BOX_AXES,
    NARROW_BLOCK,
    START,
    STOP,
    TINY_WIDTH,
    WIDE_BLOCK,
    TreeArrays,
    build_arrays,
    choose_leaf_size,
)

_MAX_BOX, _MAX_EXACT_BOX = 2 * MAX_BOX_AXES, 2 * FEW_COLUMNS
_WORTH_SORTING = 4096  # queries


class KDTree(Tree):
    """Exact nearest neighbours. The first query with p far from 2 builds a tree for that norm.

    `leaf_size` is 8 or a multiple of 32. The default is the quickest for the number of columns;
    8 compares the fewest points.
    """

    def __init__(self, points: ArrayLike, leaf_size: int | None = None) -> None:
        table = stored_table(points)
        super().__init__(table)
        self.leaf_size = choose_leaf_size(leaf_size, self._width)
        self._arrays_by_norm = {2.0: build_arrays(table, 2.0, self.leaf_size)}
        self.node_count = len(self._arrays_by_norm[2.0].nodes)

    def outline(self, p: float = 2) -> Outline:
        arrays = self._arrays(p)
        first, start, stop, axes = arrays.nodes[:, [CHILD, START, STOP, AXIS]].T.astype(np.int64)
        children = np.where(first[:, None] > 0, first[:, None] + [0, 1], -1)
        quantiser, quantised = arrays.quantiser, len(arrays.boxes) > 0
        turned = quantised and len(quantiser.components) > 0
        boxes = arrays.boxes / quantiser.scale if quantised else arrays.exact_boxes
        splits = boxes[children[:, 1], 2 * axes]
        if quantised and not turned:
            axes = quantiser.columns[axes]
            splits += quantiser.origin[axes]
        axes[first == 0], splits[first == 0] = -1, math.nan
        directions = np.hstack(list(quantiser.components)).T if turned else None
        points = np.full(len(first), -1)
        return Outline(children, stop - start, axes, splits, points, turned, directions)

    def _arrays(self, p: float) -> TreeArrays:
        norm = bounding_norm(p)
        if norm not in self._arrays_by_norm:  # two threads may both build it, to the same effect
            first = self._arrays_by_norm[2.0]
            arrays = build_arrays(first.rows.table(), norm, self.leaf_size)
            self._arrays_by_norm[norm] = arrays._replace(indices=first.indices[arrays.indices])
        return self._arrays_by_norm[norm]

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
        return _search(self._arrays_by_norm.get(p) or self._arrays(p), queries, p, found, log)


@kernel
def _search(
    tree: TreeArrays, queries: Doubles, p: float, found: SearchResult, log: Doubles
) -> bool:
    quantiser, nodes = tree.quantiser, tree.nodes
    ratio = norm_ratio(quantiser, p)
    code = simd.scratch(MAX_CODE, np.int16)
    box, exact_box = simd.scratch(_MAX_BOX, np.int16), simd.scratch(_MAX_EXACT_BOX, np.float64)
    stack = simd.scratch(MAX_DEPTH, np.int64)
    bounds = simd.scratch(MAX_DEPTH, np.float64)  # how near a point of each could be
    for row in range(len(queries)):
        query, heap_distances, heap_indices = queries[row], found.distances[row], found.indices[row]
        if not is_finite(query):
            return False
        encode(quantiser, query, code)
        write_box(tree, query, code, box, exact_box)
        heap.clear(heap_distances, heap_indices)
        box_limit, limit = _limits(tree, math.inf)  # a bound above these rules out
        stack[0], bounds[0], top = 0, 0.0, 1
        visited = compared = logged = 0
        while top:
            top -= 1
            node, bound = stack[top], bounds[top]
            if len(log):
                step = Step.SKIP if bound > box_limit else Step.ENTER
                away = max(from_reduced(bound, quantiser.norm) - tree.box_error, 0.0) / ratio
                logged = record(log, logged, step, node, -1, away)
            if bound > box_limit:
                continue
            visited += 1

            child = nodes[node, CHILD]
            if child:  # the nearer child goes on top
                _prefetch_children(tree, child)
                low = box_bound(tree, child, box, exact_box)
                high = box_bound(tree, child + 1, box, exact_box)
                stack[top], bounds[top] = child + (low <= high), max(low, high)
                stack[top + 1], bounds[top + 1] = child + (low > high), min(low, high)
                top += 2
                continue

            start, stop = nodes[node, START], nodes[node, STOP]
            compared += stop - start
            if len(query) <= TINY_WIDTH:
                _prefetch_points(tree, start)
            for first in range(start, stop, WIDE_BLOCK):
                if tree.leaf_size == NARROW_BLOCK:
                    totals = narrow_block_bounds(tree, first, code, limit)
                else:
                    totals = wide_block_bounds(tree, first, code, limit)
                while simd.first_at_most(totals, limit) >= 0:
                    lane = simd.first_at_most(totals, simd.smallest(totals))  # the most promising
                    totals = simd.with_lane(totals, lane, RULED_OUT)
                    if first + lane >= stop:
                        continue
                    length = distance(tree.rows, first + lane, query, p, heap_distances[0])
                    if length > heap_distances[0]:
                        continue
                    index = tree.indices[first + lane]
                    if heap.offer(heap_distances, heap_indices, length, index):
                        box_limit, limit = _limits(tree, heap_distances[0] * ratio)
                        if len(log):
                            logged = record(log, logged, Step.FIND, node, index, length)
        heap.sort(heap_distances, heap_indices)
        found.nodes_visited[row], found.points_compared[row] = visited, compared
    return True


@inlined
def _limits(tree: TreeArrays, reach: float) -> tuple[float, int]:
    """The largest bounds that a box and a point can have, if they are within reach."""
    limit = to_reduced(reach + tree.quantiser.max_error, tree.quantiser.norm)
    box_limit = to_reduced(reach + tree.box_error, tree.quantiser.norm)
    return box_limit, int(limit) if limit < RULED_OUT - 1 else RULED_OUT - 1


@inlined
def _prefetch_children(tree: TreeArrays, node: int) -> None:
    """Ask for the level below a node and its sibling: a deep tree mostly waits for memory."""
    first = min(2 * node + 1, len(tree.nodes))  # right on all but the last level, and needs no load
    simd.prefetch(tree.nodes, first * tree.nodes.shape[1])
    for child in range(4):
        if len(tree.boxes):
            simd.prefetch(tree.boxes, (first + child) * tree.boxes.shape[1])
        else:
            simd.prefetch(tree.exact_boxes, (first + child) * tree.exact_boxes.shape[1])


@inlined
def _prefetch_points(tree: TreeArrays, start: int) -> None:
    for offset in range(0, WIDE_BLOCK, LANES):
        simd.prefetch(tree.indices, start + offset)
    for offset in range(0, WIDE_BLOCK * tree.rows.width, LANES):
        prefetch_value(tree.rows, start * tree.rows.width + offset)
