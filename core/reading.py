"""What the recogniser answers, with its evidence."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from digitree.core.ink.types import Bitmap, Box, Ink


@dataclass(frozen=True, eq=False)
class Neighbor:
    label: int
    distance: float
    weight: float  # its share of the vote
    source: str
    generated: bool
    taught: bool
    image: Bitmap = field(repr=False)


@dataclass(frozen=True, eq=False)
class Digit:
    label: int
    confidence: float
    calibrated: bool  # when false, `confidence` is the winner's share of the vote
    sure: bool
    runner_up: int | None  # None when no other digit comes into question
    nodes_visited: int
    points_compared: int
    search_seconds: float
    box: Box  # in the coordinates of the strokes or the picture
    stroke_indices: tuple[int, ...]  # empty for a picture
    votes: tuple[float, ...] = field(repr=False)  # the share of each label, 0 to 9
    neighbors: tuple[Neighbor, ...] = field(repr=False)
    grid: Bitmap = field(repr=False)
    coordinates: NDArray[np.float32] | Bitmap = field(repr=False)  # the point that was searched for
    ink: Ink = field(repr=False)


@dataclass(frozen=True, eq=False)
class Reading:
    text: str
    digits: tuple[Digit, ...]  # in the order of `text`
    node_count: int
    reference_count: int
