"""Turning neighbours into a label. Each row lists one query's neighbours, nearest first."""

import numpy as np
from numpy.typing import NDArray

ClassIndices = NDArray[np.integer]  # places in a sorted list of labels
Shares = NDArray[np.float64]

# Steep enough that a taught sample outvotes built-in references at twice its distance.
_WEIGHT_POWER = 4


def distance_weights(distances: NDArray[np.float64], power: int = _WEIGHT_POWER) -> Shares:
    """Each neighbour's share of the vote. Exact matches, where there are any, take all of it."""
    ratios = np.divide(distances[:, :1], distances, np.ones_like(distances), where=distances > 0)
    weights: Shares = ratios**power
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def vote_weights(vote: str, distances: NDArray[np.float64]) -> Shares:
    if vote == "majority":
        return np.full(distances.shape, 1 / distances.shape[1])
    return distance_weights(distances)


def tally_votes(
    labels: ClassIndices, weights: Shares | None, classes: int
) -> tuple[ClassIndices, Shares]:
    """The winner and every class's share: a plain majority, unless `weights` is given.

    A tie goes to the class with the nearest member.
    """
    rows = np.arange(len(labels))
    slots = labels + classes * rows[:, None]
    totals = np.bincount(
        slots.ravel(), None if weights is None else weights.ravel(), classes * len(labels)
    )
    winners = labels[rows, totals[slots].argmax(axis=1)]
    shares = totals.reshape(len(labels), classes) / (labels.shape[1] if weights is None else 1.0)
    return winners, shares
