"""The store's samples as references."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from digitree.core.features.coordinates import Coordinates, Features
from digitree.core.features.gradients import DIRECTIONS, ZONES, stroke_directions
from digitree.core.features.grid import FULL_SIZE
from digitree.core.features.ink import Bitmap, Floats, Ink
from digitree.core.features.network import network_digest
from digitree.core.labels import Labels
from digitree.core.model.adaptation import Adaptation
from digitree.core.model.references import References
from digitree.core.store.packing import DIGEST_BYTES, ink_digest
from digitree.core.store.samples import SampleStore

_SOURCE = "Your handwriting"
_ROW_LAYOUT = 2  # raise it when what is cached for a sample changes


class TaughtRows(NamedTuple):
    """Each array has a row for each sample, the latest first."""

    ids: NDArray[np.int64]
    labels: Labels
    grids: Bitmap
    directions: Bitmap
    digests: Bitmap
    shapes: Floats


def taught_rows(store: SampleStore, features: Features) -> TaughtRows:
    size = features.grid

    def compute(inks: list[Ink]) -> Bitmap:
        grids = np.array([features.image(ink) for ink in inks])
        digests = np.array([list(ink_digest(ink)) for ink in inks], np.uint8)
        shapes = Features("shape", size).describe(grids).view(np.uint8)
        return np.hstack([grids.reshape(len(grids), -1), stroke_directions(grids), digests, shapes])

    name = f"{network_digest(f'shape-{size}')}-{features.pen}-{_ROW_LAYOUT}"
    ids, labels, rows = store.derived(name, compute)
    ends = np.cumsum([size * size, DIRECTIONS * ZONES**2, DIGEST_BYTES])
    cells, directions, digests, shapes = np.hsplit(rows[::-1], ends)
    grids = cells.reshape(len(ids), size, size)
    return TaughtRows(
        ids[::-1], labels[::-1], grids, directions, digests, shapes.copy().view(np.float32)
    )


def taught_references(
    store: SampleStore, features: Features
) -> tuple[References | None, Adaptation | None]:
    """The latest sample comes first."""
    if features.raw:
        return _raw_references(store, features), None
    rows = taught_rows(store, features)
    if not len(rows.ids):
        return None, None
    kept = _not_outdated(rows.labels, rows.grids)
    labels, grids, directions = rows.labels[kept], rows.grids[kept], rows.directions[kept]
    points: Coordinates = rows.shapes[kept]
    adaptation = None
    if features == Features("shape", FULL_SIZE):
        adaptation = Adaptation.of(labels, directions, set(map(bytes, rows.digests)))
        points = adaptation.adapted(points, adaptation.distances(directions))
    elif features.name != "shape":
        points = directions if features.name == "gradients" else features.describe(grids)
    return References.of(labels, grids, points, [_SOURCE] * len(kept), taught=True), adaptation


def _raw_references(store: SampleStore, features: Features) -> References | None:
    def compute(inks: list[Ink]) -> Bitmap:
        return np.array([features.image(ink).ravel() for ink in inks])

    _, labels, rows = store.derived(repr(features.raw), compute)
    labels, rows = labels[::-1], rows[::-1]
    if not (features.raw and len(labels)):
        return None
    kept = _not_outdated(labels, rows)
    images = rows[kept].reshape(-1, *features.raw.shape)
    points = features.describe(images)
    return References.of(labels[kept], images, points, [_SOURCE] * len(kept), taught=True)


def _not_outdated(labels: Labels, images: Bitmap) -> NDArray[np.intp]:
    """Different ink can give the same grid, as any two upright lines do. The later label holds."""
    samples = list(zip(map(np.ndarray.tobytes, images), labels.tolist(), strict=True))
    latest = dict(reversed(samples))
    return np.flatnonzero([latest[image] == label for image, label in samples])
