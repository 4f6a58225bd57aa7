"""Finding the ink in a grey picture, whatever the paper, the light and the pen."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from digitree.core.ink.grid import has_light_paper
from digitree.core.ink.ruling import remove_rules
from digitree.core.ink.types import Bitmap

MAX_MARKS = 2_000

# Ink is what is darker than its surroundings and narrower than a window, given as a share of the
# longer side. A small window ignores shadows and objects; a fat digit needs a larger one.
_WINDOWS = (1 / 16, 1 / 4, math.inf)
_TRIAL_SIDE = 560
_FAINTEST = 0.055  # the least contrast that counts as ink
_NEIGHBOURS = np.ones((3, 3), bool)

Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Blot:
    """One connected patch of ink."""

    top: int
    left: int
    ink: Bitmap  # with a margin of two pixels, which may lie outside the picture
    area: int
    pen_width: float
    contrast: float
    paper: float  # the brightness behind it
    border: int  # how many of its pixels lie on the picture's border

    @property
    def size(self) -> int:
        return max(self.ink.shape) - 4


def find_blots(grey: Bitmap) -> list[Blot]:
    """The writing, under the polarity and the window that best account for the picture's edges."""
    factor = math.ceil(max(grey.shape) / _TRIAL_SIDE)
    small = np.asarray(Image.fromarray(grey).reduce(factor))
    edges = _edge_strength(small)
    likely = has_light_paper(small)
    trials = []
    for window, dark_ink in product(_WINDOWS, (likely, not likely)):
        blots = _extract(small if dark_ink else ~small, window)
        share = _share_of_edges(blots, edges)
        penned = any(_is_pen_stroke(blot, small) for blot in blots)
        trials.append((share + penned, window, dark_ink, blots))
        if share > (0.6 if penned else 0.85) and dark_ink == likely:
            break
    best = max(score for score, *_ in trials)
    score, window, dark_ink, blots = next(trial for trial in trials if trial[0] >= 0.85 * best)
    if factor > 1:
        blots = _extract(grey if dark_ink else ~grey, window)
    if len(blots) > MAX_MARKS:
        raise ValueError(f"the picture has more than {MAX_MARKS:,} separate marks")
    return blots


def _edge_strength(grey: Bitmap) -> Floats:
    steps = ndimage.morphological_gradient(grey, 3).astype(np.float32)
    strength: Floats = np.square(np.maximum(steps - 2 * np.median(steps), 0))
    return np.pad(strength, 2)


def _share_of_edges(blots: list[Blot], edges: Floats) -> float:
    covered = np.zeros(edges.shape, bool)
    for blot in blots:
        height, width = blot.ink.shape
        covered[blot.top + 2 :, blot.left + 2 :][:height, :width] |= blot.ink > 0
    return float(edges[covered].sum() / (edges.sum() or 1))


def _is_pen_stroke(blot: Blot, grey: Bitmap) -> bool:
    long = blot.size > max(8 * blot.pen_width, 0.025 * max(grey.shape))
    return long and not blot.border and blot.contrast > 0.15


