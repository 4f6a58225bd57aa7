"""A picture made ready for reading: a preview to show, and its lines of writing."""

import math
from dataclasses import dataclass, replace
from os import PathLike, fspath
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from digitree.core.errors import SeveralPagesError
from digitree.core.features.ink import Bitmap, Box
from digitree.core.pages.pieces import Piece, join_pieces
from digitree.core.pictures.decoding import PictureSource, decode, eight_bit_pixels, naming
from digitree.core.pictures.even_paper import THUMBNAIL, thumbnail_ink
from digitree.core.pictures.page_files import count_pages, decode_page

if TYPE_CHECKING:
    from digitree.core.pages.layout import Layout

_PREVIEW_SIDE = 2_400
_FEW_PIECES = 4


@dataclass(frozen=True, eq=False)
class Picture:
    preview: Bitmap  # RGB rows
    grey: Image.Image
    scale: float  # the source's pixels for each of `grey`'s
    layout: "Layout"
    turns: int = 0  # clockwise quarters from the source
    doubtful: bool = False  # which way is up

    @property
    def size(self) -> tuple[int, int]:
        return self.grey.size

    def pixels(self) -> Bitmap:
        """To be saved and read again: in colour, unless that would lose detail."""
        return self.preview if len(self.preview) == self.grey.height else np.asarray(self.grey)

    def lone_shape(self) -> Piece | None:
        """Its writing, if that could all be one digit."""
        segments = self.layout.segments
        piece = segments[0].whole() if len(segments) == 1 and not self.layout.tables else None
        return piece if piece and piece.is_compact else None

    def pieces(self) -> list[Piece]:
        """All of its writing. A few pieces are joined, since they may be parts of one symbol."""
        pieces = [piece for segment in self.layout.segments if (piece := segment.whole())]
        return [join_pieces(pieces)] if 1 < len(pieces) <= _FEW_PIECES else pieces

    def turned(self, turns: int) -> "Picture":
        if not turns % 4:
            return self
        grey = self.grey.rotate(-90 * turns, expand=True)
        preview = np.ascontiguousarray(np.rot90(self.preview, -turns))
        return Picture(preview, grey, self.scale, _layout(grey), (self.turns + turns) % 4)

    def part(self, box: Box) -> "Picture":
        """Only this much of it. Its boxes start from the part's own corner."""
        grey = self.grey.crop(tuple(map(round, box)))  # type: ignore[arg-type]
        return replace(self, grey=grey, layout=_layout(grey))

    def to_source(self, box: Box) -> Box:
        width, height = self.size
        for _ in range(self.turns):
            box = Box(box.top, width - box.right, box.bottom, width - box.left)
            width, height = height, width
        return box.scaled(self.scale)


def load_picture(source: PictureSource, name: str | None = None) -> Picture:
    """Decode a picture and find its writing. A PictureError names the file and the cause."""
    with naming(source, name):
        if (count := count_pages(source, "")) > 1:
            raise SeveralPagesError(f"the file has {count:,} pages, so read it with read_pages")
        return _as_picture(*decode_page(source, 0))


def load_page(path: str | PathLike[str], page: int, turns: int = 0) -> Picture:
    """`page` counts from 0."""
    with naming(path, f"{fspath(path)}, page {page + 1}" if page else None):
        return _as_picture(*decode_page(path, page), turns)


def _as_picture(image: Image.Image, scale: float, turns: int = 0) -> Picture:
    image = image.rotate(-90 * turns, expand=True) if turns else image
    factor = math.ceil(max(image.size) / _PREVIEW_SIDE)
    preview = image.reduce(factor) if factor > 1 else image
    grey = _grey(image, preview)
    pixels = np.asarray(preview if preview.mode == "RGB" else preview.convert("RGB"))
    return Picture(pixels, grey, scale, _layout(grey), turns)


def _layout(grey: Image.Image) -> "Layout":
    from digitree.core.pages.layout import find_layout  # SciPy is slow to import

    return find_layout(grey)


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

    with naming(source, name):
        segments = _layout(grey_image).segments
    pieces = (s.whole() for s in sorted(segments, key=lambda segment: -segment.region.box.height))
    return next((np.asarray(piece.ink) for piece in pieces if piece), np.zeros((1, 1), np.uint8))


def _grey(image: Image.Image, preview: Image.Image) -> Image.Image:
    """Brightness, or one colour where ink and paper differ in little else."""
    if image.mode == "RGB":
        counts = np.reshape(preview.histogram() + preview.convert("L").histogram(), (4, 256))
        shares, levels = counts / counts[0].sum(), np.arange(256)
        variances = shares @ levels**2 - (shares @ levels) ** 2
        if variances[:3].max() > 6 * variances[3] + 1e-6:
            return image.getchannel(int(variances.argmax()))
    return image.convert("L")
