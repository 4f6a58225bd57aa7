"""From grids to the coordinates that are searched.

`raw` and `pixels` are cells, and `gradients` has a module of its own.
`shape` is 32 values from a small convolutional network: its ten
class scores, 21 PCA axes of the cells and its hidden layers, which keep the writing style, and last
its score for "no digit", which is about zero for a digit and moves other ink away from all of them.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from digitree.core.features.axes import GRADIENT_AXES, SHAPE_AXES, Axes
from digitree.core.features.gradients import stroke_directions
from digitree.core.features.grid import PEN_CELLS, ink_to_grid
from digitree.core.features.ink import Bitmap, Floats, Ink
from digitree.core.features.network import run_network
from digitree.core.features.raw import RawFormat

Coordinates = NDArray[Any]

SCORE_SCALE = 1.65  # from log probabilities to the class scores of `shape`
# Its last axis rises from zero at this log-odds of "no digit", by this much a unit, up to this.
NON_DIGIT_FROM, NON_DIGIT_SLOPE, MOST_NON_DIGIT = -3.0, 1.6, 12

_CHUNK = 32  # grids at a time, so that their layers stay in the processor's cache


@dataclass(frozen=True)
class Features:
    """A way to turn ink into coordinates."""

    name: str
    grid: int
    pen: float = PEN_CELLS
    raw: RawFormat | None = None  # how the references are stored, if raw ones are pictures
    columns: tuple[str, ...] = ()  # a name or "" for each value, if they are not

    @property
    def axes(self) -> Axes:
        if self.columns:
            return Axes("columns", (len(self.columns),), self.columns)
        cells = Axes("cells", self.raw.shape if self.raw else (self.grid, self.grid))
        return {"shape": SHAPE_AXES, "gradients": GRADIENT_AXES}.get(self.name, cells)

    def image(self, ink: Ink) -> Bitmap:
        return self.raw.image(ink) if self.raw else ink_to_grid(ink, self.grid, self.pen)

    def describe(self, images: Bitmap) -> Coordinates:
        """One row of coordinates for each of a stack of images."""
        if self.name == "gradients":
            return stroke_directions(images)
        if self.name != "shape":
            return (self.raw.values(images) if self.raw else images).reshape(len(images), -1)
        parts = (images[start : start + _CHUNK, None] for start in range(0, len(images), _CHUNK))
        name = f"shape-{self.grid}"
        return np.concatenate(
            [run_network(name, np.divide(part, 255, dtype=np.float32))[0] for part in parts]
        )


def class_scores(chances: Floats) -> Floats:
    """Ten probabilities on the scale of the grid network's scores, with its label smoothing."""
    logs = np.log(0.98 * chances + 0.002)
    scores: Floats = SCORE_SCALE * (logs - logs.mean(axis=-1, keepdims=True))
    return scores


def with_context(point: Floats, chances: Floats, weight: float) -> Floats:
    """A `shape` point, with its class scores blended with the line network's `chances`."""
    blended = point.copy()
    blended[:10] += weight * (class_scores(chances) - point[:10])
    blended[-1] *= 1 - weight
    return blended


def class_margins(points: Floats, labels: NDArray[np.integer]) -> Floats:
    """How far each `shape` point's score for its label is above the best score for another."""
    classes, rows = points[:, :10].copy(), np.arange(len(labels))
    own = classes[rows, labels]
    classes[rows, labels] = -np.inf
    margins: Floats = own - classes.max(axis=1)
    return margins
