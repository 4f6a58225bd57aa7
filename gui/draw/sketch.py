"""What is on the canvas: strokes or a picture. Sketches never change, so undo just keeps them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QImage, QPainterPath

from digitree.core.ink.examples import example_strokes
from digitree.core.ink.types import Box, Stroke

if TYPE_CHECKING:
    from digitree.core.ink.picture import Picture

PEN_WIDTH = 11

_PIECE_POINTS = 16
_LONGEST_BEND = 20


@dataclass(frozen=True, eq=False)
class Piece:
    """A short run of a stroke, as it is painted. No stroke is too long to paint piece by piece."""

    path: QPainterPath


class PenStroke:
    """The points of one stroke, and the smooth line that shows them. It grows until pen-up."""

    def __init__(self, start: QPointF, page: QRectF) -> None:
        self.pieces: list[Piece] = []
        self._page = page
        # The lower right corner of the ink and its box, leaving out what ran off the page.
        self.reach = (0.0, 0.0)
        self._reach_for(start)
        self._points = np.empty((_PIECE_POINTS, 2))
        self._points[0] = start.x(), start.y()
        self._count = 1
        self._last = start
        self._open = QPainterPath(start)

    @property
    def points(self) -> Stroke:
        return self._points[: self._count]

    def tail(self) -> QPainterPath:
        """The part that is in no piece yet."""
        path = QPainterPath(self._open)
        path.lineTo(self._last + QPointF(0.01, 0))  # Qt paints nothing for a line of no length
        return path

    def add(self, point: QPointF) -> bool:
        if point == self._last:
            return False
        if self._count == len(self._points):
            self._points = np.concatenate([self._points, np.empty_like(self._points)])
        self._points[self._count] = point.x(), point.y()
        self._count += 1
        self._reach_for(point)
        self._bend_towards(point)
        self._last = point
        if self._count % _PIECE_POINTS == 0:
            self.pieces.append(Piece(self._open))
            self._open = QPainterPath(self._open.currentPosition())
        return True

    def finish(self) -> None:
        self.pieces.append(Piece(self.tail()))

    def _reach_for(self, point: QPointF) -> None:
        self.reach = (
            min(max(self.reach[0], point.x() + 2 * PEN_WIDTH), self._page.right()),
            min(max(self.reach[1], point.y() + 2 * PEN_WIDTH), self._page.bottom()),
        )

    def _bend_towards(self, point: QPointF) -> None:
        onward = QLineF(self._last, point)
        onward.setLength(min(onward.length() / 2, _LONGEST_BEND))
        back = QLineF(self._last, self._open.currentPosition())
        if back.length() > _LONGEST_BEND:
            back.setLength(_LONGEST_BEND)
            self._open.lineTo(back.p2())
        self._open.quadTo(self._last, onward.p2())


@dataclass(frozen=True, eq=False)
class Photo:
    picture: "Picture"
    image: QImage  # its preview


@dataclass(frozen=True, eq=False)
class Sketch:
    strokes: tuple[PenStroke, ...] = ()
    photo: Photo | None = None
    erased: tuple[Box, ...] = ()  # the photo's deleted digits

    def __bool__(self) -> bool:
        return bool(self.strokes or self.photo)


def sample_sketch(label: int, page: QRectF) -> Sketch:
    """An example digit in the middle of the page."""
    scale = 0.6 * min(page.width(), page.height()) / 100
    strokes = []
    for points in example_strokes(label):
        first, *rest = (page.center() + QPointF(x - 50, y - 50) * scale for x, y in points)
        strokes.append(stroke := PenStroke(first, page))
        for point in rest:
            stroke.add(point)
        stroke.finish()
    return Sketch(tuple(strokes))
