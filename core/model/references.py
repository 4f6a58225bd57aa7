"""The labelled samples that a query is compared with."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from digitree.core.data.builtin import Collection, asset_array, builtin_digits
from digitree.core.data.labelled import LabelledSet, from_arrays, shown_values
from digitree.core.data.normalising import images_of
from digitree.core.features.coordinates import Coordinates, Features
from digitree.core.features.grid import shrink
from digitree.core.features.raw import RawFormat
from digitree.core.model.results import Neighbor
from digitree.core.pictures.even_paper import has_light_paper, ink_high
from digitree.core.progress import Progress

SHAPE_STEP = 1 / 8  # the asset holds `shape` coordinates as whole multiples of this

_BATCH = 1000
_BOLD_PEN = 6.5  # cells; what the lines of an 8×8 picture come to on the grid
_MEASURED = 2000  # references, to tell how they are stored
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
    images: NDArray[Any]  # to show: ink high, or the values of a row that is no picture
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
        image, point = self.images[row], self.points[row]
        image.flags.writeable = point.flags.writeable = False  # views of what all models share
        return Neighbor(
            label=self.labels.item(row),
            distance=distance,
            weight=weight,
            source=self.sources[row],
            generated=self.generated.item(row),
            taught=self.taught.item(row),
            image=image,
            coordinates=point,
        )


@cache
def builtin_references(features: Features) -> References:
    labels, collections, grids = builtin_digits()
    grids = shrink(grids, features.grid)
    if features.name == "shape":
        points = asset_array(f"descriptors{features.grid}") * np.float32(SHAPE_STEP)
    elif features.raw:
        points = grids.reshape(len(grids), -1)
    else:
        points = features.describe(grids)
    sources = np.array([_SOURCES[collection] for collection in Collection], object)[collections]
    generated = np.isin(collections, (Collection.GENERATED, Collection.CURSIVE, Collection.PRINTED))
    return References.of(labels, grids, points, sources, generated)


def features_for(references: LabelledSet | None, features: Features) -> Features:
    """Features follow the way that the references are stored. None is the built-in set."""
    if features.name != "raw":
        # Tiny pictures cannot hold a thin line. The network alone sees past the width of a pen.
        if references is None or references.is_ink or features.name == "shape":
            return features
        side = max(references.stored(0).shape)
        return replace(features, pen=max(features.pen, _BOLD_PEN * 8 / max(side, 8)))
    if references is None:
        references = from_arrays(
            "",
            shrink(builtin_digits().grids[:_MEASURED], features.grid),
            builtin_digits().labels[:_MEASURED],
        )
    if references.is_ink:
        return replace(features, raw=RawFormat((features.grid, features.grid)))
    values = references.take(
        np.arange(len(references))[:: 1 + len(references) // _MEASURED]
    ).values()
    if values.ndim == 2:
        return replace(features, columns=references.columns or ("",) * values.shape[1])
    inked, (height, width) = ink_high(values) > 64, values.shape[1:]
    fill = np.median(np.maximum(inked.any(axis=1).mean(axis=1), inked.any(axis=2).mean(axis=1)))
    limits = sorted(
        [float(values.min()), float(values.max())],
        reverse=bool(has_light_paper(values).mean() > 0.5),
    )
    whole = values.dtype.kind != "f"
    return replace(
        features, raw=RawFormat((height, width), limits[0], limits[1], float(fill) or 1, whole)
    )


def describe_set(
    data: LabelledSet, features: Features, progress: Progress, rescale: bool = False
) -> References:
    """Raw features take the values as stored, unless they are ink or are to be rescaled."""
    if features.name == "raw" and not (rescale or data.is_ink):
        values = data.values(progress)
        return References.of(
            data.labels, shown_values(values), values.reshape(len(data), -1), data.names
        )
    images, batches = images_of(data, features, progress), []
    for start in range(0, len(images), _BATCH):
        progress("Describing", start, len(images))
        batches.append(features.describe(images[start : start + _BATCH]))
    return References.of(data.labels, images, np.concatenate(batches), data.names)
