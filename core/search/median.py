"""Splitting points at a rank, for building either tree."""

from digitree.core.search.jit import inlined
from digitree.core.search.results import Floats, Integers

MAX_DEPTH = 64  # of a tree that halves its points at every level


@inlined
def partition(keys: Floats, order: Integers, start: int, stop: int, rank: int) -> None:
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
