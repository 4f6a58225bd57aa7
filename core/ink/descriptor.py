"""From grids to the coordinates that the tree searches.

A `shape` descriptor is a learned projection of the grid with three parts: ten values that draw
the same digits together, then values that keep how the digit is written, and last one value that
is about zero for a digit and grows for other ink, which carries it away from every reference.
"""

import hashlib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from digitree.core.ink.network import Network
from digitree.core.ink.types import Bitmap, Floats
from digitree.core.search.threads import for_each_part, serial_blas

Coordinates = Floats | Bitmap

_CHUNK = 16  # grids at a time, so that their patches stay in the processor's cache
_MOST_STRANGENESS = 12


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
        points[:, -1] = np.minimum(np.maximum(points[:, -1], 0), _MOST_STRANGENESS)
        return points


def describe(grids: Bitmap, features: str) -> Coordinates:
    """One row of coordinates for each of a stack of grids."""
    size = grids.shape[-1]
    if features == "pixels":
        return grids.reshape(len(grids), size * size)
    return _projection(size)(grids)


def class_margins(points: Floats, labels: NDArray[np.integer]) -> Floats:
    """How far each `shape` point lies on its label's side of the nearest border between classes."""
    classes, rows = points[:, :10].copy(), np.arange(len(labels))
    own = classes[rows, labels]
    classes[rows, labels] = -np.inf
    margins: Floats = own - classes.max(axis=1)
    return margins


@cache
def fingerprint(size: int) -> str:
    """Differs whenever descriptors that were stored earlier must be computed again."""
    return hashlib.sha256(_asset(size).read_bytes()).hexdigest()[:16]


def _asset(size: int) -> Any:
    return files("digitree.assets") / f"projection-{size}.npz"


@cache
def _projection(size: int) -> Projection:
    with _asset(size).open("rb") as file, np.load(file) as arrays:
        return Projection(arrays, size)
