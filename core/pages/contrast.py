"""Grey pixels as the two networks see them, whatever the light and the ink's strength."""

import numpy as np
from scipy import ndimage

from digitree.core.features.ink import Bitmap, Floats

_WIDEST_PEN = 19  # pixels of a line image
_DARKEST = 1.5
_NEIGHBOURHOOD = 41  # pixels of a pyramid level


def line_contrast(grey: Bitmap, writing: slice = slice(None)) -> Floats:
    """For dark ink: paper near 0, in light or shade, and the `writing` columns' darkest near 1.

    Pure black stands for what lies outside the picture.
    """
    paper = ~_dilated(~_dilated(grey))
    # Relative to the paper, so that ink counts the same in a shadow short of darkness.
    ink = np.divide(paper - grey, np.maximum(paper, max(paper.max() // 2, 1)), dtype=np.float32)
    ink *= grey > 0
    ordered = np.sort(ink[:, writing][:, ::2], None)
    grain, darkest = (ordered[int(share * len(ordered))] for share in (0.35, 0.996))
    scaled: Floats = (ink - grain) / max(darkest - grain, np.float32(0.07))
    return np.minimum(scaled, _DARKEST, out=scaled)


def _dilated(values: Bitmap) -> Bitmap:
    """The largest value within the widest pen. On a strip, this is much quicker than SciPy."""
    half, (height, width) = _WIDEST_PEN // 2, values.shape
    padded = np.zeros((height + 2 * half, width + 2 * half), np.uint8)
    padded[half:-half, half:-half] = values
    for step in (1, 2, 4, 8, _WIDEST_PEN - 16):
        padded = np.maximum(padded[step:], padded[:-step])
        padded = np.maximum(padded[:, step:], padded[:, :-step])
    return padded


def local_contrast(grey: Bitmap) -> Floats:
    """Each pixel's difference from its surroundings, in units of their spread."""
    values = grey.astype(np.float32)
    values -= ndimage.uniform_filter(values, _NEIGHBOURHOOD)
    spread = ndimage.uniform_filter(values * values, _NEIGHBOURHOOD)
    values /= np.sqrt(np.abs(spread, out=spread) + 9, out=spread)  # blank paper stays blank
    return np.clip(values, -5, 5, out=values)
