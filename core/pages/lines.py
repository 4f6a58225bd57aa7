"""Sorting boxes into lines of writing. Boxes link to their neighbours, so a line may slant."""

import numpy as np
from numpy.typing import NDArray

Boxes = NDArray[np.float64]
"""Rows of left, top, right and bottom."""

_SMALL = 0.56  # of a neighbour's height: such a box joins its line, but never links two lines
_ROWS_AT_ONCE = 256


def usual_height(boxes: Boxes) -> float:
    """A median in which small boxes count little."""
    heights = np.sort(boxes[:, 3] - boxes[:, 1])
    weights = np.cumsum(np.square(heights / (heights[-1] or 1)))
    return float(heights[np.searchsorted(weights, weights[-1] / 2)])


def find_lines(boxes: Boxes) -> list[list[int]]:
    """The indices of each line's boxes, from the top line to the bottom one."""
    if len(boxes) < 2:
        return [[0]] * len(boxes)
    parts = np.array_split(np.arange(len(boxes)), -(-len(boxes) // _ROWS_AT_ONCE))
    hosts = np.concatenate([_hosts(boxes[part], boxes) for part in parts])
    links = sorted(link for part in parts for link in _links(part, boxes, hosts < 0))
    line_of = [[index] for index in range(len(boxes))]

    def join(first: int, second: int) -> None:
        smaller, larger = sorted((line_of[first], line_of[second]), key=len)
        if smaller is not larger:
            larger += smaller
            for index in smaller:
                line_of[index] = larger

    for _, index, other in links:
        first, second = line_of[index], line_of[other]
        if first is not second and not _are_stacked(boxes[first], boxes[second]):
            join(index, other)
    for index in np.flatnonzero(hosts >= 0).tolist():
        join(index, int(hosts[index]))
    return _top_to_bottom([line for i, line in enumerate(line_of) if line[0] == i], boxes)


def slope(boxes: Boxes) -> float:
    """Of the line through the boxes' middles. Few or short ones say too little, and give 0."""
    x, y = _offsets(boxes).T
    return float(x @ y / (x @ x)) if len(x) > 2 and np.ptp(x) > 2 * usual_height(boxes) else 0.0


def _shared(some: Boxes, boxes: Boxes, axis: int) -> NDArray[np.float64]:
    """The length that each pair shares along an axis; below zero, the space between them."""
    ends = np.minimum(some[:, None, axis + 2], boxes[:, axis + 2])
    shared: NDArray[np.float64] = ends - np.maximum(some[:, None, axis], boxes[:, axis])
    return shared


def _hosts(some: Boxes, boxes: Boxes) -> NDArray[np.intp]:
    """For a dot, a bar or a comma, the much taller box beside it. For any other, -1."""
    across, down = (np.maximum(-_shared(some, boxes, axis), 0) for axis in (0, 1))
    (width, height), heights = (some[:, 2:] - some[:, :2]).T[..., None], boxes[:, 3] - boxes[:, 1]
    # Only what is flat, or tiny and alone, can float above or below its digit.
    is_peer = (down == 0) & (across < height) & (np.abs(heights - height) < 0.3 * height)
    is_tiny = (np.maximum(width, height) < 0.25 * heights) & (is_peer.sum(1, keepdims=True) < 2)
    floats = (width > 1.5 * height) | is_tiny
    possible = down <= np.where(floats, 0.4, 0.08) * heights
    possible &= (height < _SMALL * heights) & (across < 3 * heights)
    return np.where(possible.any(1), np.where(possible, across + 2 * down, np.inf).argmin(1), -1)


def _links(
    rows: NDArray[np.intp], boxes: Boxes, tall: NDArray[np.bool_]
) -> list[tuple[float, int, int]]:
    """From each tall box to the nearest level one on either side, with their distance."""
    heights, middles = boxes[:, 3] - boxes[:, 1], (boxes[:, :2] + boxes[:, 2:]) / 2
    level = _shared(boxes[rows], boxes, 1) >= 0.3 * np.minimum(heights[rows, None], heights)
    level &= tall & tall[rows, None] & (rows[:, None] != np.arange(len(boxes)))
    run, rise = (middles[:, axis] - middles[rows, None, axis] for axis in (0, 1))
    # Rise counts for more than run, so that a line is followed rather than its neighbour.
    distance, links = np.abs(run) + 2 * np.abs(rise), []
    for side in (level & (run >= 0), level & (run < 0)):
        nearest = np.where(side, distance, np.inf).argmin(1)
        for row in np.flatnonzero(side.any(1)).tolist():
            links.append((distance.item(row, nearest[row]), rows.item(row), nearest.item(row)))
    return links


def _are_stacked(first: Boxes, second: Boxes) -> bool:
    """Whether, somewhere, one of two lines lies a whole digit above the other."""
    both = np.concatenate([first, second])
    most = 1.4 * (both[:, 3] - both[:, 1]).max()
    if both[:, 3].max() - both[:, 1].min() <= most:
        return False
    heights, down = (first[:, 3] - first[:, 1])[:, None], _shared(first, second, 1)
    span = heights + second[:, 3] - second[:, 1] - down
    return bool(((_shared(first, second, 0) > -0.3 * heights) & (down < 0) & (span > most)).any())


def _tall_middles(boxes: Boxes) -> NDArray[np.float64]:
    tall = boxes[boxes[:, 3] - boxes[:, 1] >= 0.6 * usual_height(boxes)]
    middles: NDArray[np.float64] = (tall[:, :2] + tall[:, 2:]) / 2
    return middles


def _offsets(boxes: Boxes) -> NDArray[np.float64]:
    middles = _tall_middles(boxes)
    offsets: NDArray[np.float64] = middles - middles.mean(axis=0)
    return offsets


def _top_to_bottom(lines: list[list[int]], boxes: Boxes) -> list[list[int]]:
    if len(lines) == 1:
        return lines
    # Lines of unequal length are compared across the slope that they share.
    x, y = np.concatenate([_offsets(boxes[line]) for line in lines]).T
    shared = float(np.clip(x @ y / (x @ x or 1), -0.5, 0.5))
    return sorted(lines, key=lambda line: _tall_middles(boxes[line]).mean(axis=0) @ (-shared, 1))
