"""Choosing an axis and splitting points along it, for building either tree."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from digitree.core.search import simd
from digitree.core.search.jit import inlined, spliced, unsigned
from digitree.core.search.results import Doubles, Integers
from digitree.core.search.rows import LANES, Rows, value_at, values_at

MAX_DEPTH = 64  # of a tree that halves its points at every level
INDEX_BITS = 2**32 - 1  # of a member; those above may hold a key to sort it by

_PIVOT_SAMPLE = 256


def selection(
    precedes: Callable[[Any, Any], bool],
) -> Callable[[NDArray[Any], int, int, int], None]:
    """Make a quickselect for items of which no two are equal."""

    @inlined
    def partition(items: NDArray[Any], start: int, stop: int, chosen: int) -> int:
        """Put the smaller items before the chosen one, and return its new place."""
        pivot, last, below = items[chosen], stop - 1, unsigned(start)
        items[chosen] = items[last]
        for at in range(unsigned(start), unsigned(last)):
            item = items[at]  # always swapping beats a branch that cannot be predicted
            items[at], items[below] = items[below], item
            below += unsigned(precedes(item, pivot))
        items[last], items[below] = items[below], pivot
        return int(np.int64(below))

    @inlined
    def quickselect(items: NDArray[Any], start: int, stop: int, rank: int) -> None:
        shuffle = 1
        while stop - start > 1:
            shuffle = (shuffle * 1103515245 + 12345) & 0x7FFFFFFF
            place = partition(items, start, stop, start + (shuffle * (stop - start) >> 31))
            start, stop = place + 1 if place <= rank else start, place if place >= rank else stop

    @spliced
    def select(items: NDArray[Any], start: int, stop: int, rank: int) -> None:
        """Rearrange start:stop so that `rank` has its sorted place."""
        while stop - start > 32:  # a sample gives a pivot that leaves little to do
            size = stop - start
            count = min(int(size**0.5), _PIVOT_SAMPLE)
            for n in range(count):
                other = start + n * (size // count)
                items[start + n], items[other] = items[other], items[start + n]
            chosen = start + (rank - start) * count // size
            quickselect(items, start, start + count, chosen)
            place = partition(items, start, stop, chosen)
            start, stop = place + 1 if place <= rank else start, place if place >= rank else stop
            if stop - start > size - size // 16:
                break
        quickselect(items, start, stop, rank)

    return select


@inlined
def widest_axis(rows: Rows, members: Integers, step: int, used: Integers, sums: Doubles) -> int:
    """The unused axis of largest variance, judged by every `step`-th member."""
    width, first = rows.width, (members[0] & INDEX_BITS) * rows.width
    whole, count = width - width % LANES, (len(members) + step - 1) // step
    for axis in range(whole):
        sums[axis] = sums[width + axis] = 0
    for at in range(step, len(members) if whole else 0, step):
        start = (members[at] & INDEX_BITS) * width
        for axis in range(0, whole, LANES):  # offsets from the first, so no large mean cancels
            gaps = values_at(rows, start + axis) - values_at(rows, first + axis)
            simd.store(sums, axis, simd.load(sums, axis, LANES) + gaps)
            simd.store(sums, width + axis, simd.load(sums, width + axis, LANES) + gaps * gaps)
    for axis in range(whole, width):
        origin, total, squares = value_at(rows, first + axis), 0.0, 0.0
        for at in range(step, len(members), step):
            gap = value_at(rows, (members[at] & INDEX_BITS) * width + axis) - origin
            total, squares = total + gap, squares + gap * gap
        sums[axis], sums[width + axis] = total, squares
    for axis in used:
        sums[width + axis] = -np.inf
    widest, most = 0, -np.inf
    for axis in range(width):
        spread = sums[width + axis] * count - sums[axis] * sums[axis]
        if spread > most:
            widest, most = axis, spread
    return widest
