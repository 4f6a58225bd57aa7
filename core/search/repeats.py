"""Points that stand many times, as a photo's colours do. The tree holds each of them once."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from digitree.core.search import simd
from digitree.core.search.jit import kernel
from digitree.core.search.results import Integers
from digitree.core.search.rows import Rows, value_at

_SAMPLED_VALUES = 2**14
_WORTH_MERGING = 0.02  # of a sample's points repeat another
_NONE = np.empty(0, np.int32)


class Repeats(NamedTuple):
    firsts: NDArray[np.int32]  # the lowest index of each distinct point
    counts: NDArray[np.int32]  # how often each stands
    following: NDArray[np.int32]  # by index: the next index with the same point, or -1


NO_REPEATS = Repeats(_NONE, _NONE, _NONE)


def find_repeats(table: NDArray[Any]) -> Repeats:
    """NO_REPEATS where there are too few to be worth it."""
    sample = np.ascontiguousarray(table[:: 1 + table.size // _SAMPLED_VALUES])
    if len(_repeats(sample).firsts) > (1 - _WORTH_MERGING) * len(sample):
        return NO_REPEATS
    return _repeats(table)


def _repeats(table: NDArray[Any]) -> Repeats:
    repeats = Repeats(*np.empty((3, len(table)), np.int32))
    slots = np.full(2 ** (3 * len(table) // 2).bit_length(), -1, np.int32)
    count = _chain(Rows.of(table), slots, repeats)
    return Repeats(repeats.firsts[:count], repeats.counts[:count], repeats.following.copy())


@kernel
def _chain(rows: Rows, slots: Integers, repeats: Repeats) -> int:
    """Fill `repeats` through a hash table of the distinct points, and return their number."""
    firsts, counts, following = repeats
    distinct, width, mask = 0, rows.width, len(slots) - 1
    for index in range(len(following) - 1, -1, -1):
        mixed = 0
        for at in range(index * width, (index + 1) * width):
            mixed = (mixed ^ simd.bits(value_at(rows, at))) * 0x5851F42D4C957F2D
            mixed ^= mixed >> 29
        slot = (mixed * 0x5851F42D4C957F2D >> 32) & mask
        while slots[slot] >= 0:
            other, same = firsts[slots[slot]] * width, True
            for axis in range(width):
                same &= value_at(rows, other + axis) == value_at(rows, index * width + axis)
            if same:
                break
            slot = (slot + 1) & mask
        if slots[slot] < 0:
            slots[slot], firsts[distinct], counts[distinct] = distinct, -1, 0
            distinct += 1
        point = slots[slot]
        following[index], firsts[point] = firsts[point], index
        counts[point] += 1
    return distinct
