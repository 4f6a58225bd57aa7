"""Strokes as geometry: checking them, measuring them and drawing them."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from digitree.core.errors import InputError
from digitree.core.features.ink import Box, Ink, Stroke

_MOST_SAMPLES = 20_000  # per stroke; only a scribble that blackens its box has more
_LONGEST_DIGIT = 8  # times its longer side: room for an 8 that was gone over twice


def as_strokes(strokes: Iterable[ArrayLike]) -> list[Stroke]:
    """Private (n, 2) copies of the strokes. An empty stroke stays, so that indices still match."""
    checked = []
    for number, stroke in enumerate(strokes, 1):
        try:
            points = np.array(stroke, dtype=np.float64)
        except (TypeError, ValueError):
            points = np.zeros(1)
        if points.size and (points.ndim != 2 or points.shape[1] != 2):
            raise InputError(f"stroke {number} is not a list of (x, y) points")
        checked.append(points.reshape(-1, 2))
    if checked and not np.isfinite(np.concatenate(checked)).all():
        number = next(n for n, points in enumerate(checked, 1) if not np.isfinite(points).all())
        raise InputError(f"stroke {number} has a point that is not finite")
    return checked


def as_drawn(stroke: Stroke, pen_width: float) -> Stroke:
    """A stroke that moved less than the pen is wide looks like a dot, so it is one."""
    slipped = pen_width and np.ptp(stroke, axis=0).max() < pen_width
    return stroke.mean(axis=0, keepdims=True) if slipped else stroke


def bounding_box(points: Stroke) -> Box:
    return Box(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())


def distance_to(stroke: Stroke, x: float, y: float) -> float:
    """From a point to the nearest place along the stroke."""
    offsets = np.array([x, y]) - stroke
    steps = np.diff(stroke, axis=0, append=stroke[-1:])
    along = (offsets * steps).sum(axis=1) / np.maximum((steps * steps).sum(axis=1), 1e-12)
    return float(np.hypot(*(offsets - along.clip(0, 1)[:, None] * steps).T).min())


def is_scribble(ink: Ink) -> bool:
    """A scribble can look like a thick 0 or 8, but its path is far longer than a digit's."""
    if not isinstance(ink, tuple):
        return False
    length = sum(map(_length, ink))
    return bool(length > _LONGEST_DIGIT * np.ptp(np.concatenate(ink), axis=0).max())


def is_straight(stroke: Stroke) -> bool:
    return _length(stroke) <= 1.3 * _length(stroke[[0, -1]])


def _length(stroke: Stroke) -> float:
    return float(np.hypot(*(stroke[1:] - stroke[:-1]).T).sum())


def resample(stroke: Stroke, spacing: float) -> Stroke:
    """Evenly spaced points along the stroke, so that the speed of drawing has no effect."""
    path = np.ascontiguousarray(stroke).view(np.complex128)[:, 0]
    travelled = np.zeros(len(path))
    np.cumsum(np.abs(path[1:] - path[:-1]), out=travelled[1:])
    steps = min(int(travelled[-1] / spacing + 0.999), _MOST_SAMPLES)
    stops = np.arange(steps + 1) * (travelled[-1] / max(steps, 1))
    points: Stroke = np.interp(stops, travelled, path).view(np.float64).reshape(-1, 2)
    return points


def resample_all(strokes: Sequence[Stroke], spacing: float) -> Stroke:
    return np.concatenate([resample(stroke, spacing) for stroke in strokes])


def rasterise(points: Stroke, shape: tuple[int, int], pen_width: float) -> NDArray[np.float32]:
    """Stamp a round, anti-aliased pen at each point, in a frame of this shape. Ink is 0 to 1."""
    height, width = shape
    reach = int(pen_width / 2 + 1)
    cells = np.floor(points).astype(np.intp)[:, :, None] + np.arange(-reach, reach + 1)
    squares = np.square((cells + 0.5 - points[:, :, None]).astype(np.float32))
    # What falls outside lands on a border that is cut off at the end.
    cells = np.minimum(np.maximum(cells + 1, 0), [[width + 1], [height + 1]])
    nearest = np.full((height + 2) * (width + 2), np.inf, np.float32)
    np.minimum.at(
        nearest,
        (cells[:, 1, :, None] * (width + 2) + cells[:, 0, None, :]).ravel(),
        (squares[:, 1, :, None] + squares[:, 0, None, :]).ravel(),
    )
    distance = np.sqrt(nearest.reshape(height + 2, width + 2)[1:-1, 1:-1])
    ink: NDArray[np.float32] = np.minimum(np.maximum(pen_width / 2 + 0.5 - distance, 0), 1)
    return ink
