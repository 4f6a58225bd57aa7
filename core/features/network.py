"""A stack of learned convolutions, run with NumPy alone."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from digitree.core.features.ink import Bitmap, Floats


class Network:
    def __init__(self, arrays: Mapping[str, NDArray[Any]], size: int) -> None:
        self._layers = []
        for index, (side, stride, padding) in enumerate(arrays["shapes"].tolist()):
            # Cell 0 is always blank, and stands for all of the padding.
            cells = np.pad(np.arange(1, size * size + 1).reshape(size, size), padding)
            patches = sliding_window_view(cells, (side, side))[::stride, ::stride]
            size = len(patches)
            weights, bias = (arrays[f"{name}{index}"] for name in ("weights", "bias"))
            self._layers.append(
                (patches.ravel(), weights.astype(np.float32, order="C"), bias.astype(np.float32))
            )

    def features(self, grids: Bitmap) -> Floats:
        """One row per grid: its cells, then what the last two layers found in it."""
        count = len(grids)
        found = [grids.reshape(count, -1, 1) * np.float32(1 / 255)]
        for patches, weights, bias in self._layers:
            blank = np.zeros((count, 1, found[-1].shape[2]), np.float32)
            cells = np.concatenate([blank, found[-1]], axis=1)
            sums = cells.take(patches, axis=1).reshape(-1, len(weights)) @ weights
            sums += bias
            found.append(np.maximum(sums, 0, out=sums).reshape(count, -1, len(bias)))
        return np.hstack([layer.reshape(count, -1) for layer in (found[0], *found[-2:])])
