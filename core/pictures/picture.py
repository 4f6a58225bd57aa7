"""A picture made ready for reading: a preview to show, and its ink as marks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageStat

from digitree.core.features.ink import Bitmap, Box, Stroke
from digitree.core.pictures.decoding import (
    PictureSource,
    decode,
    eight_bit_pixels,
    naming,
)
from digitree.core.pictures.even_paper import ONE_DIGIT, THUMBNAIL, thumbnail_ink
from digitree.core.pictures.marks import Mark, sliced, united

if TYPE_CHECKING:
    from digitree.core.pictures.components import Component

_PREVIEW_SIDE = 2_000
_SMALL_WRITING = 40  # preview pixels; smaller writing is looked at again at full resolution
_LARGEST_INK = 256  # pixels a side of one digit's bitmap, which teaching stores


@dataclass(frozen=True, eq=False)
class Picture:
    preview: Bitmap  # upright RGB rows
    scale: float  # the source's pixels for each of the preview's
    components: Sequence["Component"]
    origin: tuple[int, int] = (0, 0)  # where in the preview the components' pixels start
    component_scale: float = 1  # the preview's pixels for each of the components'

    def marks(self, erased: Sequence[Box] = ()) -> list[Mark]:
        marks = [
            Mark((index,), self._box(component), partial(self._points, component))
            for index, component in enumerate(self.components)
        ]
        for box in erased:
            marks = [rest for mark in marks for rest in _outside(mark, box)]
        return marks

    def ink(self, mark: Mark) -> Bitmap:
        components = [self.components[index] for index in mark.parts]
        top, left = (
            min(component.top for component in components),
            min(component.left for component in components),
        )
        bottom = max(component.top + component.ink.shape[0] for component in components)
        right = max(component.left + component.ink.shape[1] for component in components)
        ink = np.zeros((bottom - top, right - left), np.uint8)
        for component in components:
            place = ink[component.top - top :, component.left - left :][
                : len(component.ink), : component.ink.shape[1]
            ]
            np.maximum(place, component.ink, out=place)
        if mark.touches_neighbor:  # it may be a slice of a component
            start, stop = (
                (x - self.origin[0]) / self.component_scale - left for x in mark.box[::2]
            )
            ink = ink[:, round(start) : round(stop) + 1]
        return np.asarray(Image.fromarray(ink).reduce(math.ceil(max(ink.shape) / _LARGEST_INK)))

    def _box(self, component: "Component") -> Box:
        height, width = component.ink.shape
        corners = np.array([(2, 2), (width - 2, height - 2)])
        return Box(*self._in_preview(corners, component).ravel().tolist())

    def _points(self, component: "Component") -> Stroke:
        """Points along its outline, which is where it comes nearest to anything else."""
        solid = component.ink > 60
        outline = (solid[1:, 1:] != solid[:-1, 1:]) | (solid[1:, 1:] != solid[1:, :-1])
        return self._in_preview(np.argwhere(outline)[:, ::-1].astype(float) + 1, component)

    def _in_preview(self, points: Stroke, component: "Component") -> Stroke:
        shifted: Stroke = (points + np.array([component.left, component.top])) * float(
            self.component_scale
        )
        return shifted + self.origin


def load_picture(source: PictureSource, name: str | None = None) -> Picture:
    """Decode a picture and find its ink. A PictureError names the file and the cause."""
    image, scale = decode(source, name)
    with naming(source, name):
        return _find_ink(image, scale)


def picture_ink(source: PictureSource, name: str | None = None) -> Bitmap:
    """All the ink that `load_picture` finds, taken as one digit."""
    # A data set's thumbnails are many, so they skip Pillow, and being parted into components.
    grey = eight_bit_pixels(source) if isinstance(source, np.ndarray) and source.ndim == 2 else None
    if grey is not None and (ink := thumbnail_ink(grey)) is not None:
        return ink
    image, scale = decode(source, name)
    if max(image.size) <= THUMBNAIL and (ink := thumbnail_ink(_grey(image))) is not None:
        return ink
    with naming(source, name):
        picture = _find_ink(image, scale)
    return (
        picture.ink(united(picture.marks())) if picture.components else np.zeros((1, 1), np.uint8)
    )


def _find_ink(image: Image.Image, scale: float) -> Picture:
    factor = math.ceil(max(image.size) / _PREVIEW_SIDE)
    preview = image.reduce(factor) if factor > 1 else image
    pixels = np.asarray(preview if preview.mode == "RGB" else preview.convert("RGB"))
    picture = Picture(pixels, scale * factor, _components(preview))
    if factor == 1 or not 0 < max((b.size for b in picture.components), default=0) < _SMALL_WRITING:
        return picture
    box = united(picture.marks()).box
    left, top = (max(int(side) - _SMALL_WRITING, 0) for side in box[:2])
    right, bottom = (int(side + _SMALL_WRITING) * factor for side in box[2:])
    crop = (left * factor, top * factor, min(right, image.width), min(bottom, image.height))
    finer = math.ceil(max(crop[2] - crop[0], crop[3] - crop[1]) / _PREVIEW_SIDE)
    if finer == factor:
        return picture
    detail = image.reduce(finer, crop)
    components = _components(detail)
    return Picture(pixels, scale * factor, components, (left, top), finer / factor)


def _components(image: Image.Image) -> list["Component"]:
    # These need SciPy, which is slow to import.
    from digitree.core.pictures.components import connected_components, single_component
    from digitree.core.pictures.surroundings import find_writing

    grey = _grey(image)
    if (ink := thumbnail_ink(grey)) is None:
        return find_writing(image, grey)
    is_one_digit = max(ink.shape) <= ONE_DIGIT and ink.any()
    return [single_component(ink)] if is_one_digit else connected_components(ink)


def _grey(image: Image.Image) -> Bitmap:
    """Brightness, or one colour where ink and paper differ in little else."""
    grey = image.convert("L")
    if image.mode == "RGB":
        spreads = ImageStat.Stat(image).stddev
        if max(spreads) > 2.5 * ImageStat.Stat(grey).stddev[0]:
            grey = image.getchannel(spreads.index(max(spreads)))
    return np.asarray(grey)


def _outside(mark: Mark, erased: Box) -> list[Mark]:
    """What is left of a mark: all of it, none of it, or the digits that touched the erased one."""
    box = mark.box
    level = erased.top <= box.top and box.bottom <= erased.bottom
    if level and erased.left <= box.left and box.right <= erased.right:
        return []
    if not (level and box.left <= erased.left and erased.right <= box.right):
        return [mark]
    spans = ((box.left, erased.left), (erased.right, box.right))
    return [rest for left, right in spans if left < right and (rest := sliced(mark, left, right))]
