"""Finding the writing in a picture, at any size, with the page network."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from digitree.core.features.ink import Box, Floats
from digitree.core.pages.contrast import local_contrast
from digitree.core.pages.networks import CELL, USUAL_HEIGHT, run_page_network
from digitree.core.pages.region import Region, rotation

_LEVEL_RATIO = 2.4  # the network finds writing from 9 to 36 pixels high, so levels overlap
_SMALLEST_LEVEL = 13  # pixels high
_BAND_PIXELS, _BAND_OVERLAP = 500_000, 64  # a large level is run in bands, to bound the memory
_LEAST_SCORE = 0.6


class Detection(NamedTuple):
    region: Region
    score: float
    light_ink: bool
    level_height: float  # in the pixels of the level that it was found on


def detect(grey: Image.Image, scale: float, coarsest: float = 0) -> list[Detection]:
    """The writing on a pyramid of levels, from `scale` times the picture's size downwards."""
    found: list[Detection] = []
    level = grey
    while scale > coarsest:
        size = max(round(grey.width * scale), 1), max(round(grey.height * scale), 1)
        level = level.resize(size, Image.Resampling.BILINEAR)
        found += _detections(_maps(np.asarray(level)), size[0] / grey.width, size[1] / grey.height)
        scale /= _LEVEL_RATIO
        if grey.height * scale < _SMALLEST_LEVEL:
            break
    return found


def strongest(detections: list[Detection]) -> list[Detection]:
    """Without those that lie on a better one, as the same writing on another level does."""
    ranked = sorted(detections, key=_merit, reverse=True)
    angle = common_angle(ranked)
    boxes = np.array([Region.uniting([d.region], angle).box for d in ranked]).reshape(-1, 4)
    areas, kept = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1), np.zeros(len(ranked), bool)
    for index, box in enumerate(boxes):
        others = boxes[kept]
        shared = (np.minimum(others[:, 2:], box[2:]) - np.maximum(others[:, :2], box[:2])).clip(0)
        kept[index] = (shared.prod(axis=1) / np.minimum(areas[kept], areas[index])).sum() < 0.45
    return [detection for detection, keep in zip(ranked, kept, strict=True) if keep]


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
        logits, log_heights, offsets, slopes, lights = maps[:, y, x].astype(np.float64)
        chances = 1 / (1 + np.exp(-logits))
        if chances.max() < _LEAST_SCORE:
            continue
        weights = chances / chances.sum()
        height = USUAL_HEIGHT * math.exp(np.clip(weights @ log_heights, -1.5, 1.5))
        points = np.column_stack(
            [(x + 0.5) * CELL / across, ((y + 0.5) * CELL + offsets * height) / down]
        )
        # A long line shows its own slope better than the network can guess it.
        run, rise = (points - weights @ points).T
        prior = (0.7 * height / down) ** 2
        angle = math.atan(
            (weights @ (run * rise) + prior * (weights @ slopes)) / (weights @ run**2 + prior)
        )
        along, middle = (points @ rotation(angle)).T
        level, half, reach = weights @ middle, height / down / 2, CELL / across / 2
        box = Box(along.min() - reach, level - half, along.max() + reach, level + half)
        yield Detection(
            Region(box, angle), float(weights @ chances), bool(weights @ lights > 0), height
        )
