"""Reading a group of marks: laying them out, and matching each digit."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

from digitree.core.confidence import DIGIT_DISTANCE
from digitree.core.ink.layout import lay_out
from digitree.core.ink.marks import Mark
from digitree.core.ink.paths import is_scribble
from digitree.core.ink.types import Ink
from digitree.core.matcher import Match, Matcher
from digitree.core.reading import Digit

_PLAIN_DISTANCE = 3.5  # nine digits in ten have a reference this near


class Matchers(NamedTuple):
    """What is one digit, and whether it is a digit at all, is judged under the default settings.

    So the text keeps its digits while a student changes k, p or the features.
    """

    chosen: Matcher
    judge: Matcher


class Passage(NamedTuple):
    text: str
    digits: list[Digit]
    matches: dict[Hashable, Match]  # of all the ink that was tried, for the next reading to reuse


def read_passage(
    marks: Sequence[Mark],
    ink_of: Callable[[Mark], Ink],
    matchers: Matchers,
    known: Mapping[Hashable, Match],
    is_picture: bool,
) -> Passage:
    matches: dict[Hashable, Match] = {}

    def match(matcher: Matcher, ink: Ink) -> Match:
        key = (matcher, identity(ink))
        matches[key] = matches.get(key) or known.get(key) or matcher.match(ink)
        return matches[key]

    def misfit(mark: Mark) -> float:
        found = match(matchers.judge, ink_of(mark))
        return (
            max(found.neighbors[0].distance / _PLAIN_DISTANCE - 1, 0) + (1 - found.confidence) / 2
        )

    def read_digit(mark: Mark) -> Digit:
        ink = ink_of(mark)
        fields = vars(match(matchers.chosen, ink)).copy()
        nearest = match(matchers.judge, ink).neighbors[0]
        is_digit = nearest.distance <= DIGIT_DISTANCE and (nearest.taught or not is_scribble(ink))
        fields["sure"] &= is_digit and not mark.tangled
        return Digit(
            **fields, box=mark.box, stroke_indices=() if is_picture else mark.parts, ink=ink
        )

    lines = [
        [item if isinstance(item, str) else read_digit(item) for item in line]
        for line in lay_out(marks, misfit, may_cut=is_picture)
    ]
    text = "\n".join(
        "".join(item if isinstance(item, str) else str(item.label) for item in line)
        for line in lines
    )
    return Passage(
        text, [item for line in lines for item in line if isinstance(item, Digit)], matches
    )


def identity(ink: Ink) -> Hashable:
    if isinstance(ink, tuple):
        return tuple(stroke.tobytes() for stroke in ink)
    return ink.shape, ink.tobytes()
