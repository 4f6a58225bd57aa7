"""The forms that ink takes."""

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

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top
