"""The `gradients` features: which way the ink's edges face, in each part of the grid.

Nothing is learned. Sobel's gradient at each cell is shared between the two nearest of eight
directions, and each direction is pooled over 6×6 overlapping zones.
"""

import math
from functools import cache

import numpy as np

from digitree.core.concurrency.threads import for_each_part
from digitree.core.features.ink import Bitmap, Floats

DIRECTIONS, ZONES = 8, 6  # direction n is n × 45° clockwise from "right"; ink lies that way
LENGTH = 512  # of every point, so that whole numbers up to 255 can hold its coordinates

_ZONE_SPREAD = 0.4  # of a zone's side
_EMPTY_ZONE = 0.01  # of all the edges; keeps a speck from filling its zone
_CHUNK = 30  # grids at a time, so that their planes stay in the processor's cache


def stroke_directions(grids: Bitmap) -> Bitmap:
    """For each grid, a value for every direction, row of zones and column of zones."""
    points = np.empty((len(grids), DIRECTIONS * ZONES**2), np.uint8)

    def describe(part: slice) -> None:
        points[part] = _describe(grids[part])

    for_each_part(len(grids), _CHUNK, describe)
    return points


def _describe(grids: Bitmap) -> Bitmap:
    count, size, _ = grids.shape
    ink = np.zeros((count, size + 2, size + 2), np.int16)
    ink[:, 1:-1, 1:-1] = grids
    columns = ink[:, :-2] + 2 * ink[:, 1:-1] + ink[:, 2:]
    rows = ink[:, :, :-2] + 2 * ink[:, :, 1:-1] + ink[:, :, 2:]
    x, y = columns[:, :, 2:] - columns[:, :, :-2], rows[:, 2:] - rows[:, :-2]
    planes = []
    for _ in range(4):
        planes += [x - np.abs(y), np.minimum(x, y)]
        x, y = y, -x
    pooling = _pooling(size)
    pooled = pooling @ np.maximum(np.stack(planes, 1), 0).astype(np.float32) @ pooling.T
    pooled[:, 1::2] *= math.sqrt(2)
    # Roots let a short stroke count beside a long one, and a sparse zone beside a dense one.
    shares = pooled / np.maximum(pooled.sum(axis=(1, 2, 3), keepdims=True), 1)
    shares /= np.sqrt(shares.sum(axis=1, keepdims=True) + _EMPTY_ZONE)
    shares = shares.reshape(count, -1)
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-9)
    points: Bitmap = np.minimum(LENGTH * np.sqrt(shares) + 0.5, 255).astype(np.uint8)
    return points


@cache
def _pooling(size: int) -> Floats:
    """(zones, cells): each zone's Gaussian weights along one side."""
    offsets = (np.arange(size) + 0.5) * ZONES / size - (np.arange(ZONES)[:, None] + 0.5)
    weights = np.exp(-0.5 * (offsets / _ZONE_SPREAD) ** 2)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)
