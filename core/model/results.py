"""What a model answers for one digit, with its evidence."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

from numpy.typing import NDArray

from digitree.core.features.ink import Bitmap

Label: TypeAlias = int | str


@dataclass(frozen=True, eq=False)
class Neighbor:
    label: Label
    distance: float
    weight: float  # its share of the vote
    source: str
    generated: bool
    taught: bool
    image: Bitmap = field(repr=False)


@dataclass(frozen=True, eq=False)
class Prediction:
    label: Label
    confidence: float
    calibrated: bool  # when false, `confidence` is the winner's share of the vote
    sure: bool
    runner_up: Label | None  # None when no other label comes into question
    nodes_visited: int
    points_compared: int
    search_seconds: float
    votes: tuple[float, ...] = field(repr=False)  # the share of each of the model's classes
    neighbors: tuple[Neighbor, ...] = field(repr=False)
    grid: Bitmap = field(repr=False)
    coordinates: NDArray[Any] = field(repr=False)  # the point that was searched for
