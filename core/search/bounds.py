"""Lower bounds in quantised units: from a query to a node's box, and to each point of a block."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from digitree.core.search import simd
from digitree.core.search.jit import inlined
from digitree.core.search.quantiser import Codes, to_reduced
from digitree.core.search.results import Doubles
from digitree.core.search.rows import LANES
from digitree.core.search.tree_arrays import BOX_LANES, NARROW_BLOCK, WIDE_BLOCK, TreeArrays

RULED_OUT = 2**31 - 1  # a block's bound that is above every limit
_BOX_TOTALS = BOX_LANES // 2


@inlined
def _with_gaps(totals: Any, gaps: Any, norm: float) -> Any:
    """Add two int16 gaps to each int32 total. Euclidean totals are left squared."""
    if norm == 2:
        return totals + simd.pair_squares(gaps)
    one, other = simd.unpair(abs(gaps))
    return max(totals, max(one, other)) if norm == math.inf else totals + (one + other)


@inlined
def write_box(
    tree: TreeArrays, query: Doubles, code: Codes, box: Codes, exact_box: Doubles
) -> None:
    """Store a query as a box of no size, so that one subtraction gives all its gaps."""
    for at in range(0, tree.boxes.shape[1], BOX_LANES):
        simd.store(box, at, simd.zeros(BOX_LANES, np.int16))
    for at in range(0, tree.exact_boxes.shape[1], LANES):
        simd.store(exact_box, at, simd.zeros(LANES, np.float64))
    for axis in range(tree.box_axes):
        if len(tree.boxes):
            box[2 * axis], box[2 * axis + 1] = code[axis], -code[axis]
        else:
            exact_box[2 * axis], exact_box[2 * axis + 1] = query[axis], -query[axis]


@inlined
def box_bound(tree: TreeArrays, node: int, box: Codes, exact_box: Doubles) -> float:
    """The total of the gaps from the query to a node's box, in the quantiser's units."""
    norm = tree.quantiser.norm
    if len(tree.boxes):
        totals = simd.zeros(_BOX_TOTALS, np.int32)
        for at in range(0, tree.boxes.shape[1], BOX_LANES):
            gaps = simd.load(tree.boxes[node], at, BOX_LANES) - simd.load(box, at, BOX_LANES)
            totals = _with_gaps(totals, max(gaps, 0), norm)
        return float(simd.largest(totals) if norm == math.inf else simd.total(totals))
    sums = simd.zeros(LANES, np.float64)
    for at in range(0, tree.exact_boxes.shape[1], LANES):
        spans = simd.load(tree.exact_boxes[node], at, LANES) - simd.load(exact_box, at, LANES)
        spans = max(spans, 0) * tree.quantiser.scale
        sums = max(sums, spans) if norm == math.inf else sums + to_reduced(spans, norm)
    return float(simd.largest(sums) if norm == math.inf else simd.total(sums))


def _for_blocks_of(points: int) -> Callable[[TreeArrays, int, Codes, int], Any]:
    lanes = 2 * points

    @inlined
    def block_bounds(tree: TreeArrays, start: int, code: Codes, limit: int) -> Any:
        """A bound for each point of the block at `start`, refined until all are past the limit."""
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
            if simd.first_at_most(bounds, limit) < 0:
                break
        return simd.padded(bounds, WIDE_BLOCK, RULED_OUT)

    return block_bounds


narrow_block_bounds = _for_blocks_of(NARROW_BLOCK)
wide_block_bounds = _for_blocks_of(WIDE_BLOCK)
