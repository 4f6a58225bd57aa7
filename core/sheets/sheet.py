"""One page as a grid of texts. It never changes, so undo only has to keep it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

from digitree.core.features.ink import Box

MAX_TEXT = 1_000  # characters in a cell

State = Literal["sure", "unsure", "checked"]
Place = tuple[int, int]
"""A row and a column."""


@dataclass(frozen=True)
class Entry:
    text: str = ""
    box: Box | None = None  # on the upright page
    state: State = "sure"
    words: bytes = b""  # a PNG of writing that was not read, until text takes its place

    @property
    def is_blank(self) -> bool:
        return not (self.text or self.words)

    def typed(self, text: str) -> "Entry":
        return Entry(" ".join(text.split())[:MAX_TEXT], self.box, "checked")


@dataclass(frozen=True)
class Sheet:
    path: str
    page: int  # from 0
    file_size: int  # in bytes, to notice another file under its name
    turns: int  # clockwise quarters
    rows: tuple[tuple[Entry, ...], ...]  # at least one, and all of one length
    region: Box | None = None  # the only part that was read
    corrected: bool = False

    @property
    def shape(self) -> Place:
        return len(self.rows), len(self.rows[0])

    def __getitem__(self, place: Place) -> Entry:
        return self.rows[place[0]][place[1]]

    def entries(self) -> Iterator[tuple[Place, Entry]]:
        for row, entries in enumerate(self.rows):
            yield from (((row, column), entry) for column, entry in enumerate(entries))

    def unsure(self) -> list[Place]:
        return [place for place, entry in self.entries() if entry.state == "unsure"]

    def place_at(self, x: float, y: float) -> Place | None:
        """Of the nearest entry, if the point is on it or close by."""
        near = [
            (gap, entry.is_blank, place)
            for place, entry in self.entries()
            if (box := entry.box)
            and (gap := max(box.left - x, x - box.right, box.top - y, y - box.bottom, 0))
            <= 0.7 * box.height
        ]
        return min(near)[2] if near else None

    def with_entries(self, changes: Mapping[Place, Entry]) -> Self:
        return self._edited(
            tuple(changes.get((r, c), entry) for c, entry in enumerate(entries))
            for r, entries in enumerate(self.rows)
        )

    def with_entry_at(self, entry: Entry, box: Box) -> tuple[Self, Place]:
        """In place of what was read in `box`; else in the blank cell there, or in a new row."""
        if (place := self.place_at(*box.middle)) and box.holds_middle_of(self[place].box or box):
            return self.with_entries({place: entry}), place
        x, y = box.middle
        boxes = [(place, other.box) for place, other in self.entries() if other.box]
        column = min(((abs(b.left + b.right - 2 * x), c) for (_, c), b in boxes), default=(0, 0))[1]
        level = ((r, column) for (r, _), b in boxes if b.top <= y <= b.bottom)
        sheet, place = self, self.place_at(x, y) or next(level, None)
        if place is None or not self[place].is_blank:
            place = max((r + 1 for (r, _), b in boxes if b.top < y), default=0), column
            sheet = self.with_row(place[0])
        return sheet.with_entries({place: entry}), place

    def with_checks_of(self, earlier: "Sheet") -> Self:
        """What the user said of the same ink, before the page was read again."""
        checks = {}
        for _, entry in earlier.entries() if earlier.turns == self.turns else ():
            box = entry.box if entry.state == "checked" else None
            if box and (place := self.place_at(*box.middle)):
                checks[place] = entry
        return self.with_entries(checks)

    def with_row(self, before: int) -> Self:
        blank = (Entry(),) * self.shape[1]
        return self._edited(iter((*self.rows[:before], blank, *self.rows[before:])))

    def with_column(self, before: int) -> Self:
        return self._edited((*row[:before], Entry(), *row[before:]) for row in self.rows)

    def without_rows(self, gone: set[int]) -> Self:
        return self._edited(row for n, row in enumerate(self.rows) if n not in gone)

    def without_columns(self, gone: set[int]) -> Self:
        return self._edited(
            tuple(e for n, e in enumerate(row) if n not in gone) for row in self.rows
        )

    def _edited(self, rows: Iterator[tuple[Entry, ...]]) -> Self:
        return replace(self, rows=tuple(filter(None, rows)) or ((Entry(),),), corrected=True)
