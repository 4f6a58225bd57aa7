"""What is on the canvas: strokes or a picture."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from digitree.core.features.examples import example_strokes
from digitree.core.features.ink import Box, Stroke
from digitree.core.reading.results import Digit

if TYPE_CHECKING:
    from digitree.core.pictures.picture import Picture

PEN_WIDTH = 11


class PenStroke:
    """A stroke that grows until the pen lifts. Points that were handed out never change."""

    def __init__(self, x: float, y: float) -> None:
        self._points = np.full((16, 2), (x, y), np.float64)
        self._count = 1

    @property
    def points(self) -> Stroke:
        return self._points[: self._count]

    def add(self, x: float, y: float) -> bool:
        """False if the pen has not moved."""
        if [x, y] == self._points[self._count - 1].tolist():
            return False
        if self._count == len(self._points):
            self._points = np.concatenate([self._points, np.empty_like(self._points)])
        self._points[self._count] = x, y
        self._count += 1
        return True


@dataclass(frozen=True, eq=False)
class Document:
    """It never changes, so undo only has to keep it, and other threads may read it."""

    strokes: tuple[PenStroke, ...] = ()
    picture: "Picture | None" = None
    erased: tuple[Box, ...] = ()  # the picture's deleted digits

    def __bool__(self) -> bool:
        return bool(self.strokes or self.picture)

    @classmethod
    def example(cls, digit: int, width: float, height: float) -> Self:
        """A plain drawing of a digit, in the middle of a canvas of this size."""
        scale = 0.6 * min(width, height) / 100
        strokes = []
        for points in example_strokes(digit):
            first, *rest = ((points - 50) * scale + (width / 2, height / 2)).tolist()
            strokes.append(stroke := PenStroke(*first))
            for point in rest:
                stroke.add(*point)
        return cls(tuple(strokes))

    def with_stroke(self, stroke: PenStroke) -> Self:
        return type(self)((*self.strokes, stroke))

    def without(self, digit: Digit) -> Self:
        if self.picture:
            return type(self)((), self.picture, (*self.erased, digit.box))
        return type(self)(
            tuple(s for n, s in enumerate(self.strokes) if n not in digit.stroke_indices)
        )
