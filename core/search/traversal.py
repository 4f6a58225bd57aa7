"""The search of `KDTree`.

A point must get past three tests, each costlier than the last: its node's bounding box, a bound
that is worked out for its whole block at once, and the exact distance. Only a bound strictly beyond
the k-th nearest rules anything out, so ties survive.
"""

from typing import NamedTuple

import numpy as np

from digitree.core.search import heap, simd
from digitree.core.search.bounds import (
    LANE_BITS,
    RULED_OUT,
    Probe,
    block_bounds,
    child_bounds,
    limits,
    tightened,
    write_probe,
)
from digitree.core.search.jit import inlined, kernel, spliced, unsigned, widened
from digitree.core.search.median import MAX_DEPTH
from digitree.core.search.metric import distance, is_finite
from digitree.core.search.quantiser import MAX_CODE, from_reduced, norm_ratio, scaling_only
from digitree.core.search.results import Doubles, Integers, SearchResult, Step
from digitree.core.search.rows import Rows
from digitree.core.search.searcher import NO_LOG, record
from digitree.core.search.tree_arrays import (
    FEW_COLUMNS,
    MAX_BOX_AXES,
    NODE,
    WIDE_BLOCK,
    TreeArrays,
)

_GROUP = 16  # queries that take turns at each tile
_BOX, _EXACT_BOX = 2 * MAX_BOX_AXES, 2 * FEW_COLUMNS + 2
_CODES, _BOXES = _GROUP * MAX_CODE, _GROUP * _BOX


class _Search(NamedTuple):
    """One query's."""

    probe: Probe
    p: float
    ratio: float  # from a distance to the bounds' units
    distances: Doubles  # with `indices`, the heap of the nearest so far
    indices: Integers
    log: Doubles


@kernel
def search(tree: TreeArrays, queries: Doubles, p: float, found: SearchResult, log: Doubles) -> bool:
    """Most trees are one tile. In one of many tiles, a group of queries shares each in turn."""
    ratio, group = norm_ratio(tree.quantiser, p), _GROUP if len(tree.route) > 1 else 1
    codes, boxes = simd.scratch(_CODES, np.int16), simd.scratch(_BOXES, np.int16)
    exact_box = simd.scratch(_EXACT_BOX, np.float64)  # exact trees are never tiled
    for first in range(0, len(queries), group):
        for node in tree.route:
            for row in range(first, min(first + group, len(queries))):
                slot = row - first
                probe = Probe(
                    queries[row], codes[slot * MAX_CODE :], boxes[slot * _BOX :], exact_box
                )
                own = _Search(probe, p, ratio, found.distances[row], found.indices[row], log)
                if node == 0:
                    if not is_finite(probe.query):
                        return False
                    write_probe(tree, probe)
                    heap.clear(own.distances, own.indices)
                    found.nodes_visited[row] = found.points_compared[row] = 0
                visited, compared = _walk(tree, widened(node), own)
                found.nodes_visited[row] += visited
                found.points_compared[row] += compared
                if node == tree.route[-1]:
                    heap.sort(own.distances, own.indices)
    return True


def compile_search() -> None:
    """Without a tree, whose building has kernels of its own to compile first."""
    table, whole = np.zeros((1, 1)), np.zeros(0, np.int32)
    boxes, blocks = np.zeros((0, 0), np.int16), np.zeros((0,) * 5, np.int16)
    head = scaling_only(table, 2.0), np.zeros(0, NODE), boxes, table
    tree = TreeArrays(*head, 0, 0, 0, whole, blocks, Rows.of(table), whole, whole)
    search(tree, table[:0], 2.0, SearchResult.empty(0, 1), NO_LOG)


@spliced
def _walk(tree: TreeArrays, root: int, search: _Search) -> tuple[int, int]:
    """Depth first, and the nearer child first. Returns the nodes visited and points compared."""
    waiting, bounds = simd.scratch(MAX_DEPTH, np.int64), simd.scratch(MAX_DEPTH, np.float64)
    waiting[0], bounds[0], top = root, 0.0, 1  # a bound says how near a point of the node could be
    box_limit, limit = limits(tree, search.distances[0] * search.ratio)
    visited = compared = 0
    while top:
        top -= 1
        at = waiting[unsigned(top)]
        bound = (
            0.0
            if at == root
            else tightened(tree, at, search.probe, bounds[unsigned(top)], box_limit)
        )
        while not bound > box_limit:
            _log_node(tree, search, Step.ENTER, at, bound)
            node, visited = tree.nodes[unsigned(at)], visited + 1
            if not node["child"]:
                compared += node["count"]
                box_limit, limit = _scan_leaf(tree, at, search, box_limit, limit)
            if not node["child"] or node["count"] > tree.tile_size:
                break
            low, high, bound = child_bounds(tree, node, search.probe, bound)
            waiting[unsigned(top)], bounds[unsigned(top)] = (
                node["child"] + (low <= high),
                max(low, high),
            )
            at, top = node["child"] + (low > high), top + 1
        else:
            _log_node(tree, search, Step.SKIP, at, bound)
    return visited, compared


@spliced
def _scan_leaf(
    tree: TreeArrays, node: int, search: _Search, box_limit: float, limit: int
) -> tuple[float, int]:
    """Give an exact distance to each point that its bound lets through. Returns the new limits."""
    start = widened(tree.nodes[unsigned(node)]["start"])
    stop = min(start + tree.leaf_size, len(tree.indices))
    for first in range(start, stop, WIDE_BLOCK):
        keys = simd.with_lane_numbers(block_bounds(tree, first, search.probe, limit))
        while simd.any_at_most(keys, limit):
            key = simd.smallest(keys)  # the most promising point that is left
            keys, position = simd.replaced(keys, key, RULED_OUT), first + (key & LANE_BITS)
            if position < stop and _offer(tree, node, position, search):
                box_limit, limit = limits(tree, search.distances[0] * search.ratio)
    return box_limit, limit


@spliced
def _offer(tree: TreeArrays, node: int, position: int, search: _Search) -> bool:
    """Whether the point joined the nearest, under any of its indices."""
    length = distance(tree.rows, position, search.probe.query, search.p, search.distances[0])
    index, joined = widened(tree.indices[unsigned(position)]), False
    while index >= 0 and heap.offer(search.distances, search.indices, length, index):
        record(search.log, Step.FIND, node, index, length)
        index, joined = tree.following[index] if len(tree.following) else -1, True
    return joined


@inlined
def _log_node(tree: TreeArrays, search: _Search, step: Step, node: int, bound: float) -> None:
    if len(search.log):
        away = from_reduced(bound, tree.quantiser.norm) - tree.quantiser.max_error
        record(search.log, step, node, -1, max(away, 0.0) / search.ratio)
