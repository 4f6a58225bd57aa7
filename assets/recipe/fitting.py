"""From a trained network to the `shape` axes, the choice of references and the calibration."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from torch import nn

from digitree.assets.recipe.exporting import export
from digitree.assets.recipe.samples import NOT_A_DIGIT
from digitree.core.features.coordinates import (
    MOST_NON_DIGIT,
    NON_DIGIT_FROM,
    NON_DIGIT_SLOPE,
    class_margins,
)
from digitree.core.features.ink import Bitmap, Floats
from digitree.core.model.confidence import predictors
from digitree.core.model.settings import Settings
from digitree.core.model.vote import distance_weights, tally_votes
from digitree.core.search import BruteForce

STYLE_AXES = 21
# The root mean square length of each part of the coordinates, and the cells' part in the style.
CLASS_LENGTH, STYLE_LENGTH, CELL_SHARE = 10.0, 8.0, 0.6


class _Shape(nn.Module):  # type: ignore[misc]
    """Grids to `shape` coordinates: a linear map of the cells and the network's last two layers."""

    def __init__(self, network: Any) -> None:
        super().__init__()
        self.convolutions, self.hidden = network[:-5], network[-5:-1]
        self.axes = self.origin = torch.zeros(0)

    def layers(self, images: Any) -> Any:
        shapes = self.convolutions(images)
        return torch.cat([images.flatten(1), shapes.flatten(1), self.hidden(shapes)], 1)

    def forward(self, images: Any) -> Any:
        points = self.layers(images) @ self.axes - self.origin
        return torch.cat([points[:, :-1], points[:, -1:].clamp(0, MOST_NON_DIGIT)], 1)


def export_shape(network: Any, grids: Bitmap, path: Path) -> None:
    """Fit the axes to these grids, and save the network with them."""
    size, shape = grids.shape[-1], _Shape(network)
    head, head_bias = network[-1].weight.T.numpy(), network[-1].bias.numpy()
    images = torch.from_numpy(grids[:, None] / np.float32(255))
    features = np.concatenate([shape.layers(part).numpy() for part in images.split(64)])
    mean, variance = features.mean(axis=0), features.var(axis=0)
    cells, shapes = slice(size * size), slice(size * size, -len(head))

    balance = np.zeros(len(mean), np.float32)
    balance[cells] = CELL_SHARE / np.sqrt(variance[cells].sum())
    balance[shapes] = 1 / np.sqrt(variance[shapes].sum())
    principal = PCA(STYLE_AXES, svd_solver="randomized", random_state=0).fit(features * balance)
    style = principal.components_.T * balance[:, None]

    heads = np.zeros((len(mean), head.shape[1]), np.float32)
    heads[-len(head) :] = head
    classes = heads[:, :NOT_A_DIGIT] - heads[:, :NOT_A_DIGIT].mean(axis=1, keepdims=True)

    for part, length in ((classes, CLASS_LENGTH), (style, STYLE_LENGTH)):
        part *= length / np.sqrt((features @ part).var(axis=0).sum())
    axes = np.hstack([classes, style, heads[:, NOT_A_DIGIT:] * NON_DIGIT_SLOPE])
    origin = mean @ axes
    origin[-1] = (NON_DIGIT_FROM - head_bias[NOT_A_DIGIT]) * NON_DIGIT_SLOPE
    shape.axes, shape.origin = (torch.tensor(array).float() for array in (axes, origin))
    export(shape, path, (1, 1, size, size), {0: "count"})


def choose_references(points: Floats, labels: Bitmap, usual: int, unusual: int) -> NDArray[np.intp]:
    """The first `usual` clear samples, and the `unusual` others that lie nearest to another class.

    Votes are decided at the borders between classes, where a fair sample is thin. Samples that
    look like another digit, or like none, would only mislead.
    """
    margin = class_margins(points, labels)
    clear = np.flatnonzero((margin > 1.0) & (points[:, -1] < 4))
    rest = clear[usual:]
    return np.sort(np.concatenate([clear[:usual], rest[np.argsort(margin[rest])[:unusual]]]))


def calibrate(
    references: Floats, reference_labels: Bitmap, points: Floats, labels: Bitmap
) -> NDArray[np.float64]:
    """The logistic regression from a vote to its chance of being right, on fresh samples."""
    found = BruteForce(references).query(points, Settings().k)
    winners, shares = tally_votes(
        reference_labels[found.indices], distance_weights(found.distances), 10
    )
    inputs = predictors(points, winners, shares.max(axis=1), found.distances[:, 0])
    regression = LogisticRegression(C=100, fit_intercept=False, max_iter=1000)
    return np.array(regression.fit(inputs, winners == labels).coef_[0])
