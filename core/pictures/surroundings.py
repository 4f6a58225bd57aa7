"""What surrounds the writing in a picture: a window's border, a table, a finger or a pen."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage

from digitree.core.features.ink import Bitmap, Floats
from digitree.core.pictures.components import Component, borders_of
from digitree.core.pictures.paper import find_components

Mask = NDArray[np.bool_]
Region = tuple[slice, slice]

_SMALLEST = 64  # pixels a side; a smaller picture has no room for surroundings
_REDUCED_SIDE = 250
_WOOD_GRAIN = 0.45  # its contrast stays below this


def find_writing(image: Image.Image, grey: Bitmap) -> list[Component]:
    """The components that lie on the canvas or the paper."""
    if min(image.size) < _SMALLEST:
        return find_components(grey)
    if canvas := _canvas(grey):
        return _components_within(grey, canvas)
    if np.sort(np.bincount(grey[::4, ::4].ravel()))[-2:].sum() > 0.6 * grey[::4, ::4].size:
        return find_components(grey)  # a computer-made picture, with no surroundings
    factor = math.ceil(max(image.size) / _REDUCED_SIDE)
    colour_distance = _colour_distance(np.asarray(image.reduce(factor).convert("RGB")))
    if (sheet := _sheet(colour_distance)) is not None:
        components = _components_within(*_only_sheet(grey, sheet, factor))
        limits = ndimage.maximum_filter(~sheet, 7) * np.float32(_WOOD_GRAIN)  # the sheet's rim
    else:
        components, limits = find_components(grey), _foreign_contrast(colour_distance < 1)
    if not limits.any():
        return components

    def is_written(component: Component) -> bool:
        y, x = np.nonzero(component.ink[2:-2, 2:-2])
        beneath = limits[(y + component.top + 2) // factor, (x + component.left + 2) // factor]
        return bool((beneath > component.contrast).mean() < 0.6)

    written = list(filter(is_written, components))
    only_dashes = all(b.width > 2.5 * b.height and b.contrast < _WOOD_GRAIN for b in written)
    return [] if only_dashes and len(written) < len(components) else written


def _components_within(grey: Bitmap, place: Region) -> list[Component]:
    rows, columns = place
    return [
        replace(component, top=component.top + rows.start, left=component.left + columns.start)
        for component in find_components(grey[place])
    ]


def _canvas(grey: Bitmap) -> Region | None:
    """The one large rectangle of even colour in a screenshot, without what frames it."""
    background = int(np.median(_middle(grey)[::3, ::3]))
    even = (grey >= max(background - 12, 0)) & (grey <= min(background + 12, 255))
    if even.mean() < 0.3:
        return None
    labels, _ = ndimage.label(even)
    areas = np.bincount(labels[::2, ::2].ravel(), minlength=2) * 4
    areas[0] = 0
    label = np.bincount(_middle(labels)[::3, ::3].ravel(), minlength=2)[1:].argmax() + 1
    places = ndimage.find_objects(labels)
    rows, columns = places[label - 1]
    region = labels[rows, columns] == label
    if region.shape == grey.shape or region.size < 0.25 * grey.size:
        return None
    for other in np.flatnonzero(areas > 0.25 * areas[label]):
        if other != label and labels[places[other - 1]].size < 1.1 * areas[label] / region.mean():
            return None  # one cell among several
    # A cropped digit also walls off some paper, but never a clear rectangle.
    open_sides = (
        *(rows.start == 0, rows.stop == len(grey)),
        *(columns.start == 0, columns.stop == len(grey[0])),
    )
    if not all(
        side.all() for side, is_open in zip(borders_of(region), open_sides, strict=True) if is_open
    ):
        return None
    for inset in range(2, min(region.shape) // 25 + 3):  # past soft edges and round corners
        inner = region[inset:-inset, inset:-inset]
        if inner.size and all(side.all() for side in borders_of(inner)):
            if inner.all() and len(inner) > 1.1 * len(inner[0]):
                return None  # the eye of a square 0, or a fat 1
            top, left = rows.start + inset, columns.start + inset
            return np.s_[top : top + len(inner), left : left + len(inner[0])]
    return None


def _colour_distance(colours: Bitmap) -> Floats:
    """Below 1 where the picture has the colour of its middle, in light or in shade."""
    if np.median(_middle(colours).max(axis=2)) < 90:
        colours = ~colours
    logs = np.log(colours + np.float32(10))
    logs -= np.median(_middle(logs), axis=(0, 1))
    colour_distance: Floats = np.maximum(
        np.ptp(logs, axis=2) / 0.3, logs.mean(axis=2) / math.log(0.33)
    )
    return colour_distance


def _sheet(colour_distance: Floats) -> Mask | None:
    """A four-sided piece of paper with something else around most of it."""
    labels, count = ndimage.label(
        ndimage.grey_closing(ndimage.grey_opening(colour_distance < 1, 2), 4)
    )
    if not count:
        return None
    region = labels == np.bincount(labels.ravel())[1:].argmax() + 1
    sheet: Mask = ndimage.binary_fill_holes(region)
    if sheet.mean() < 0.1 or _border_share(sheet) > 0.35 or region.sum() < 0.8 * sheet.sum():
        return None
    if (colour_distance[~sheet] < 0.5).mean() > 0.25:
        return None  # only the paper between the strokes of a cropped digit
    y, x = np.nonzero(sheet)
    corners = [(x + y).argmin(), (x - y).argmax(), (x + y).argmax(), (x - y).argmin()]
    drawn = Image.new("1", sheet.shape[::-1])
    ImageDraw.Draw(drawn).polygon([(int(x[i]), int(y[i])) for i in corners], 1)
    quad = np.asarray(drawn)
    if (quad ^ sheet).sum() > 0.12 * len(x) or np.ptp(y) > 1.8 * np.ptp(x):
        return None
    # A thin notch in the edge is writing, and a thick one is the finger that holds the sheet.
    solid = ndimage.grey_opening(ndimage.binary_fill_holes(quad & (colour_distance >= 1)), 7)
    held = ndimage.maximum_filter(ndimage.binary_propagation(solid & ~sheet, mask=solid), 9)
    inside: Mask = ndimage.binary_erosion((sheet | quad) & ~held, iterations=2)
    rim = inside & ~ndimage.binary_erosion(inside, iterations=2)
    # A gradual change of colour is shading, and not a sheet's edge.
    return inside if rim.any() and np.percentile(colour_distance[rim], 70) < 0.7 else None


def _only_sheet(grey: Bitmap, sheet: Mask, factor: int) -> tuple[Bitmap, Region]:
    """The picture with bare paper carried on beyond the sheet, and where the sheet lies."""
    bare = ndimage.grey_closing(np.asarray(Image.fromarray(grey).reduce(factor)), 9)
    nearest = ndimage.distance_transform_edt(~sheet, return_distances=False, return_indices=True)
    bare = ndimage.uniform_filter(bare[tuple(nearest)], 5)
    y, x = np.ix_(*(np.arange(side) // factor for side in grey.shape))
    rows, columns = (
        slice(span.start * factor, span.stop * factor)
        for span in ndimage.find_objects(sheet.view(np.uint8))[0]
    )
    return np.where(sheet[y, x], grey, bare[y, x]), (rows, columns)


def _foreign_contrast(paper: Mask) -> Floats:
    """For each place, the contrast up to which a component belongs to something that reaches in.

    A large patch may be a strip of table or a tinted shadow, so strong ink still counts there.
    """
    limits = np.zeros(paper.shape, np.float32)
    if paper.mean() < 0.45 or _border_share(paper) == 1:
        return limits
    side = max(paper.shape)
    labels, _ = ndimage.label(~paper, np.ones((3, 3)))
    places = ndimage.find_objects(labels)
    reaching = np.bincount(np.concatenate(borders_of(labels)))
    for label in np.flatnonzero(reaching[1:] >= 0.02 * side) + 1:
        patch = ndimage.binary_fill_holes(labels == label)
        height, width = patch[places[label - 1]].shape
        # Unlike a digit, a solid thing is crossed once by each row and each column.
        crossings = sum(np.diff(patch, axis=axis, prepend=0).clip(0).sum() for axis in (0, 1))
        solid = crossings < 1.15 * (height + width) and patch.sum() > 0.75 * reaching[label] ** 2
        solid &= (labels == label).sum() > 0.8 * patch.sum()
        like_a_one = height > 2 * width and width < 0.1 * side
        if solid and patch.mean() < 0.08 and height < 0.6 * len(patch) and not like_a_one:
            limits[ndimage.maximum_filter(patch, side // 25 + 1)] = math.inf
        elif _border_share(patch) > 0.2:
            near = ndimage.maximum_filter(patch, 3)
            limits[near] = np.maximum(limits[near], _WOOD_GRAIN)
    return limits


def _middle(plane: NDArray[Any]) -> NDArray[Any]:
    down, across = (side // 4 for side in plane.shape[:2])
    return plane[down : len(plane) - down, across : plane.shape[1] - across]


def _border_share(mask: Mask) -> float:
    return float(np.concatenate(borders_of(mask)).mean())
