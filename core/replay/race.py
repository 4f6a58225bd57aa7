"""One digit, searched by all three searchers."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from digitree.core.ink.examples import example_strokes
from digitree.core.ink.types import Bitmap, Ink
from digitree.core.reading import Neighbor
from digitree.core.replay.narration import Narrator
from digitree.core.replay.steps import Moment, Replay
from digitree.core.settings import SEARCHERS, Settings

if TYPE_CHECKING:
    from digitree.core.data.references import References
    from digitree.core.data.store import SampleStore
    from digitree.core.search import Searcher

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
    settings: Settings
    grid: Bitmap
    dimensions: int
    references: "References"
    laps: dict[str, Lap]  # by searcher
    narrators: dict[str, Narrator]  # for the two trees

    @property
    def agreed(self) -> bool:
        return len({lap.indices for lap in self.laps.values()}) == 1

    def neighbors(self, moment: Moment) -> list[Neighbor]:
        return [self.references.neighbor(found.index, found.distance, 0.0) for found in moment.best]


def sample_ink(label: int) -> Ink:
    return tuple(example_strokes(label))


class Track:
    """Runs races, keeping the searchers until the references change. For one thread only."""

    def __init__(self) -> None:
        self._key: object = None
        self._searchers: dict[str, Searcher] = {}

    def race(
        self,
        ink: Ink,
        settings: Settings,
        store: "SampleStore | None" = None,
        check: Callable[[], None] = lambda: None,
    ) -> Race:
        """Taught samples join the built-in ones in one tree. `check` may raise to cancel."""
        from digitree.core.ink.descriptor import describe
        from digitree.core.ink.grid import ink_to_grid
        from digitree.core.matcher import build_searcher
        from digitree.core.recognizer import Recognizer
        from digitree.core.search import Tree, serial_blas

        key = settings.grid, settings.features, store, None if store is None else store.revision
        if key != self._key:
            self._references = Recognizer(settings.grid, store=store).references()
            self._key, self._searchers = key, {}
        references = self._references
        grid = ink_to_grid(ink, settings.grid)
        query = describe(grid[None], settings.features)

        laps, narrators = {}, {}
        for name in SEARCHERS:
            check()
            if name not in self._searchers:
                points = references.points(settings.features)
                self._searchers[name] = build_searcher(name, settings.features, points)
            searcher = self._searchers[name]
            if isinstance(searcher, Tree):
                replay = Replay(searcher.trace(query, settings.k, settings.p))
                narrators[name] = _narrator(replay, references, settings)
            with serial_blas():  # one core each
                laps[name] = _lap(searcher, query, settings)
        return Race(settings, grid, query.shape[1], references, laps, narrators)


def _lap(searcher: "Searcher", query: np.ndarray, settings: Settings) -> Lap:
    times: list[float] = []
    while len(times) < _TIMED_RUNS and sum(times) < _TIMING_SECONDS:
        started = time.perf_counter()
        found = searcher.query(query, settings.k, settings.p)
        times.append(time.perf_counter() - started)
    counts = int(found.nodes_visited[0]), int(found.points_compared[0])
    return Lap(*counts, min(times), tuple(found.indices[0].tolist()))


def _narrator(replay: Replay, references: "References", settings: Settings) -> Narrator:
    def point_name(index: int) -> str:
        label = references.labels[index]
        return f"{'an' if label == 8 else 'a'} {label}"

    def axis_name(axis: int) -> str:
        if replay.outline.turned:
            return f"principal axis {axis + 1}"
        if settings.features == "pixels":
            return f"the cell in row {axis // settings.grid + 1}, column {axis % settings.grid + 1}"
        return f"axis {axis + 1}"

    return Narrator(replay, "sample", point_name, axis_name)
