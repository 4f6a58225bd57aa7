"""The smooth line that shows a stroke."""

from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainterPath

from digitree.core.features.ink import Stroke
from digitree.core.workspace.document import PEN_WIDTH

_PIECE_POINTS = 16
_LONGEST_BEND = 20


@dataclass(frozen=True, eq=False)
class Piece:
    """A short run of a stroke. Painted piece by piece, even a long one never stalls the window."""

    path: QPainterPath


class StrokePath:
    def __init__(self, points: Stroke, page: QRectF) -> None:
        self.pieces: list[Piece] = []
        self.finished = False
        # The lower right corner of the ink and its box, leaving out what ran off the page.
        self.corner = (0.0, 0.0)
        self._page = page
        self._count = 1
        self._last = QPointF(*points[0].tolist())
        self._open = QPainterPath(self._last)
        self._extend_corner(self._last)

    def tail(self) -> QPainterPath:
        """The part that is in no piece yet."""
        path = QPainterPath(self._open)
        path.lineTo(self._last + QPointF(0.01, 0))  # Qt paints nothing for a line of no length
        return path

    def follow(self, points: Stroke, finished: bool) -> None:
        """Take on the stroke's points that are new."""
        for x, y in points[self._count :].tolist():
            point = QPointF(x, y)
            self._extend_corner(point)
            self._bend_towards(point)
            self._last = point
            self._count += 1
            if self._count % _PIECE_POINTS == 0:
                self.pieces.append(Piece(self._open))
                self._open = QPainterPath(self._open.currentPosition())
        if finished:
            self.finished = True
            self.pieces.append(Piece(self.tail()))

    def _extend_corner(self, point: QPointF) -> None:
        self.corner = (
            min(max(self.corner[0], point.x() + 2 * PEN_WIDTH), self._page.right()),
            min(max(self.corner[1], point.y() + 2 * PEN_WIDTH), self._page.bottom()),
        )

    def _bend_towards(self, point: QPointF) -> None:
        onward = QLineF(self._last, point)
        onward.setLength(min(onward.length() / 2, _LONGEST_BEND))
        back = QLineF(self._last, self._open.currentPosition())
        if back.length() > _LONGEST_BEND:
            back.setLength(_LONGEST_BEND)
            self._open.lineTo(back.p2())
        self._open.quadTo(self._last, onward.p2())
