"""Parting a line's characters into numbers, and judging each number as a whole."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

from digitree.core.features.ink import Box
from digitree.core.reading.characters import Rated
from digitree.core.reading.corrections import SIGNS
from digitree.core.reading.results import Digit, Number

SURE_NUMBER, SURE_LONE = 0.88, 0.84  # the confidence that a number needs, and a lone digit

_ALWAYS_A_SPACE = 2.2  # line heights
_SIGN_REACH = 1.3  # line heights across which a sign still holds on to a digit
_CLOSE_CALL = 0.12  # line heights either side of the narrowest space


def make_numbers(line: Sequence[Rated], unread: Sequence[Box]) -> tuple[list[Number], list[Box]]:
    """The numbers, and the boxes of signs that have no digit to belong to."""
    heights = [_size(r.character) for r in line if isinstance(r.character, Digit)]
    if not heights:
        return [], [rated.character.box for rated in line]
    height = median(heights) or 1
    gaps = [_gap(a.character.box, b.character.box, unread) / height for a, b in pairwise(line)]
    narrowest, groups = _narrowest_space(gaps), [[line[0]]]
    for n, gap in enumerate(gaps):
        wide_after = n + 1 == len(gaps) or gaps[n + 1] >= narrowest
        texts = line[n].character.text, line[n + 1].character.text
        least = max(narrowest, _SIGN_REACH) if _hold_together(*texts, wide_after) else narrowest
        rated = line[n + 1]
        if abs(gap - least) < _CLOSE_CALL:
            rated = rated._replace(confidence=rated.confidence * 0.7)
        if gap >= least:
            groups.append([])
        groups[-1].append(rated)
    has_digit = [any(isinstance(rated.character, Digit) for rated in group) for group in groups]
    strays = [r.character.box for g, ok in zip(groups, has_digit, strict=True) if not ok for r in g]
    numbers = []
    for n, group in enumerate(groups):
        if has_digit[n]:
            if any(0 <= m < len(groups) and not has_digit[m] for m in (n - 1, n + 1)):
                group[0] = group[0]._replace(confidence=group[0].confidence * 0.7)  # it may be ours
            numbers.append(judge(group))
    return numbers, strays


def judge(group: Sequence[Rated]) -> Number:
    """If the whole is doubtful, its most doubtful characters are unsure, until the rest is not."""
    characters = [rated.character for rated in group]
    confidence = rest = math.prod(rated.confidence for rated in group)
    for place in sorted(range(len(group)), key=lambda place: group[place].confidence):
        if rest >= (SURE_NUMBER if len(group) > 1 else SURE_LONE):
            break
        characters[place] = replace(characters[place], sure=False)
        rest /= group[place].confidence or math.nan
    return Number(
        tuple(characters), "".join(character.text for character in characters), confidence
    )


def _size(digit: Digit) -> float:
    """A symbol of another alphabet may be flat."""
    return max(digit.box.height, digit.box.width * isinstance(digit.label, str))


def _gap(left: Box, right: Box, unread: Sequence[Box]) -> float:
    """A bare 1 is given the room that writers leave around it. A word between is a space."""
    height = max(left.height, right.height)
    if any(
        left.right <= word.left + 1e-9 and word.right <= right.left and word.width > height
        for word in unread
    ):
        return math.inf
    room = sum(max(0.35 * box.height - box.width, 0) / 2 for box in (left, right))
    return right.left - left.right - room


def _narrowest_space(gaps: list[float]) -> float:
    """Spaces stand clearly apart from the line's other gaps; even spacing has none."""
    if len(gaps) == 1:
        return 1.5
    for narrower, wider in pairwise(sorted(gaps)):
        if wider > (least := max(1.7 * narrower, narrower + 0.4, 0.75)):
            return min(least, _ALWAYS_A_SPACE)
    return _ALWAYS_A_SPACE


def _hold_together(left: str, right: str, wide_after: bool) -> bool:
    """A minus or a bracket that stands close to the next digit starts a new number."""
    if right in "-+($":
        return wide_after
    return right in SIGNS or left in ".-+×/:(=$"
