"""A picture made ready for reading: a preview to show, and its lines of writing."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageStat

from digitree.core.features.ink import Bitmap
from digitree.core.pages.pieces import Piece
from digitree.core.pictures.decoding import PictureSource, decode, eight_bit_pixels, naming
from digitree.core.pictures.even_paper import THUMBNAIL, thumbnail_ink

if TYPE_CHECKING:
    from digitree.core.pages.picture_segment import PictureSegment

_PREVIEW_SIDE = 2_000


@dataclass(frozen=True, eq=False)
class Picture:
    preview: Bitmap  # upright RGB rows
    lines: list[list["PictureSegment"]]
    size: tuple[int, int]  # width and height, in the segments' pixels
    scale: float  # the source's pixels for each of the segments'

    def lone_shape(self) -> Piece | None:
        """Its writing, if that could all be one digit."""
        segments = [segment for line in self.lines for segment in line]
        piece = segments[0].whole() if len(segments) == 1 else None
        return piece if piece and piece.is_compact else None


def load_picture(source: PictureSource, name: str | None = None) -> Picture:
    """Decode a picture and find its lines. A PictureError names the file and the cause."""
    from digitree.core.pages.layout import picture_lines  # SciPy is slow to import

    image, scale = decode(source, name)
    factor = math.ceil(max(image.size) / _PREVIEW_SIDE)
    preview = image.reduce(factor) if factor > 1 else image
    with naming(source, name):
        lines = picture_lines(_grey(image, preview))
    pixels = np.asarray(preview if preview.mode == "RGB" else preview.convert("RGB"))
    return Picture(pixels, lines, image.size, scale)


def picture_ink(source: PictureSource, name: str | None = None) -> Bitmap:
    """The ink that reading finds for a picture of one digit."""
    # A data set's thumbnails are many, so they skip what only a larger picture needs.
    grey = eight_bit_pixels(source) if isinstance(source, np.ndarray) and source.ndim == 2 else None
    if grey is not None and (ink := thumbnail_ink(grey)) is not None:
        return ink
    image, _ = decode(source, name)
    grey_image = _grey(image, image)
    if max(image.size) <= THUMBNAIL and (ink := thumbnail_ink(np.asarray(grey_image))) is not None:
        return ink

    from digitree.core.pages.layout import picture_lines

    with naming(source, name):
        segments = [segment for line in picture_lines(grey_image) for segment in line]
    pieces = (s.whole() for s in sorted(segments, key=lambda segment: -segment.region.box.height))
    return next((np.asarray(piece.ink) for piece in pieces if piece), np.zeros((1, 1), np.uint8))


def _grey(image: Image.Image, preview: Image.Image) -> Image.Image:
    """Brightness, or one colour where ink and paper differ in little else."""
    if image.mode == "RGB":
        spreads = ImageStat.Stat(preview).stddev
        if max(spreads) > 2.5 * ImageStat.Stat(preview.convert("L")).stddev[0]:
            return image.getchannel(spreads.index(max(spreads)))
    return image.convert("L")
