"""Segmentation: grouping marks into the digits and signs of each line."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeAlias

from digitree.core.features.ink import Box
from digitree.core.pages.lines import find_lines, top_to_bottom, writing_height
from digitree.core.pictures.marks import (
    CLEAR_DIGIT,
    Boxes,
    DigitCost,
    Mark,
    fuse,
    gap,
    overlap_across,
    united,
)
from digitree.core.reading.cutting import cut_apart
from digitree.core.reading.punctuation import sign_of

SegmentedLine: TypeAlias = list[Mark | str]
"""From left to right: a mark for each digit, and a character for each sign or space."""

_MOST_PIECES = 6  # of one digit
_NEVER_JOINED = -2.5  # below this cut cost, the recogniser is not asked


def segment(marks: Sequence[Mark], digit_cost: DigitCost, may_cut: bool) -> list[SegmentedLine]:
    """The lines from top to bottom. With `may_cut`, one mark can hold several digits."""
    lines = _arrange(marks, digit_cost)
    if not may_cut:
        return lines
    return [
        [
            part
            for item in line
            for part in (item if isinstance(item, str) else cut_apart(item, digit_cost))
        ]
        for line in lines
    ]


def _arrange(marks: Sequence[Mark], digit_cost: DigitCost) -> list[SegmentedLine]:
    if len(marks) < 2:
        return [[mark] for mark in marks]
    pieces = fuse(marks, digit_cost)
    if len(pieces) == 1:
        return [[pieces[0]]]
    small = _small_print(pieces, digit_cost)
    taken = {mark for line in small for mark in line}
    found = find_lines([piece for piece in pieces if piece not in taken])
    lines = [_read_line(line, digit_cost) for line in top_to_bottom(found + small)]
    return [[united(pieces)]] if _one_broken_digit(pieces, lines, digit_cost) else lines


def _small_print(pieces: list[Mark], digit_cost: DigitCost) -> list[list[Mark]]:
    """Lines of digits so much smaller than the rest that they would pass for specks or commas."""
    height = writing_height(pieces)
    large = [piece for piece in pieces if piece.size >= 0.3 * height]
    if not large or len(pieces) - len(large) < 2:
        return []
    boxes = Boxes(large)
    small = [p for p in pieces if p.size < 0.3 * height and (boxes.down(p.box) < 0).all()]

    def is_number(line: list[Mark]) -> bool:
        if len(line) < 2 or writing_height(line) < 0.06 * height:
            return False
        digits = [item for item in _read_line(line, digit_cost) if isinstance(item, Mark)]
        plain = [digit for digit in digits if digit_cost(digit) < CLEAR_DIGIT]
        return len(plain) >= max(2, 0.6 * len(digits)) and any(
            _is_wide_digit(d, digit_cost) for d in plain
        )

    return list(filter(is_number, find_lines(small))) if len(small) > 1 else []


def _is_wide_digit(mark: Mark, digit_cost: DigitCost) -> bool:
    """Clearly a digit, and too wide for a 1, which any scratch resembles."""
    return mark.box.width > 0.4 * mark.box.height and digit_cost(mark) < CLEAR_DIGIT


def _read_line(marks: list[Mark], digit_cost: DigitCost) -> SegmentedLine:
    height = writing_height(marks)
    if not height:
        return [united(marks)]
    tall = [mark for mark in marks if mark.box.height >= 0.5 * height]
    signs = {mark: sign_of(mark, tall, height, digit_cost) for mark in marks}
    pieces = sorted((mark for mark in marks if signs[mark] is None), key=_place)
    items = _group(pieces, height, digit_cost) + [mark for mark in marks if signs[mark]]
    items.sort(key=_place)

    gaps = [_clearance(left, right, height) for left, right in pairwise(items)]
    narrowest_space = _narrowest_space(gaps)
    line: SegmentedLine = [signs.get(items[0]) or items[0]]
    for width, item in zip(gaps, items[1:], strict=True):
        sign = signs.get(item)
        bound = sign in (".", ",") or line[-1] in (".", "-")
        if width >= narrowest_space and (width > 1.2 or not bound):
            line.append(" ")
        if not (sign and line[-1] == sign):  # a sign that was gone over twice is still one
            line.append(sign or item)
    return line


def _clearance(left: Mark, right: Mark, height: float) -> float:
    """The gap in line heights. A bare 1 is given the room that writers leave around it."""
    room = sum(max(0.35 * mark.box.height - mark.box.width, 0) / 2 for mark in (left, right))
    return (-overlap_across(left.box, right.box) - room) / height


def _narrowest_space(gaps: list[float]) -> float:
    """Spaces stand clearly apart from the line's other gaps; even spacing has none."""
    if len(gaps) == 1:
        return 1.5
    for narrower, wider in pairwise(sorted(gaps)):
        if wider > max(1.7 * narrower, narrower + 0.4, 0.75):
            return wider
    return math.inf


def _place(mark: Mark) -> float:
    """Where a mark stands in its line. A bar belongs where it starts, however far it runs."""
    box = mark.box
    return box.left + min(box.width / 2, max(box.height / 2, box.width / 5))


