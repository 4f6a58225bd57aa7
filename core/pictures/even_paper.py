"""Which of light and dark is the paper, and the ink of a picture whose paper is one grey."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from digitree.core.features.ink import Bitmap

THUMBNAIL = 32  # pixels a side; such a picture has no room for frames, rules or surroundings
ONE_DIGIT = 16  # pixels a side; such a picture has no room for a second digit

_LEAST_CONTRAST, _STRONG_CONTRAST = 14, 100  # grey levels
_MOST_NOISE = 0.2  # of the contrast


def has_light_paper(grey: NDArray[Any]) -> NDArray[np.bool_]:
    """Of a picture, or of each in a stack: whether its corners, border and bulk are mostly light.

    A tightly cropped digit can fill one of the three. A cropped 1 can fill them all, but its
    ink is in the middle.
    """
    *stack, height, width = grey.shape
    pixels = grey.reshape(*stack, -1)
    if height >= 4.5 * width:
        middle = grey[..., height // 3 : height - height // 3, width // 2]
        return np.asarray(middle.mean(-1) < pixels.mean(-1))
    places, weights = _border_weights(height, width)
    total = pixels[..., places] @ weights + pixels.sum(-1, np.float64) / (height * width)
    return np.asarray(total / 3 > pixels.min(-1) / 2 + pixels.max(-1) / 2)


@lru_cache(maxsize=8)
def _border_weights(height: int, width: int) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Flat indices and weights that give the mean of the corners plus the mean of the border."""
    across, down = np.arange(width), np.arange(height) * width
    border = np.concatenate([across, across + down[-1], down, down + width - 1])
    corners = np.array([0, width - 1, down[-1], down[-1] + width - 1])
    weights = np.repeat([1 / 4, 1 / len(border)], [4, len(border)])
    return np.concatenate([corners, border]), weights


def thumbnail_ink(grey: Bitmap) -> Bitmap | None:
    """The ink of a thumbnail. None for a larger picture, or where the paper is shaded."""
    if max(grey.shape) > THUMBNAIL:
        return None
    values, paper, noise = _measure(grey)
    contrast = int(values.max()) - paper
    if contrast < _LEAST_CONTRAST:
        return np.zeros_like(grey)
    # In the smallest, blurred ink leaves too little paper to measure.
    is_blurred = max(grey.shape) <= ONE_DIGIT and contrast > _STRONG_CONTRAST
    if noise > _MOST_NOISE * contrast and not is_blurred:
        return None
    return _above(values, paper + min(noise, contrast // 3))


def even_paper_ink(grey: Bitmap) -> Bitmap | None:
    """The ink of a picture of any size, if it is strong, on one grey, and has no frame."""
    values, paper, noise = _measure(grey)
    is_clean = int(values.max()) - paper > _STRONG_CONTRAST and noise < _LEAST_CONTRAST
    sides = values[0], values[-1], values[:, 0], values[:, -1]
    is_framed = sum((side > paper + _LEAST_CONTRAST).mean() > 0.9 for side in sides) > 1
    return _above(values, paper + noise) if is_clean and not is_framed else None


def ink_high(pictures: NDArray[Any]) -> Bitmap:
    """A stack of pictures in any range of values, each stretched to 0..255 with its paper low."""
    shown = np.empty(pictures.shape, np.uint8)
    for start in range(0, len(pictures), 1000):
        part = pictures[start : start + 1000] / 2  # halved, so that differences cannot overflow
        part[has_light_paper(part)] *= -1
        part -= part.min(axis=(1, 2), keepdims=True)
        part /= np.maximum(part.max(axis=(1, 2), keepdims=True), np.finfo(part.dtype).tiny)
        shown[start : start + 1000] = part * 255 + 0.501  # so that halves round alike in any range
    return shown


def _measure(grey: Bitmap) -> tuple[Bitmap, int, int]:
    """The picture with its ink high, the paper's grey, and how far the paper strays from that."""
    values = ~grey if has_light_paper(grey) else grey
    ordered = np.sort(values, None, "stable")
    # Even a thick digit leaves a quarter of its box as paper.
    darker, paper = int(ordered[len(ordered) // 20]), int(ordered[len(ordered) // 4])
    return values, paper, min(3 * (paper - darker), paper)


def _above(values: Bitmap, floor: int) -> Bitmap:
    ink = np.maximum(values, floor) - np.uint8(floor)
    return (ink * np.float32(255 / int(ink.max())) + 0.5).astype(np.uint8)
