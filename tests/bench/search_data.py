"""The data sets of the search benchmark. Each is a function that returns (points, queries)."""

import gzip
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

SHARED = Path(__file__).resolve().parents[3] / "shared" / "data"


def _held_out(values, queries=2000):
    return np.split(np.random.default_rng(1).permutation(values), [len(values) - queries])


class DataSets:
    def __init__(self, folder):
        self.folder = folder
        self.get = cache(lambda name: getattr(self, name)())

    def _images(self, pattern):
        path = next(self.folder.rglob(pattern))
        return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=16).reshape(
            -1, 784
        )

    def mnist(self):
        return self._images("train-images*.gz"), self._images("t10k-images*.gz")[:2000]

    def mnist_float64(self):
        return tuple(side / 255 for side in self.get("mnist"))

    def binary(self):
        crops = self._images("t10k-images*.gz").reshape(-1, 28, 28)[:, 2:-2, 2:-2]
        grids = [Image.fromarray(c).resize((32, 32), Image.Resampling.BILINEAR) for c in crops]
        return np.split((np.array(grids) > 127).astype(np.uint8).reshape(-1, 1024), [8000])

    def digits(self):
        from sklearn.datasets import load_digits

        values = load_digits().data
        return np.split(values[np.random.RandomState(0).permutation(len(values))], [1437])

    def uniform(self):
        return np.split(np.random.default_rng(0).random((1_100_000, 3)), [1_000_000])

    def noise(self):
        return np.split(np.random.default_rng(0).standard_normal((21_000, 64), "f4"), [20_000])

    def wide_noise(self):
        return np.split(np.random.default_rng(0).standard_normal((10_500, 512), "f4"), [10_000])

    def cube(self):
        return np.split(np.random.default_rng(0).random((202_000, 10), "f4"), [200_000])

    def colours(self):
        """A photo's pixels, in which most colours stand many times."""
        from sklearn.datasets import load_sample_image

        return _held_out(load_sample_image("china.jpg").reshape(-1, 3))

    def clusters(self):
        random = np.random.default_rng(0)
        centres = random.uniform(-100, 100, (50, 3))[random.integers(50, size=202_000)]
        return _held_out(centres + random.normal(0, 0.01, centres.shape))

    def plane(self):
        return _held_out(np.random.default_rng(0).random((27_000, 2)))

    def breast_cancer(self):
        from sklearn.datasets import load_breast_cancer

        return _held_out(load_breast_cancer().data, 142)

    def unit_vectors(self):
        values = np.random.default_rng(0).standard_normal((21_000, 384), "f4")
        return _held_out(values / np.linalg.norm(values, axis=1, keepdims=True), 1000)

    def sphere(self):
        """Points on a surface, as in a scan or on a globe."""
        values = np.random.default_rng(0).standard_normal((102_000, 3), "f4")
        return _held_out(values / np.linalg.norm(values, axis=1, keepdims=True))

    def far_queries(self):
        points, queries = self.get("plane")
        return points, 20 * queries - 10

    def heavy_tails(self):
        return _held_out(np.random.default_rng(0).lognormal(0, 2, (52_000, 6)))

    def patches(self):
        """A photo's grey squares of 4×4 pixels."""
        from sklearn.datasets import load_sample_image

        grey = load_sample_image("flower.jpg")[:, :, 1]
        return _held_out(
            np.lib.stride_tricks.sliding_window_view(grey, (4, 4))[::2, ::2].reshape(-1, 16)
        )

    def shape(self):
        return self._built_in(32, "shape")

    def pixels(self):
        return self._built_in(32, "pixels")

    def small_pixels(self):
        return self._built_in(8, "pixels")

    def _built_in(self, grid, features):
        """The product's references, and MNIST test digits as the recogniser would see them."""
        from digitree.core.data.datasets import from_arrays
        from digitree.core.features.coordinates import Features
        from digitree.core.model.references import builtin_references

        space, images = Features(features, grid), self._images("t10k-images*.gz")[:1000]
        grids = from_arrays("queries", images, np.zeros(1000)).grids(grid)
        return builtin_references(space).points, space.describe(grids)
