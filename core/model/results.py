"""What a model answers for one digit, with its evidence."""

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from digitree.core.features.axes import Axes
from digitree.core.features.ink import Bitmap
from digitree.core.labels import Label


@dataclass(frozen=True, eq=False)
class Neighbor:
    label: Label
    distance: float
    weight: float  # its share of the vote
    source: str
    generated: bool
    taught: bool
    image: Bitmap = field(repr=False)  # or the values of a row that is no picture
    coordinates: NDArray[Any] = field(repr=False)


@dataclass(frozen=True, eq=False)
class Query:
    """What was searched for, to set beside a neighbour."""

    image: Bitmap
    coordinates: NDArray[Any]
    axes: Axes
    p: float


@dataclass(frozen=True, eq=False)
class Prediction:
    label: Label
    confidence: float
    calibrated: bool  # when false, `confidence` is the winner's share of the vote
    sure: bool
    disputed: bool  # one taught sample alone overrules the network
    runner_up: Label | None  # None when no other label comes into question
    nodes_visited: int
    points_compared: int
    search_seconds: float
    votes: tuple[float, ...] = field(repr=False)  # the share of each of the model's classes
    neighbors: tuple[Neighbor, ...] = field(repr=False)
    query: Query = field(repr=False)

    @property
    def grid(self) -> Bitmap:
        return self.query.image

    @property
    def coordinates(self) -> NDArray[Any]:
        """The point that was searched for."""
        return self.query.coordinates
