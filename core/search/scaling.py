"""Robust centring and scaling, so that int16 or float32 can hold any data.

Offsets from the origin are clipped. That never moves two points apart, so a distance between
clipped points is still a lower bound, and an outlier costs the others no precision.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from digitree.core.concurrency.threads import for_each_part
from digitree.core.search.results import Doubles

_EXTREME = 1e290


def sample_rows(table: NDArray[Any], count: int) -> NDArray[Any]:
    if len(table) <= count:
        return table
    return table[np.random.default_rng(0).integers(len(table), size=count)]


def fit_scaling(table: NDArray[Any]) -> tuple[Doubles, float]:
    """The median of each column, and a scale that brings most offsets from it within ±1."""
    sample = sample_rows(table, 511).astype(np.float64)
    origin = np.sort(sample, axis=0)[len(sample) // 2].copy()
    with np.errstate(over="ignore"):
        reach = robust_maximum(np.abs(sample - origin).max(axis=1))
    return origin, 1 / min(max(reach, 1 / _EXTREME), _EXTREME)


def robust_maximum(sizes: NDArray[Any]) -> float:
    """The largest size, outliers and zeros aside."""
    sizes = np.sort(sizes[sizes > 0])
    return float(sizes[int(0.98 * (len(sizes) - 1))]) if len(sizes) else 1.0


def offsets(
    table: NDArray[Any], origin: Doubles, scale: float, limit: float
) -> NDArray[np.float32]:
    with np.errstate(over="ignore", under="ignore"):
        moved = table - origin
        moved *= scale
        narrow: NDArray[np.float32] = moved.clip(-limit, limit, out=moved).astype(np.float32)
    return narrow


def all_offsets(
    table: NDArray[Any], origin: Doubles, scale: float, limit: float
) -> NDArray[np.float32]:
    """`offsets` of a large table, without a float64 copy of it."""
    moved = np.empty(table.shape, np.float32)

    def move(part: slice) -> None:
        moved[part] = offsets(table[part], origin, scale, limit)

    for_each_part(len(table), 1 + 2**17 // table.shape[1], move)
    return moved