def _group(pieces: list[Mark], height: float, digit_cost: DigitCost) -> list[Mark]:
    """The cheapest way to cut the pieces into digits.

    A shortest-path search over the cuts. Each candidate digit first waits in the queue at the
    cost of its geometry, so the recogniser is asked only about those that could still win.
    """
    count = len(pieces)
    cut_costs = [0.0, *(_cut_cost(pieces, cut, height) for cut in range(1, count)), 0.0]
    digit_ending_at: dict[int, tuple[int, Mark]] = {}
    # Each stretch between certain cuts is searched alone, or long lines would try everything.
    cuts = [0, *(cut for cut in range(1, count) if cut_costs[cut] < _NEVER_JOINED), count]
    for first, last in pairwise(cuts):
        queue: list[tuple[float, int, int, bool, Mark]] = []
        start, cost = first, 0.0
        while start != last:
            joined = 0.0
            for end in range(start + 1, min(start + _MOST_PIECES, last) + 1):
                digit = united(pieces[start:end])
                shape = _size_cost(digit, height, end - start) + max(cut_costs[end], 0) + joined
                heapq.heappush(queue, (cost + shape, start, end, last == first + 1, digit))
                joined += max(-cut_costs[end], 0)
            while True:
                cost, begin, start, asked, digit = heapq.heappop(queue)
                if start in digit_ending_at:
                    continue
                if asked:
                    break
                heapq.heappush(queue, (cost + digit_cost(digit), begin, start, True, digit))
            digit_ending_at[start] = (begin, digit)
    digits = []
    while count:
        count, digit = digit_ending_at[count]
        digits.append(digit)
    touching = [pair for pair in pairwise(digits) if _touch(*pair, 0.035 * height)]
    touches = {digit for pair in touching for digit in pair}
    return [
        replace(digit, touches_neighbor=True) if digit in touches else digit for digit in digits
    ]


def _touch(first: Mark, second: Mark, within: float) -> bool:
    return overlap_across(first.box, second.box) > -within and gap(first, second) < within


def _cut_cost(pieces: list[Mark], cut: int, height: float) -> float:
    """What it costs to cut before this piece; below zero, what it costs not to."""
    cost = 2 * _NEVER_JOINED
    for left in pieces[max(cut - 2, 0) : cut]:
        for right in pieces[cut : cut + 2]:
            shared = overlap_across(left.box, right.box) / height
            if shared > -0.5:
                apart = gap(left, right) / height
                touching = max(0.0, 1 - apart / 0.08)
                pull = 0.2 + 0.9 * touching - 4 * apart + 3 * min(shared, 0.35)
                cost = max(cost, pull + 2 * _step(left.box, right.box, height))
    return cost


def _step(left: Box, right: Box, height: float) -> float:
    """How far both the top and the bottom drop, as they do from the arm of a 4 to its stem."""
    if min(left.height, right.height) < 0.4 * height:
        return 0
    return min(max(min(right.top - left.top, right.bottom - left.bottom) / height, 0), 0.35)


def _size_cost(digit: Mark, height: float, pieces: int) -> float:
    short = max(0.0, (0.6 if pieces == 1 else 0.75) - digit.box.height / height)
    wide = max(0.0, digit.box.width / max(height, digit.box.height) - 1.3) if pieces > 1 else 0
    return 6 * short + wide


def _one_broken_digit(
    pieces: list[Mark], lines: list[SegmentedLine], digit_cost: DigitCost
) -> bool:
    """A lone digit in fragments gives no sense of scale, and so falls into lines and signs."""
    whole = united(pieces)
    height = whole.box.height
    if whole.box.width > 1.3 * height or len(pieces) > 40:
        return False
    digits = [item for line in lines for item in line if isinstance(item, Mark)]
    if len(digits) == 1:  # its signs and specks stay out, unless they are what it lacks
        return (
            len(digits[0].parts) < len(whole.parts)
            and digit_cost(whole) < digit_cost(digits[0]) - 0.5
        )
    if writing_height(pieces) > 0.85 * height and max(map(digit_cost, digits)) < 1:
        return False
    if len(digits) > 2 and sum(_is_wide_digit(digit, digit_cost) for digit in digits) >= 2:
        return False  # a column of digits can be mistaken for a tall 1
    # The widest gap that must be crossed to reach every piece.
    first, *others = sorted(pieces, key=lambda piece: -piece.size)
    widest, waiting = 0.0, {p: gap(first, p) for p in others if p.size > 0.05 * height}
    while waiting:
        nearest = min(waiting, key=waiting.__getitem__)
        widest = max(widest, waiting.pop(nearest) / height)
        waiting = {piece: min(way, gap(nearest, piece)) for piece, way in waiting.items()}
    heights = [digit.box.height for digit in digits]
    uneven = 1 - min(heights) / (max(heights) or 1)
    apart = sum(map(digit_cost, digits)) + 0.3 * len(digits) + uneven - 0.2
    return widest < 0.3 and digit_cost(whole) < min(2, apart - 4 * max(widest - 0.08, 0))
