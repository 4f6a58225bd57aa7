"""The k nearest so far: a max-heap on (distance, index), kept in a row of the result."""

import math

from digitree.core.search.jit import inlined, unsigned
from digitree.core.search.results import Doubles, Integers

_EMPTY = 2**62
_SHORT = 16  # a heap up to this size is kept in full order, furthest first, which is quicker


@inlined
def clear(distances: Doubles, indices: Integers) -> None:
    for slot in range(len(distances)):
        distances[slot] = math.inf
        indices[slot] = _EMPTY


@inlined
def offer(distances: Doubles, indices: Integers, distance: float, index: int) -> bool:
    """Replace the furthest neighbour with this point, if it is nearer."""
    if not precedes(distance, index, distances[0], indices[0]):
        return False
    if len(distances) > _SHORT:
        _sift_down(distances, indices, len(distances), distance, index)
        return True
    slot = unsigned(0)
    for later in range(unsigned(1), unsigned(len(distances))):
        if not precedes(distance, index, distances[later], indices[later]):
            break
        distances[slot], indices[slot], slot = distances[later], indices[later], later
    distances[slot], indices[slot] = distance, index
    return True


@inlined
def sort(distances: Doubles, indices: Integers) -> None:
    """Turn the heap into a list, nearest first."""
    last = len(distances) - 1
    if last < _SHORT:
        for slot in range(len(distances) // 2):
            distances[slot], distances[last - slot] = distances[last - slot], distances[slot]
            indices[slot], indices[last - slot] = indices[last - slot], indices[slot]
        return
    for size in range(last, 0, -1):
        distance, index = distances[size], indices[size]
        distances[size], indices[size] = distances[0], indices[0]
        _sift_down(distances, indices, size, distance, index)


@inlined
def precedes(distance: float, index: float, other_distance: float, other_index: float) -> bool:
    return (distance < other_distance) | ((distance == other_distance) & (index < other_index))


@inlined
def _sift_down(
    distances: Doubles, indices: Integers, size: int, distance: float, index: int
) -> None:
    slot, child = unsigned(0), 1
    while child < size:
        left, right = unsigned(child), unsigned(min(child + 1, size - 1))
        child += precedes(distances[left], indices[left], distances[right], indices[right])
        further = unsigned(child)
        if not precedes(distance, index, distances[further], indices[further]):
            break
        distances[slot], indices[slot] = distances[further], indices[further]
        slot, child = further, 2 * child + 1
    distances[slot], indices[slot] = distance, index
