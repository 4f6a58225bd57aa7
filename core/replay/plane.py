"""The playground: a textbook tree on points in a square."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from digitree.core.features.ink import Box
from digitree.core.replay.narration import Narrator
from digitree.core.replay.steps import Moment, MomentKind, Replay

Point = tuple[float, float]

SIDE = 10
MAX_POINTS = 300
SIX_POINTS = ((2, 3), (5, 4), (9, 6), (4, 7), (8, 1), (7, 2))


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

    def with_query(self, point: Point) -> Self:
        return replace(self, query=_snapped(point))

    def with_points(self, *points: Point) -> Self:
        """Points are added on a grid of tenths, once each, and up to MAX_POINTS."""
        unique = dict.fromkeys([*self.points, *map(_snapped, points)])
        return replace(self, points=tuple(unique)[:MAX_POINTS])

    def without_point(self, point: Point) -> Self:
        return replace(self, points=tuple(other for other in self.points if other != point))

    def scattered(self, count: int) -> Self:
        """With up to `count` more points, which depend only on how many there are."""
        spots = np.random.default_rng(len(self.points)).uniform(0.3, SIDE - 0.3, (count, 2))
        return self.with_points(*map(tuple, spots.tolist()))

    def point_near(self, place: Point, within: float = math.inf) -> Point | None:
        near = [point for point in self.points if math.dist(point, place) <= within]
        return min(near, key=lambda point: math.dist(point, place), default=None)

    def ball(self, radius: float) -> list[Point]:
        """The outline of all that lies within `radius` of the query."""
        angles = np.linspace(0, 2 * math.pi, 240, endpoint=False)
        rays = np.column_stack([np.cos(angles), np.sin(angles)])
        rays /= np.linalg.norm(rays, self.p, axis=1, keepdims=True)
        return [(x, y) for x, y in (self.query + radius * rays).tolist()]


@dataclass(frozen=True)
class PlaneNode:
    point: Point
    cell: Box  # `top` is its lowest y
    line: tuple[Point, Point]


class BuildNarrator(Narrator):
    def sentence(self, moment: Moment) -> str:
        outline, node = self.replay.outline, moment.node
        if moment.kind is MomentKind.START:
            return f"To build the tree, keep splitting the {self.count(self.replay.point_count)}."
        if moment.kind is MomentKind.END:
            return "The tree is built: every point is a node, and every node has a cell."
        size, point = int(outline.sizes[node]), self.point_name(int(outline.points[node]))
        if size == 1:
            return f"{point} is alone in its cell, so it becomes a leaf."
        axis = int(outline.axes[node])
        low, high = (("to its left", "to its right"), ("below it", "above it"))[axis]
        return (
            f"Split {self.count(size)} on {self.axis_name(axis)} at their median, {point}, "
            f"with {size // 2} {low} and {(size - 1) // 2 or 'none'} {high}."
        )

    def about(self, node: int, position: int) -> str:
        return (
            f"{self.split(node)}\nHolds {self.point_name(int(self.replay.outline.points[node]))}."
        )


@dataclass(frozen=True)
class PlaneRun:
    scene: Scene
    nodes: list[PlaneNode]
    build: Narrator
    search: Narrator


def run_scene(scene: Scene) -> PlaneRun:
    """Build and search a scene that has points. With fewer than k, all are neighbours."""
    from digitree.core.search import Step, TextbookTree

    count = len(scene.points)
    trace = TextbookTree(scene.points, scene.split).trace(scene.query, min(scene.k, count), scene.p)
    outline = trace.outline

    nodes, cells = [], {0: Box(0, 0, SIDE, SIDE)}
    for node in range(count):
        cell, (low, high) = cells[node], outline.children[node].tolist()
        x, y = point = scene.points[outline.points[node]]
        if outline.axes[node] == 0:
            line = (x, cell.top), (x, cell.bottom)
            cells[low], cells[high] = cell._replace(right=x), cell._replace(left=x)
        else:
            line = (cell.left, y), (cell.right, y)
            cells[low], cells[high] = cell._replace(bottom=y), cell._replace(top=y)
        nodes.append(PlaneNode(point, cell, line))

    # The build makes its nodes in the order of their numbers, so it replays as a walk of them all.
    walk = replace(
        trace,
        steps=np.full(count, Step.ENTER),
        nodes=np.arange(count),
        points=np.full(count, -1),
        distances=np.zeros(count),
    )
    names = "point", lambda index: point_text(scene.points[index]), "xy".__getitem__
    return PlaneRun(
        scene, nodes, BuildNarrator(Replay(walk), *names), Narrator(Replay(trace), *names)
    )
