"""What the recogniser answers, with its evidence."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, TypeAlias

from digitree.core.features.ink import Box, Ink
from digitree.core.model.results import Label, Prediction


@dataclass(frozen=True, eq=False)
class Digit(Prediction):
    """A prediction, and the ink that it is for."""

    box: Box  # in the coordinates of the strokes or the picture
    stroke_indices: tuple[int, ...]  # where each stroke of `ink` is from; empty for a picture
    ink: Ink = field(repr=False)
    is_digit: bool = True  # false for the best guess at ink that is like no digit
    may_be_several: bool = False  # it could be digits that are joined

    @property
    def text(self) -> str:
        return str(self.label)


@dataclass(frozen=True, eq=False)
class Sign:
    """The line network alone reads a sign, so it has no neighbours."""

    text: str
    confidence: float
    sure: bool
    runner_up: str | None  # "" if it may be a stray mark
    box: Box
    stroke_indices: tuple[int, ...]
    ink: Ink = field(repr=False)


Character: TypeAlias = Digit | Sign


@dataclass(frozen=True, eq=False)
class Number:
    characters: tuple[Character, ...] = field(repr=False)
    text: str
    confidence: float
    typed: bool = False  # the user gave `text`, so it may differ from the characters

    @property
    def sure(self) -> bool:
        return self.typed or all(character.sure for character in self.characters)

    @cached_property
    def digits(self) -> tuple[Digit, ...]:
        return tuple(character for character in self.characters if isinstance(character, Digit))

    @cached_property
    def box(self) -> Box:
        return Box.around(character.box for character in self.characters)


@dataclass(frozen=True, eq=False)
class Reading:
    lines: tuple[tuple[Number, ...], ...]  # those that have numbers
    unread: tuple[Box, ...]  # writing that was left out
    classes: tuple[Label, ...]  # the labels that each digit's `votes` are for
    node_count: int
    reference_count: int

    @cached_property
    def text(self) -> str:
        return "\n".join(" ".join(number.text for number in line) for line in self.lines)

    @cached_property
    def numbers(self) -> tuple[Number, ...]:
        return tuple(number for line in self.lines for number in line)

    @cached_property
    def characters(self) -> tuple[Character, ...]:
        return tuple(character for number in self.numbers for character in number.characters)

    @cached_property
    def digits(self) -> tuple[Digit, ...]:
        return tuple(digit for number in self.numbers for digit in number.digits)

    def scaled(self, factor: float) -> Self:
        """With every box in other units."""

        def scale(number: Number) -> Number:
            characters = (replace(c, box=c.box.scaled(factor)) for c in number.characters)
            return replace(number, characters=tuple(characters))

        lines = tuple(tuple(map(scale, line)) for line in self.lines)
        return replace(self, lines=lines, unread=tuple(box.scaled(factor) for box in self.unread))
