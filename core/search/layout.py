"""How `KDTree` is stored, and how it is built.

A node covers the positions start:stop, and an inner node halves them along its axis of largest
variance, so that every leaf but the last is full. Nodes are numbered level by level, so siblings
are adjacent.

Every node has a bounding box. With many columns, splits and boxes are on the first axes of the
lattice. With few, they are on the true values: neighbours there can be far closer than one step of
the lattice, and a query far outside the data can still prune.

Codes are kept in blocks of points, two axes at a time, so that one vector instruction serves a
whole block. The last block is padded with copies of its last point.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from digitree.core.search import simd
from digitree.core.search.jit import kernel
from digitree.core.search.lattice import (
    Codes,
    Lattice,
    aligned,
    aligned_zeros,
    encode_all,
    fit_lattice,
)
from digitree.core.search.median import MAX_DEPTH, partition, widest_axis
from digitree.core.search.results import Floats, Integers
from digitree.core.search.rows import LANES, Rows, value_at

WIDE_BLOCK, NARROW_BLOCK = 32, 8
BOX_LANES = 32
MAX_BOX_AXES = 64
CHILD, START, STOP, AXIS = range(4)  # the columns of `nodes`; a leaf's CHILD is 0

TINY_WIDTH = 4
FEW_COLUMNS = 8
_VARIANCE_SAMPLE = 128
_TRUE_BOX_SLACK = 1e-20  # covers underflow


class Layout(NamedTuple):
    lattice: Lattice
    nodes: NDArray[np.int32]
    boxes: Codes  # (nodes, ·): for each axis, the lowest code and minus the highest; or empty
    true_boxes: Floats  # the same in true values, when `boxes` is empty
    box_axes: int
    box_slack: float
    leaf_size: int
    blocks: Codes  # (stages, blocks, pairs of axes and then the remainder, points, 2)
    rows: Rows  # the original points, by position
    indices: Integers  # their indices, by position


def choose_leaf_size(asked: int | None, width: int) -> int:
    if asked is None:  # the more columns, the less a box rules out, and the fewer are worth testing
        return WIDE_BLOCK * (1 if width <= TINY_WIDTH else 2 if width <= FEW_COLUMNS else 4)
    if asked != NARROW_BLOCK and asked not in range(WIDE_BLOCK, 2**20, WIDE_BLOCK):
        raise ValueError(
            f"leaf_size must be {NARROW_BLOCK} or a multiple of {WIDE_BLOCK}, not {asked!r}"
        )
    return int(asked)


def build_layout(table: NDArray[Any], norm: float, leaf_size: int) -> Layout:
    count, width = table.shape
    lattice = fit_lattice(table, norm)
    codes = encode_all(lattice, table)
    # Narrow leaves are for data that boxes prune well, and there a fuller box repays its cost.
    axes = min(len(lattice.columns), MAX_BOX_AXES if leaf_size == NARROW_BLOCK else BOX_LANES // 2)
    few = width <= FEW_COLUMNS
    guide = Rows.of(table if few else codes[:, :axes].astype(np.float32))

    nodes = aligned_zeros((2 * -(-count // leaf_size) - 1, 4), np.int32)
    order = np.arange(count, dtype=np.int64)
    _split(guide, leaf_size, nodes, order, np.empty(count), np.empty((2, axes)))

    lanes = LANES if few else BOX_LANES
    true_boxes = aligned_zeros((len(nodes), -(-2 * axes // lanes) * lanes), np.float64)
    _enclose(guide, order, nodes, true_boxes)
    if few:
        boxes, slack = np.empty((0, 0), np.int16), _TRUE_BOX_SLACK
    else:
        boxes, slack = aligned(true_boxes.astype(np.int16)), lattice.slack
        true_boxes = np.empty((0, 0))

    block = min(leaf_size, WIDE_BLOCK)
    shape = lattice.stages, -(-count // block), lattice.stage_axes // 2 + 1, block, 2
    blocks = aligned_zeros(shape, np.int16)
    _pack(codes, order, blocks)
    rows = Rows.of(table.take(order, axis=0))
    return Layout(lattice, nodes, boxes, true_boxes, axes, slack, leaf_size, blocks, rows, order)


@kernel
def _split(
    rows: Rows,
    leaf_size: int,
    nodes: NDArray[np.int32],
    order: Integers,
    keys: Floats,
    sums: Floats,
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

    waiting = simd.scratch(MAX_DEPTH, np.int64)  # depth first, so that a subtree stays in cache
    waiting[0], top = 0, 1
    while top:
        top -= 1
        node = waiting[top]
        child, start, stop = nodes[node, CHILD], nodes[node, START], nodes[node, STOP]
        if child:
            step = 1 + (stop - start) // _VARIANCE_SAMPLE
            axis = nodes[node, AXIS] = widest_axis(rows, order[start:stop], step, order[:0], sums)
            for at in range(start, stop):
                keys[at] = value_at(rows, order[at] * rows.width + axis)
            partition(keys, order, start, stop, nodes[child, STOP])
            waiting[top], waiting[top + 1] = child + 1, child
            top += 2


@kernel
def _enclose(rows: Rows, order: Integers, nodes: NDArray[np.int32], boxes: Floats) -> None:
    for node in range(len(nodes) - 1, -1, -1):
        box, child = boxes[node], nodes[node, CHILD]
        for side in range(2 * rows.width):
            box[side] = min(boxes[child, side], boxes[child + 1, side]) if child else np.inf
        if not child:
            for at in range(nodes[node, START], nodes[node, STOP]):
                for axis in range(rows.width):
                    value = value_at(rows, order[at] * rows.width + axis)
                    sides = simd.with_lane(simd.zeros(2, np.float64) + value, 1, -value)
                    simd.store(box, 2 * axis, min(simd.load(box, 2 * axis, 2), sides))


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
