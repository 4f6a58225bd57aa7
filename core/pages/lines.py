"""Sorting marks into lines of writing. Marks link to their neighbours, so a line may slant."""

from collections.abc import Sequence

import numpy as np

from digitree.core.features.ink import Stroke
from digitree.core.pictures.marks import Boxes, DisjointSets, Lengths, Mark

_SMALL = 0.45  # of a neighbour's height: such a mark joins its line, but never links two lines
_SPECK = 0.2  # of the writing's height: a line of nothing taller is not writing
_FULL_PAGE = 60  # strokes; fewer are quick to lay out, and may be the fragments of one digit


def find_bands(strokes: Sequence[Stroke]) -> list[list[int]]:
    """The indices of the strokes, parted where clear paper runs right across a full page.

    No line crosses such a gap, so each band can be read by itself. Empty strokes are left out.
    """
    lengths = np.fromiter(map(len, strokes), np.intp, len(strokes))
    drawn = np.flatnonzero(lengths)
    if len(drawn) <= _FULL_PAGE:
        return [drawn.tolist()]
    y, starts = np.concatenate(strokes)[:, 1], (np.cumsum(lengths) - lengths)[drawn]
    tops, bottoms = np.minimum.reduceat(y, starts), np.maximum.reduceat(y, starts)
    heights = bottoms - tops
    bodies = np.flatnonzero(heights >= _SPECK * _usual(heights))
    bodies = bodies[np.argsort(tops[bodies])]
    above, below = np.maximum.accumulate(bottoms[bodies])[:-1], tops[bodies][1:]
    borders = ((above + below) / 2)[below - above > _SPECK * _usual(heights)]
    bands = np.searchsorted(borders, (tops + bottoms) / 2)
    return [drawn[bands == band].tolist() for band in np.unique(bands)]


def find_lines(marks: Sequence[Mark]) -> list[list[Mark]]:
    """The lines, in no order. Specks outside every line are left out."""
    boxes, lines = Boxes(marks), DisjointSets(len(marks))
    hosts = [_host(mark, boxes) for mark in marks]
    bodies = np.array([host is None for host in hosts])

    links = []
    for index in np.flatnonzero(bodies).tolist():
        box = marks[index].box
        level = bodies & (boxes.down(box) >= 0.3 * np.minimum(boxes.height, box.height))
        level[index] = False
        # Rise counts for more than run, so that a line is followed rather than its neighbour.
        run = (boxes.left + boxes.right - box.left - box.right) / 2
        distance = np.abs(run) + np.abs(boxes.top + boxes.bottom - box.top - box.bottom)
        for side in (level & (run >= 0), level & (run < 0)):
            if side.any():
                other = int(np.where(side, distance, np.inf).argmin())
                links.append((distance[other], index, other))
    for _, index, other in sorted(links):
        first, second = lines.group_of[index], lines.group_of[other]
        if first is not second and not _stacked(first, second, marks, boxes):
            lines.join(index, other)
    for index, host in enumerate(hosts):
        if host is not None:
            lines.join(index, host)

    found = [[marks[index] for index in group] for group in lines.groups()]
    least = _SPECK * writing_height(marks)
    return [line for line in found if max(mark.box.height for mark in line) >= least]


def writing_height(marks: Sequence[Mark]) -> float:
    """The height of a usual digit among these marks: a median in which small marks count little."""
    return _usual(np.array([mark.box.height for mark in marks]))


def _usual(heights: Lengths) -> float:
    heights = np.sort(heights)
    weights = np.cumsum(np.square(heights / (heights[-1] or 1)))
    return float(heights[np.searchsorted(weights, weights[-1] / 2)])


def _host(mark: Mark, boxes: Boxes) -> int | None:
    """The much taller mark beside a dot, a bar or a comma."""
    apart_across = np.maximum(-boxes.across(mark.box), 0)
    apart_down = np.maximum(-boxes.down(mark.box), 0)
    # Only what is flat or tiny can float above or below its digit; small writing cannot.
    floats = (mark.box.width > 1.5 * mark.box.height) | (mark.size < 0.25 * boxes.height)
    possible = apart_down <= np.where(floats, 0.4, 0.05) * boxes.height
    possible &= (mark.box.height < _SMALL * boxes.height) & (apart_across < 3 * boxes.height)
    if not possible.any():
        return None
    return int(np.where(possible, apart_across + 2 * apart_down, np.inf).argmin())


def _stacked(first: list[int], second: list[int], marks: Sequence[Mark], boxes: Boxes) -> bool:
    """Whether, somewhere, one of two lines lies a whole digit above the other."""
    fewer, more = sorted((first, second), key=len)
    tallest = boxes.height[first + second].max()
    for index in fewer:
        box = marks[index].box
        over = (boxes.across(box)[more] > -0.3 * box.height) & (boxes.down(box)[more] < 0)
        span = np.maximum(boxes.bottom[more], box.bottom) - np.minimum(boxes.top[more], box.top)
        if (over & (span > 1.4 * tallest)).any():
            return True
    return False


def top_to_bottom(lines: list[list[Mark]]) -> list[list[Mark]]:
    if len(lines) == 1:
        return lines
    middles, spread = [], []
    for line in lines:
        least = _SMALL * writing_height(line)
        boxes = np.array([mark.box for mark in line if mark.box.height >= least])
        centres = (boxes[:, :2] + boxes[:, 2:]) / 2
        middles.append(centres.mean(axis=0))
        spread.append(centres - middles[-1])
    # Lines of unequal length are compared across the slope that they share.
    x, y = np.concatenate(spread).T
    slope = float(np.clip(x @ y / (x @ x or 1), -0.5, 0.5))
    return [lines[index] for index in np.argsort([y - slope * x for x, y in middles])]
