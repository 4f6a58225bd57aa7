"""The labelled samples that a query is compared with."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from digitree.core.data.builtin import Collection, asset_array, builtin_digits
from digitree.core.features.coordinates import Coordinates, Features
from digitree.core.features.grid import ink_to_grid, shrink
from digitree.core.features.ink import Bitmap, Ink
from digitree.core.features.network import network_digest
from digitree.core.model.results import Neighbor
from digitree.core.store.samples import SampleStore

SHAPE_STEP = 1 / 8  # the asset holds `shape` coordinates as whole multiples of this

_TAUGHT_SOURCE = "Your handwriting"
_SOURCES = {
    Collection.MNIST: "MNIST",
    Collection.OPTDIGITS: "UCI optdigits",
    Collection.PENDIGITS: "UCI pendigits, redrawn",
    Collection.GENERATED: "Digitree's style catalogue",
    Collection.UNIPEN: "UNIPEN",
    Collection.CURSIVE: "Digitree's catalogue of hasty styles",
    Collection.PRINTED: "An open font",
}


@dataclass(frozen=True, eq=False)
class References:
    """Each array has a row for each reference."""

    labels: NDArray[Any]
    images: NDArray[Any]  # what the points were made from: grids, or values as stored
    points: Coordinates
    sources: NDArray[np.object_]  # for each, where it comes from, in words
    generated: NDArray[np.bool_]
    taught: NDArray[np.bool_]

    @classmethod
    def of(
        cls,
        labels: NDArray[Any],
        images: NDArray[Any],
        points: Coordinates,
        sources: Sequence[str] | NDArray[np.object_],
        generated: NDArray[np.bool_] | bool = False,
        taught: bool = False,
    ) -> Self:
        flags = (np.broadcast_to(flag, len(labels)) for flag in (generated, taught))
        return cls(labels, images, points, np.asarray(sources, object), *flags)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: NDArray[np.integer]) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def neighbor(self, row: int, distance: float, weight: float) -> Neighbor:
        image = self.images[row]
        image.setflags(write=False)  # it is a view of what every model in the process shares
        return Neighbor(
            label=self.labels.item(row),
            distance=distance,
            weight=weight,
            source=self.sources[row],
            generated=self.generated.item(row),
            taught=self.taught.item(row),
            image=image,
        )


@cache
def builtin_references(features: Features) -> References:
    labels, collections, grids = builtin_digits()
    grids = shrink(grids, features.grid)
    if features.name == "shape":
        points = asset_array(f"descriptors{features.grid}") * np.float32(SHAPE_STEP)
    else:
        points = features.describe(grids)
    sources = np.array([_SOURCES[collection] for collection in Collection], object)[collections]
    generated = np.isin(collections, (Collection.GENERATED, Collection.CURSIVE, Collection.PRINTED))
    return References.of(labels, grids, points, sources, generated)


def taught_references(store: SampleStore, features: Features) -> References | None:
    """The store's samples, the latest first."""
    size = features.grid

    def compute(inks: list[Ink]) -> Bitmap:
        grids = np.array([ink_to_grid(ink, size) for ink in inks])
        shapes = Features("shape", size).describe(grids)
        return np.hstack([grids.reshape(len(grids), -1), shapes.view(np.uint8)])

    _, labels, rows = store.derived(network_digest(f"shape-{size}"), compute)
    if not len(labels):
        return None
    cells, shapes = np.hsplit(rows, [size * size])
    # Different ink can give the same grid, as any two upright lines do. Then the later label holds.
    samples = list(zip(map(np.ndarray.tobytes, cells), labels.tolist(), strict=True))
    latest = dict(samples)
    kept = np.flatnonzero([latest[grid] == label for grid, label in samples])[::-1]
    grids = cells[kept].reshape(-1, size, size)
    points = shapes[kept].view(np.float32) if features.name == "shape" else features.describe(grids)
    return References.of(labels[kept], grids, points, [_TAUGHT_SOURCE] * len(kept), taught=True)
