"""Finding ink on uneven paper: which polarity, and how wide a pen."""

import math
from itertools import product

import numpy as np
from PIL import Image
from scipy import ndimage

from digitree.core.errors import PictureError
from digitree.core.features.ink import Bitmap, Floats
from digitree.core.pictures.components import (
    MAX_MARKS,
    Component,
    borders_of,
    components_in,
    cut_out,
    single_component,
)
from digitree.core.pictures.even_paper import has_light_paper, subtract_paper

# Ink is narrower than a window, given as a share of the picture's longer side. The small window
# ignores shadows and objects; a fat digit that fills the picture needs a larger one.
_WINDOWS = (1 / 16, 1 / 4, math.inf)
_TRIAL_SIDE = 560
_THUMBNAIL = 40

_Choice = tuple[float, bool, list[Component]]  # the window, whether ink is dark, the result


def find_components(grey: Bitmap) -> list[Component]:
    """The writing, under the polarity and the window that best account for the picture's edges."""
    factor = math.ceil(max(grey.shape) / _TRIAL_SIDE)
    window, dark_ink, components = _choose(np.asarray(Image.fromarray(grey).reduce(factor)))
    if factor > 1:
        components = _try(grey, dark_ink, window)
    # A thumbnail's ink can be too thick or too blurred for a local estimate of the paper.
    if (
        not components
        and max(grey.shape) <= _THUMBNAIL
        and min(grey.shape) >= 5
        and np.ptp(grey) > 100
    ):
        return [single_component(subtract_paper(grey))]
    if len(components) > MAX_MARKS:
        raise PictureError(f"the picture has more than {MAX_MARKS:,} separate marks")
    return _without_boxes(components)


def _without_boxes(components: list[Component]) -> list[Component]:
    """A box with writing in it is no 0, and then neither are the empty ones of the same form."""
    boxes = set(filter(_is_box, components))

    def holds(box: Component, component: Component) -> bool:
        y, x = component.top - box.top, component.left - box.left
        within = 0 < y < box.height - component.height and 0 < x < box.width - component.width
        return (
            within
            and component.size > 0.15 * box.height
            and component.size > 3 * component.pen_width
        )

    filled = [box for box in boxes if any(holds(box, component) for component in components)]
    return [
        component
        for component in components
        if component not in boxes or not any(component.height > 0.85 * box.height for box in filled)
    ]


def _is_box(component: Component) -> bool:
    """A thin outline that encloses more of its bounds than an oval could."""
    if min(component.height, component.width) < max(24, 10 * component.pen_width):
        return False
    labels, _ = ndimage.label(component.ink == 0)
    return bool(
        (labels != labels[0, 0]).sum() > 0.86 * (component.height + 2) * (component.width + 2)
    )


def _choose(grey: Bitmap) -> _Choice:
    likely = bool(has_light_paper(grey))
    flat = _is_flat(grey)
    if len(grey) >= 4.5 * len(grey[0]):
        return _choose_for_strip(grey, likely)
    if flat:
        components = _try(grey, likely, math.inf)
        if components and _largest(components).pen_width < 0.2 * _largest(components).size:
            return math.inf, likely, components
    edges = _edge_strength(grey)
    sharpest = math.sqrt(np.percentile(edges, 99.9))
    trials: list[tuple[float, _Choice]] = []
    for window, dark_ink in product(_WINDOWS, (likely, not likely)):
        plane = grey if dark_ink else ~grey
        components = _try(grey, dark_ink, window)
        share = _share_of_edges(components, edges)
        # A table's edge can outweigh all the writing, but it never looks like a pen's stroke.
        penned = any(_is_pen_stroke(component, plane) for component in components)
        usual = window == _WINDOWS[0] and dark_ink == (likely or not flat)
        if not (usual or penned) and (share < 0.5 or _is_shading(_largest(components), sharpest)):
            continue
        cropped = bool(components) and _is_cropped_digit(_largest(components), grey)
        if dark_ink == likely and share > 0.6:
            # One upright component that holds every edge is a fat digit, whatever its texture.
            alone = (
                len(components) == 1
                and components[0].height > 0.7 * components[0].width
                and share > 0.9
            )
            if penned or (alone and (cropped or not components[0].border)):
                return window, dark_ink, components
        score = share * (1.2 if dark_ink == likely else 1) + penned + 0.4 * cropped
        trials.append((score, (window, dark_ink, components)))
    best = max(score for score, _ in trials)
    return next(choice for score, choice in trials if score >= 0.85 * best)


