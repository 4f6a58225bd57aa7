"""Finding the writing in a picture, at any size, with the page network."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from digitree.core.features.ink import Box, Floats
from digitree.core.pages.contrast import local_contrast
from digitree.core.pages.networks import CELL, USUAL_HEIGHT, run_page_network
from digitree.core.pages.region import Region, rotation

_LEVEL_RATIO = 2.4  # the network finds writing from 9 to 36 pixels high, so levels overlap
_THICKEN_BELOW = 0.3  # of the picture's size
_SMALLEST_LEVEL = 13  # pixels high
_BAND_PIXELS, _BAND_OVERLAP = 500_000, 64  # a large level is run in bands, to bound the memory
_LEAST_SCORE, _CLEAR_SCORE = 0.6, 0.9


Points = NDArray[np.float64]


class Marked(NamedTuple):
    """Adjoining cells of the page network's map."""

    points: Points  # on the middle of their line, in the picture
    values: NDArray[np.float64]  # what the network said of each
    across: float  # the level's pixels for each of the picture's
    down: float


class Detection(NamedTuple):
    region: Region
    score: float
    light_ink: bool
    level_height: float  # in the pixels of the level that it was found on
    marked: "Marked | None" = None

    def parts(self, owner: Callable[[Points], NDArray[np.intp]]) -> dict[int, "Detection"]:
        """Parted among the owners of its points, such as a table's cells. Slivers are left out."""
        assert self.marked
        points, values, across, down = self.marked
        owners, parts = owner(points), {}
        for own in np.unique(owners).tolist():
            chosen = owners == own
            part = _detection(Marked(points[chosen], values[:, chosen], across, down))
            if part and (
                chosen.mean() > 0.4 or part.region.box.width > 0.4 * part.region.box.height
            ):
                parts[own] = part
        return parts


def detect(grey: Image.Image, scale: float, coarsest: float = 0) -> list[Detection]:
    """The writing on a pyramid of levels, from `scale` times the picture's size downwards."""
    found: list[Detection] = []
    level = grey
    while scale > coarsest:
        size = max(round(grey.width * scale), 1), max(round(grey.height * scale), 1)
        if level is not grey and scale < _THICKEN_BELOW:  # or a hairline would fade away
            bold = Image.fromarray(ndimage.minimum_filter(np.asarray(level), 3))
            level = Image.blend(level, bold, 0.4)
        level = level.resize(size, Image.Resampling.BILINEAR)
        found += _detections(_maps(np.asarray(level)), size[0] / grey.width, size[1] / grey.height)
        scale /= _LEVEL_RATIO
        if grey.height * scale < _SMALLEST_LEVEL:
            break
    return found


def strongest(detections: list[Detection]) -> list[Detection]:
    """Without those that lie on a better one, as the same writing on another level does."""
    if len(detections) < 2:
        return detections
    ranked = sorted(detections, key=_merit, reverse=True)
    angle = common_angle(ranked)
    boxes = np.array([Region.uniting([d.region], angle).box for d in ranked]).reshape(-1, 4)
    areas, kept = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1), np.zeros(len(ranked), bool)
    for index in np.flatnonzero(~_are_too_coarse(boxes, np.array([d.score for d in ranked]))):
        box, others = boxes[index], boxes[kept]
        shared = (np.minimum(others[:, 2:], box[2:]) - np.maximum(others[:, :2], box[:2])).clip(0)
        kept[index] = (shared.prod(axis=1) / np.minimum(areas[kept], areas[index])).sum() < 0.45
    return [detection for detection, keep in zip(ranked, kept, strict=True) if keep]


def _are_too_coarse(boxes: Points, scores: Points) -> NDArray[np.bool_]:
    """On a coarse level, a table or a shadow can pass for a digit. Small writing gives it away."""
    heights, middles = boxes[:, 3] - boxes[:, 1], (boxes[:, :2] + boxes[:, 2:]) / 2
    clear = (scores > _CLEAR_SCORE) & (heights < 0.25 * heights.max())
    writing = heights[scores > 0.85]
    holds: NDArray[np.bool_] = (scores < 0.7) & (heights > 4 * max(writing, default=np.inf))
    for index in np.flatnonzero(heights > 4 * heights[clear].min(initial=np.inf)):
        inside = ((middles > boxes[index, :2]) & (middles < boxes[index, 2:])).all(axis=1)
        holds[index] |= (inside & clear & (heights < 0.25 * heights[index])).sum() > 3
    return holds


def common_angle(detections: list[Detection]) -> float:
    """The angle of the writing as a whole. A short word says little about it."""
    if not detections:
        return 0
    lengths = [(d.region.box.width / d.region.box.height) ** 2 for d in detections]
    return float(np.average([d.region.angle for d in detections], weights=lengths))


def _merit(detection: Detection) -> float:
    """Confidence, a height that suits the level, and length, which chance seldom produces."""
    unusual = max(abs(math.log(detection.level_height / USUAL_HEIGHT)) - 0.45, 0)
    box = detection.region.box
    return detection.score - 0.25 * unusual + 0.08 * math.log(box.width / box.height + 1)


def _maps(level: np.ndarray) -> Floats:
    contrast = local_contrast(level)
    rows = max(_BAND_PIXELS // contrast.shape[1] // 16 * 16, 4 * _BAND_OVERLAP)
    bands = []
    for top in range(0, len(contrast), rows):
        start = max(top - _BAND_OVERLAP, 0)
        maps = run_page_network(contrast[start : top + rows + _BAND_OVERLAP])
        bands.append(maps[:, (top - start) // CELL :][:, : rows // CELL])
    return np.concatenate(bands, axis=1)


def _detections(maps: Floats, across: float, down: float) -> Iterator[Detection]:
    labels, _ = ndimage.label(maps[0] > -0.5)
    for label, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
        y, x = np.nonzero(labels[rows, columns] == label)
        y, x = y + rows.start, x + columns.start
        values = maps[:, y, x].astype(np.float64)
        rises = values[2] * USUAL_HEIGHT * np.exp(values[1].clip(-1.5, 1.5))
        points = np.column_stack([(x + 0.5) * CELL / across, ((y + 0.5) * CELL + rises) / down])
        if found := _detection(Marked(points, values, across, down)):
            yield found


def _detection(marked: Marked) -> Detection | None:
    points, (logits, log_heights, _, slopes, lights), across, down = marked
    chances = 1 / (1 + np.exp(-logits))
    if chances.max() < _LEAST_SCORE:
        return None
    weights = chances / chances.sum()
    height = USUAL_HEIGHT * math.exp(min(max(weights @ log_heights, -1.5), 1.5))
    # A long line shows its own slope better than the network can guess it.
    run, rise = (points - weights @ points).T
    prior = (0.7 * height / down) ** 2
    angle = math.atan(
        (weights @ (run * rise) + prior * (weights @ slopes)) / (weights @ run**2 + prior)
    )
    along, middle = (points @ rotation(angle)).T
    level, half, reach = weights @ middle, height / down / 2, CELL / across / 2
    box = Box(along.min() - reach, level - half, along.max() + reach, level + half)
    score, light_ink = float(weights @ chances), bool(weights @ lights > 0)
    return Detection(Region(box, angle), score, light_ink, height, marked)
