"""How far to trust a vote."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from digitree.core.data.references import stored
from digitree.core.ink.descriptor import class_margins
from digitree.core.ink.types import Floats
from digitree.core.vote import Labels, Shares

SURE_SHARE = 0.75  # of the vote
SURE_CONFIDENCE = 0.94  # needed as well, where confidence is calibrated
DIGIT_DISTANCE = 5.5  # ink whose nearest `shape` reference is further is taken for no digit


def evidence(
    points: Floats, winners: Labels, shares: Shares, distances: NDArray[np.float64]
) -> NDArray[np.float64]:
    """For each query: the winner's share, the nearest distance, and how clear of the border it is.

    Five neighbours agree in nearly every vote, so the share alone would tell little.
    """
    share = shares[np.arange(len(shares)), winners]
    return np.array([share, distances[:, 0], class_margins(points, winners), np.ones(len(share))]).T


def calibrated_confidence(grid: int, found: NDArray[np.float64]) -> Shares:
    """From `evidence`, the chance that each vote is right under this grid's default settings."""
    confidence: Shares = 1 / (1 + np.exp(-found @ _coefficients(grid)))
    return confidence


@cache
def _coefficients(grid: int) -> NDArray[np.float64]:
    return stored(f"calibration{grid}")
