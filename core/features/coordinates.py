"""From grids to the coordinates that are searched.

`pixels` are the grid's cells. `shape` is 32 values from a small convolutional network: its ten
class scores, 21 PCA axes of the cells and its hidden layers, which keep the writing style, and last
its score for "no digit", which is about zero for a digit and moves other ink away from all of them.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from digitree.core.concurrency.threads import for_each_part, serial_blas
from digitree.core.features.ink import Bitmap, Floats
from digitree.core.features.network import Network

Coordinates = NDArray[Any]

_CHUNK = 16  # grids at a time, so that their patches stay in the processor's cache
_MOST_NON_DIGIT_SCORE = 12


class Projection:
    def __init__(self, arrays: Mapping[str, NDArray[Any]], size: int) -> None:
        self._network = Network(arrays, size)
        self._axes = arrays["axes"].astype(np.float32)
        self._origin = arrays["origin"].astype(np.float32)

    def __call__(self, grids: Bitmap) -> Floats:
        points = np.empty((len(grids), len(self._origin)), np.float32)

        def project(chunk: slice) -> None:
            points[chunk] = self._network.features(grids[chunk]) @ self._axes - self._origin

        with serial_blas():
            for_each_part(len(grids), _CHUNK, project)
        points[:, -1] = np.minimum(np.maximum(points[:, -1], 0), _MOST_NON_DIGIT_SCORE)
        return points


@dataclass(frozen=True)
class Features:
    """A way to turn ink into coordinates. `raw` takes stored values in place of grids."""

    name: str
    grid: int

    def describe(self, images: NDArray[Any]) -> Coordinates:
        """One row of coordinates for each of a stack of grids."""
        if self.name == "shape":
            return _projection(self.grid)(images)
        return images.reshape(len(images), -1)


def class_margins(points: Floats, labels: NDArray[np.integer]) -> Floats:
    """How far each `shape` point's score for its label is above the best score for another."""
    classes, rows = points[:, :10].copy(), np.arange(len(labels))
    own = classes[rows, labels]
    classes[rows, labels] = -np.inf
    margins: Floats = own - classes.max(axis=1)
    return margins


@cache
def network_digest(size: int) -> str:
    """Differs whenever descriptors that were stored earlier must be computed again."""
    return hashlib.sha256(_asset(size).read_bytes()).hexdigest()[:16]


def _asset(size: int) -> Any:
    return files("digitree.assets") / f"projection-{size}.npz"


@cache
def _projection(size: int) -> Projection:
    with _asset(size).open("rb") as file, np.load(file) as arrays:
        return Projection(arrays, size)
