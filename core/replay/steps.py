"""A trace as moments. Position 0 is before the first step, and the last is after the final one."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from digitree.core.search import Trace

NEVER = 2**62


class MomentKind(Enum):
    START = auto()
    ENTER = auto()
    SKIP = auto()
    FIND = auto()
    END = auto()


class NodeState(Enum):
    WAITING = auto()
    ENTERED = auto()
    SKIPPED = auto()  # itself, or with a node above it


@dataclass(frozen=True)
class Candidate:
    index: int
    distance: float
    node: int


@dataclass(frozen=True)
class Moment:
    position: int
    kind: MomentKind
    node: int  # -1 at the start and the end
    distance: float  # to the point found, or the node's lower bound
    nearest: tuple[Candidate, ...]  # so far, in order
    radius: float  # the k-th nearest distance; infinite until there are k
    compared: int
    skipped: int


class Replay:
    def __init__(self, trace: "Trace") -> None:
        from digitree.core.search import Step

        self.trace, self.outline = trace, trace.outline
        self.k: int = trace.found.indices.shape[1]
        self.last = len(trace.steps) + 1
        self._kinds = {step.value: MomentKind[step.name] for step in Step}
        self._finds = np.flatnonzero(trace.steps == Step.FIND)

        children, sizes = self.outline.children, self.outline.sizes
        self.point_count = int(sizes[0])
        self.parents = np.full(len(sizes), -1)
        self.parents[children[children >= 0]] = np.nonzero(children >= 0)[0]

        entered, skipped = trace.steps == Step.ENTER, trace.steps == Step.SKIP
        self.entered_at, self.skipped_at = np.full((2, len(sizes)), NEVER)
        self.entered_at[trace.nodes[entered]] = np.flatnonzero(entered) + 1
        self.skipped_at[trace.nodes[skipped]] = np.flatnonzero(skipped) + 1

        # Running totals by position. Entering a node compares the points that it holds itself.
        held = sizes - np.where(children >= 0, sizes[children], 0).sum(axis=1)
        self._compared = np.pad(held[trace.nodes] * entered, 1).cumsum()
        self._skipped = np.pad(sizes[trace.nodes] * skipped, 1).cumsum()
        self._settled = self._compared + self._skipped

    def moment(self, position: int) -> Moment:
        trace = self.trace
        finds = self._finds[self._finds < position]
        finds = finds[np.lexsort((trace.points[finds], trace.distances[finds]))[: self.k]]
        nearest = tuple(
            Candidate(int(trace.points[at]), float(trace.distances[at]), int(trace.nodes[at]))
            for at in finds
        )
        radius = nearest[-1].distance if len(nearest) == self.k else math.inf
        if 0 < position < self.last:
            kind, node = (
                self._kinds[int(trace.steps[position - 1])],
                int(trace.nodes[position - 1]),
            )
            distance = float(trace.distances[position - 1])
        else:
            kind, node, distance = MomentKind.END if position else MomentKind.START, -1, 0.0
        counts = int(self._compared[position]), int(self._skipped[position])
        return Moment(position, kind, node, distance, nearest, radius, *counts)

    def next_find(self, position: int) -> int:
        """Where the nearest k next improve, or else the end."""
        later = self._finds[self._finds >= position]
        return int(later[0]) + 1 if len(later) else self.last

    def path(self, node: int) -> list[int]:
        """The node and its ancestors, up to the root."""
        nodes = []
        while node >= 0:
            nodes.append(node)
            node = int(self.parents[node])
        return nodes

    def state(self, node: int, position: int) -> NodeState:
        if self.entered_at[node] <= position:
            return NodeState.ENTERED
        skipped = any(self.skipped_at[above] <= position for above in self.path(node))
        return NodeState.SKIPPED if skipped else NodeState.WAITING

    def compared_below(self, node: int, position: int) -> int:
        """How many of the points in or below a node have been compared."""
        if position < self.entered_at[node]:
            return 0
        before = self.entered_at[node] - 1
        # A search settles the whole of a subtree before it leaves.
        end = self._settled.searchsorted(self._settled[before] + self.outline.sizes[node])
        return int(self._compared[min(position, int(end))] - self._compared[before])
