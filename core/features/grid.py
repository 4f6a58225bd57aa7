"""The normaliser: one digit's ink to a grid, without its position, size and half of its slant."""

import math

import numpy as np
from PIL import Image

from digitree.core.features.ink import Bitmap, Floats, Ink, Stroke
from digitree.core.features.strokes import rasterise, resample_all

FULL_SIZE = 32
_SHAPE = (FULL_SIZE, FULL_SIZE)
_SPREAD = 7.0  # cells per standard deviation along the digit's longer side
PEN_CELLS = 2.6  # thinner ink is thickened to this, and thicker ink is left alone
_FINE = 2 * FULL_SIZE  # bitmaps are warped and thickened at twice the resolution


def ink_to_grid(ink: Ink, size: int = FULL_SIZE, pen: float = PEN_CELLS) -> Bitmap:
    cells = _draw_strokes(ink, pen) if isinstance(ink, tuple) else _warp_bitmap(ink, pen)
    return shrink((cells * 255 + 0.5).astype(np.uint8), size)


def shrink(grids: Bitmap, size: int) -> Bitmap:
    """Average a grid, or a stack of grids, down to size×size."""
    factor = grids.shape[-1] // size
    if factor == 1:
        return grids
    rows = np.add.reduce([grids[..., i::factor, :] for i in range(factor)], dtype=np.uint16)
    sums = np.add.reduce([rows[..., i::factor] for i in range(factor)], dtype=np.uint16)
    small: Bitmap = ((sums + factor**2 // 2) // factor**2).astype(np.uint8)
    return small


def _upright(xx: float, xy: float, yy: float) -> tuple[float, float, float]:
    """From the ink's second moments: the shear to take out, then the x and y scales."""
    floor = 0.012 * (xx + yy)  # keeps a straight line from being stretched without end
    shear = max(-0.5, min(0.5, 0.5 * xy / (yy + floor)))
    width = math.sqrt(xx - 2 * shear * xy + shear * shear * yy + floor)
    height = math.sqrt(yy + floor)
    # Each side keeps the square root of its share, so a narrow digit stays somewhat narrow.
    longer = max(width, height)
    return shear, _SPREAD / math.sqrt(width * longer), _SPREAD / math.sqrt(height * longer)


def _draw_strokes(strokes: tuple[Stroke, ...], pen: float) -> Floats:
    corners = np.concatenate(strokes)
    origin = corners[0]
    extent = np.abs(corners - origin).max()
    if extent == 0:
        return rasterise(np.full((1, 2), FULL_SIZE / 2), _SHAPE, 4 * PEN_CELLS)
    strokes = tuple((stroke - origin) / extent for stroke in strokes)
    points = resample_all(strokes, 0.02)
    centre = points.mean(axis=0)
    points -= centre
    (xx, xy), (_, yy) = (points.T @ points / len(points)).tolist()
    shear, x_scale, y_scale = _upright(xx + 1e-4, xy, yy + 1e-4)
    transform = np.array([[x_scale, 0], [-shear * x_scale, y_scale]])
    placed = [(stroke - centre) @ transform + FULL_SIZE / 2 for stroke in strokes]
    return rasterise(resample_all(placed, 0.6), _SHAPE, pen)


def _warp_bitmap(bitmap: Bitmap, pen: float) -> Floats:
    image = Image.fromarray(bitmap)
    box = image.getbbox()
    if box is None:
        return np.zeros((FULL_SIZE, FULL_SIZE), np.float32)
    # The margin lets ink that touches the edge fade out like any other.
    image = image.crop((box[0] - 1, box[1] - 1, box[2] + 1, box[3] + 1)).convert("F")
    if (excess := max(image.size) / _FINE) > 1:
        size = (math.ceil(image.width / excess), math.ceil(image.height / excess))
        image = image.resize(size, Image.Resampling.HAMMING)
    ink = np.asarray(image)
    mass = float(ink.sum())
    xs, ys = np.arange(image.width) + 0.5, np.arange(image.height) + 0.5
    columns, rows = ink.sum(axis=0) / mass, ink.sum(axis=1) / mass
    x, y = float(columns @ xs), float(rows @ ys)
    xs -= x
    ys -= y
    shear, x_scale, y_scale = _upright(
        float(columns @ (xs * xs)) + 1 / 12, float(ys @ ink @ xs) / mass, rows @ (ys * ys) + 1 / 12
    )
    across, down = 0.5 / x_scale, 0.5 / y_scale
    left, top = x - FULL_SIZE * (across + shear * down), y - FULL_SIZE * down
    warped = image.transform(
        (_FINE, _FINE),
        Image.Transform.AFFINE,
        (across, shear * down, left, 0, down, top),
        Image.Resampling.BILINEAR,
    )
    fine = _thicken(_full_strength(np.asarray(warped)), pen)
    pairs = fine[::2] + fine[1::2]
    return (pairs[:, ::2] + pairs[:, 1::2]) * np.float32(0.25)


def _full_strength(ink: Floats) -> Floats:
    """Make faint ink as dark as any other."""
    flat = ink.ravel()
    usual = float(flat @ flat) / (float(flat.sum()) or 1)
    strong: Floats = np.minimum(ink / (1.1 * usual or 1), 1)
    return strong


def _thicken(ink: Floats, pen: float) -> Floats:
    outline = float(np.abs(ink[1:] - ink[:-1]).sum() + np.abs(ink[:, 1:] - ink[:, :-1]).sum())
    # Twice the area over the outline; steps along the axes overstate an outline by 4/π.
    width = 2 * float(ink.sum()) / (outline * math.pi / 4 or 1)
    missing = pen - width / 2  # fine pixels to add on each side
    while missing > 0:
        grown = ink.copy()
        np.maximum(grown[1:], ink[:-1], out=grown[1:])
        np.maximum(grown[:-1], ink[1:], out=grown[:-1])
        np.maximum(grown[:, 1:], ink[:, :-1], out=grown[:, 1:])
        np.maximum(grown[:, :-1], ink[:, 1:], out=grown[:, :-1])
        ink = ink + (grown - ink) * np.float32(min(missing, 1))
        missing -= 1
    return ink
