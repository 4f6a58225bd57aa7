"""Lower bounds, in the quantiser's units: from a query to a box, and to each point of a block."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from digitree.core.search import simd
from digitree.core.search.jit import inlined, spliced, unsigned, widened
from digitree.core.search.quantiser import Codes, encode, to_reduced
from digitree.core.search.results import Doubles
from digitree.core.search.rows import LANES, vector_loader
from digitree.core.search.tree_arrays import (
    BOX_LANES,
    NARROW_BLOCK,
    WIDE_BLOCK,
    TreeArrays,
)

RULED_OUT = 2**31 - 1  # a block's bound that is above every limit
LANE_BITS = WIDE_BLOCK - 1  # of a block's bound, which are given up to say whose it is
_HIGHEST_LIMIT = RULED_OUT - WIDE_BLOCK
_BOX_TOTALS = BOX_LANES // 2


class Probe(NamedTuple):
    """A query in each form that the tree holds its points in."""

    query: Doubles
    code: Codes
    box: Codes  # a box of no size, so that one subtraction gives all its gaps
    exact_box: Doubles


@inlined
def limits(tree: TreeArrays, reach: float) -> tuple[float, int]:
    """The largest bounds that a box and a point of a block can have, if they are within reach."""
    limit = to_reduced(reach + tree.quantiser.max_error, tree.quantiser.norm)
    if len(tree.boxes):
        return limit, (int(limit) if limit < _HIGHEST_LIMIT else _HIGHEST_LIMIT) | LANE_BITS
    return limit, simd.bits(limit) >> 32 | LANE_BITS


@inlined
def _with_gaps(totals: Any, gaps: Any, norm: float) -> Any:
    """Add two int16 gaps to each int32 total. Euclidean totals are left squared."""
    if norm == 2:
        return totals + simd.pair_squares(gaps)
    one, other = simd.unpair(abs(gaps))
    return max(totals, max(one, other)) if norm == math.inf else totals + (one + other)


@spliced
def write_probe(tree: TreeArrays, probe: Probe) -> None:
    query, code, box, exact_box = probe
    if len(tree.boxes):
        encode(tree.quantiser, query, code)
        for at in range(0, tree.boxes.shape[1], BOX_LANES):
            simd.store(box, at, simd.zeros(BOX_LANES, np.int16))
        for axis in range(tree.box_axes):
            box[2 * axis], box[2 * axis + 1] = code[axis], -code[axis]
    else:
        for at in range(0, tree.exact_boxes.shape[1], LANES):
            simd.store(exact_box, at, simd.zeros(LANES, np.float64))
        for axis in range(tree.box_axes):
            exact_box[2 * axis], exact_box[2 * axis + 1] = query[axis], -query[axis]


@spliced
def child_bounds(
    tree: TreeArrays, node: Any, probe: Probe, bound: float
) -> tuple[float, float, float]:
    """For the low child and the high one, and then one for the nearer of them.

    On few columns, the faces of their boxes along the split say enough for the way down.
    """
    child = widened(node["child"])
    below = 2 * child + 1  # right on all but the last level; a deep tree mostly waits for memory
    for sibling in (0, 2):
        simd.prefetch(tree.nodes, below + sibling)
    if not len(tree.boxes):
        along = probe.query[unsigned(node["axis"])]
        return along - node["low_face"], node["high_face"] - along, bound
    for sibling in range(4):
        simd.prefetch(tree.boxes, (below + sibling) * tree.boxes.shape[1])
    low, high = _box_bound(tree, child, probe), _box_bound(tree, child + 1, probe)
    return low, high, min(low, high)


@spliced
def tightened(tree: TreeArrays, node: int, probe: Probe, bound: float, limit: float) -> float:
    """The bound of a child that was left waiting. A whole box is tried only if its face passes."""
    if len(tree.boxes):
        return bound
    bound = to_reduced(max(bound, 0.0) * tree.quantiser.scale, tree.quantiser.norm)
    return bound if bound > limit else _box_bound(tree, node, probe)


@inlined
def _box_bound(tree: TreeArrays, node: int, probe: Probe) -> float:
    """The total of the gaps from the query to a node's box."""
    _, _, box, exact_box = probe
    norm = tree.quantiser.norm
    if len(tree.boxes):
        totals = simd.zeros(_BOX_TOTALS, np.int32)
        for at in range(0, tree.boxes.shape[1], BOX_LANES):
            gaps = simd.load(tree.boxes, node * tree.boxes.shape[1] + at, BOX_LANES) - simd.load(
                box, at, BOX_LANES
            )
            totals = _with_gaps(totals, max(gaps, 0), norm)
        return float(simd.largest(totals) if norm == math.inf else simd.total(totals))
    sums = simd.zeros(LANES, np.float64)
    for at in range(0, tree.exact_boxes.shape[1], LANES):
        spans = simd.load(tree.exact_boxes[unsigned(node)], at, LANES) - simd.load(
            exact_box, at, LANES
        )
        spans = max(spans, 0) * tree.quantiser.scale
        sums = max(sums, spans) if norm == math.inf else sums + to_reduced(spans, norm)
    return float(simd.largest(sums) if norm == math.inf else simd.total(sums))


