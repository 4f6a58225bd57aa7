"""A segment of a picture. Its ink is what the line network sees there, without rules or grain."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from digitree.core.features.ink import Bitmap, Box, Floats
from digitree.core.features.strokes import bounding_box
from digitree.core.pages.contrast import line_contrast
from digitree.core.pages.networks import STRIP_HEIGHT
from digitree.core.pages.pieces import Piece
from digitree.core.pages.region import Region, StripMapping, View
from digitree.core.pages.segment import PLAINLY_WRITING, Cut, Segment, Strip, nearest_middles, runs
from digitree.core.pictures.even_paper import ONE_DIGIT

_FAINTEST, _DARK = 0.08, 0.68  # of full ink
_LEAST_MARK = 6  # pixels of full ink
_ASIDE = 6  # pixels
_THICKEN_BELOW = 0.35  # a strip's pixels for each of the picture's


class PictureSegment(Segment):
    def __init__(
        self,
        grey: Image.Image,
        region: Region,
        margins: tuple[float, float],
        light_ink: bool,
        exact_ink: Bitmap | None = None,
        score: float = 1,
    ) -> None:
        """`margins` are read too, before and after the region, and are in its heights.

        `exact_ink` is all of a thumbnail's ink, which needs no network to find it.
        """
        box, self._writing = region.box, bounding_box(region.corners())
        before, after = self._margins = [margin * box.height for margin in margins]
        box = box._replace(left=box.left - before, right=box.right + after)
        super().__init__(region._replace(box=box))
        self._grey, self._light_ink, self._exact_ink = grey, light_ink, exact_ink
        self.score = score
        self.is_one_digit = exact_ink is not None and max(exact_ink.shape) <= ONE_DIGIT

    def image(self, region: Region, view: View) -> tuple[StripMapping, Floats]:
        mapping = StripMapping.of(region, view, margin=2)
        size = mapping.width, STRIP_HEIGHT
        corners = mapping.to_page(np.array([(0, 0), (size[0], 0), size, (0, size[1])], float))
        left, top = np.clip(corners.min(axis=0) - 1, 0, np.subtract(self._grey.size, 1)).astype(int)
        right, bottom = np.clip(
            corners.max(axis=0) + 2, (left + 1, top + 1), self._grey.size
        ).astype(int)
        box = int(left), int(top), int(right), int(bottom)
        crop = self._shrunk(box, math.sqrt(abs(np.linalg.det(mapping.matrix))))
        origin, across, down = (
            (corners[[0, 1, 3]] - (left, top)) * crop.size / (right - left, bottom - top)
        )
        matrix = np.column_stack([(across - origin) / size[0], (down - origin) / size[1], origin])
        turned = crop.transform(
            size, Image.Transform.AFFINE, matrix.ravel().tolist(), Image.Resampling.BICUBIC
        )
        values = np.asarray(turned)
        grey = (values.clip(1, 255) * (values != 0)).astype(np.uint8)  # 0 only outside the picture
        # What lies in the margins, such as a desk, is often far darker than the writing.
        first, last = (int(max(m, 0) * size[0] / region.box.width) for m in self._margins)
        return mapping, line_contrast(grey, slice(first, max(size[0] - last, first + 1)))

    def upside_down(self) -> Strip:
        left, top, right, bottom = self.region.box
        turned = Region(Box(-right, -bottom, -left, -top), self.region.angle + math.pi)
        margins = self._margins[1] / (bottom - top), self._margins[0] / (bottom - top)
        inner = turned.box._replace(left=-right + self._margins[1], right=-left - self._margins[0])
        twin = PictureSegment(self._grey, turned._replace(box=inner), margins, self._light_ink)
        return twin._look(twin.region, View())

    def _shrunk(self, box: tuple[int, int, int, int], scale: float) -> Image.Image:
        """With dark ink, and never 0. An affine transform would not average pixels."""
        fine = 2 if scale < _THICKEN_BELOW else 1
        size = [fine * math.ceil((box[n + 2] - box[n]) * min(scale, 1)) for n in (0, 1)]
        crop = self._grey.resize((size[0], size[1]), Image.Resampling.BICUBIC, box, 3)
        pixels = ~np.asarray(crop) if self._light_ink else np.asarray(crop)
        if fine > 1:  # large writing can be a hairline, and its points would fade away
            pixels = np.minimum(pixels[::2], pixels[1::2])
            pixels = np.minimum(pixels[:, ::2], pixels[:, 1::2])
        return Image.fromarray(pixels + np.float32(0.5))

    def cut(self, strip: Strip, middles: NDArray[np.float64]) -> Cut:
        maps = strip.maps
        owners = nearest_middles(maps.middles, middles)
        characters = []
        for index, middle in enumerate(middles.tolist()):
            near = slice(max(int(middle) - STRIP_HEIGHT, 0), int(middle) + STRIP_HEIGHT)
            ink = maps.number_ink[:, near] * (owners[:, near] == index)
            characters.append(_piece(strip, _main_part(ink), near.start))
        rest = maps.word_ink + maps.number_ink * (owners < 0)
        found = runs(rest.max(axis=0) > 0.35, STRIP_HEIGHT // 4)
        others = [
            _piece(strip, rest[:, run], run.start)
            for run in found
            if rest[:, run].sum() > _LEAST_MARK
        ]
        if self.score > PLAINLY_WRITING and not (characters or any(others)):
            others = [Piece(np.zeros((1, 1), np.uint8), self._writing)]  # illegible, but not lost
        return Cut(characters, [self._within(piece) for piece in others if piece])

    def _within(self, piece: Piece) -> Piece:
        """A strip runs on past the picture's edge, and the network can see ink there."""
        return piece._replace(box=Box(*np.clip(piece.box, 0, self._grey.size * 2).tolist()))

    def whole(self) -> Piece | None:
        if self._exact_ink is not None:
            return Piece(
                self._exact_ink, Box(*Image.fromarray(self._exact_ink).getbbox() or (0,) * 4)
            )
        strip = self.strip(View())
        ink = np.minimum(strip.maps.number_ink + strip.maps.word_ink, 1)
        piece = _piece(strip, ink, 0) if ink.sum() > 3 * _LEAST_MARK else None
        return (
            _piece(strip, _completed(ink, strip.image), 0) if piece and piece.is_compact else piece
        )


