"""How far to trust a vote."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from digitree.core.data.builtin import asset_array
from digitree.core.features import gradients
from digitree.core.features.coordinates import Coordinates, class_margins
from digitree.core.model.vote import ClassIndices, Shares

SURE_SHARE = 0.75  # of the vote
SURE_CONFIDENCE = 0.94  # needed as well, where confidence is calibrated
DIGIT_DISTANCE = 5.5  # ink whose nearest `shape` reference is further is taken for no digit
SYMBOL_DISTANCE = 0.6 * gradients.LENGTH  # the same under `gradients`, for another alphabet


@dataclass(frozen=True, eq=False)
class Calibration:
    """A logistic regression from a vote to its chance of being right.

    It holds only for the built-in references under `shape`, with the default k and p.
    """

    coefficients: NDArray[np.float64]

    def confidence(self, point: Coordinates, digit: int, share: float, distance: float) -> float:
        inputs = predictors(point[None], np.array([digit]), np.array([share]), np.array([distance]))
        return float(1 / (1 + np.exp(-inputs[0] @ self.coefficients)))

    @staticmethod
    def rival(point: Coordinates, digit: int) -> int:
        """The other digit that the network scores highest."""
        return next(int(other) for other in np.argsort(-point[:10]) if other != digit)


def predictors(
    points: Coordinates, digits: ClassIndices, shares: Shares, distances: NDArray[np.float64]
) -> NDArray[np.float64]:
    """For each query: the winner's share, the nearest distance, the network's margin, and 1.

    Five neighbours agree in nearly every vote, so the share alone would tell little.
    """
    return np.array([shares, distances, class_margins(points, digits), np.ones(len(shares))]).T


@cache
def builtin_calibration(grid: int) -> Calibration:
    return Calibration(asset_array(f"calibration{grid}"))
