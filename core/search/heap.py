"""The k nearest so far: a max-heap on (distance, index), kept in a row of the result."""

import math

from digitree.core.search.jit import inlined, unsigned
from digitree.core.search.results import Doubles, Integers

_EMPTY = 2**62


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
    _sift_down(distances, indices, len(distances), distance, index)
    return True


@inlined
def sort(distances: Doubles, indices: Integers) -> None:
    """Turn the heap into a list, nearest first."""
    for size in range(len(distances) - 1, 0, -1):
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
