"""How far to trust a vote, judged from the neighbours alone."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from digitree.core.data.references import stored
from digitree.core.vote import Shares

SURE_CONFIDENCE = 0.95
SURE_SHARE = 0.75  # takes the place of SURE_CONFIDENCE under settings that are not calibrated
DIGIT_DISTANCE = 7.0  # ink whose nearest `shape` reference is further is taken for no digit


def evidence(shares: Shares, distances: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each query: the vote's margin, whether it was unanimous, and the nearest distance."""
    second, first = np.sort(shares, axis=1)[:, -2:].T
    return np.array([first - second, second == 0, distances[:, 0], np.ones(len(shares))]).T


def calibrated_confidence(grid: int, shares: Shares, distances: NDArray[np.float64]) -> Shares:
    """The chance that each vote is right, for the default settings at this grid."""
    confidence: Shares = 1 / (1 + np.exp(-evidence(shares, distances) @ _coefficients(grid)))
    return confidence


@cache
def _coefficients(grid: int) -> NDArray[np.float64]:
    return stored(f"calibration{grid}")
