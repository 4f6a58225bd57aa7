"""The playground: a textbook tree on points in a square."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from digitree.core.features.ink import Box
from digitree.core.model.vote import ClassIndices, Shares, tally_votes, vote_weights
from digitree.core.replay.narration import Narrator
from digitree.core.replay.scene import SIDE, Point, Scene, point_text
from digitree.core.replay.steps import Moment, MomentKind, Replay

if TYPE_CHECKING:
    from digitree.core.search import SearchResult

_REGION_CELLS = 200  # along each side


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
    winner: int  # the class that the query's neighbours vote for
    shares: list[float]
    regions: NDArray[np.uint8]  # the winner everywhere in the square, from its top row

    @property
    def verdict(self) -> str:
        name, share = self.scene.names[self.winner], self.shares[self.winner]
        is_tied = sum(math.isclose(other, share) for other in self.shares) > 1
        how = (
            "by a tie that its nearest member settles"
            if is_tied
            else f"with {share:.0%} of the vote"
        )
        return f"The query is taken for {name}, {how}. Each shade shows where its class would win."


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
    narrators = BuildNarrator(Replay(walk), *names), Narrator(Replay(trace), *names)
    winners, shares = _vote(scene, trace.found)
    regions = _regions(replace(scene, query=(0, 0), split=Scene.split))
    return PlaneRun(scene, nodes, *narrators, int(winners[0]), shares[0].tolist(), regions)


def _vote(scene: Scene, found: "SearchResult") -> tuple[ClassIndices, Shares]:
    weights = vote_weights(scene.vote, found.distances)
    return tally_votes(np.array(scene.classes)[found.indices], weights, len(scene.names))


@lru_cache(maxsize=1)  # dragging the query changes none
def _regions(scene: Scene) -> NDArray[np.uint8]:
    from digitree.core.search import KDTree

    places = (np.arange(_REGION_CELLS) + 0.5) * SIDE / _REGION_CELLS
    queries = np.stack(np.meshgrid(places, places[::-1]), axis=-1).reshape(-1, 2)
    found = KDTree(scene.points).query(queries, min(scene.k, len(scene.points)), scene.p)
    return _vote(scene, found)[0].astype(np.uint8).reshape(_REGION_CELLS, _REGION_CELLS)
