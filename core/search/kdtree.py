"""The product's kd-tree: exact, and quick in many dimensions.

A point must get past three ever dearer tests to count: its node's bounding box, its own lattice
code, stage by stage, and at last the true distance. The first two only give lower bounds, and only
a bound strictly worse than the k-th best rules anything out, so ties survive.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from digitree.core.search import best, simd
from digitree.core.search.jit import inlined, kernel
from digitree.core.search.lattice import (
    MAX_CODE,
    NEVER,
    Codes,
    bounding_norm,
    distance_for,
    encode,
    limit_for,
    stretch_for,
    with_gaps,
)
from digitree.core.search.layout import (
    AXIS,
    BLOCK,
    BOX_LANES,
    CHILD,
    MAX_BOX_AXES,
    START,
    STOP,
    Layout,
    build_layout,
)
from digitree.core.search.metric import distance, is_finite
from digitree.core.search.results import Floats, Neighbors, Outline, Step
from digitree.core.search.rows import stored_table
from digitree.core.search.searcher import Tree, record

_MAX_DEPTH = 64
_BLOCK_LANES = 2 * BLOCK
_BOX_TOTALS = BOX_LANES // 2
_MAX_BOX = 2 * MAX_BOX_AXES


class KDTree(Tree):
    """Exact nearest neighbours. The first query with p far from 2 builds a tree for that norm."""

    def __init__(self, points: ArrayLike, leaf_size: int = BLOCK) -> None:
        table = stored_table(points)
        super().__init__(table)
        self._leaf_size = leaf_size
        self._layouts = {2.0: build_layout(table, 2.0, self._leaf_size)}
        self.node_count = len(self._layouts[2.0].nodes)

    def outline(self, p: float = 2) -> Outline:
        layout = self._layout(p)
        first, start, stop, axes = layout.nodes[:, [CHILD, START, STOP, AXIS]].T.astype(np.int64)
        children = np.where(first[:, None] > 0, first[:, None] + [0, 1], -1)
        splits = layout.boxes[children[:, 1], 2 * axes] / layout.lattice.scale
        if not len(layout.lattice.turn):
            axes = layout.lattice.columns.take(axes, mode="clip")
            splits += layout.lattice.origin[axes]
        axes[first == 0], splits[first == 0] = -1, math.nan
        return Outline(children, stop - start, axes, splits, np.full(len(first), -1))

    def _layout(self, p: float) -> Layout:
        norm = bounding_norm(p)
        if norm not in self._layouts:  # two threads may both build it, to the same effect
            first = self._layouts[2.0]
            layout = build_layout(first.rows.table(), norm, self._leaf_size)
            self._layouts[norm] = layout._replace(indices=first.indices[layout.indices])
        return self._layouts[norm]

    def _search_batch(self, table: Any, p: float, found: Neighbors) -> None:
        self._layout(p)
        super()._search_batch(table, p, found)

    def _search(self, queries: Floats, p: float, found: Neighbors, log: Floats) -> bool:
        return _search(self._layouts.get(p) or self._layout(p), queries, p, found, log)


@kernel
def _search(tree: Layout, queries: Floats, p: float, found: Neighbors, log: Floats) -> bool:
    lattice, nodes = tree.lattice, tree.nodes
    stretch = stretch_for(lattice, p)
    code = simd.scratch(MAX_CODE, np.int16)
    corner = simd.scratch(_MAX_BOX, np.int16)
    waiting = simd.scratch(_MAX_DEPTH, np.int64)  # a stack of nodes
    bounds = simd.scratch(_MAX_DEPTH, np.int64)  # how near a point of each could be
    for row in range(len(queries)):
        query, best_distances, best_indices = queries[row], found.distances[row], found.indices[row]
        if not is_finite(query):
            return False
        encode(lattice, query, code)
        _as_box(tree, code, corner)
        best.clear(best_distances, best_indices)
        limit = NEVER - 1  # the k-th best distance, as the lattice measures it
        waiting[0], bounds[0], top = 0, 0, 1
        visited = compared = logged = 0
        while top:
            top -= 1
            node, bound = waiting[top], bounds[top]
            if len(log):
                step = Step.SKIP if bound > limit else Step.ENTER
                logged = record(log, logged, step, node, -1, distance_for(lattice, stretch, bound))
            if bound > limit:
                continue
            visited += 1

            child = nodes[node, CHILD]
            if child:  # the nearer child goes on top
                low, high = _box_bound(tree, child, corner), _box_bound(tree, child + 1, corner)
                waiting[top], bounds[top] = child + (low <= high), max(low, high)
                waiting[top + 1], bounds[top + 1] = child + (low > high), min(low, high)
                top += 2
                continue

            start, stop = nodes[node, START], nodes[node, STOP]
            compared += stop - start
            for first in range(start, stop, BLOCK):
                totals = _block_bounds(tree, first // BLOCK, code, limit)
                while simd.smallest(totals) <= limit:  # the most promising first
                    lane = simd.find(totals, simd.smallest(totals))
                    totals = simd.with_lane(totals, lane, NEVER)
                    if first + lane >= stop:
                        continue
                    index = tree.indices[first + lane]
                    length = distance(tree.rows, first + lane, query, p)
                    if best.offer(best_distances, best_indices, length, index):
                        limit = limit_for(lattice, stretch, best_distances[0])
                        if len(log):
                            logged = record(log, logged, Step.FIND, node, index, length)
        best.sort(best_distances, best_indices)
        found.nodes_visited[row], found.points_compared[row] = visited, compared
    return True


@inlined
def _as_box(tree: Layout, code: Codes, box: Codes) -> None:
    for at in range(0, tree.boxes.shape[1], BOX_LANES):
        simd.store(box, at, simd.zeros(BOX_LANES, np.int16))
    for axis in range(tree.box_axes):
        box[2 * axis], box[2 * axis + 1] = code[axis], -code[axis]


@inlined
def _box_bound(tree: Layout, node: int, corner: Codes) -> Any:
    """The lattice distance from the query to a node's box."""
    width, norm = tree.boxes.shape[1], tree.lattice.norm
    totals = simd.zeros(_BOX_TOTALS, np.int32)
    for at in range(0, width, BOX_LANES):
        gaps = simd.load(tree.boxes, node * width + at, BOX_LANES) - simd.load(
            corner, at, BOX_LANES
        )
        totals = with_gaps(totals, max(gaps, 0), norm)
    return simd.largest(totals) if norm == math.inf else simd.total(totals)


@inlined
def _block_bounds(tree: Layout, block: int, code: Codes, limit: int) -> Any:
    """Lattice distances to a block's points, left unfinished once all are past the limit."""
    lattice, blocks = tree.lattice, tree.blocks
    bounds = totals = simd.zeros(BLOCK, np.int32)
    for stage in range(lattice.stages):
        at = (stage * blocks.shape[1] + block) * blocks.shape[2] * _BLOCK_LANES
        for pair in range(blocks.shape[2] - 1):
            own = simd.load_pair(code, stage * lattice.stage_axes + 2 * pair, _BLOCK_LANES)
            totals = with_gaps(totals, simd.load(blocks, at, _BLOCK_LANES) - own, lattice.norm)
            at += _BLOCK_LANES
        own = simd.load_pair(code, lattice.stages * lattice.stage_axes + 2 * stage, _BLOCK_LANES)
        bounds = with_gaps(totals, simd.load(blocks, at, _BLOCK_LANES) - own, lattice.norm)
        if simd.smallest(bounds) > limit:
            break
    return bounds
