"""The labelled grids that a drawing is compared with."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from digitree.core.ink.descriptor import Coordinates, describe
from digitree.core.ink.grid import FULL_SIZE, shrink
from digitree.core.ink.types import Bitmap, Floats
from digitree.core.reading import Neighbor

DESCRIPTOR_STEP = 1 / 8  # the asset holds descriptors as whole multiples of this


class Source(IntEnum):
    MNIST = 0
    OPTDIGITS = 1
    PENDIGITS = 2
    GENERATED = 3
    TAUGHT = 4


_SOURCE_NAMES = {
    Source.MNIST: "MNIST",
    Source.OPTDIGITS: "UCI optdigits",
    Source.PENDIGITS: "UCI pendigits, redrawn",
    Source.GENERATED: "Digitree's style catalogue",
    Source.TAUGHT: "Your handwriting",
}


@dataclass(frozen=True, eq=False)
class References:
    labels: NDArray[np.intp]
    sources: Bitmap
    grids: Bitmap
    descriptors: Floats

    def __post_init__(self) -> None:
        # Readings hand out views of these, and every recogniser in the process shares them.
        for array in vars(self).values():
            array.setflags(write=False)

    def __len__(self) -> int:
        return len(self.labels)

    def __add__(self, other: "References") -> "References":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return References(*(np.concatenate(pair) for pair in pairs))

    def points(self, features: str) -> Coordinates:
        return self.descriptors if features == "shape" else describe(self.grids, features)

    def source_name(self, index: int) -> str:
        return _SOURCE_NAMES[self.sources[index]]

    def is_generated(self, index: int) -> bool:
        return bool(self.sources[index] == Source.GENERATED)

    def is_taught(self, index: int) -> bool:
        return bool(self.sources[index] == Source.TAUGHT)

    def neighbor(self, index: int, distance: float, weight: float) -> Neighbor:
        return Neighbor(
            label=int(self.labels[index]),
            distance=distance,
            weight=weight,
            source=self.source_name(index),
            generated=self.is_generated(index),
            taught=self.is_taught(index),
            image=self.grids[index],
        )

    @property
    def mnist_indices(self) -> NDArray[np.intp]:
        """The real, unwarped MNIST digits, in MNIST's order."""
        return np.flatnonzero(self.sources == Source.MNIST)


@cache
def builtin_references(grid: int) -> References:
    if grid == FULL_SIZE:
        labels, sources, grids = map(stored, ("labels", "sources", "grids"))
    else:
        full = builtin_references(FULL_SIZE)
        labels, sources, grids = full.labels, full.sources, shrink(full.grids, grid)
    descriptors = stored(f"descriptors{grid}") * np.float32(DESCRIPTOR_STEP)
    return References(labels.astype(np.intp), sources, grids, descriptors)


def stored(name: str) -> NDArray[Any]:
    """One array of the references asset."""
    with (files("digitree.assets") / "references.npz").open("rb") as file, np.load(file) as arrays:
        array: NDArray[Any] = arrays[name]
        return array
