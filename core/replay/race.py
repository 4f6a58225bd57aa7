"""One digit, searched by all three searchers."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from digitree.core.model.results import Neighbor, Prediction, Query
from digitree.core.model.settings import SEARCHERS
from digitree.core.phrases import with_article
from digitree.core.replay.narration import Narrator
from digitree.core.replay.steps import Moment, Replay

if TYPE_CHECKING:
    from digitree.core.model.index import Index
    from digitree.core.model.model import Model
    from digitree.core.model.references import References

_TIMED_RUNS = 5
_TIMING_SECONDS = 0.05


@dataclass(frozen=True)
class Lap:
    nodes_visited: int
    points_compared: int
    seconds: float
    indices: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Race:
    model: "Model"
    query: Query
    laps: dict[str, Lap]  # by searcher
    narrators: dict[str, Narrator]  # for the two trees

    @property
    def dimensions(self) -> int:
        return len(self.query.coordinates)

    @property
    def agreed(self) -> bool:
        return len({lap.indices for lap in self.laps.values()}) == 1

    def direction(self, replay: Replay, node: int) -> NDArray[np.float64] | None:
        """The axis that a node splits, as a weight for each coordinate. A leaf has none."""
        outline, axis = replay.outline, int(replay.outline.axes[node])
        if outline.children[node, 0] < 0:
            return None
        if outline.directions is not None:
            return np.array(outline.directions[axis])
        return np.eye(1, self.dimensions, axis).ravel()

    def neighbors(self, moment: Moment) -> list[Neighbor]:
        return [self.model.neighbor(found.index, found.distance, 0.0) for found in moment.nearest]


class RaceRunner:
    """Keeps its searchers until the references change. For one thread only."""

    def __init__(self) -> None:
        self._parts: list[References] = []
        self._indexes: dict[str, Index] = {}

    def race(
        self, model: "Model", digit: Prediction, check: Callable[[], None] = lambda: None
    ) -> Race:
        """Search for a digit that `model` predicted. `check` may raise to cancel.

        A replay shows one tree, so here all of the model's references share one searcher.
        """
        from digitree.core.model.index import Index, build_searcher
        from digitree.core.search import Tree

        parts = [index.references for index in model.indexes]
        if parts != self._parts:
            self._parts, self._references, self._indexes = parts, model.references(), {}
        laps, narrators = {}, {}
        for name in SEARCHERS:
            check()
            if name not in self._indexes:
                searcher = build_searcher(name, model.features, self._references.points)
                self._indexes[name] = Index(self._references, searcher)
            index = self._indexes[name]
            if isinstance(index.searcher, Tree):
                trace = index.searcher.trace(digit.coordinates, model.k, model.p)
                narrators[name] = _narrator(Replay(trace), model)
            laps[name] = _lap(model.with_index(index), digit)
        return Race(model, digit.query, laps, narrators)


def _lap(model: "Model", digit: Prediction) -> Lap:
    from digitree.core.concurrency.threads import serial_blas

    times: list[float] = []
    with serial_blas():  # one core each
        while len(times) < _TIMED_RUNS and sum(times) < _TIMING_SECONDS:
            started = time.perf_counter()
            found = model.search(digit.coordinates[None])
            times.append(time.perf_counter() - started)
    counts = int(found.nodes_visited[0]), int(found.points_compared[0])
    return Lap(*counts, min(times), tuple(found.indices[0].tolist()))


def _narrator(replay: Replay, model: "Model") -> Narrator:
    def point_name(index: int) -> str:
        return with_article(model.neighbor(index, 0, 0).label)

    def axis_name(axis: int) -> str:
        if replay.outline.turned:
            return f"principal axis {axis + 1}"
        return model.features.axes.name(axis)

    return Narrator(replay, "sample", point_name, axis_name)
