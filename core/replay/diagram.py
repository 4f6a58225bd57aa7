"""Which nodes of a large tree to draw, and where."""

import heapq
import math
from dataclasses import dataclass

from digitree.core.replay.steps import NEVER, Replay

_SPARE = 0.28  # of the width, shared among folded subtrees by their size


@dataclass(frozen=True)
class NodeSymbol:
    node: int
    parent: int  # -1 for the top one
    x: float  # from 0 to 1
    width: float  # in columns
    depth: int
    folded: float  # 0 for a plain node; for one that stands for a subtree, its size from 0 to 1


@dataclass(frozen=True)
class Diagram:
    shown: dict[int, NodeSymbol]  # by node, from left to right
    columns: float
    depth: int

    def holder(self, replay: Replay, node: int) -> int | None:
        """The symbol that shows this node, or has it folded inside."""
        return next((above for above in replay.path(node) if above in self.shown), None)


def lay_out_tree(replay: Replay, columns: int, top: int = 0) -> Diagram:
    """The subtree at `top`, folded until it fits this many columns."""
    opened = _choose_opened(replay, columns, top)
    children, sizes = replay.outline.children, replay.outline.sizes
    places: list[tuple[float, int, int, float, int]] = []
    used = 0.0

    def place(node: int, parent: int, depth: int) -> float:
        nonlocal used
        width = 1.0  # a missing child takes room too, so that its sibling hangs to one side
        if node in opened:
            x = sum(place(int(child), node, depth + 1) for child in children[node]) / 2
        else:
            if node >= 0 and children[node, 0] >= 0:
                width += _SPARE * columns * float(sizes[node] / sizes[top])
            x, used = used + width / 2, used + width
        if node >= 0:
            places.append((x, node, parent, width, depth))
        return x

    place(top, -1, 0)
    shown = {}
    for x, node, parent, width, depth in sorted(places):
        is_folded = node not in opened and children[node, 0] >= 0
        folded = math.log(sizes[node], sizes[0]) if is_folded else 0
        shown[node] = NodeSymbol(node, parent, x / used, width, depth, folded)
    return Diagram(shown, used, max(symbol.depth for symbol in shown.values()))


def _choose_opened(replay: Replay, columns: int, top: int) -> set[int]:
    """The ways to the final neighbours come first, and then wherever most work was done."""
    children, sizes = replay.outline.children, replay.outline.sizes
    ranks: dict[int, int] = {}
    for rank, candidate in enumerate(replay.moment(replay.last).nearest):
        for node in replay.path(candidate.node):
            ranks.setdefault(node, rank)
    all_fit = sizes[top] < columns
    untouched = replay.entered_at[top] == NEVER
    opened: set[int] = set()
    waiting = [(0, 0, top)] if children[top, 0] >= 0 else []
    while waiting and len(opened) + 1 < (columns if all_fit else (1 - _SPARE) * columns):
        node = heapq.heappop(waiting)[-1]
        opened.add(node)
        for child in children[node].tolist():
            if child < 0 or children[child, 0] < 0:
                continue
            if all_fit or untouched or replay.entered_at[child] != NEVER:
                work = sizes[child] if untouched else replay.compared_below(child, replay.last)
                heapq.heappush(waiting, (ranks.get(child, replay.k), -work, child))
    return opened
