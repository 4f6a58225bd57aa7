"""Plain sentences for the steps of a search."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from digitree.core.phrases import counted
from digitree.core.replay.steps import Moment, MomentKind, NodeState, Replay


def ordinal(number: int) -> str:
    suffixes = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{suffixes.get(number % 10, 'th')}"


def share_text(part: float, whole: float = 1) -> str:
    share = 100 * part / whole
    if 0 < share < 0.1 or 99.9 < share < 100:
        return f"{share:.2f}%" if 0.01 <= share <= 99.99 else f"about {share:.0f}%"
    return f"{share:.1f}%" if 0 < share < 10 or 99 < share < 100 else f"{share:.0f}%"


def figures(*values: float) -> list[str]:
    """About three digits each, or as many more as it takes to tell them apart."""
    largest = max(map(abs, values))
    fewest = 0 if largest >= 100 else 1 if largest >= 10 else 2
    for decimals in range(fewest, 10):
        texts = [f"{value:,.{decimals}f}" for value in values]
        if len(set(texts)) == len(set(values)):
            break
    return texts


@dataclass(frozen=True)
class Narrator:
    replay: Replay
    noun: str  # what the points are called
    point_name: Callable[[int], str]
    axis_name: Callable[[int], str]

    def sentence(self, moment: Moment) -> str:
        replay = self.replay
        nearest = "the nearest" if replay.k == 1 else f"the {replay.k} nearest"
        match moment.kind:
            case MomentKind.START:
                return f"Looking for {nearest} of {self.count(replay.point_count)}."
            case MomentKind.ENTER:
                return self._entered(moment)
            case MomentKind.SKIP:
                return f"Skipped {self.count(self._size(moment.node))}: {self._reason(moment)}."
            case MomentKind.FIND:
                index = int(replay.trace.points[moment.position - 1])
                rank = 1 + [candidate.index for candidate in moment.nearest].index(index)
                return (
                    f"Found {self.point_name(index)} at distance {figures(moment.distance)[0]}, "
                    f"{_place(rank)} so far."
                )
        return (
            f"Found {nearest} by comparing {moment.compared:,} of "
            f"{self.count(replay.point_count)} ({share_text(moment.compared, replay.point_count)})."
        )

    def about(self, node: int, position: int) -> str:
        """A node's split, its bound, and what has become of it."""
        replay, outline = self.replay, self.replay.outline
        lines = [self.split(node)]
        if outline.points[node] >= 0:
            lines.append(f"Holds {self.point_name(int(outline.points[node]))}.")
        decided = int(min(replay.entered_at[node], replay.skipped_at[node]))
        if decided <= position:
            moment = replay.moment(decided)
            verb = "Skipped" if moment.kind is MomentKind.SKIP else "Entered"
            lines.append(f"{verb} at step {decided:,}: {self._reason(moment)}.")
            if moment.kind is MomentKind.ENTER and self._size(node) > 1:
                lines.append(f"Compared so far: {replay.compared_below(node, position):,}.")
        elif replay.state(node, position) is NodeState.SKIPPED:
            lines.append("Skipped with a node above it.")
        else:
            lines.append("Not reached yet.")
        return "\n".join(lines)

    def split(self, node: int) -> str:
        outline, size = self.replay.outline, self.count(self._size(node))
        if self._is_leaf(node):
            return f"A leaf of {size}."
        axis, value = self.axis_name(int(outline.axes[node])), figures(outline.splits[node])[0]
        return f"Splits {size} on {axis}, at {value}."

    def count(self, number: int) -> str:
        return counted(number, self.noun)

    def _entered(self, moment: Moment) -> str:
        node, size = moment.node, self.count(self._size(moment.node))
        held = int(self.replay.outline.points[node])
        if held >= 0 and node == 0:
            return f"Start at the root, and compare the {self.noun} there: {self.point_name(held)}."
        if held >= 0:
            return f"Compared {self.point_name(held)}: {self._reason(moment)}."
        if self._is_leaf(node):
            return f"Compared a leaf of {size}: {self._reason(moment)}."
        if node == 0:
            return f"Start at the root, a box around all {size}."
        return f"Entered a box of {size}: {self._reason(moment)}."

    def _reason(self, moment: Moment) -> str:
        boxed = self.replay.outline.points[moment.node] < 0
        place = "this box" if boxed else "this side of the split"
        if moment.node == 0:
            return "every search starts here"
        if boxed and moment.distance == 0:
            return "the query lies in this box"
        if not boxed and moment.kind is MomentKind.ENTER and self._inherits_bound(moment):
            return "it is on the query’s side of the split"
        if moment.radius == math.inf:
            away = figures(moment.distance)[0]
            return (
                f"{place} is {away} away, and we have only {len(moment.nearest)} of {self.replay.k}"
            )
        away, radius = figures(moment.distance, moment.radius)
        only = (
            "only " if moment.kind is MomentKind.ENTER and moment.distance < moment.radius else ""
        )
        return f"{place} is {only}{away} away, and {_place(self.replay.k)} is {radius}"

    def _inherits_bound(self, moment: Moment) -> bool:
        replay = self.replay
        parent_step = replay.entered_at[replay.parents[moment.node]] - 1
        return bool(moment.distance in (0, replay.trace.distances[parent_step]))

    def _size(self, node: int) -> int:
        return int(self.replay.outline.sizes[node])

    def _is_leaf(self, node: int) -> bool:
        return bool(self.replay.outline.children[node, 0] < 0)


def _place(rank: int) -> str:
    return "the best" if rank == 1 else f"the {ordinal(rank)} best"
