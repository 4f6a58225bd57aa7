"""What each coordinate of a point stands for, and how much it adds to a distance."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from digitree.core.features.gradients import DIRECTIONS, ZONES

# The side of a stroke that an edge is on, for each direction in which the ink can lie.
_EDGES = (
    "left",
    "upper left",
    "top",
    "upper right",
    "right",
    "lower right",
    "bottom",
    "lower left",
)
_SHAPE_NAMES = (
    *(f"the network’s score for {digit}" for digit in range(10)),
    *(f"style axis {axis}" for axis in range(1, 22)),
    "the network’s score for “no digit”",
)


@dataclass(frozen=True)
class Axes:
    kind: Literal["cells", "directions", "shape", "columns"]
    shape: tuple[int, ...]  # that a point folds into
    names: tuple[str, ...] = ()

    def name(self, axis: int) -> str:
        place = [int(at) for at in np.unravel_index(axis, self.shape)]
        if self.kind == "cells":
            return f"the cell in row {place[0] + 1}, column {place[1] + 1}"
        if self.kind == "directions":
            return f"{_EDGES[place[0]]} edges in row {place[1] + 1}, column {place[2] + 1}"
        return (self.names[axis] if self.names else "") or f"value {axis + 1}"


GRADIENT_AXES = Axes("directions", (DIRECTIONS, ZONES, ZONES))
SHAPE_AXES = Axes("shape", (len(_SHAPE_NAMES),), _SHAPE_NAMES)


def distance_shares(query: NDArray[Any], point: NDArray[Any], p: float) -> NDArray[np.float64]:
    """Each coordinate's share of the sum under the distance's root; below 0 where `point` has more.

    For p = ∞, the largest difference takes it all.
    """
    gaps: NDArray[np.float64] = np.subtract(query, point, dtype=np.float64)
    if not gaps.any():
        return gaps
    sizes = np.abs(gaps) / np.abs(gaps).max()
    terms = 1.0 * (sizes == 1) if p == math.inf else sizes**p
    shares: NDArray[np.float64] = np.copysign(terms / terms.sum(), gaps)
    return shares