def _completed(ink: Floats, image: Floats) -> Floats:
    """With the dark strokes that adjoin it. The network can mistake a bar for a rule."""
    labels, _ = ndimage.label(image > _DARK, np.ones((3, 3)))
    extents = ndimage.find_objects(labels)
    for label in np.unique(labels[(ink > 0.5) & (labels > 0)]).tolist():
        rows, columns = extents[label - 1]
        is_inside = columns.start > 2 and columns.stop < image.shape[1] - 2
        if is_inside and max(part.stop - part.start for part in (rows, columns)) < STRIP_HEIGHT:
            ink = np.maximum(ink, (labels == label) * np.minimum(image, 1))
    return ink


def _main_part(ink: Floats) -> Floats:
    """Without what stands well aside, such as the edge of a digit that the strip cuts through."""
    parts = runs(ink.max(axis=0) > 0.25, _ASIDE)
    for part in sorted(parts, key=lambda part: float(ink[:, part].sum()))[:-1]:
        ink[:, max(part.start - 2, 0) : part.stop + 2] = 0
    return ink


def _piece(strip: Strip, ink: Floats, left: int) -> Piece | None:
    strongest = float(ink.max(initial=0))
    if strongest < _FAINTEST:
        return None
    y, x = np.nonzero(ink > 0.35 * strongest)
    rows, columns = (slice(max(int(at.min()) - 1, 0), int(at.max()) + 2) for at in (y, x))
    bitmap = np.maximum(ink[rows, columns] / strongest - _FAINTEST, 0) * (255 / (1 - _FAINTEST))
    box = bounding_box(strip.mapping.to_page(np.column_stack([x + left + 0.5, y + 0.5])))
    return Piece(bitmap.astype(np.uint8), box)