def _choose_for_strip(grey: Bitmap, likely: bool) -> _Choice:
    """A long screenshot or a column of numbers; else a 1, cropped so close that it has no paper."""
    dark_ink = bool(np.median(grey) > (int(grey.min()) + int(grey.max())) / 2)
    for window in _WINDOWS[:2]:
        if components := _try(grey, dark_ink, window):
            main = _largest(components)
            fills = main.width > 0.5 * len(grey[0]) and main.height > max(4 * main.pen_width, 12)
            if main.height < 0.45 * len(grey) and (fills or not main.border):
                return window, dark_ink, components
    return math.inf, likely, _try(grey, likely, math.inf)


def _try(grey: Bitmap, dark_ink: bool, share: float) -> list[Component]:
    """The components under one window, or none when they show that it is the wrong one."""
    window = max(7, share * max(grey.shape))
    components = components_in(grey, dark_ink, window)
    if not components or _largest(components).pen_width > window / 2:
        return []
    return [] if share > _WINDOWS[0] and _is_sheet(_largest(components)) else components


def _largest(components: list[Component]) -> Component:
    return max(components, key=lambda component: component.area)


def _is_shading(component: Component, sharpest: float) -> bool:
    """Too faint for a fat digit, or darker than any edge in the picture could make it."""
    return component.contrast < 0.15 or sharpest < 0.12 * component.contrast * component.paper


def _is_sheet(component: Component) -> bool:
    """Too solid for even the boldest digit, or too full of holes: paper, a shadow or a grid."""
    if component.size < 16 or 2.2 * component.width < component.height:
        return False
    holes = np.bincount(ndimage.label(component.ink == 0)[0].ravel())[1:]
    if (holes > 0.003 * component.ink.size).sum() > 12:
        return True
    filled = component.area / (component.height * component.width)
    depth = ndimage.distance_transform_cdt(component.ink > 0).max()
    return bool(filled > 0.85 or 2 * depth - 3 > 0.42 * component.size)


def _is_flat(grey: Bitmap) -> bool:
    """Whether it has a background of one colour, as drawing programs make, and little else."""
    paper = grey == grey[0, 0]
    framed = all(side.all() for side in borders_of(paper))
    return bool(framed and paper.mean() > 0.75)


def _edge_strength(grey: Bitmap) -> Floats:
    steps = ndimage.morphological_gradient(grey, 3).astype(np.float32)
    strength: Floats = np.square(np.maximum(steps - 3 * np.percentile(steps, 25), 0))
    return np.pad(strength, 2)


def _share_of_edges(components: list[Component], edges: Floats) -> float:
    covered = np.zeros(edges.shape, bool)
    for component in components:
        height, width = component.ink.shape
        covered[component.top + 2 :, component.left + 2 :][:height, :width] |= component.ink > 0
    return float(edges[covered].sum() / (edges.sum() or 1))


def _is_pen_stroke(component: Component, grey: Bitmap) -> bool:
    long = component.size > max(6 * component.pen_width, 0.025 * max(grey.shape))
    if not long or component.border or component.contrast < 0.12:
        return False
    # The soft edge of a fat stroke is as thin, but has paper on one side only.
    own = np.pad(component.ink, 2)
    top, left = component.top - 2, component.left - 2
    seen = cut_out(grey, (top, left, top + len(own), left + len(own[0])), "edge")
    beside = seen[ndimage.binary_dilation(own, iterations=2) & (own == 0)]
    if (
        np.percentile(beside, 20) - np.median(seen[own > 200])
        < 0.3 * component.contrast * component.paper
    ):
        return False
    # The eye of a fat 0 has it on both, but not far around.
    reach = int(0.3 * component.size + 4 * component.pen_width)
    bottom, right = (
        component.top + len(component.ink) + reach,
        component.left + component.ink.shape[1] + reach,
    )
    around = grey[max(component.top - reach, 0) : bottom, max(component.left - reach, 0) : right]
    return bool((around < component.paper * (1 - component.contrast / 2)).mean() < 0.25)


def _is_cropped_digit(component: Component, grey: Bitmap) -> bool:
    """It spans the picture, yet touches less of the border than the paper around it would."""
    return component.ink.size > 0.85 * grey.size and component.border < sum(grey.shape)
