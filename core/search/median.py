"""Choosing an axis and splitting points along it, for building either tree."""

import numpy as np

from digitree.core.search import simd
from digitree.core.search.jit import inlined
from digitree.core.search.results import Doubles, Integers
from digitree.core.search.rows import LANES, Rows, value_at, values_at

MAX_DEPTH = 64  # of a tree that halves its points at every level


@inlined
def partition(keys: Doubles, order: Integers, start: int, stop: int, rank: int) -> None:
    """Rearrange both arrays within start:stop so that `rank` has its sorted place (quickselect).

    Equal keys are ranked by `order`, which keeps this linear on duplicates.
    """
    shuffle = 1
    while stop - start > 1:
        shuffle = (shuffle * 1103515245 + 12345) & 0x7FFFFFFF
        chosen, last = start + (shuffle * (stop - start) >> 31), stop - 1
        pivot, pivot_index = keys[chosen], order[chosen]
        keys[chosen], order[chosen] = keys[last], order[last]
        below = start
        for at in range(start, last):  # always swapping beats a branch that cannot be predicted
            key, index = keys[at], order[at]
            keys[at], order[at] = keys[below], order[below]
            keys[below], order[below] = key, index
            below += (key < pivot) | ((key == pivot) & (index < pivot_index))
        keys[last], order[last] = keys[below], order[below]
        keys[below], order[below] = pivot, pivot_index
        if below == rank:
            return
        if below < rank:
            start = below + 1
        else:
            stop = below


@inlined
def widest_axis(rows: Rows, members: Integers, step: int, used: Integers, sums: Doubles) -> int:
    """The unused axis of largest variance, judged by every `step`-th member."""
    width, first = rows.width, members[0] * rows.width
    whole = width - width % LANES
    totals, squares = sums[0], sums[1]
    for axis in range(width):
        totals[axis] = squares[axis] = 0
    count = 1
    for at in range(step, len(members), step):  # offsets from the first, so no large mean cancels
        member, count = members[at], count + 1
        for axis in range(0, whole, LANES):
            gaps = values_at(rows, member * width + axis) - values_at(rows, first + axis)
            simd.store(totals, axis, simd.load(totals, axis, LANES) + gaps)
            simd.store(squares, axis, simd.load(squares, axis, LANES) + gaps * gaps)
        for axis in range(whole, width):
            gap = value_at(rows, member * width + axis) - value_at(rows, first + axis)
            totals[axis] += gap
            squares[axis] += gap * gap
    for axis in used:
        squares[axis] = -np.inf
    widest, most = 0, -np.inf
    for axis in range(width):
        spread = squares[axis] * count - totals[axis] * totals[axis]
        if spread > most:
            widest, most = axis, spread
    return widest
