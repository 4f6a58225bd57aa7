"""What stands in the playground: points with classes in a square, and a query."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from digitree.core.errors import DataError
from digitree.core.labels import class_indices, in_order
from digitree.core.model.settings import Settings
from digitree.core.progress import Progress

if TYPE_CHECKING:
    from digitree.core.data.labelled import LabelledSet

Point = tuple[float, float]

SIDE = 10
MAX_POINTS, MAX_CLASSES = 300, 10
SIX_POINTS = ((2, 3), (5, 4), (9, 6), (4, 7), (8, 1), (7, 2))

_MARGIN = 0.5  # around a table's points
_CLASS_CENTRES = np.array([(2.5, 3), (7.5, 3), (5, 8)])
_CLASS_BLUR = 1.1


class Axis(NamedTuple):
    name: str
    low: float = 0  # the value at the square's edge
    high: float = SIDE

    def ticks(self) -> list[tuple[float, float]]:
        """About five round values, each after its place in the square."""
        span = self.high - self.low
        if not 0 < span < math.inf:
            return []
        unit = 10.0 ** math.floor(math.log10(span / 6))
        step = next(size * unit for size in (1, 2, 5, 10) if span <= 6.001 * size * unit)
        steps = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(SIDE * (n * step - self.low) / span, n * step) for n in steps]


def point_text(point: Point) -> str:
    return "({:g}, {:g})".format(*point)


def _snapped(point: Point) -> Point:
    x, y = (min(max(round(value, 1), 0.0), SIDE) + 0.0 for value in point)  # + 0.0: never -0
    return x, y


@dataclass(frozen=True)
class Scene:
    points: tuple[Point, ...] = SIX_POINTS
    query: Point = (2, 4.5)
    split: str = "cycle"
    k: int = 1
    p: float = 2
    classes: tuple[int, ...] = (0, 0, 1, 0, 1, 1)  # for each point, a place in `names`
    names: tuple[str, ...] = ("A", "B", "C")
    vote: str = "majority"
    axes: tuple[Axis, Axis] = (Axis("x"), Axis("y"))

    def check(self) -> None:
        """Raises ValueError for a scene that no editing gives."""
        Settings(k=self.k, p=self.p, vote=self.vote)
        fits = (
            len(self.classes) == len(self.points) <= MAX_POINTS
            and 0 < len(self.names) <= MAX_CLASSES
        )
        is_inside = all(
            0 <= value <= SIDE for point in (self.query, *self.points) for value in point
        )
        is_known = set(self.classes) <= set(range(len(self.names))) and self.split in (
            "cycle",
            "variance",
        )
        if not (fits and is_inside and is_known):
            raise ValueError("no scene of the playground")

    def with_query(self, point: Point) -> Self:
        return replace(self, query=_snapped(point))

    def with_point(self, point: Point, kind: int) -> Self:
        """Points are added on a grid of tenths, once each, and up to MAX_POINTS."""
        if (point := _snapped(point)) in self.points or len(self.points) >= MAX_POINTS:
            return self
        return replace(self, points=(*self.points, point), classes=(*self.classes, kind))

    def without_point(self, point: Point) -> Self:
        return self._with(row for row in self._rows() if row[0] != point)

    def cleared(self) -> Self:
        return replace(self._with(()), names=Scene.names, axes=Scene.axes)

    def scattered(self, count: int) -> Self:
        """With up to `count` more points, in classes that overlap at their borders."""
        random, scene = np.random.default_rng(len(self.points)), self
        for spot in random.uniform(0.3, SIDE - 0.3, (count, 2)):
            blurred = spot + random.normal(0, _CLASS_BLUR, 2)
            kind = np.hypot(*(_CLASS_CENTRES[: len(self.names)] - blurred).T).argmin()
            scene = scene.with_point((spot.item(0), spot.item(1)), int(kind))
        return scene

    def with_table(self, table: "LabelledSet", columns: tuple[int, int]) -> Self:
        """Two columns, each stretched to fill the square. Of too many rows, a fixed sample."""
        names = in_order(table.labels.tolist())
        rows = np.sort(np.random.default_rng(0).permutation(len(table))[:MAX_POINTS])
        values = table.values().reshape(len(table), -1)[rows][:, list(columns)].astype(float)
        unit = np.ptp(values, axis=0) / (SIDE - 2 * _MARGIN)
        unit[unit == 0] = 1
        low = values.min(axis=0) - _MARGIN * unit
        x, y = (
            Axis(column_names(table)[column], low.item(n), low.item(n) + SIDE * unit.item(n))
            for n, column in enumerate(columns)
        )
        places = ((values - low) / unit).round(2).tolist()
        kinds = class_indices(table.labels[rows], names).tolist()
        scene = self._with(zip(map(tuple, places), kinds, strict=True))
        return replace(scene, names=tuple(map(str, names)), axes=(x, y))

    def point_near(self, place: Point, within: float = math.inf) -> Point | None:
        near = [point for point in self.points if math.dist(point, place) <= within]
        return min(near, key=lambda point: math.dist(point, place), default=None)

    def ball(self, radius: float) -> list[Point]:
        """The outline of all that lies within `radius` of the query."""
        angles = np.linspace(0, 2 * math.pi, 240, endpoint=False)
        rays = np.column_stack([np.cos(angles), np.sin(angles)])
        rays /= np.linalg.norm(rays, self.p, axis=1, keepdims=True)
        return [(x, y) for x, y in (self.query + radius * rays).tolist()]

    def _rows(self) -> Iterable[tuple[Point, int]]:
        return zip(self.points, self.classes, strict=True)

    def _with(self, rows: Iterable[tuple[Point, int]]) -> Self:
        listed = list(rows)
        return replace(
            self, points=tuple(r[0] for r in listed), classes=tuple(r[1] for r in listed)
        )


def load_table(path: str, progress: Progress) -> "LabelledSet":
    from digitree.core.data.datasets import TrainAndTest, load_data

    data = load_data(path, progress=progress)
    table = data.train if isinstance(data, TrainAndTest) else data
    if not isinstance(table.samples, np.ndarray):
        raise DataError(f"{table.name}: holds pictures, but the playground takes a table")
    if (count := len(set(table.labels.tolist()))) > MAX_CLASSES:
        raise DataError(
            f"{table.name}: has {count} classes, but the playground shows {MAX_CLASSES}"
        )
    return table


def column_names(table: "LabelledSet") -> list[str]:
    names = table.columns or [""] * table.stored(0).size
    return [name or f"value {column}" for column, name in enumerate(names, 1)]
