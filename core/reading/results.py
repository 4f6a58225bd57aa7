"""What the recogniser answers, with its evidence."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Self, TypeAlias

from digitree.core.features.ink import Box, Ink
from digitree.core.labels import Label
from digitree.core.model.results import Prediction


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
class Cell:
    box: Box
    numbers: tuple[Number, ...] = ()
    unread: tuple[Box, ...] = ()
    may_be_number: bool = False  # what was left out of it stands where a number is expected

    @property
    def text(self) -> str:
        return " ".join(number.text for number in self.numbers)

    @property
    def sure(self) -> bool:
        return not self.may_be_number and all(number.sure for number in self.numbers)

    @property
    def has_words(self) -> bool:
        return bool(self.unread)


@dataclass(frozen=True, eq=False)
class Table:
    rows: list[list[Cell]]  # all of one length
    ruled: bool = False

    @property
    def box(self) -> Box:
        return Box.around(cell.box for row in self.rows for cell in row)


@dataclass(frozen=True, eq=False)
class Reading:
    lines: tuple[tuple[Number, ...], ...]  # those that have numbers
    unread: tuple[Box, ...]  # writing that was left out
    classes: tuple[Label, ...]  # the labels that each digit's `votes` are for
    node_count: int
    reference_count: int
    find_blocks: Callable[[], tuple[Table, ...]] = field(default=tuple, repr=False)
    turns: int = 0  # the clockwise quarter turns that made the picture upright

    @cached_property
    def blocks(self) -> tuple[Table, ...]:
        """All of the writing in rows and columns: the tables, and the lists and lines between."""
        return self.find_blocks()

    @cached_property
    def tables(self) -> tuple[Table, ...]:
        return tuple(b for b in self.blocks if b.ruled or min(len(b.rows), len(b.rows[0])) > 1)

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

    @property
    def is_page(self) -> bool:
        """More than a few numbers: a table, or a list."""
        return len(self.lines) > 3 or (len(self.numbers) > 3 and bool(self.tables))

    def mapped(self, move: Callable[[Box], Box]) -> Self:
        """With every box in other coordinates."""
        moved = {
            number: replace(
                number, characters=tuple(replace(c, box=move(c.box)) for c in number.characters)
            )
            for number in self.numbers
        }

        def move_cell(cell: Cell) -> Cell:
            numbers = tuple(moved[number] for number in cell.numbers if number in moved)
            return Cell(move(cell.box), numbers, tuple(map(move, cell.unread)), cell.may_be_number)

        blocks = [
            Table([list(map(move_cell, row)) for row in b.rows], b.ruled) for b in self.blocks
        ]
        return replace(
            self,
            lines=tuple(tuple(moved[number] for number in line) for line in self.lines),
            unread=tuple(map(move, self.unread)),
            find_blocks=partial(tuple, blocks),
        )