def _for_blocks_of(points: int) -> Callable[[TreeArrays, int, Probe, int], Any]:
    lanes, values_at = 2 * points, vector_loader(points)

    @inlined
    def coded_bounds(tree: TreeArrays, start: int, code: Codes, limit: int) -> Any:
        """They are refined stage by stage, until all are past the limit."""
        quantiser, blocks, norm = tree.quantiser, tree.blocks, tree.quantiser.norm
        # Two running totals, so that an addition need not wait for the one before.
        bounds = totals = others = simd.zeros(points, np.int32)
        for stage in range(quantiser.stages):
            at = (stage * blocks.shape[1] + start // points) * blocks.shape[2] * lanes
            for axis in range(stage * quantiser.stage_axes, (stage + 1) * quantiser.stage_axes, 4):
                gaps = simd.load(blocks, at, lanes) - simd.load_pair(code, axis, lanes)
                totals = _with_gaps(totals, gaps, norm)
                gaps = simd.load(blocks, at + lanes, lanes) - simd.load_pair(code, axis + 2, lanes)
                others = _with_gaps(others, gaps, norm)
                at += 2 * lanes
            residual = simd.load_pair(
                code, quantiser.stages * quantiser.stage_axes + 2 * stage, lanes
            )
            bounds = max(totals, others) if norm == math.inf else totals + others
            if norm == 2:
                bounds = bounds + simd.pair_squares(simd.load(blocks, at, lanes) - residual)
            if not simd.any_at_most(bounds, limit):
                break
        return bounds

    @inlined
    def exact_bounds(tree: TreeArrays, start: int, query: Doubles) -> Any:
        """The upper halves of float64 totals, which are in the same order as the totals."""
        norm, totals = tree.quantiser.norm, simd.zeros(points, np.float64)
        for axis in range(len(query)):
            values = values_at(tree.rows, start * len(query) + axis * points)
            gaps = (values - query[axis]) * tree.quantiser.scale
            if norm == 2:
                totals = totals + gaps * gaps
            else:
                totals = max(totals, abs(gaps)) if norm == math.inf else totals + abs(gaps)
        return simd.upper_halves(totals)

    @spliced
    def bounds(tree: TreeArrays, start: int, probe: Probe, limit: int) -> Any:
        if len(tree.boxes):
            return simd.padded(coded_bounds(tree, start, probe.code, limit), WIDE_BLOCK, RULED_OUT)
        return simd.padded(exact_bounds(tree, start, probe.query), WIDE_BLOCK, RULED_OUT)

    return bounds


_narrow_bounds, _wide_bounds = _for_blocks_of(NARROW_BLOCK), _for_blocks_of(WIDE_BLOCK)


@spliced
def block_bounds(tree: TreeArrays, start: int, probe: Probe, limit: int) -> Any:
    """A bound for each point of the block at `start`."""
    if tree.leaf_size == NARROW_BLOCK:
        return _narrow_bounds(tree, start, probe, limit)
    return _wide_bounds(tree, start, probe, limit)
