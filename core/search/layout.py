"""How `KDTree` is stored, and how it is built.

The tree is made of lattice codes. A node covers the positions start:stop, and an inner node halves
them along its axis of largest variance, so that every leaf but the last is full. Nodes are numbered
level by level, so siblings are adjacent. Each has the bounding box of its codes on the first axes.

Codes are kept in blocks of points, two axes at a time, so that one vector instruction serves a
whole block. The last block is padded with copies of its last point.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from digitree.core.search import simd
from digitree.core.search.jit import inlined, kernel
from digitree.core.search.lattice import Codes, Lattice, aligned_zeros, encode_all, fit_lattice
from digitree.core.search.median import MAX_DEPTH, partition
from digitree.core.search.results import Floats, Integers
from digitree.core.search.rows import Rows

WIDE_BLOCK, NARROW_BLOCK = 32, 8
BOX_LANES = 32
MAX_BOX_AXES = 64
CHILD, START, STOP, AXIS = range(4)  # the columns of `nodes`; a leaf's CHILD is 0

TINY_WIDTH = 4
_SMALL_WIDTH = 16
_VARIANCE_SAMPLE = 128


class Layout(NamedTuple):
    lattice: Lattice
    nodes: NDArray[np.int32]
    boxes: Codes  # (nodes, ·): for each axis, the lowest code and minus the highest
    box_axes: int
    leaf_size: int
    blocks: Codes  # (stages, blocks, pairs of axes and then the remainder, points, 2)
    rows: Rows  # the original points, by position
    indices: Integers  # their indices, by position


def choose_leaf_size(asked: int | None, width: int) -> int:
    if asked is None:  # the more columns, the less a box rules out, and the fewer are worth testing
        return WIDE_BLOCK * (1 if width <= TINY_WIDTH else 2 if width <= _SMALL_WIDTH else 4)
    if asked != NARROW_BLOCK and asked not in range(WIDE_BLOCK, 2**20, WIDE_BLOCK):
        raise ValueError(
            f"leaf_size must be {NARROW_BLOCK} or a multiple of {WIDE_BLOCK}, not {asked!r}"
        )
    return int(asked)


def build_layout(table: NDArray[Any], norm: float, leaf_size: int) -> Layout:
    count = len(table)
    lattice = fit_lattice(table, norm)
    codes = encode_all(lattice, table)
    block = min(leaf_size, WIDE_BLOCK)
    # Narrow leaves are for data that boxes prune well, and there a fuller box repays its cost.
    box_limit = MAX_BOX_AXES if block == NARROW_BLOCK else BOX_LANES // 2
    box_axes = min(lattice.stages * lattice.stage_axes, box_limit)
    nodes = np.zeros((2 * -(-count // leaf_size) - 1, 4), np.int32)
    order = np.arange(count, dtype=np.int64)
    boxes = aligned_zeros((len(nodes), -(-2 * box_axes // BOX_LANES) * BOX_LANES), np.int16)
    shape = lattice.stages, -(-count // block), lattice.stage_axes // 2 + 1, block, 2
    blocks = aligned_zeros(shape, np.int16)
    _split(codes, min(len(lattice.columns), box_limit), leaf_size, nodes, order, np.empty(count))
    _fill(codes, order, nodes, box_axes, boxes, blocks)
    rows = Rows.of(table.take(order, axis=0))
    return Layout(lattice, nodes, boxes, box_axes, leaf_size, blocks, rows, order)


@kernel
def _split(
    codes: Codes, axes: int, leaf_size: int, nodes: NDArray[np.int32], order: Integers, keys: Floats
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
            axis = nodes[node, AXIS] = _widest_axis(codes, axes, order, start, stop)
            for at in range(start, stop):
                keys[at] = codes[order[at], axis]
            partition(keys, order, start, stop, nodes[child, STOP])
            waiting[top], waiting[top + 1] = child + 1, child
            top += 2


@inlined
def _widest_axis(codes: Codes, axes: int, order: Integers, start: int, stop: int) -> int:
    totals = simd.scratch(MAX_BOX_AXES, np.int64)
    squares = simd.scratch(MAX_BOX_AXES, np.int64)
    for axis in range(axes):
        totals[axis] = squares[axis] = 0
    count = 0
    for at in range(start, stop, 1 + (stop - start) // _VARIANCE_SAMPLE):
        code = codes[order[at]]
        count += 1
        for axis in range(axes):
            totals[axis] += code[axis]
            squares[axis] += code[axis] * code[axis]
    widest, most = 0, -1
    for axis in range(axes):
        spread = squares[axis] * count - totals[axis] * totals[axis]
        if spread > most:
            widest, most = axis, spread
    return widest


@kernel
def _fill(
    codes: Codes, order: Integers, nodes: NDArray[np.int32], axes: int, boxes: Codes, blocks: Codes
) -> None:
    stages, block_count, depth, block, _ = blocks.shape
    pairs = depth - 1
    for at in range(block_count * block):
        code = codes[order[at if at < len(order) else len(order) - 1]]
        for stage in range(stages):
            slot = (stage * block_count + at // block) * depth * block + at % block
            for pair in range(depth):
                source = stage * pairs + pair if pair < pairs else stages * pairs + stage
                simd.store(blocks, 2 * (slot + pair * block), simd.load(code, 2 * source, 2))

    width = boxes.shape[1]
    for node in range(len(nodes) - 1, -1, -1):
        box = boxes[node]
        child = nodes[node, CHILD]
        if child:
            for at in range(0, width, BOX_LANES):
                low = simd.load(boxes, child * width + at, BOX_LANES)
                simd.store(box, at, min(low, simd.load(boxes, (child + 1) * width + at, BOX_LANES)))
            continue
        for at in range(2 * axes):
            box[at] = 2**15 - 1
        for at in range(nodes[node, START], nodes[node, STOP]):
            code = codes[order[at]]
            for axis in range(axes):
                box[2 * axis] = min(box[2 * axis], code[axis])
                box[2 * axis + 1] = min(box[2 * axis + 1], -code[axis])
