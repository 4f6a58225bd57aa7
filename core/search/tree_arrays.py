"""How `KDTree` is stored, and how it is built.

A node covers the positions start:stop, and an inner node halves them along its axis of largest
variance, so that every leaf but the last is full. Nodes are numbered level by level, so siblings
are adjacent.

Every node has a bounding box. With many columns, splits and boxes are on the first quantised
axes. With few, they are on the exact values: neighbours there can be far closer than one
quantisation step, and a query far outside the data can still prune.

Codes are kept in blocks of points, two axes at a time, so that one vector instruction serves a
whole block. The last block is padded with copies of its last point.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from digitree.core.errors import InputError
from digitree.core.search import simd
from digitree.core.search.jit import kernel
from digitree.core.search.median import MAX_DEPTH, partition, widest_axis
from digitree.core.search.quantiser import (
    Codes,
    Quantiser,
    aligned,
    aligned_zeros,
    encode_all,
    fit_quantiser,
)
from digitree.core.search.results import Doubles, Integers
from digitree.core.search.rows import LANES, Rows, value_at

WIDE_BLOCK, NARROW_BLOCK = 32, 8
BOX_LANES = 32
MAX_BOX_AXES = 64
CHILD, START, STOP, AXIS = range(4)  # the columns of `nodes`; a leaf's CHILD is 0

TINY_WIDTH = 4
FEW_COLUMNS = 8
_VARIANCE_SAMPLE = 128
_EXACT_BOX_ERROR = 1e-20  # covers underflow


class TreeArrays(NamedTuple):
    quantiser: Quantiser
    nodes: NDArray[np.int32]
    boxes: Codes  # (nodes, ·): for each axis, the lowest code and minus the highest; or empty
    exact_boxes: Doubles  # the same in exact values, when `boxes` is empty
    box_axes: int
    box_error: float
    leaf_size: int
    blocks: Codes  # (stages, blocks, pairs of axes and then the residual, points, 2)
    rows: Rows  # the original points, by position
    indices: Integers  # their indices, by position


def choose_leaf_size(asked: int | None, width: int) -> int:
    if asked is None:  # the more columns, the less a box rules out, and the fewer are worth testing
        return WIDE_BLOCK * (1 if width <= TINY_WIDTH else 2 if width <= FEW_COLUMNS else 4)
    if asked != NARROW_BLOCK and asked not in range(WIDE_BLOCK, 2**20, WIDE_BLOCK):
        raise InputError(
            f"leaf_size must be {NARROW_BLOCK} or a multiple of {WIDE_BLOCK}, not {asked!r}"
        )
    return int(asked)


def build_arrays(table: NDArray[Any], norm: float, leaf_size: int) -> TreeArrays:
    count, width = table.shape
    quantiser = fit_quantiser(table, norm)
    codes = encode_all(quantiser, table)
    # Narrow leaves are for data that boxes prune well, and there a box on more axes is worth it.
    axes = min(
        len(quantiser.columns), MAX_BOX_AXES if leaf_size == NARROW_BLOCK else BOX_LANES // 2
    )
    few = width <= FEW_COLUMNS
    split_rows = Rows.of(table if few else codes[:, :axes].astype(np.float32))

    nodes = aligned_zeros((2 * -(-count // leaf_size) - 1, 4), np.int32)
    order = np.arange(count, dtype=np.int64)
    _split(split_rows, leaf_size, nodes, order, np.empty(count), np.empty((2, axes)))

    lanes = LANES if few else BOX_LANES
    exact_boxes = aligned_zeros((len(nodes), -(-2 * axes // lanes) * lanes), np.float64)
    _enclose(split_rows, order, nodes, exact_boxes)
    if few:
        boxes, max_error = np.empty((0, 0), np.int16), _EXACT_BOX_ERROR
    else:
        boxes, max_error = aligned(exact_boxes.astype(np.int16)), quantiser.max_error
        exact_boxes = np.empty((0, 0))

    block = min(leaf_size, WIDE_BLOCK)
    shape = quantiser.stages, -(-count // block), quantiser.stage_axes // 2 + 1, block, 2
    blocks = aligned_zeros(shape, np.int16)
    _pack(codes, order, blocks)
    rows = Rows.of(table.take(order, axis=0))
    return TreeArrays(
        quantiser, nodes, boxes, exact_boxes, axes, max_error, leaf_size, blocks, rows, order
    )


@kernel
def _split(
    rows: Rows,
    leaf_size: int,
    nodes: NDArray[np.int32],
    order: Integers,
    keys: Doubles,
    sums: Doubles,
) -> None:
    nodes[0, STOP] = len(order)
    unused = 1
    for node in range(len(nodes)):  # the shape depends only on the number of points
        start, stop = nodes[node, START], nodes[node, STOP]
        if stop - start > leaf_size:
            middle = start + (stop - start + leaf_size - 1) // leaf_size // 2 * leaf_size
            nodes[node, CHILD] = unused
            nodes[unused, START], nodes[unused, STOP] = start, middle
            nodes[unused + 1, START], nodes[unused + 1, STOP] = middle, stop
            unused += 2

    stack = simd.scratch(MAX_DEPTH, np.int64)  # depth first, so that a subtree stays in cache
    stack[0], top = 0, 1
    while top:
        top -= 1
        node = stack[top]
        child, start, stop = nodes[node, CHILD], nodes[node, START], nodes[node, STOP]
        if child:
            step = 1 + (stop - start) // _VARIANCE_SAMPLE
            axis = nodes[node, AXIS] = widest_axis(rows, order[start:stop], step, order[:0], sums)
            for at in range(start, stop):
                keys[at] = value_at(rows, order[at] * rows.width + axis)
            partition(keys, order, start, stop, nodes[child, STOP])
            stack[top], stack[top + 1] = child + 1, child
            top += 2


@kernel
def _enclose(rows: Rows, order: Integers, nodes: NDArray[np.int32], boxes: Doubles) -> None:
    for node in range(len(nodes) - 1, -1, -1):
        box, child = boxes[node], nodes[node, CHILD]
        for side in range(2 * rows.width):
            box[side] = min(boxes[child, side], boxes[child + 1, side]) if child else np.inf
        if not child:
            for at in range(nodes[node, START], nodes[node, STOP]):
                for axis in range(rows.width):
                    value = value_at(rows, order[at] * rows.width + axis)
                    limits = simd.with_lane(simd.zeros(2, np.float64) + value, 1, -value)
                    simd.store(box, 2 * axis, min(simd.load(box, 2 * axis, 2), limits))


@kernel
def _pack(codes: Codes, order: Integers, blocks: Codes) -> None:
    stages, block_count, depth, block, _ = blocks.shape
    pairs = depth - 1
    for at in range(block_count * block):
        code = codes[order[at if at < len(order) else len(order) - 1]]
        for stage in range(stages):
            slot = (stage * block_count + at // block) * depth * block + at % block
            for pair in range(depth):
                source = stage * pairs + pair if pair < pairs else stages * pairs + stage
                simd.store(blocks, 2 * (slot + pair * block), simd.load(code, 2 * source, 2))
