"""The forms that ink takes."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Stroke: TypeAlias = NDArray[np.float64]
"""The (x, y) points of one pen-down path, y pointing down."""

Bitmap: TypeAlias = NDArray[np.uint8]
"""Rows of pixels: 0 is paper and 255 is full ink."""

Floats: TypeAlias = NDArray[np.float32]

Ink: TypeAlias = tuple[Stroke, ...] | Bitmap
"""One digit as it was drawn, or as it was cut from a picture."""


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    def scaled(self, factor: float) -> "Box":
        return Box(*(side * factor for side in self))

    def holds_middle_of(self, other: "Box") -> bool:
        x, y = other.middle
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top
