"""How `KDTree` is stored.

A node covers the positions start:stop, and an inner node halves them along its axis of largest
variance, so that every leaf but the last is full. Nodes are numbered level by level, so siblings
are adjacent. Every node has a bounding box, and points are kept in blocks, so that one vector
instruction serves many. The last block is padded with copies of its last point.

With many columns, boxes and blocks hold quantised codes, two axes at a time. With few, they hold
the exact values: neighbours there can be far closer than one quantisation step.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from digitree.core.errors import InputError
from digitree.core.search.quantiser import Codes, Quantiser
from digitree.core.search.results import Doubles
from digitree.core.search.rows import LANES, Rows

WIDE_BLOCK, NARROW_BLOCK = 32, 8
BOX_LANES = 32
MAX_BOX_AXES = 64

NODE = np.dtype(
    [
        ("child", np.int32),  # the low one; 0 in a leaf
        ("start", np.int32),
        ("count", np.int32),  # of points, with each repeated one as often as it stands
        ("axis", np.int32),
        ("low_face", np.float64),  # where the low child's box ends along the axis
        ("high_face", np.float64),  # where the high child's begins
    ]
)

FEW_COLUMNS = LANES - 1


class TreeArrays(NamedTuple):
    quantiser: Quantiser
    nodes: NDArray[Any]  # of NODE
    boxes: Codes  # (nodes, ·): for each axis, the lowest code and minus the highest; or empty
    exact_boxes: Doubles  # the same in exact values, when `boxes` is empty
    box_axes: int
    leaf_size: int
    tile_size: int  # points; larger nodes are always entered, in the order of `route`
    route: NDArray[np.int32]
    blocks: Codes  # (stages, blocks, pairs of axes and then the residual, points, 2); or empty
    rows: Rows  # the original points by position; in blocks, when `blocks` is empty
    indices: NDArray[np.int32]  # their indices, by position
    following: NDArray[np.int32]  # as in `Repeats`


def check_leaf_size(size: int | None) -> None:
    if size not in (None, NARROW_BLOCK) and size not in range(WIDE_BLOCK, 2**20, WIDE_BLOCK):
        raise InputError(
            f"leaf_size must be {NARROW_BLOCK} or a multiple of {WIDE_BLOCK}, not {size!r}"
        )
