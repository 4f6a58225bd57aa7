"""A drawing's strokes, sorted into bands, lines and segments."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from digitree.core.errors import InputError
from digitree.core.features.ink import Stroke
from digitree.core.features.strokes import as_drawn, as_strokes, is_straight
from digitree.core.pages.drawn_segment import DrawnSegment
from digitree.core.pages.lines import Boxes, find_lines, slope, usual_height
from digitree.core.pages.pieces import Piece, drawn_piece
from digitree.core.pages.region import Region

MAX_STROKES = 5_000

_FULL_PAGE = 60  # strokes; fewer are quick to sort into lines
_SPECK = 0.2  # of the writing's height
_FEW_STROKES = 6  # that one digit can have
_LONGEST_SEGMENT = 14  # times its height; the time to answer a move of the pen grows with it
_WIDEST_GAP = 3  # times the height; the network's context ends about there


class Drawing:
    """Groups are lists of stroke indices. Empty strokes are in none."""

    def __init__(
        self, strokes: Iterable[ArrayLike], pen_width: float, pen_down: bool = False
    ) -> None:
        self._strokes, self._pen_width = as_strokes(strokes), pen_width
        if (count := len(self._strokes)) > MAX_STROKES:
            raise InputError(f"a drawing may have {MAX_STROKES:,} strokes, not {count:,}")
        self._unfinished = count - 1 if pen_down else None
        self._level: tuple[float, float] | None = None  # of the line around the pen
        lengths = np.fromiter(map(len, self._strokes), np.intp, count)
        self._drawn = np.flatnonzero(lengths)
        self._boxes = np.zeros((count, 4))
        if len(self._drawn):
            points, starts = (
                np.concatenate(self._strokes),
                (np.cumsum(lengths) - lengths)[self._drawn],
            )
            ends = [extreme.reduceat(points, starts) for extreme in (np.minimum, np.maximum)]
            self._boxes[self._drawn] = np.hstack(ends)

    def key(self, group: Sequence[int]) -> Hashable:
        """Equal for the same strokes in the same places of a drawing."""
        points = (self._strokes[index].tobytes() for index in group)
        return self._pen_width, self._unfinished in group, *group, *points

    def bands(self) -> list[list[int]]:
        """Parted where clear paper runs right across a full page. No line crosses such a gap."""
        if len(self._drawn) <= _FULL_PAGE:
            return [self._drawn.tolist()] if len(self._drawn) else []
        boxes = self._boxes[self._drawn]
        tops, bottoms, least = boxes[:, 1], boxes[:, 3], _SPECK * usual_height(boxes)
        bodies = np.flatnonzero(bottoms - tops >= least)
        bodies = bodies[np.argsort(tops[bodies])]
        above, below = np.maximum.accumulate(bottoms[bodies])[:-1], tops[bodies][1:]
        bands = np.searchsorted(((above + below) / 2)[below - above > least], (tops + bottoms) / 2)
        return [self._drawn[bands == band].tolist() for band in np.unique(bands)]

    def lines(
        self, band: list[int], is_digit: Callable[[Piece], bool] = lambda _: False
    ) -> list[list[list[int]]]:
        """Each line's segments, from left to right."""
        lines = [[band[n] for n in line] for line in find_lines(self._boxes[band])]
        if len(lines) > 1 and len(band) <= _FEW_STROKES and self._are_fragments(lines, is_digit):
            lines = [band]
        return [[part for g in self._segments(line) for part in self._parted(g)] for line in lines]

    def segment(self, group: list[int]) -> DrawnSegment:
        strokes = {index: as_drawn(self._strokes[index], self._pen_width) for index in group}
        segment = DrawnSegment(strokes, math.atan(np.clip(slope(self._boxes[group]), -0.6, 0.6)))
        if self._unfinished in group:
            segment.is_draft = True
            if self._level:  # alone, a point or a minus would be enlarged to a digit's size
                top, bottom = self._level
                box = Region.around(np.concatenate(list(strokes.values()))).box
                segment.region = Region(box._replace(top=top, bottom=bottom))
        return segment

    def whole(self, most_strokes: int = MAX_STROKES) -> Piece | None:
        drawn = self._drawn.tolist()
        if not 0 < len(drawn) <= most_strokes:
            return None
        return drawn_piece((n, as_drawn(self._strokes[n], self._pen_width)) for n in drawn)

    def lone_shape(self) -> Piece | None:
        """All of the ink, unless it is too long for one shape or is spread over a page."""
        if (piece := self.whole(_FULL_PAGE)) is None:
            return None
        is_dash = len(self._drawn) == 1 and is_straight(piece.ink[0])
        return piece if piece.is_compact or is_dash else None

    def _parted(self, group: list[int]) -> list[list[int]]:
        """What the pen is writing stands apart, so that the rest is not read again at each move."""
        if self._unfinished is None or self._unfinished not in group:
            return [group]
        indices, boxes, pen = np.array(group), self._boxes[group], self._boxes[self._unfinished]
        sides = (boxes[:, 0] > pen[2]).astype(int) - (boxes[:, 2] < pen[0])
        nearby = _around(boxes[np.argsort(np.abs(boxes[:, 0] - pen[0]))[:_FEW_STROKES]])
        if sides.any() and nearby[3] > nearby[1]:
            self._level = float(nearby[1]), float(nearby[3])
        return [part for side in (-1, 0, 1) if (part := indices[sides == side].tolist())]

    def _are_fragments(self, lines: list[list[int]], is_digit: Callable[[Piece], bool]) -> bool:
        """The halves of a lone 8 or 5 stand one above the other, and nearly touch."""
        boxes = np.array([_around(self._boxes[line]) for line in lines])
        width, height = _around(boxes)[2:] - _around(boxes)[:2]
        widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
        apart = height - heights.sum()
        if width >= 1.3 * height or apart >= 0.17 * height:
            return False
        strokes = sorted(index for line in lines for index in line)
        is_few, is_flat = len(strokes) <= 3, heights < 1.2 * widths  # no lone digit is so flat
        is_tight = apart < 0.12 * height
        if is_tight and (is_flat & (is_few | (heights < 0.35 * height))).any():
            return True
        is_possible = (is_few or is_tight) and width < 0.8 * height
        return is_possible and is_digit(self.segment(strokes).whole())

    def _segments(self, line: list[int]) -> list[list[int]]:
        """Cut at wide gaps and where it grows long. Ink added on the right moves no cut."""
        line = sorted(line, key=self._boxes[:, 0].item)
        boxes = self._boxes[line]
        height, rights = usual_height(boxes), np.maximum.accumulate(boxes[:, 2])
        gaps, cuts = boxes[1:, 0] - rights[:-1], [0]
        for n in range(1, len(line)):
            if gaps[n - 1] > _WIDEST_GAP * height > 0:
                cuts.append(n)
            elif rights[n] - boxes[cuts[-1], 0] > _LONGEST_SEGMENT * height > 0:
                first = (cuts[-1] + n) // 2
                widest = first + int(gaps[first:n].argmax())
                cuts += [widest + 1] if gaps[widest] > 0 else []
        return [sorted(line[a:b]) for a, b in zip(cuts, [*cuts[1:], len(line)], strict=True)]


def _around(boxes: Boxes) -> Stroke:
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])
