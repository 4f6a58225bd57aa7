"""A picture made ready for reading: a preview to show, and its ink as marks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PIL import Image, ImageStat

from digitree.core.ink.blots import Blot
from digitree.core.ink.cutting import sliced
from digitree.core.ink.decoding import (
    PICTURE_SUFFIXES,
    PictureSource,
    decode,
    naming,
    stored_values,
)
from digitree.core.ink.marks import Mark, united
from digitree.core.ink.surroundings import find_writing
from digitree.core.ink.types import Bitmap, Box, Stroke

__all__ = [
    "PICTURE_SUFFIXES",
    "Picture",
    "PictureSource",
    "load_picture",
    "picture_ink",
    "stored_values",
]

_PREVIEW_SIDE = 2_000
_SMALL_WRITING = 40  # preview pixels; smaller writing is looked at again at full resolution
_LARGEST_INK = 256  # pixels a side of one digit's bitmap, which teaching stores


@dataclass(frozen=True, eq=False)
class Picture:
    preview: Bitmap  # upright RGB rows
    scale: float  # the source's pixels for each of the preview's
    blots: Sequence[Blot]
    origin: tuple[int, int] = (0, 0)  # where in the preview the blots' pixels start
    blot_scale: float = 1  # the preview's pixels for each of the blots'

    def marks(self, erased: Sequence[Box] = ()) -> list[Mark]:
        marks = [
            Mark((index,), self._box(blot), partial(self._points, blot))
            for index, blot in enumerate(self.blots)
        ]
        for box in erased:
            marks = [rest for mark in marks for rest in _outside(mark, box)]
        return marks

    def ink(self, mark: Mark) -> Bitmap:
        blots = [self.blots[index] for index in mark.parts]
        top, left = min(blot.top for blot in blots), min(blot.left for blot in blots)
        bottom = max(blot.top + blot.ink.shape[0] for blot in blots)
        right = max(blot.left + blot.ink.shape[1] for blot in blots)
        ink = np.zeros((bottom - top, right - left), np.uint8)
        for blot in blots:
            place = ink[blot.top - top :, blot.left - left :][: len(blot.ink), : blot.ink.shape[1]]
            np.maximum(place, blot.ink, out=place)
        if mark.tangled:  # it may be a slice of a blot
            start, stop = ((x - self.origin[0]) / self.blot_scale - left for x in mark.box[::2])
            ink = ink[:, round(start) : round(stop) + 1]
        return np.asarray(Image.fromarray(ink).reduce(math.ceil(max(ink.shape) / _LARGEST_INK)))

    def _box(self, blot: Blot) -> Box:
        height, width = blot.ink.shape
        corners = np.array([(2, 2), (width - 2, height - 2)])
        return Box(*self._in_preview(corners, blot).ravel().tolist())

    def _points(self, blot: Blot) -> Stroke:
        """Points along its outline, which is where it comes nearest to anything else."""
        solid = blot.ink > 60
        outline = (solid[1:, 1:] != solid[:-1, 1:]) | (solid[1:, 1:] != solid[1:, :-1])
        return self._in_preview(np.argwhere(outline)[:, ::-1].astype(float) + 1, blot)

    def _in_preview(self, points: Stroke, blot: Blot) -> Stroke:
        shifted: Stroke = (points + np.array([blot.left, blot.top])) * float(self.blot_scale)
        return shifted + self.origin


def load_picture(source: PictureSource, name: str | None = None) -> Picture:
    """Decode a picture and find its ink. A ValueError names the file and the cause."""
    image, scale = decode(source, name)
    factor = math.ceil(max(image.size) / _PREVIEW_SIDE)
    preview = image.reduce(factor) if factor > 1 else image
    pixels = np.asarray(preview if preview.mode == "RGB" else preview.convert("RGB"))
    with naming(source, name):
        picture = Picture(pixels, scale * factor, find_writing(preview, _grey(preview)))
        if factor == 1 or not 0 < max((b.size for b in picture.blots), default=0) < _SMALL_WRITING:
            return picture
        box = united(picture.marks()).box
        left, top = (max(int(side) - _SMALL_WRITING, 0) for side in box[:2])
        right, bottom = (int(side + _SMALL_WRITING) * factor for side in box[2:])
        crop = (left * factor, top * factor, min(right, image.width), min(bottom, image.height))
        finer = math.ceil(max(crop[2] - crop[0], crop[3] - crop[1]) / _PREVIEW_SIDE)
        if finer == factor:
            return picture
        detail = image.reduce(finer, crop)
        blots = find_writing(detail, _grey(detail))
        return Picture(pixels, scale * factor, blots, (left, top), finer / factor)


def picture_ink(source: PictureSource, name: str | None = None) -> Bitmap:
    """All the ink of a picture, taken as one digit."""
    picture = load_picture(source, name)
    return picture.ink(united(picture.marks())) if picture.blots else np.zeros((1, 1), np.uint8)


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
