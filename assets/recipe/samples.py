"""Labelled grids from the public training sets and from the simulated writer."""

import gzip
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image

from digitree.assets.recipe.hand import spline, write, write_digit, write_other
from digitree.core.features.grid import FULL_SIZE, ink_to_grid
from digitree.core.features.ink import Bitmap, Ink, Stroke
from digitree.core.features.strokes import bounding_box, rasterise, resample_all

NOT_A_DIGIT = 10

Maker = Callable[[int, Generator], tuple[Ink, int]]
"""Makes a source's n-th sample: its ink and its label."""


class Sources:
    def __init__(self, folder: Path) -> None:
        def unpacked(name: str, header: int) -> Bitmap:
            return np.frombuffer(gzip.decompress((folder / name).read_bytes())[header:], np.uint8)

        self._mnist = unpacked("train-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28)
        self._mnist_labels = unpacked("train-labels-idx1-ubyte.gz", 8)
        self._pendigits = np.loadtxt(folder / "pendigits-train.csv", delimiter=",")
        self._optdigits = np.loadtxt(folder / "optdigits-train.csv", delimiter=",")

    def pictures(self) -> tuple[Bitmap, Bitmap]:
        """The two sets that are published as pictures."""
        return self._mnist, self._optdigits[:, :-1].reshape(-1, 8, 8).astype(np.uint8)

    def mnist(self, index: int, rng: Generator) -> tuple[Ink, int]:
        index %= len(self._mnist)
        return self._mnist[index], int(self._mnist_labels[index])

    def mnist_rescanned(self, index: int, rng: Generator) -> tuple[Ink, int]:
        index %= len(self._mnist)
        return _rescan(self._mnist[index], rng), int(self._mnist_labels[index])

    def optdigits(self, index: int, rng: Generator) -> tuple[Ink, int]:
        """The 8×8 counts, either as they are or blown back up to a 32×32 bitmap."""
        *counts, label = self._optdigits[index % len(self._optdigits)]
        cells = (np.reshape(counts, (8, 8)) * (255 / 16)).astype(np.uint8)
        if rng.random() < 0.3:
            return cells, int(label)
        large = np.asarray(Image.fromarray(cells).resize((32, 32), Image.Resampling.BICUBIC))
        return (large > rng.uniform(105, 150)).astype(np.uint8) * 255, int(label)

    def pendigits(self, index: int, rng: Generator) -> tuple[Ink, int]:
        """A curve through the eight points. The set does not keep widths, so one is chosen."""
        *values, label = self._pendigits[index % len(self._pendigits)]
        points = np.reshape(values, (8, 2))
        width = rng.uniform(0.15, 0.45) if label == 1 else rng.uniform(0.5, 0.75)
        points = points * (width, -1) + (0, 100)
        headings = np.angle(np.diff(points[:, 0] + 1j * points[:, 1]))
        reverses = np.cos(np.diff(headings)) < (-0.2 if label in (1, 4, 7) else -0.8)
        return tuple(write([spline(points, np.pad(reverses, 1))], rng, 0.5)), int(label)

    def generated(self, index: int, rng: Generator) -> tuple[Ink, int]:
        return in_some_pen(write_digit(index % 10, rng), rng), index % 10

    def other(self, index: int, rng: Generator) -> tuple[Ink, int]:
        if rng.random() < 0.02:
            dot = rng.normal(24, rng.uniform(0, 4), (int(rng.integers(1, 6)), 2))
            blot = rasterise(resample_all([dot], 1), (48, 48), rng.uniform(4, 30))
            return (dot[:1],) if index % 4 == 0 else (blot * 255).astype(np.uint8), NOT_A_DIGIT
        return in_some_pen(write_other(rng), rng), NOT_A_DIGIT


def make_grids(maker: Maker, indices: range, seed: list[int]) -> tuple[Bitmap, Bitmap]:
    rng = np.random.default_rng(seed)
    grids = np.empty((len(indices), FULL_SIZE, FULL_SIZE), np.uint8)
    labels = np.empty(len(indices), np.uint8)
    for row, index in enumerate(indices):
        ink, labels[row] = maker(index, rng)
        grids[row] = ink_to_grid(ink)
    return grids, labels


def in_some_pen(strokes: list[Stroke], rng: Generator) -> Ink:
    """Mostly the strokes themselves; else their picture, in anything up to a fat marker."""
    if rng.random() < 0.72:
        return tuple(strokes)
    box = bounding_box(np.concatenate(strokes))
    scale = 36 / max(box.width, box.height, 1)
    points = resample_all([(stroke - box[:2]) * scale + 6 for stroke in strokes], 0.8)
    picture = (rasterise(points, (48, 48), rng.uniform(1.5, 7.5)) * 255).astype(np.uint8)
    return _coarsen(picture, rng) if rng.random() < 0.25 else picture


def _rescan(image: Bitmap, rng: Generator) -> Bitmap:
    """The same digit at another width and lean, in a thinner or fatter pen."""
    stretch, lean, tilt = np.exp(rng.normal(0, 0.16)), rng.normal(0, 0.16), rng.normal(0, 0.09)
    matrix = np.array([[stretch, lean], [tilt, 1]]) * 0.5
    left, top = 14 - matrix @ (28, 28)
    warped = Image.fromarray(image).transform(
        (56, 56),
        Image.Transform.AFFINE,
        (*matrix[0], left, *matrix[1], top),
        Image.Resampling.BILINEAR,
    )
    values = np.asarray(warped, np.float32)
    level = rng.uniform(0.1, 0.72) * values.max()
    inked: Bitmap = np.clip((values - level) * rng.uniform(2, 8) + 60, 0, 255).astype(np.uint8)
    inked[values < 8] = 0
    return _coarsen(inked, rng) if rng.random() < 0.35 else inked


def _coarsen(picture: Bitmap, rng: Generator) -> Bitmap:
    """As a cheap scanner would see it: few pixels, perhaps with no greys."""
    image = Image.fromarray(picture)
    image = image.crop(image.getbbox())
    scale = rng.uniform(11, 26) / max(image.size)
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    small = np.asarray(image.resize(size, Image.Resampling.BILINEAR))
    if scale * max(image.size) > 18 and rng.random() < 0.5:
        return np.where(small > 0.4 * small.max(), 255, 0).astype(np.uint8)
    return small
