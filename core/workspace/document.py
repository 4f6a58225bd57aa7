"""What is on the canvas: strokes or a picture."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from digitree.core.features.examples import example_strokes
from digitree.core.features.ink import Box, Stroke
from digitree.core.features.strokes import bounding_box, distance_to
from digitree.core.reading.corrections import Correction
from digitree.core.reading.results import Character, Reading

if TYPE_CHECKING:
    from digitree.core.pages.picture import Picture

PEN_WIDTH = 11

_ERASER_REACH = 1.3 * PEN_WIDTH


class PenStroke:
    """A stroke that grows until the pen lifts. Points that were handed out never change."""

    def __init__(self, x: float, y: float) -> None:
        self._points = np.full((16, 2), (x, y), np.float64)
        self._count = 1

    @classmethod
    def through(cls, points: Stroke) -> Self:
        stroke = cls(0, 0)
        stroke._points, stroke._count = points.copy(), len(points)
        return stroke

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
    erased: tuple[Box, ...] = ()  # the picture's deleted characters
    corrections: tuple[Correction, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.strokes or self.picture)

    @classmethod
    def example(cls, digit: int, width: float, height: float) -> Self:
        """A plain drawing of a digit, in the middle of a canvas of this size."""
        scale = 0.6 * min(width, height) / 100
        placed = ((s - 50) * scale + (width / 2, height / 2) for s in example_strokes(digit))
        return cls(tuple(map(PenStroke.through, placed)))

    def with_stroke(self, stroke: PenStroke) -> Self:
        """New ink on or beside a number outdates what the user said of it."""
        box = bounding_box(stroke.points)
        kept = tuple(c for c in self.corrections if not _is_near(box, c.box))
        return type(self)((*self.strokes, stroke), corrections=kept)

    def erased_at(self, x: float, y: float) -> Self:
        """Without the strokes that an eraser touches here; itself, if there are none."""
        gone = [s for s in self.strokes if distance_to(s.points, x, y) <= _ERASER_REACH]
        if not gone:
            return self
        boxes = [bounding_box(stroke.points) for stroke in gone]
        kept = tuple(c for c in self.corrections if not any(_is_near(b, c.box, 0) for b in boxes))
        return type(self)(tuple(s for s in self.strokes if s not in gone), corrections=kept)

    def without(self, character: Character, reading: Reading) -> Self:
        kept = tuple(c for c in self.corrections if not _is_near(character.box, c.box, 0))
        if self.picture:
            return replace(self, erased=(*self.erased, character.box), corrections=kept)
        # A stroke that joins it to other characters leaves their parts behind.
        gone = set(character.stroke_indices)
        parts = [
            PenStroke.through(points)
            for other in reading.characters
            if other is not character
            for index, points in zip(other.stroke_indices, other.ink, strict=False)
            if index in gone
        ]
        rest = (stroke for index, stroke in enumerate(self.strokes) if index not in gone)
        return type(self)((*rest, *parts), corrections=kept)


def _is_near(box: Box, number: Box, heights: float = 1.3) -> bool:
    reach = heights * number.height
    level = box.top <= number.bottom + reach / 4 and box.bottom >= number.top
    return level and box.left <= number.right + reach and box.right >= number.left - reach
