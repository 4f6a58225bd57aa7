"""Where a picture's writing is: in the cells of ruled tables, and in lines outside them."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from digitree.core.errors import PictureError
from digitree.core.features.ink import Bitmap, Box
from digitree.core.pages.detection import Detection, common_angle, detect, strongest
from digitree.core.pages.joining import Line, join_lines
from digitree.core.pages.picture_segment import PictureSegment
from digitree.core.pages.region import Region
from digitree.core.pictures.even_paper import THUMBNAIL, even_paper_ink, ink_high, thumbnail_ink

if TYPE_CHECKING:
    from digitree.core.pages.cells import FilledTable

MAX_CHARACTERS = 10_000

_SEARCHED_SIDE = 1_500  # of a square of its area; more is searched only if the writing is tiny
_FINEST_SIDE = 5_000
_SMALLEST_TABLE = 260  # pixels on the picture's longer side
_SMALL_PICTURE = 48  # pixels high; its writing may be too small for the page network
_POLARITY_SIDE = 600  # pixels
_TINY_WRITING = 11  # pixels high


class Layout(NamedTuple):
    lines: Sequence[Line] = ()  # outside the tables
    tables: Sequence["FilledTable"] = ()
    angle: float = 0

    @property
    def segments(self) -> list[PictureSegment]:
        in_cells = (line for table in self.tables for cell in table.cells for line in cell)
        return [segment for line in (*self.lines, *in_cells) for segment in line]


def find_layout(grey: Image.Image) -> Layout:
    if max(grey.size) <= THUMBNAIL and (ink := thumbnail_ink(np.asarray(grey))) is not None:
        return Layout([[_cropped_segment(ink)]] if ink.any() else [])
    grey = _with_dark_ink(grey)
    candidates, writing = _find_writing(grey)
    if sum(d.region.box.width * d.score * (d.light_ink - 0.5) for d in writing) > 0:
        grey = ImageOps.invert(grey)  # a scratched desk misled the first guess
        candidates, writing = _find_writing(grey)
    if sum(d.region.box.width / d.region.box.height for d in writing) > 0.7 * MAX_CHARACTERS:
        raise PictureError(f"the picture has more than {MAX_CHARACTERS:,} characters")
    if (cropped := _cropped_ink(grey, writing)) is not None:
        return Layout([[_cropped_segment(cropped)]])
    tables: list[FilledTable] = []
    lowest = min((detection.region.box.height for detection in writing), default=math.inf)
    if max(grey.size) >= _SMALLEST_TABLE and lowest < 0.45 * grey.height:
        from digitree.core.pages.cells import fill_tables  # OpenCV is slow to import

        tables, outside = fill_tables(grey, candidates, writing)
        writing = strongest(outside) if tables else writing
    picture = np.array([(0, 0), (grey.width, 0), grey.size, (0, grey.height)], float)
    return Layout(join_lines(grey, writing, picture), tables, common_angle(writing))


def _with_dark_ink(grey: Image.Image) -> Image.Image:
    """Negatives are turned over, and then read exactly alike. Ink is the rarer side of an edge."""
    small = grey.reduce(-(-max(grey.size) // _POLARITY_SIDE))
    detail = (
        np.asarray(small, np.float32) - np.asarray(small.filter(ImageFilter.BoxBlur(8)))
    ).ravel()
    return ImageOps.invert(grey) if detail @ (detail * detail) > 0 else grey


def _find_writing(grey: Image.Image) -> tuple[list[Detection], list[Detection]]:
    """All that any level found, and the strongest of that."""
    side = math.sqrt(grey.width * grey.height)
    scale = min(_SEARCHED_SIDE / side, 1.4 if grey.height < _SMALL_PICTURE else 1)
    found = detect(grey, scale)
    writing = strongest(found)
    tallest = max((detection.region.box.height for detection in writing), default=0)
    finer = min(2.4 * scale, _FINEST_SIDE / side, 2)
    if tallest * scale < _TINY_WRITING and finer > 1.2 * scale:
        found += detect(grey, finer, coarsest=1.01 * scale)
        writing = strongest(found)
    return found, writing


def _cropped_ink(grey: Image.Image, detections: list[Detection]) -> Bitmap | None:
    """The ink of one clean digit that fills the picture.

    The networks need some paper around it: they take a bare 1 for a rule, and a fat one for paper.
    """
    tallest = max((detection.region.box.height for detection in detections), default=math.inf)
    if tallest < 0.8 * grey.height or grey.width > 1.2 * grey.height:
        return None
    pixels = np.asarray(grey)
    if grey.height >= max(3 * grey.width, 8) and np.ptp(pixels) > 100:
        has_lines = any(d.region.box.height < 0.5 * grey.height for d in detections)
        return None if has_lines else np.asarray(ink_high(pixels[None])[0])
    return even_paper_ink(pixels) if detections else None


def _cropped_segment(ink: Bitmap) -> PictureSegment:
    image = Image.fromarray(ink)
    region = Region(Box(*image.getbbox() or (0, 0, *image.size)))
    return PictureSegment(image, region, (0.3, 0.3), True, ink)
