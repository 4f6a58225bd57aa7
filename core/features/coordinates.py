"""From grids to the coordinates that are searched.

`pixels` are the grid's cells. `shape` is 32 values from a small convolutional network: its ten
class scores, 21 PCA axes of the cells and its hidden layers, which keep the writing style, and last
its score for "no digit", which is about zero for a digit and moves other ink away from all of them.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from digitree.core.features.ink import Floats
from digitree.core.features.network import run_network

Coordinates = NDArray[Any]

_CHUNK = 32  # grids at a time, so that their layers stay in the processor's cache
_SCORE_SCALE = 1.65  # from log probabilities to the class scores of `shape`


@dataclass(frozen=True)
class Features:
    """A way to turn ink into coordinates. `raw` takes stored values in place of grids."""

    name: str
    grid: int

    def describe(self, images: NDArray[Any]) -> Coordinates:
        """One row of coordinates for each of a stack of grids."""
        if self.name != "shape":
            return images.reshape(len(images), -1)
        parts = (images[start : start + _CHUNK, None] for start in range(0, len(images), _CHUNK))
        name = f"shape-{self.grid}"
        return np.concatenate([run_network(name, part / np.float32(255))[0] for part in parts])


def with_context(point: Floats, chances: Floats, weight: float) -> Floats:
    """A `shape` point, with its class scores blended with those that the digit has in its line.

    `chances` holds the line network's probability of each digit. They are put on the scale of the
    grid network's scores, whose training smoothed its labels by the same amount.
    """
    scores = np.log(0.98 * chances + 0.002)
    blended = point.copy()
    blended[:10] += weight * (_SCORE_SCALE * (scores - scores.mean()) - point[:10])
    blended[-1] *= 1 - weight
    return blended


def class_margins(points: Floats, labels: NDArray[np.integer]) -> Floats:
    """How far each `shape` point's score for its label is above the best score for another."""
    classes, rows = points[:, :10].copy(), np.arange(len(labels))
    own = classes[rows, labels]
    classes[rows, labels] = -np.inf
    margins: Floats = own - classes.max(axis=1)
    return margins
