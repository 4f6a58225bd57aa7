"""Deciding what is paper and what is ink: light or dark, a fine pen or a fat one."""

import math
from itertools import product

import numpy as np
from PIL import Image
from scipy import ndimage

from digitree.core.ink.blots import MAX_MARKS, Blot, Floats, blots_in
from digitree.core.ink.grid import has_light_paper
from digitree.core.ink.types import Bitmap

# Ink is narrower than a window, given as a share of the picture's longer side. The small window
# ignores shadows and objects; a fat digit that fills the picture needs a larger one.
_WINDOWS = (1 / 16, 1 / 4, math.inf)
_TRIAL_SIDE = 560

_Choice = tuple[float, bool, list[Blot]]  # the window, whether the ink is dark, and what they find


def find_blots(grey: Bitmap) -> list[Blot]:
    """The writing, under the polarity and the window that best account for the picture's edges."""
    factor = math.ceil(max(grey.shape) / _TRIAL_SIDE)
    window, dark_ink, blots = _choose(np.asarray(Image.fromarray(grey).reduce(factor)))
    if factor > 1:
        blots = _try(grey, dark_ink, window)
    if len(blots) > MAX_MARKS:
        raise ValueError(f"the picture has more than {MAX_MARKS:,} separate marks")
    return blots


def _choose(grey: Bitmap) -> _Choice:
    likely = has_light_paper(grey)
    flat = _is_flat(grey)
    if flat:
        blots = _try(grey, likely, math.inf)
        if blots and _largest(blots).pen_width < 0.2 * _largest(blots).size:
            return math.inf, likely, blots
    edges = _edge_strength(grey)
    trials: list[tuple[float, _Choice]] = []
    for window, dark_ink in product(_WINDOWS, (likely, not likely)):
        plane = grey if dark_ink else ~grey
        blots = _try(grey, dark_ink, window)
        share = _share_of_edges(blots, edges)
        # A table's edge can outweigh all the writing, but it never looks like a pen's stroke.
        penned = any(_is_pen_stroke(blot, plane) for blot in blots)
        usual = window == _WINDOWS[0] and dark_ink == (likely or not flat)
        if not (usual or penned) and (share < 0.5 or _largest(blots).contrast < 0.15):
            continue
        whole = bool(blots) and _largest(blots).ink.size > 0.85 * grey.size
        trials.append((share + penned + 0.3 * whole, (window, dark_ink, blots)))
        if dark_ink == likely and share > (0.6 if penned else 0.85 if len(blots) == 1 else 1):
            break
    best = max(score for score, _ in trials)
    return next(choice for score, choice in trials if score >= 0.85 * best)


def _try(grey: Bitmap, dark_ink: bool, share: float) -> list[Blot]:
    """The blots under one window, or none when they show that it is the wrong one."""
    window = max(7, share * max(grey.shape))
    blots = blots_in(grey, dark_ink, window)
    if not blots or _largest(blots).pen_width > window / 2:
        return []
    return [] if share > _WINDOWS[0] and _is_sheet(_largest(blots)) else blots


def _largest(blots: list[Blot]) -> Blot:
    return max(blots, key=lambda blot: blot.area)


def _is_sheet(blot: Blot) -> bool:
    """Too solid for even the boldest digit, or too full of holes: paper, a shadow or a grid."""
    if blot.size < 16 or 2.2 * blot.width < blot.height:
        return False
    holes = np.bincount(ndimage.label(blot.ink == 0)[0].ravel())[1:]
    if (holes > 0.003 * blot.ink.size).sum() > 12:
        return True
    filled = blot.area / (blot.height * blot.width)
    depth = ndimage.distance_transform_cdt(blot.ink > 0).max()
    return bool(filled > 0.85 or 2 * depth - 3 > 0.42 * blot.size)


def _is_flat(grey: Bitmap) -> bool:
    """Whether it has a background of one colour, as drawing programs make, and little else."""
    paper = grey == grey[0, 0]
    framed = paper[0].all() and paper[-1].all() and paper[:, 0].all() and paper[:, -1].all()
    return bool(framed and paper.mean() > 0.75)


def _edge_strength(grey: Bitmap) -> Floats:
    steps = ndimage.morphological_gradient(grey, 3).astype(np.float32)
    strength: Floats = np.square(np.maximum(steps - 3 * np.percentile(steps, 25), 0))
    return np.pad(strength, 2)


def _share_of_edges(blots: list[Blot], edges: Floats) -> float:
    covered = np.zeros(edges.shape, bool)
    for blot in blots:
        height, width = blot.ink.shape
        covered[blot.top + 2 :, blot.left + 2 :][:height, :width] |= blot.ink > 0
    return float(edges[covered].sum() / (edges.sum() or 1))


def _is_pen_stroke(blot: Blot, grey: Bitmap) -> bool:
    long = blot.size > max(6 * blot.pen_width, 0.025 * max(grey.shape))
    if not long or blot.border or blot.contrast < 0.12:
        return False
    # The eye of a fat 0 is as thin, but has no wide paper around it.
    reach = int(0.3 * blot.size + 4 * blot.pen_width)
    bottom, right = blot.top + len(blot.ink) + reach, blot.left + blot.ink.shape[1] + reach
    around = grey[max(blot.top - reach, 0) : bottom, max(blot.left - reach, 0) : right]
    under = grey[max(blot.top, 0) :, max(blot.left, 0) :][: len(blot.ink), : len(blot.ink[0])]
    stands_out = np.median(around) - under.min() > 0.7 * blot.contrast * blot.paper
    return bool(stands_out and (around < blot.paper * (1 - blot.contrast / 2)).mean() < 0.25)
