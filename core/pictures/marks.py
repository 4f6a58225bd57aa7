"""Marks, which are a drawing's strokes or a picture's connected components, and their geometry."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from digitree.core.features.ink import Box, Stroke
from digitree.core.features.strokes import bounding_box, resample

Lengths: TypeAlias = NDArray[np.float64]

_MOST_POINTS = 160


@dataclass(frozen=True, eq=False)
class Mark:
    parts: tuple[int, ...]  # which strokes or components, in ascending order
    box: Box
    trace: Callable[[], Stroke]  # points all over its ink; few marks are ever asked for them
    touches_neighbor: bool = False  # it runs into its neighbour, so the two may be one sign

    @cached_property
    def points(self) -> Stroke:
        points = self.trace()
        return points[:: len(points) // _MOST_POINTS + 1]

    @property
    def size(self) -> float:
        return max(self.box.width, self.box.height)


DigitCost: TypeAlias = Callable[[Mark], float]
"""The cost of taking a mark for one digit: 0 for a clear one, 1 at the limit, 3 for other ink."""

CLEAR_DIGIT = 0.3  # a digit_cost that leaves no doubt


def stroke_mark(index: int, stroke: Stroke) -> Mark:
    box = bounding_box(stroke)
    return Mark((index,), box, lambda: resample(stroke, max(box.width, box.height) / 30 or 1))


def united(marks: Sequence[Mark]) -> Mark:
    if len(marks) == 1:
        return marks[0]
    lefts, tops, rights, bottoms = zip(*(mark.box for mark in marks), strict=True)
    return Mark(
        tuple(sorted(part for mark in marks for part in mark.parts)),
        Box(min(lefts), min(tops), max(rights), max(bottoms)),
        lambda: np.concatenate([mark.points for mark in marks]),
    )


def sliced(mark: Mark, left: float, right: float) -> Mark | None:
    """What lies of a mark between two upright lines."""
    points = mark.trace()
    points = points[(points[:, 0] >= left) & (points[:, 0] <= right)]
    if not len(points):
        return None
    box = mark.box._replace(left=left, right=right)
    return replace(mark, box=box, trace=lambda: points, touches_neighbor=True)


def gap(first: Mark, second: Mark) -> float:
    """The shortest way from the ink of one mark to the ink of the other."""
    a, b = (mark.points[:, 0] + 1j * mark.points[:, 1] for mark in (first, second))
    return float(np.abs(a[:, None] - b).min())


def overlap_across(first: Box, second: Box) -> float:
    """The width that two boxes share; below zero, the space between them."""
    return min(first.right, second.right) - max(first.left, second.left)


class Boxes:
    """The boxes of many marks, to compare one with all at once."""

    def __init__(self, marks: Sequence[Mark]) -> None:
        self.left, self.top, self.right, self.bottom = np.array([mark.box for mark in marks]).T
        self.width, self.height = self.right - self.left, self.bottom - self.top
        self.size = np.maximum(self.width, self.height)

    def across(self, box: Box) -> Lengths:
        return _shared(self.left, self.right, box.left, box.right)

    def down(self, box: Box) -> Lengths:
        return _shared(self.top, self.bottom, box.top, box.bottom)


def _shared(starts: Lengths, ends: Lengths, start: float, end: float) -> Lengths:
    shared: Lengths = np.minimum(ends, end) - np.maximum(starts, start)
    return shared


class DisjointSets:
    """Numbers from 0, gathered into groups."""

    def __init__(self, count: int) -> None:
        self.group_of = [[index] for index in range(count)]

    def join(self, first: int, second: int) -> None:
        smaller, larger = sorted((self.group_of[first], self.group_of[second]), key=len)
        if smaller is not larger:
            larger += smaller
            for index in smaller:
                self.group_of[index] = larger

    def groups(self) -> Iterable[list[int]]:
        return (group for index, group in enumerate(self.group_of) if group[0] == index)


def fuse(marks: Sequence[Mark], digit_cost: DigitCost) -> list[Mark]:
    """Unite the marks that plainly belong together, before any lines are looked for."""
    return _fuse_stacked(_fuse_overlaid(marks), digit_cost)


def _fuse_overlaid(marks: Sequence[Mark]) -> list[Mark]:
    """A mark that touches a larger one and lies mostly within it: a crossbar, or a second pass."""
    boxes, groups = Boxes(marks), DisjointSets(len(marks))
    for index, mark in enumerate(marks):
        if not mark.size:
            continue
        slack = 0.05 * mark.size
        within = np.maximum(boxes.across(mark.box) + slack, 0) / (mark.box.width + slack)
        within *= np.maximum(boxes.down(mark.box) + slack, 0) / (mark.box.height + slack)
        within[(boxes.size < mark.size) | (boxes.width > 2 * boxes.height)] = 0
        within[index] = 0
        host = int(within.argmax())
        if within[host] > 0.75 and gap(mark, marks[host]) < 0.03 * marks[host].size:
            groups.join(index, host)
    return [united([marks[index] for index in group]) for group in groups.groups()]


def _stands_alone(mark: Mark, digit_cost: DigitCost) -> bool:
    return mark.box.height > 1.1 * mark.box.width and digit_cost(mark) < CLEAR_DIGIT


def _fuse_stacked(marks: list[Mark], digit_cost: DigitCost) -> list[Mark]:
    """One mark right on top of another, like the rings of an 8, would pass for two lines."""
    boxes, groups = Boxes(marks), DisjointSets(len(marks))
    for index, mark in enumerate(marks):
        box = mark.box
        total, shorter = boxes.bottom - box.top, np.minimum(boxes.height, box.height)
        below = (boxes.top > box.top) & (boxes.top - box.bottom < 0.07 * total)
        below &= (boxes.down(box) < 0.5 * shorter) & (shorter > 0.22 * total)
        below &= boxes.across(box) > 0.4 * np.minimum(boxes.width, box.width) - 0.03 * total
        for other in np.flatnonzero(below)[:2].tolist():
            pair = united([mark, marks[other]])
            apart = gap(mark, marks[other]) / pair.box.height
            if apart > 0.03 and all(_stands_alone(m, digit_cost) for m in (mark, marks[other])):
                continue  # two lines, written close
            if apart < 0.08 and digit_cost(pair) < 0.9:
                groups.join(index, other)
    return [united([marks[index] for index in group]) for group in groups.groups()]
