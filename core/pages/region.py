"""Where a stretch of writing lies, and how it maps onto the strip that the line network reads."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from digitree.core.features.ink import Box, Stroke
from digitree.core.pages.networks import STRIP_HEIGHT

WRITING_HEIGHT = 29  # pixels of a strip that the ink takes


def rotation(angle: float) -> NDArray[np.float64]:
    """Multiplies points on a line at this angle to level it."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin], [sin, cos]])


class Region(NamedTuple):
    """A box in the frame that is turned by `angle`, in which its line is level."""

    box: Box
    angle: float = 0

    @classmethod
    def around(cls, points: Stroke, angle: float = 0) -> Self:
        level = points @ rotation(angle)
        return cls(Box(*level.min(axis=0).tolist(), *level.max(axis=0).tolist()), angle)

    @classmethod
    def uniting(cls, regions: Sequence[Self], angle: float) -> Self:
        return cls.around(np.concatenate([region.corners() for region in regions]), angle)

    def corners(self) -> Stroke:
        left, top, right, bottom = self.box
        level = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
        corners: Stroke = level @ rotation(self.angle).T
        return corners


class View(NamedTuple):
    """A variation on how a region is shown to the network."""

    zoom: float = 1
    stretch: float = 1
    slant: float = 0


class StripMapping(NamedTuple):
    """strip = page @ matrix + shift"""

    matrix: NDArray[np.float64]
    shift: NDArray[np.float64]
    width: int

    @classmethod
    def of(cls, region: Region, view: View, margin: float) -> Self:
        """`margin` is in pixels of the strip."""
        box = region.box
        down = view.zoom * WRITING_HEIGHT / box.height
        across = down * view.stretch
        scaling = np.array([[across, 0], [view.slant * down, down]])
        margin += abs(view.slant) * WRITING_HEIGHT / 2
        middle = np.array([box.left, (box.top + box.bottom) / 2])
        shift = np.array([margin, STRIP_HEIGHT / 2]) - middle @ scaling
        return cls(
            rotation(region.angle) @ scaling, shift, math.ceil(box.width * across + 2 * margin)
        )

    def to_strip(self, points: Stroke) -> Stroke:
        return points @ self.matrix + self.shift

    def to_page(self, points: Stroke) -> Stroke:
        (a, b), (c, d) = self.matrix.tolist()
        inverse: NDArray[np.float64] = np.array([[d, -b], [-c, a]]) / (a * d - b * c)
        return (points - self.shift) @ inverse
