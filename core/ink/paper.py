"""Deciding what is paper and what is ink: light or dark, a fine pen or a fat one."""

import math
from itertools import product

import numpy as np
from PIL import Image
from scipy import ndimage

from digitree.core.ink.blots import (
    MAX_MARKS,
    Blot,
    blots_in,
    cut_out,
    sides_of,
    single_blot,
)
from digitree.core.ink.grid import has_light_paper, ink_high
from digitree.core.ink.types import Bitmap, Floats

# Ink is narrower than a window, given as a share of the picture's longer side. The small window
# ignores shadows and objects; a fat digit that fills the picture needs a larger one.
_WINDOWS = (1 / 16, 1 / 4, math.inf)
_TRIAL_SIDE = 560
_ONE_DIGIT = 16  # pixels a side; such a picture has no room for more
_THUMBNAIL = 40

_Choice = tuple[float, bool, list[Blot]]  # the window, whether the ink is dark, and what they find


def find_blots(grey: Bitmap) -> list[Blot]:
    """The writing, under the polarity and the window that best account for the picture's edges."""
    factor = math.ceil(max(grey.shape) / _TRIAL_SIDE)
    window, dark_ink, blots = _choose(np.asarray(Image.fromarray(grey).reduce(factor)))
    if factor > 1:
        blots = _try(grey, dark_ink, window)
    # In a data set's tiny pictures, the ink can be too fat or too soft to tell from the paper.
    tiny = max(grey.shape) <= (_ONE_DIGIT if blots else _THUMBNAIL)
    if tiny and min(grey.shape) >= 5 and np.ptp(grey) > 100:
        return [single_blot(ink_high(grey))]
    if len(blots) > MAX_MARKS:
        raise ValueError(f"the picture has more than {MAX_MARKS:,} separate marks")
    return _without_boxes(blots)


def _without_boxes(blots: list[Blot]) -> list[Blot]:
    """A box with writing in it is no 0, and then neither are the empty ones of the same form."""
    boxes = set(filter(_is_box, blots))

    def holds(box: Blot, blot: Blot) -> bool:
        y, x = blot.top - box.top, blot.left - box.left
        within = 0 < y < box.height - blot.height and 0 < x < box.width - blot.width
        return within and blot.size > 0.15 * box.height and blot.size > 3 * blot.pen_width

    filled = [box for box in boxes if any(holds(box, blot) for blot in blots)]
    return [
        blot
        for blot in blots
        if blot not in boxes or not any(blot.height > 0.85 * box.height for box in filled)
    ]


def _is_box(blot: Blot) -> bool:
    """A thin outline that encloses more of its bounds than an oval could."""
    if min(blot.height, blot.width) < max(24, 10 * blot.pen_width):
        return False
    labels, _ = ndimage.label(blot.ink == 0)
    return bool((labels != labels[0, 0]).sum() > 0.86 * (blot.height + 2) * (blot.width + 2))


def _choose(grey: Bitmap) -> _Choice:
    likely = has_light_paper(grey)
    flat = _is_flat(grey)
    if len(grey) >= 4.5 * len(grey[0]):
        return _choose_for_strip(grey, likely)
    if flat:
        blots = _try(grey, likely, math.inf)
        if blots and _largest(blots).pen_width < 0.2 * _largest(blots).size:
            return math.inf, likely, blots
    edges = _edge_strength(grey)
    sharpest = math.sqrt(np.percentile(edges, 99.9))
    trials: list[tuple[float, _Choice]] = []
    for window, dark_ink in product(_WINDOWS, (likely, not likely)):
        plane = grey if dark_ink else ~grey
        blots = _try(grey, dark_ink, window)
        share = _share_of_edges(blots, edges)
        # A table's edge can outweigh all the writing, but it never looks like a pen's stroke.
        penned = any(_is_pen_stroke(blot, plane) for blot in blots)
        usual = window == _WINDOWS[0] and dark_ink == (likely or not flat)
        if not (usual or penned) and (share < 0.5 or _is_shading(_largest(blots), sharpest)):
            continue
        cropped = bool(blots) and _is_cropped_digit(_largest(blots), grey)
        if dark_ink == likely and share > 0.6:
            # One upright blot that holds every edge is a fat digit, whatever its texture.
            alone = len(blots) == 1 and blots[0].height > 0.7 * blots[0].width and share > 0.9
            if penned or (alone and (cropped or not blots[0].border)):
                return window, dark_ink, blots
        score = share * (1.2 if dark_ink == likely else 1) + penned + 0.4 * cropped
        trials.append((score, (window, dark_ink, blots)))
    best = max(score for score, _ in trials)
    return next(choice for score, choice in trials if score >= 0.85 * best)


def _choose_for_strip(grey: Bitmap, likely: bool) -> _Choice:
    """A long screenshot or a column of numbers; else a 1, cropped so close that it has no paper."""
    dark_ink = bool(np.median(grey) > (int(grey.min()) + int(grey.max())) / 2)
    for window in _WINDOWS[:2]:
        if blots := _try(grey, dark_ink, window):
            main = _largest(blots)
            fills = main.width > 0.5 * len(grey[0]) and main.height > max(4 * main.pen_width, 12)
            if main.height < 0.45 * len(grey) and (fills or not main.border):
                return window, dark_ink, blots
    return math.inf, likely, _try(grey, likely, math.inf)


def _try(grey: Bitmap, dark_ink: bool, share: float) -> list[Blot]:
    """The blots under one window, or none when they show that it is the wrong one."""
    window = max(7, share * max(grey.shape))
    blots = blots_in(grey, dark_ink, window)
    if not blots or _largest(blots).pen_width > window / 2:
        return []
    return [] if share > _WINDOWS[0] and _is_sheet(_largest(blots)) else blots


def _largest(blots: list[Blot]) -> Blot:
    return max(blots, key=lambda blot: blot.area)


def _is_shading(blot: Blot, sharpest: float) -> bool:
    """Too faint for a fat digit, or darker than any edge in the picture could make it."""
    return blot.contrast < 0.15 or sharpest < 0.12 * blot.contrast * blot.paper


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
    framed = all(side.all() for side in sides_of(paper))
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
    # The soft edge of a fat stroke is as thin, but has paper on one side only.
    own = np.pad(blot.ink, 2)
    top, left = blot.top - 2, blot.left - 2
    seen = cut_out(grey, (top, left, top + len(own), left + len(own[0])), "edge")
    beside = seen[ndimage.binary_dilation(own, iterations=2) & (own == 0)]
    if np.percentile(beside, 20) - np.median(seen[own > 200]) < 0.3 * blot.contrast * blot.paper:
        return False
    # The eye of a fat 0 has it on both, but not far around.
    reach = int(0.3 * blot.size + 4 * blot.pen_width)
    bottom, right = blot.top + len(blot.ink) + reach, blot.left + blot.ink.shape[1] + reach
    around = grey[max(blot.top - reach, 0) : bottom, max(blot.left - reach, 0) : right]
    return bool((around < blot.paper * (1 - blot.contrast / 2)).mean() < 0.25)


def _is_cropped_digit(blot: Blot, grey: Bitmap) -> bool:
    """It spans the picture, yet touches less of the border than the paper around it would."""
    return blot.ink.size > 0.85 * grey.size and blot.border < sum(grey.shape)
