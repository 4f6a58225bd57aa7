"""One digit's ink to its answer: grid, coordinates, neighbours, vote."""

import time
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from digitree.core.confidence import (
    DIGIT_DISTANCE,
    SURE_CONFIDENCE,
    SURE_SHARE,
    calibrated_confidence,
    evidence,
)
from digitree.core.data.references import References, Source, builtin_references
from digitree.core.data.store import SampleStore
from digitree.core.ink.descriptor import Coordinates, describe, fingerprint
from digitree.core.ink.grid import ink_to_grid
from digitree.core.ink.types import Bitmap, Ink
from digitree.core.reading import Neighbor
from digitree.core.search import SEARCHER_CLASSES, KDTree, Searcher
from digitree.core.settings import Settings
from digitree.core.vote import distance_weights, vote


@dataclass(frozen=True, eq=False)
class Match:
    """The fields of a `Digit` that do not depend on where its ink lies."""

    label: int
    confidence: float
    calibrated: bool
    sure: bool
    runner_up: int | None
    nodes_visited: int
    points_compared: int
    search_seconds: float
    votes: tuple[float, ...]
    neighbors: tuple[Neighbor, ...]
    grid: Bitmap
    coordinates: Coordinates


class Matcher:
    """Searches the built-in and the taught references as one set.

    The taught ones have a small searcher of their own, so teaching never rebuilds the large one.
    """

    def __init__(self, settings: Settings, taught: References | None) -> None:
        self._settings = settings
        builtin = builtin_references(settings.grid)
        if settings.k > len(builtin):
            raise ValueError(f"k is {settings.k:,}, but there are {len(builtin):,} references")
        self._sets = [
            (builtin, _builtin_searcher(settings.grid, settings.features, settings.search))
        ]
        if taught:
            searcher = build_searcher(
                settings.search, settings.features, taught.points(settings.features)
            )
            self._sets.insert(0, (taught, searcher))  # first, so that they win ties
        self.node_count = sum(searcher.node_count for _, searcher in self._sets)
        self.reference_count = sum(len(references) for references, _ in self._sets)
        self._calibrated = settings == Settings(settings.grid, search=settings.search)

    def match(self, ink: Ink) -> Match:
        settings = self._settings
        grid = ink_to_grid(ink, settings.grid)
        query = describe(grid[None], settings.features)
        started = time.perf_counter()
        results = [
            (references, searcher.query(query, min(settings.k, len(references)), settings.p))
            for references, searcher in self._sets
        ]
        seconds = time.perf_counter() - started
        candidates = [
            (distance, references, index)
            for references, found in results
            for distance, index in zip(
                found.distances[0].tolist(), found.indices[0].tolist(), strict=True
            )
        ]
        nearest = sorted(candidates, key=lambda candidate: candidate[0])[: settings.k]

        distances = np.array([[distance for distance, _, _ in nearest]])
        labels = np.array([[references.labels[index] for _, references, index in nearest]])
        weights = distance_weights(distances)
        winners, shares = vote(labels, weights)
        label, votes = int(winners[0]), tuple(shares[0].tolist())
        neighbors = tuple(
            references.neighbor(index, distance, weight)
            for (distance, references, index), weight in zip(
                nearest, weights[0].tolist(), strict=True
            )
        )
        # The calibration knows nothing of what the user taught, and must not doubt it.
        calibrated = self._calibrated and not any(n.taught and n.label == label for n in neighbors)
        confidence, sure = min(votes[label], 1.0), votes[label] >= SURE_SHARE
        if calibrated:
            signs = evidence(query.astype(np.float32), winners, shares, distances)
            confidence = float(calibrated_confidence(settings.grid, signs)[0])
            sure &= confidence >= SURE_CONFIDENCE
        others = [other for other in range(10) if other != label]
        runner_up = max((o for o in others if votes[o]), key=votes.__getitem__, default=None)
        if runner_up is None and calibrated and not sure and nearest[0][0] <= DIGIT_DISTANCE:
            runner_up = max(others, key=query[0].tolist().__getitem__)  # across the nearest border
        return Match(
            label=label,
            confidence=confidence,
            calibrated=calibrated,
            sure=sure,
            runner_up=runner_up,
            nodes_visited=sum(int(found.nodes_visited[0]) for _, found in results),
            points_compared=sum(int(found.points_compared[0]) for _, found in results),
            search_seconds=seconds,
            votes=votes,
            neighbors=neighbors,
            grid=grid,
            coordinates=query[0],
        )


def build_searcher(search: str, features: str, points: Coordinates) -> Searcher:
    if (search, features) == ("kdtree", "shape"):
        # Small leaves cost microseconds of a reading, and compare a third as many references.
        return KDTree(points, leaf_size=8)
    return SEARCHER_CLASSES[search](points)


def taught_references(store: SampleStore, size: int) -> References | None:
    """The store's samples, the latest first."""

    def compute(inks: list[Ink]) -> Bitmap:
        grids = np.array([ink_to_grid(ink, size) for ink in inks])
        return np.hstack([describe(grids, "pixels"), describe(grids, "shape").view(np.uint8)])

    _, labels, rows = store.derived(f"{size}-{fingerprint(size)}", compute)
    if not len(labels):
        return None
    grids, descriptors = np.hsplit(rows, [size * size])
    # Different ink can give the same grid, as any two upright lines do. Then the later label holds.
    lessons = list(zip(map(np.ndarray.tobytes, grids), labels.tolist(), strict=True))
    latest = dict(lessons)
    kept = np.flatnonzero([latest[grid] == label for grid, label in lessons])[::-1]
    sources = np.full(len(kept), Source.TAUGHT, np.uint8)
    return References(
        labels[kept],
        sources,
        grids[kept].reshape(-1, size, size),
        descriptors[kept].view(np.float32),
    )


@lru_cache(maxsize=4)
def _builtin_searcher(grid: int, features: str, search: str) -> Searcher:
    return build_searcher(search, features, builtin_references(grid).points(features))
