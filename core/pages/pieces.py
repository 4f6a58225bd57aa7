"""Pieces of ink with their places on the page, and joining and parting them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from digitree.core.features.ink import Bitmap, Box, Ink, Stroke
from digitree.core.features.strokes import bounding_box, resample

_WIDEST_DIGIT = 1.6  # times its height
_JOINED_HEIGHT = 48  # pixels
_INKED = 48


class Piece(NamedTuple):
    ink: Ink
    box: Box
    stroke_indices: tuple[int, ...] = ()  # for each stroke of `ink`, the drawing's that it is from

    @property
    def is_compact(self) -> bool:
        """Whether it is narrow enough to be one digit."""
        return self.box.width <= _WIDEST_DIGIT * self.box.height

    @property
    def has_loose_mark(self) -> bool:
        """A low stroke that stands wholly before the others, as a minus or a point would."""
        if not isinstance(self.ink, tuple) or len(self.ink) < 2:
            return False
        first, second, *_ = sorted(map(bounding_box, self.ink))
        return first.right <= second.left and first.height < 0.2 * self.box.height

    @property
    def has_mark_beside(self) -> bool:
        """Whether clear paper runs down through it, as between a digit and a point."""
        return len(part_at_gaps(self, 0)) > 1

    @property
    def is_connected(self) -> bool:
        if isinstance(self.ink, tuple):
            return len(self.ink) == 1
        from scipy import ndimage  # slow to import, and a drawing does without

        return bool(ndimage.label(self.ink > _INKED, np.ones((3, 3)))[1] == 1)


def drawn_piece(parts: Iterable[tuple[int, Stroke]]) -> Piece:
    indices, strokes = zip(*parts, strict=True)
    return Piece(strokes, bounding_box(np.concatenate(strokes)), indices)


def join_pieces(pieces: Sequence[Piece]) -> Piece:
    if len(pieces) == 1:
        return pieces[0]
    drawn = [piece for piece in pieces if isinstance(piece.ink, tuple)]
    if drawn:
        return drawn_piece(
            part for p in drawn for part in zip(p.stroke_indices, p.ink, strict=True)
        )
    box = Box.around(piece.box for piece in pieces)
    scale = _JOINED_HEIGHT / max(box.height, box.width / 8, 1e-9)
    ink = np.zeros((int(box.height * scale) + 3, int(box.width * scale) + 3), np.uint8)
    for piece in pieces:
        size = int(piece.box.width * scale) + 2, int(piece.box.height * scale) + 2
        top, left = int((piece.box.top - box.top) * scale), int((piece.box.left - box.left) * scale)
        place = ink[top : top + size[1], left : left + size[0]]
        resized = Image.fromarray(np.asarray(piece.ink)).resize(size, Image.Resampling.BILINEAR)
        np.maximum(place, np.asarray(resized), out=place)
    return Piece(ink, box)


def part_piece(piece: Piece, share: float) -> Iterator[tuple[Piece, Piece]]:
    """Ways to part it at this share of its width: between its strokes, and through them."""
    x = piece.box.left + share * piece.box.width
    if not isinstance(piece.ink, tuple):
        yield from _part_bitmap(piece.ink, piece.box, share, x)
        return
    strokes = list(zip(piece.stroke_indices, piece.ink, strict=True))
    spacing = max(piece.box.width, piece.box.height) / 100 or 1
    cut = [(index, run) for index, stroke in strokes for run in _runs(resample(stroke, spacing), x)]
    for parts in (strokes, cut):
        left = [part for part in parts if part[1][:, 0].mean() < x]
        right = [part for part in parts if part[1][:, 0].mean() >= x]
        if left and right:
            yield drawn_piece(left), drawn_piece(right)


def part_at_gaps(piece: Piece, axis: int) -> list[Piece]:
    """Parted along x (0) or y (1) at its widest strip of clear paper, and any nearly as wide."""
    if isinstance(piece.ink, tuple):
        spans = np.array([(stroke[:, axis].min(), stroke[:, axis].max()) for stroke in piece.ink])
    else:
        spans = np.flatnonzero((piece.ink > _INKED).any(axis=axis))[:, None] + [0, 1]
    order = np.argsort(spans[:, 0])
    gaps = spans[order[1:], 0] - np.maximum.accumulate(spans[order, 1])[:-1]
    if not (gaps > 0).any():
        return [piece]
    groups = np.split(order, np.flatnonzero(gaps >= 0.7 * gaps.max()) + 1)
    if isinstance(piece.ink, tuple):
        strokes = list(zip(piece.stroke_indices, piece.ink, strict=True))
        return [drawn_piece(strokes[n] for n in sorted(group)) for group in groups]
    return [_strip(piece.ink, piece.box, axis, spans[group, 0]) for group in groups]


def _strip(ink: Bitmap, box: Box, axis: int, along: NDArray[np.intp]) -> Piece:
    """The ink in these columns or rows, cropped."""
    across = np.flatnonzero((ink.take(along, 1 - axis) > _INKED).any(axis=1 - axis))
    xs, ys = (across, along) if axis else (along, across)
    left, top, right, bottom = int(xs[0]), int(ys[0]), int(xs[-1]) + 1, int(ys[-1]) + 1
    x, y = box.width / ink.shape[1], box.height / ink.shape[0]
    place = Box(box.left + left * x, box.top + top * y, box.left + right * x, box.top + bottom * y)
    return Piece(ink[top:bottom, left:right].copy(), place)


def _runs(stroke: Stroke, x: float) -> list[Stroke]:
    ends = [0, *(np.flatnonzero(np.diff(stroke[:, 0] < x)) + 1).tolist(), len(stroke)]
    return [stroke[start:stop] for start, stop in pairwise(ends)]


def _part_bitmap(ink: Bitmap, box: Box, share: float, x: float) -> Iterator[tuple[Piece, Piece]]:
    left, right = np.hsplit(ink, [round(share * ink.shape[1])])
    if left.any() and right.any():
        yield Piece(left.copy(), box._replace(right=x)), Piece(right.copy(), box._replace(left=x))