def _extract(grey: Bitmap, share: float) -> list[Blot]:
    """The dark blots on lighter paper."""
    window = max(7, share * max(grey.shape))
    if math.isinf(window):
        paper = np.full_like(grey, max(np.percentile(grey, 98), grey[0, 0], grey[-1, -1]))
    else:
        paper = ndimage.grey_closing(grey, int(window) | 1, mode="nearest")
    bright = max(int(paper.max()), 32)
    # Contrast is relative, so that ink in a shadow counts the same; but not in near darkness.
    ink = (paper - np.minimum(grey, paper)) / np.maximum(paper, bright // 3).astype(np.float32)
    low, lower = np.percentile(ink[:: len(ink) // 200 + 1, :: ink.shape[1] // 200 + 1], (40, 8))
    level, grain = (float(low), float(low - lower) / 1.15) if low < 0.45 else (0.0, 0.0)
    ink -= level + 0.25 * grain
    floor = max(_FAINTEST, min(5.5 * grain, 0.45))
    rules = remove_rules(ink, max(0.6 * _FAINTEST, 3 * grain)) if window < math.inf else 0
    floor = max(floor, 0.5 * rules)
    strong = ink[ink > floor]
    if not len(strong):
        return []
    darkest = float(np.percentile(strong, 97))

    labels, _ = ndimage.label(ink > max(0.55 * floor, 0.27 * darkest), _NEIGHBOURS)
    seeded = np.unique(labels[ink > max(floor, 0.42 * darkest)])
    places = ndimage.find_objects(labels)
    # Grain can leave any number of specks, and measuring each would take too long.
    areas = np.bincount(labels[labels > 0])
    seeded = seeded[np.argsort(-areas[seeded], kind="stable")][: 2 * MAX_MARKS]
    padded = [np.pad(plane, 2) for plane in (labels, ink)] + [np.pad(paper, 2, mode="edge")]
    measured = (_measure(label, places[label - 1], *padded) for label in np.sort(seeded).tolist())
    blots = _writing([blot for blot in measured if blot], grey.shape)
    too_fat = blots and max(blots, key=lambda blot: blot.area).pen_width > window / 2
    return [] if too_fat else blots


def _measure(
    label: int, place: tuple[slice, slice], labels: NDArray[np.int32], ink: Floats, paper: Bitmap
) -> Blot | None:
    rows, columns = place
    crop = slice(rows.start, rows.stop + 4), slice(columns.start, columns.stop + 4)
    mask, values, behind = labels[crop] == label, ink[crop], paper[crop]
    inside = np.sort(values[mask])
    contrast = float(inside[int(0.9 * len(inside))])
    brightness = float(behind[mask].mean())
    sideways, upwards = mask[:, 1:] != mask[:, :-1], mask[1:] != mask[:-1]
    outline = np.count_nonzero(sideways) + np.count_nonzero(upwards)
    # The tip of a shadow or an object ends where the paper turns dark, not where the picture does.
    spread = _grown(behind) - behind
    if spread[_grown(mask) & ~mask].mean() > 0.09 * contrast * brightness:
        return None
    height, width = labels.shape[0] - 4, labels.shape[1] - 4
    sides = (
        (rows.start == 0, mask[2]),
        (rows.stop == height, mask[-3]),
        (columns.start == 0, mask[:, 2]),
        (columns.stop == width, mask[:, -3]),
    )
    strength = np.clip((values / contrast - 0.1) * (255 / 0.8), 0, 255)
    return Blot(
        top=rows.start - 2,
        left=columns.start - 2,
        ink=(np.maximum(strength, 1) * _grown(mask)).astype(np.uint8),
        area=len(inside),
        pen_width=float(2.4 * len(inside) / outline),
        contrast=contrast,
        paper=brightness,
        border=sum(int(side.sum()) for touches, side in sides if touches),
    )


def _grown(values: NDArray[Any]) -> NDArray[Any]:
    grown: NDArray[Any] = ndimage.maximum_filter(values, 3)
    return grown


def _writing(blots: list[Blot], shape: tuple[int, ...]) -> list[Blot]:
    """Without the specks, the table's grain and what reaches in from the edge."""
    if not blots:
        return []
    long = [blot for blot in blots if blot.size > 3 * blot.pen_width] or blots
    brightest = max(blot.paper for blot in long)
    blots = [blot for blot in blots if blot.paper > 0.3 * brightest]
    inner = [blot for blot in long if not blot.border and blot.size > 0.02 * max(shape)]
    model = max(inner, key=lambda blot: blot.area, default=None)
    blots = [blot for blot in blots if not _is_intruder(blot, model, shape)]
    if not blots:
        return []
    main = max(blots, key=lambda blot: blot.area * blot.contrast)
    if main.size < min(6, max(shape) / 3):
        return []
    least = min(0.4 * main.pen_width**2, 0.05 * main.area)
    return [blot for blot in blots if blot.area >= max(least, min(3, 0.02 * main.area))]


def _is_intruder(blot: Blot, writing: Blot | None, shape: tuple[int, ...]) -> bool:
    """Whether a blot on the border is an object rather than a digit that was cropped close."""
    if not blot.border:
        return False
    height, width = (side - 4 for side in blot.ink.shape)
    if height > 0.8 * shape[0] and width > 0.8 * shape[1]:
        # A cropped digit touches the border here and there; paper around a digit does all along.
        return blot.border > 0.85 * 2 * sum(shape) and shape[0] < 3 * shape[1]
    if writing is not None and writing.area > 0.01 * blot.area:
        unlike = not 0.4 < blot.pen_width / writing.pen_width < 2.2
        if (unlike or not 0.6 < height / writing.size < 1.7) and height < 0.9 * shape[0]:
            return True
        return blot.pen_width > 2.2 * writing.pen_width or height > 2.5 * writing.size
    hugs = blot.border > 0.7 * blot.size and shape[1] < 1.5 * shape[0] + width
    return blot.size < 3 * blot.pen_width or hugs or width > 2.5 * height
