"""The connected components of a picture's ink, and which of them are writing."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from digitree.core.features.ink import Bitmap, Floats
from digitree.core.pictures.ruling import remove_rules

MAX_MARKS = 2_000

_FAINTEST = 0.055  # the least contrast that counts as ink
_NEIGHBOURS = np.ones((3, 3), bool)


@dataclass(frozen=True, eq=False)
class Component:
    """One connected patch of ink."""

    top: int
    left: int
    ink: Bitmap  # with a margin of two pixels, which may lie outside the picture
    area: int
    outline: int
    border: int  # how much of the outline is the picture's border
    contrast: float
    paper: float  # the brightness behind it

    @property
    def height(self) -> int:
        return len(self.ink) - 4

    @property
    def width(self) -> int:
        return len(self.ink[0]) - 4

    @property
    def size(self) -> int:
        return max(self.height, self.width)

    @property
    def pen_width(self) -> float:
        return 2.4 * self.area / self.outline


def components_in(grey: Bitmap, dark_ink: bool, window: float) -> list[Component]:
    """Writing that is darker, or lighter, than the paper, and narrower than `window` pixels."""
    grey = grey if dark_ink else ~grey
    if math.isinf(window):
        paper = np.full_like(grey, max(np.percentile(grey, 98), grey[0, 0], grey[-1, -1]))
    else:
        paper = ndimage.grey_closing(grey, int(window) | 1, mode="nearest")
    bright = max(int(paper.max()), 32)
    # Dark ink's contrast is relative, so that it counts the same in a shadow short of darkness.
    dimmest = bright // 3 if dark_ink else 255
    ink = np.divide(paper - np.minimum(grey, paper), np.maximum(paper, dimmest), dtype=np.float32)
    sample = np.sort(ink[:: len(ink) // 200 + 1, :: ink.shape[1] // 200 + 1], None)
    lower, low, high = (float(sample[int(share * len(sample))]) for share in (0.08, 0.4, 0.6))
    # The paper's grain shows in the lighter pixels, unless a cropped digit leaves too few of them.
    level, grain = (low, (low - lower) / 1.15) if high < 0.5 else (0, 0)
    ink -= level + 0.25 * grain
    rules = remove_rules(ink, max(0.6 * _FAINTEST, 3 * grain))
    floor = max(_FAINTEST, min(5.5 * grain, 0.45), 0.5 * rules)
    if ink.max() <= floor:
        return []
    darkest = _darkest_writing(ink, floor)

    labels, _ = ndimage.label(ink > max(0.55 * floor, 0.27 * darkest), _NEIGHBOURS)
    seeded = np.unique(labels[ink > max(floor, 0.42 * darkest)])
    places = ndimage.find_objects(labels)
    # Grain can leave any number of specks, and measuring each would take too long.
    areas = np.bincount(labels[labels > 0])
    seeded = np.sort(seeded[np.argsort(-areas[seeded], kind="stable")][: 2 * MAX_MARKS])
    measured = (_measure(label, places[label - 1], labels, ink, paper) for label in seeded.tolist())
    on_paper = [
        component for component in measured if component and component.paper > 0.28 * bright
    ]
    components = _without_objects(on_paper, grey.shape, not grain, rules)
    if grain or rules:
        components = _without_traces(components, grey.shape, rules)
    return _without_specks(components, grey.shape)


def connected_components(ink: Bitmap) -> list[Component]:
    """The patches of a bitmap's ink. Each keeps the faint pixels that are nearest to it."""
    labels, count = ndimage.label(ink > ink.max() // 4, _NEIGHBOURS)
    if count > 1:
        nearest = ndimage.distance_transform_edt(labels == 0, None, False, True)
        return [single_component(ink * (labels[tuple(nearest)] == n + 1)) for n in range(count)]
    return [single_component(ink)] if count else []


def single_component(ink: Bitmap) -> Component:
    """All of a bitmap's ink, taken as one patch."""
    top, left = (int(places.min()) for places in np.nonzero(ink))
    ink = np.pad(ink[ndimage.find_objects((ink > 0).view(np.uint8))[0]], 2)
    return Component(top - 2, left - 2, ink, int((ink > 0).sum()), _outline(ink > 0), 0, 1, 255)


def _darkest_writing(ink: Floats, floor: float) -> float:
    """A black object at the edge must not make pencil look like a smudge."""
    marked = ink > floor
    strong = ink[marked]
    if any(side.any() for side in borders_of(marked)):
        labels, count = ndimage.label(marked, _NEIGHBOURS)
        patches = labels[marked]
        areas = np.bincount(patches, minlength=count + 1)
        areas[np.concatenate(borders_of(labels))] = 0
        if areas.max() > max(0.08 * max(ink.shape), 0.01 * len(strong), 20):
            strong = strong[areas[patches] > 0]
    return float(np.percentile(strong, 97))


def _measure(
    label: int, place: tuple[slice, slice], labels: NDArray[np.int32], ink: Floats, paper: Bitmap
) -> Component | None:
    rows, columns = place
    area = rows.start - 2, columns.start - 2, rows.stop + 2, columns.stop + 2
    mask = cut_out(labels, area, "constant") == label
    values, behind = (cut_out(ink, area, "constant"), cut_out(paper, area, "edge"))
    inside, halo = np.sort(values[mask]), _dilated(mask)
    contrast = float(inside[int(0.9 * len(inside))])
    brightness = float(behind[mask].mean())
    # The tip of a shadow or an object ends where the paper turns dark, not where the picture does.
    if (_dilated(behind) - behind)[halo & ~mask].mean() > 0.09 * contrast * brightness:
        darkest = (behind * (1 - values))[mask].min()
        if behind.min() < darkest + 0.4 * contrast * brightness:
            return None
    sides = (
        (rows.start == 0, mask[2]),
        (rows.stop == labels.shape[0], mask[-3]),
        (columns.start == 0, mask[:, 2]),
        (columns.stop == labels.shape[1], mask[:, -3]),
    )
    strength = np.minimum(np.maximum((values / contrast - 0.1) * (255 / 0.8), 1), 255)
    return Component(
        top=rows.start - 2,
        left=columns.start - 2,
        ink=(strength * halo).astype(np.uint8),
        area=len(inside),
        outline=_outline(mask),
        border=sum(int(side.sum()) for touches, side in sides if touches),
        contrast=contrast,
        paper=brightness,
    )


def _outline(mask: NDArray[np.bool_]) -> int:
    return int((mask[:, 1:] != mask[:, :-1]).sum() + (mask[1:] != mask[:-1]).sum())


def cut_out(
    plane: NDArray[Any], area: tuple[int, int, int, int], beyond: Literal["constant", "edge"]
) -> NDArray[Any]:
    """The (top, left, bottom, right) of a picture, padded where that reaches beyond it."""
    top, left, bottom, right = area
    part = plane[max(top, 0) : bottom, max(left, 0) : right]
    if part.shape == (bottom - top, right - left):
        return part
    missing = [(-top, bottom - plane.shape[0]), (-left, right - plane.shape[1])]
    return np.pad(part, np.maximum(missing, 0), beyond)


def borders_of(plane: NDArray[Any]) -> list[NDArray[Any]]:
    """The top, bottom, left and right edges."""
    return [plane[0], plane[-1], plane[:, 0], plane[:, -1]]


def _dilated(values: NDArray[Any]) -> NDArray[Any]:
    """The largest value within one pixel. On a small component, SciPy's call costs far more."""
    for _ in range(2):
        grown = values.copy()
        np.maximum(grown[1:], values[:-1], out=grown[1:])
        np.maximum(grown[:-1], values[1:], out=grown[:-1])
        values = grown.T
    return values


def _without_objects(
    components: list[Component], shape: tuple[int, ...], clean: bool, rules: float
) -> list[Component]:
    """What touches the border is writing that was cropped close, or an object reaching in."""
    if shape[0] >= 3 * shape[1] or not any(component.border for component in components):
        return components  # a picture so narrow is a cropped 1

    def looks_written(component: Component) -> bool:
        if not component.border:
            return component.size > 2.5 * component.pen_width
        hugs = component.border >= 0.38 * component.outline
        if clean:  # no object reaches into a computer-made picture
            shaped = component.size > 2.5 * component.pen_width and (
                not hugs or 4 * component.width < component.height
            )
        else:
            long = (
                component.size > 4 * component.pen_width and not rules
            ) or component.height > 0.7 * shape[0]
            shaped = long and not hugs and component.contrast > max(0.15, 1.3 * rules)
        return shaped and component.width < 2.5 * component.height

    written = list(filter(looks_written, components))
    inner = [
        component
        for component in written
        if not component.border and component.size > 0.02 * max(shape)
    ]
    cropped = [
        component
        for component in written
        if component.height > 0.8 * shape[0] and (clean or not inner)
    ]
    main = max(cropped or inner or written, key=lambda component: component.area, default=None)

    def belongs(component: Component) -> bool:
        if (
            main is None
            or component.pen_width > 2.2 * main.pen_width
            or component.size > 2 * main.size
        ):
            return False
        if cropped or (not inner and component in written):
            return True
        sliver = (
            component.border > 0.25 * component.outline
            or component.pen_width <= 0.5 * main.pen_width
        )
        alike = clean or (component in written and not sliver)
        return alike and any(
            _side_by_side(component, other, main.size) for other in inner or written
        )

    return [component for component in components if not component.border or belongs(component)]


def _side_by_side(first: Component, second: Component, within: float) -> bool:
    level = first.top < second.top + second.height and second.top < first.top + first.height
    apart = max(first.left - second.left - second.width, second.left - first.left - first.width)
    return level and apart < within


def _without_traces(
    components: list[Component], shape: tuple[int, ...], rules: float
) -> list[Component]:
    """Grain and rules leave faint bits. Writing that faint has at least one mark of some height."""
    tall = [b for b in components if b.height > max(0.02 * max(shape), 0.5 * b.width)]
    # Among many such bits, a straight one is no 1 either.
    written = any(
        len(components) < 5 or component.width > 0.25 * component.height for component in tall
    )
    if not written and all(component.contrast < max(0.13, 1.6 * rules) for component in components):
        return []
    least = min(1.3 * rules, 0.5 * max((component.contrast for component in tall), default=0))
    return [component for component in components if component.contrast > least]


def _without_specks(components: list[Component], shape: tuple[int, ...]) -> list[Component]:
    main = max(
        components, key=lambda component: component.area * component.contrast**2, default=None
    )
    if main is None or main.size < min(6, max(shape) / 3):
        return []
    least = max(min(0.4 * main.pen_width**2, 0.05 * main.area), min(3, 0.02 * main.area))
    return [
        component
        for component in components
        if component.area >= least and component.contrast > 0.25 * main.contrast
    ]
