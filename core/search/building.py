"""How `KDTree` is built."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from digitree.core.concurrency.threads import core_count, for_each_part
from digitree.core.search import simd
from digitree.core.search.jit import inlined, kernel, unsigned, widened
from digitree.core.search.median import INDEX_BITS, MAX_DEPTH, selection, widest_axis
from digitree.core.search.quantiser import (
    Codes,
    aligned,
    aligned_zeros,
    encode_all,
    fit_quantiser,
    scaling_only,
)
from digitree.core.search.repeats import Repeats
from digitree.core.search.results import Doubles, Integers
from digitree.core.search.rows import LANES, Rows, first_value, value_at, values_at
from digitree.core.search.tiling import tiled_if_unprunable
from digitree.core.search.tree_arrays import (
    BOX_LANES,
    FEW_COLUMNS,
    MAX_BOX_AXES,
    NARROW_BLOCK,
    NODE,
    WIDE_BLOCK,
    TreeArrays,
)

Nodes = NDArray[Any]

_VARIANCE_SAMPLE = 16  # points for each column, up to eight columns
_POINTS_WORTH_A_THREAD = 8192
_STEEP_SHARE = 0.95  # of the variance, on the first three axes
_FLAT_SHARE = 0.33  # of the variance, on the boxes' axes
_SUMS = 2 * MAX_BOX_AXES


def build_arrays(
    table: NDArray[Any], repeats: Repeats, norm: float, leaf_size: int | None
) -> TreeArrays:
    """`table` has a row for each of `repeats.firsts`, if there are any."""
    count, width = table.shape
    few = width <= FEW_COLUMNS
    # Narrow leaves are for data that boxes prune well, and there a box on more axes is worth it.
    axes = min(width, MAX_BOX_AXES if leaf_size == NARROW_BLOCK else BOX_LANES // 2)
    quantiser, shares = (
        (scaling_only(table, norm), np.ones(axes)) if few else fit_quantiser(table, norm)
    )
    # Small leaves pay where a few axes say it all. Where none says much, they make small tiles.
    is_usual = shares[:3][-1] < _STEEP_SHARE and shares[axes - 1] > _FLAT_SHARE
    leaf_size = int(leaf_size or WIDE_BLOCK * (4 if is_usual else 1))
    block = min(leaf_size, WIDE_BLOCK)
    codes = None if few else encode_all(quantiser, table)
    split_table = table if codes is None else codes[:, :axes].astype(np.float32)

    nodes = aligned_zeros((2 * -(-count // leaf_size) - 1,), NODE)
    order = _split_all(split_table, leaf_size, nodes)
    split_rows = _in_blocks(split_table, order, block)
    lanes = LANES if few else BOX_LANES
    boxes = aligned_zeros((len(nodes), -(-2 * axes // lanes) * lanes), np.float64)
    _enclose(split_rows, nodes, boxes)

    indices = order.astype(np.int32)
    if len(repeats.firsts):
        indices, before = repeats.firsts[order], np.pad(repeats.counts[order].cumsum(), (1, 0))
        nodes["count"] = before[nodes["start"] + nodes["count"]] - before[nodes["start"]]
    tile_size = int(nodes[0]["count"])
    if codes is None:
        coded_boxes, rows = np.empty((0, 0), np.int16), split_rows
        blocks = np.empty((0, 0, 0, 0, 0), np.int16)
    else:
        coded_boxes, boxes = aligned(boxes.astype(np.int16)), np.empty((0, 0))
        shape = quantiser.stages, -(-count // block), quantiser.stage_axes // 2 + 1, block, 2
        blocks, rows = aligned_zeros(shape, np.int16), Rows.of(table.take(order, axis=0))
        _pack(codes, order, blocks)
    route = np.zeros(1, np.int32)
    is_flat = bool(shares[axes - 1] <= _FLAT_SHARE)
    arrays = TreeArrays(
        quantiser,
        nodes,
        coded_boxes,
        boxes,
        axes,
        leaf_size,
        tile_size,
        route,
        blocks,
        rows,
        indices,
        repeats.following,
    )
    return tiled_if_unprunable(arrays, table) if is_flat else arrays


def _split_all(table: NDArray[Any], leaf_size: int, nodes: Nodes) -> Integers:
    """Fill `nodes`, and return the row at each position. Subtrees are shared among the cores."""
    rows, members = Rows.of(table), np.arange(len(table), dtype=np.int64)
    _shape(len(table), leaf_size, nodes)
    shares = min(core_count(), len(table) // max(_POINTS_WORTH_A_THREAD, 2 * leaf_size))
    levels = max(shares - 1, 0).bit_length()
    for level in range(levels + 1):
        first, deep = 2**level - 1, level == levels

        def split(part: slice, first: int = first, deep: bool = deep) -> None:
            _split(rows, nodes, members, first + part.start, deep)

        for_each_part(2**level, 1, split)
    members &= INDEX_BITS
    return members


def _in_blocks(table: NDArray[Any], order: Integers, block: int) -> Rows:
    padded = np.concatenate([order, np.full(-len(order) % block, order[-1])])
    by_axis = table.take(padded, axis=0).reshape(-1, block, table.shape[1]).transpose(0, 2, 1)
    return Rows.of(aligned(by_axis))._replace(block=block)


@kernel
def _shape(count: int, leaf_size: int, nodes: Nodes) -> None:
    """It depends only on the number of points."""
    nodes[0]["count"], unused = count, 1
    for node in range(len(nodes)):
        start, size = nodes[node]["start"], nodes[node]["count"]
        if size > leaf_size:
            low = (size + leaf_size - 1) // leaf_size // 2 * leaf_size
            nodes[node]["child"] = unused
            nodes[unused]["start"], nodes[unused]["count"] = start, low
            nodes[unused + 1]["start"], nodes[unused + 1]["count"] = start + low, size - low
            unused += 2


@inlined
def _is_less(one: int, other: int) -> bool:
    return one < other


_select = selection(_is_less)


@kernel
def _split(rows: Rows, nodes: Nodes, members: Integers, root: int, deep: bool) -> None:
    """Split the root or, if `deep`, all of its subtree: depth first, so that it stays in cache."""
    sums, stack = simd.scratch(_SUMS, np.float64), simd.scratch(MAX_DEPTH, np.int64)
    stack[0], top = root, 1
    while top:
        top -= 1
        node = stack[top]
        child, start, size = nodes[node]["child"], nodes[node]["start"], nodes[node]["count"]
        if not child:
            continue
        own = members[start : start + size]
        step = 1 + size // (_VARIANCE_SAMPLE * min(rows.width, LANES))
        axis = nodes[node]["axis"] = widest_axis(rows, own, step, own[:0], sums)
        # A key is the first bits of an offset. Boxes are exact, so that is precise enough.
        origin = value_at(rows, (own[0] & INDEX_BITS) * rows.width + axis)
        for at in range(len(own)):
            row = own[unsigned(at)] & INDEX_BITS
            key = simd.bits(value_at(rows, row * rows.width + axis) - origin)
            own[at] = (key ^ (key >> 63 & 2**63 - 1)) & ~INDEX_BITS | row
        _select(own, widened(0), widened(size), widened(nodes[child]["count"]))
        if deep:
            stack[top], stack[top + 1] = child + 1, child
            top += 2


@kernel
def _enclose(rows: Rows, nodes: Nodes, boxes: Doubles) -> None:
    for node in range(len(nodes) - 1, -1, -1):
        child, start = nodes[node]["child"], nodes[node]["start"]
        for side in range(2 * rows.width if child else 0):
            boxes[node, side] = min(boxes[child, side], boxes[child + 1, side])
        if child:
            side = 2 * nodes[node]["axis"]
            nodes[node]["low_face"], nodes[node]["high_face"] = (
                -boxes[child, side + 1],
                boxes[child + 1, side],
            )
        for axis in range(0 if child else rows.width):
            lows = highs = values_at(rows, first_value(rows, start) + axis * rows.block)
            for row in range(start + LANES, start + nodes[node]["count"], LANES):
                values = values_at(rows, first_value(rows, row) + axis * rows.block)
                lows, highs = min(lows, values), max(highs, values)
            boxes[node, 2 * axis], boxes[node, 2 * axis + 1] = (
                simd.smallest(lows),
                -simd.largest(highs),
            )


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
