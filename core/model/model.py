"""The one path from ink to a label: grid, coordinates, neighbours, vote, confidence."""

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from digitree.core.errors import InputError
from digitree.core.features.coordinates import Coordinates, Features
from digitree.core.features.gradients import stroke_directions
from digitree.core.features.ink import Bitmap, Ink
from digitree.core.labels import Label, in_order
from digitree.core.model.adaptation import Adaptation
from digitree.core.model.confidence import (
    DIGIT_DISTANCE,
    SURE_CONFIDENCE,
    SURE_SHARE,
    Calibration,
)
from digitree.core.model.index import Index
from digitree.core.model.references import References
from digitree.core.model.results import Neighbor, Prediction, Query
from digitree.core.model.vote import ClassIndices, Shares, tally_votes, vote_weights
from digitree.core.search import SearchResult

# A search lets go of the GIL, so elapsed time would include the wait to get it back.
# Windows counts a thread's own time only in steps of 16 ms.
_search_clock = time.perf_counter if sys.platform == "win32" else time.thread_time


@dataclass(frozen=True, eq=False)
class Model:
    """k nearest neighbours. It never changes, so any number of threads may share it.

    The indexes are searched as one set of references, numbered in their order. Taught samples have
    an index of their own, so that teaching never rebuilds the large one.
    """

    features: Features
    indexes: tuple[Index, ...]
    k: int
    p: float
    vote: str = "distance"  # or "majority"
    calibration: Calibration | None = None
    adaptation: Adaptation | None = None

    def __post_init__(self) -> None:
        if self.k > self.reference_count:
            raise InputError(f"k is {self.k:,}, but there are {self.reference_count:,} references")

    @cached_property
    def classes(self) -> tuple[Label, ...]:
        """The references' labels, in order: numbers, and then text."""
        return in_order(label for index in self.indexes for label in index.classes)

    @property
    def has_text_labels(self) -> bool:
        return isinstance(self.classes[-1], str)

    @property
    def reference_count(self) -> int:
        return sum(len(index.references) for index in self.indexes)

    @property
    def node_count(self) -> int:
        return sum(index.searcher.node_count for index in self.indexes)

    @property
    def has_taught(self) -> bool:
        return bool(self.indexes[0].references.taught[0])

    def references(self) -> References:
        return References.concatenate([index.references for index in self.indexes])

    def with_index(self, index: Index) -> Self:
        return replace(self, indexes=(index,))

    def search(self, points: Coordinates) -> SearchResult:
        """The k nearest references to each point. Among equals, the lower number wins."""
        parts = [
            index.searcher.query(points, min(self.k, len(index.references)), self.p)
            for index in self.indexes
        ]
        if len(parts) == 1:
            return parts[0]
        indices, distances, visited, compared = zip(*parts, strict=True)
        numbers = np.hstack([i + first for i, first in zip(indices, self._firsts, strict=True)])
        lengths = np.hstack(distances)
        nearest = np.arange(len(points))[:, None], lengths.argsort(kind="stable")[:, : self.k]
        return SearchResult(numbers[nearest], lengths[nearest], *np.sum([visited, compared], 1))

    def weights(self, distances: NDArray[np.float64]) -> Shares:
        """Each neighbour's share of the vote."""
        return vote_weights(self.vote, distances)

    def count_votes(
        self, indices: NDArray[np.int64], weights: Shares
    ) -> tuple[ClassIndices, Shares]:
        """For each row of neighbours, the winner's place in `classes` and every class's share."""
        return tally_votes(self._class_indices[indices], weights, len(self.classes))

    def neighbor(self, number: int, distance: float, weight: float) -> Neighbor:
        for index in self.indexes:
            if number < len(index.references):
                break
            number -= len(index.references)
        return index.references.neighbor(number, distance, weight)

    def predict(self, ink: Ink) -> Prediction:
        """Take all of the ink for one digit."""
        grids, points = self.describe([ink])
        return self.classify(ink, grids[0], points[0])

    def describe(self, inks: Sequence[Ink]) -> tuple[Bitmap, Coordinates]:
        """Each digit's grid and coordinates."""
        grids = np.array([self.features.image(ink) for ink in inks])
        return grids, self.features.describe(grids)

    def classify(self, ink: Ink, grid: Bitmap, point: Coordinates) -> Prediction:
        points = point[None]
        if adaptation := self.adaptation:
            likeness = adaptation.distances(stroke_directions(grid[None]))
            points = adaptation.adapted(points, likeness)
        started = _search_clock()
        found = self.search(points)
        seconds = _search_clock() - started
        weights = self.weights(found.distances)
        winners, shares = self.count_votes(found.indices, weights)
        neighbors = tuple(
            map(
                self.neighbor,
                *(row[0].tolist() for row in (found.indices, found.distances, weights)),
            )
        )

        votes = dict(zip(self.classes, shares[0].tolist(), strict=True))
        label, nearest = self.classes[winners[0]], neighbors[0].distance
        confidence, sure = min(votes[label], 1.0), votes[label] >= SURE_SHARE
        outvoted = (other for other, share in votes.items() if share and other != label)
        runner_up = max(outvoted, key=votes.__getitem__, default=None)
        # The calibration was fitted without taught samples, and would doubt them.
        taught = any(neighbor.taught and neighbor.label == label for neighbor in neighbors)
        disputed = bool(adaptation and adaptation.disputes(ink, point, likeness[0], label))
        if disputed:
            sure, runner_up = False, int(point[:10].argmax())
        calibration = None if taught or disputed else self.calibration
        if calibration:
            confidence = calibration.confidence(points[0], int(label), votes[label], nearest)
            sure &= confidence >= SURE_CONFIDENCE
            if runner_up is None and not sure and nearest <= DIGIT_DISTANCE:
                runner_up = calibration.rival(points[0], int(label))
        return Prediction(
            label=label,
            confidence=confidence,
            calibrated=calibration is not None,
            sure=sure,
            disputed=disputed,
            runner_up=runner_up,
            nodes_visited=int(found.nodes_visited[0]),
            points_compared=int(found.points_compared[0]),
            search_seconds=seconds,
            votes=tuple(votes.values()),
            neighbors=neighbors,
            query=Query(grid, points[0], self.features.axes, self.p),
        )

    @cached_property
    def _firsts(self) -> list[int]:
        """The number of each index's first reference."""
        return [0, *np.cumsum([len(index.references) for index in self.indexes[:-1]]).tolist()]

    @cached_property
    def _class_indices(self) -> ClassIndices:
        places = {label: place for place, label in enumerate(self.classes)}
        return np.concatenate(
            [np.array([places[c] for c in i.classes])[i.class_indices] for i in self.indexes]
        )
