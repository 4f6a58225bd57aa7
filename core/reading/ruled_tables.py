"""The cells of a ruled table, from the characters that were read in and around each."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from digitree.core.features.ink import Box
from digitree.core.features.strokes import bounding_box
from digitree.core.pages.segment import PLAINLY_WRITING, Segment
from digitree.core.reading.characters import Rated, SegmentReading
from digitree.core.reading.numbers import judge, make_numbers
from digitree.core.reading.open_tables import doubt_gaps
from digitree.core.reading.results import Cell, Digit, Table

if TYPE_CHECKING:
    from digitree.core.pages.cells import FilledTable
    from digitree.core.pages.rules import Values

_ON_THE_RULE = 0.09  # heights from a wall within which an upright stroke is the wall itself
_CROSSING = 0.3  # of a character's width; more of it beyond a wall may belong to the next cell


class _Stacked(NamedTuple):
    """One line of a cell."""

    level: float  # below the cell's top rule
    column: int
    cell: Cell


def read_table(filled: "FilledTable", read: Callable[[Segment], SegmentReading]) -> Table:
    rules, (row_count, column_count) = filled.rules, filled.rules.shape
    rows = [
        [
            Cell(bounding_box(rules.nodes[r : r + 2, c : c + 2].reshape(4, 2)))
            for c in range(column_count)
        ]
        for r in range(row_count)
    ]
    stacks: dict[int, list[_Stacked]] = defaultdict(list)
    for span, lines, marks in zip(rules.spans, filled.cells, rules.marks, strict=True):
        readings = [[read(segment) for segment in line] for line in lines]
        corners = rules.corners(span)
        own = [line for reading in readings if (line := _line(corners, reading))]
        stacks[span.row] += (_Stacked(_level(c.box, corners), span.column, c) for c in own)
        cell = _united(bounding_box(corners), own)
        is_written = any(s.score > PLAINLY_WRITING for line in lines for s in line)
        if is_written and marks is not None and not (cell.numbers or cell.unread):
            cell = Cell(cell.box, (), (bounding_box(marks),))  # such as a 1 that passed for a rule
        rows[span.row][span.column] = cell
    rows = [part for n, row in enumerate(rows) for part in _unstacked(row, stacks[n])]
    return Table(_as_one_number(rows[0]) if _is_comb(rows) else doubt_gaps(rows), ruled=True)


def outside(reading: SegmentReading, outlines: Sequence["Values"]) -> SegmentReading:
    """Without what lies in these tables, whose cells read it for themselves."""

    def is_free(box: Box) -> bool:
        return all(_depth(box, outline) < 0 for outline in outlines)

    characters = [rated for rated in reading.characters if is_free(rated.character.box)]
    return SegmentReading(characters, list(filter(is_free, reading.unread)))


def _line(corners: "Values", line: list[SegmentReading]) -> Cell | None:
    """What of it belongs to the cell with these corners."""
    characters = [own for s in line for r in s.characters if (own := _own(r, corners))]
    words = [box for s in line for box in s.unread if _depth(box, corners) > 0.1 * box.height]
    numbers, strays = make_numbers(characters, words)
    frame = bounding_box(corners)
    least = 0.12 * min(frame.width, frame.height)
    unread = [box for box in words + strays if max(box.width, box.height) > least]
    boxes = [number.box for number in numbers] + unread
    return Cell(Box.around(boxes), tuple(numbers), tuple(unread)) if boxes else None


def _united(box: Box, cells: Sequence[Cell]) -> Cell:
    numbers = tuple(number for cell in cells for number in cell.numbers)
    return Cell(box, numbers, tuple(unread for cell in cells for unread in cell.unread))


def _level(box: Box, corners: "Values") -> float:
    (x, y), (left, right) = box.middle, corners[:2]
    return float(y - left[1] - (x - left[0]) * (right[1] - left[1]) / (right[0] - left[0]))


def _unstacked(row: list[Cell], lines: list[_Stacked]) -> list[list[Cell]]:
    """A ledger rules its columns but not its rows, so each line of such a row is a row."""
    counts = Counter(line.column for line in lines if line.cell.numbers).values()
    if sum(count > 1 for count in counts) < max(len(counts) / 2, 2) and max(counts, default=0) < 4:
        return [row]
    height, groups = np.median([line.cell.box.height for line in lines]), list[list[_Stacked]]()
    for line in sorted(lines, key=lambda line: line.level):
        if not groups or line.level - groups[-1][0].level > 0.8 * height:
            groups.append([])
        groups[-1].append(line)
    bands = [Box.around(line.cell.box for line in group) for group in groups]
    return [
        [
            _united(
                cell.box._replace(top=band.top, bottom=band.bottom),
                [line.cell for line in group if line.column == column],
            )
            for column, cell in enumerate(row)
        ]
        for group, band in zip(groups, bands, strict=True)
    ]


def _own(rated: Rated, corners: "Values") -> Rated | None:
    box = rated.character.box
    depth = _depth(box, corners)
    if depth < (_ON_THE_RULE * box.height if box.width < 0.25 * box.height else 0):
        return None
    if depth < (0.5 - _CROSSING) * box.width:
        return rated._replace(confidence=0.7 * rated.confidence)
    return rated


def _depth(box: Box, corners: "Values") -> float:
    """How far inside the cell its middle lies."""
    across, down = (np.roll(corners, -1, axis=0) - corners).T
    x, y = box.middle
    return float(
        ((across * (y - corners[:, 1]) - down * (x - corners[:, 0])) / np.hypot(across, down)).min()
    )


def _is_comb(rows: Sequence[Sequence[Cell]]) -> bool:
    """One row of boxes for a digit each."""
    counts = [sum(len(number.digits) for number in cell.numbers) for cell in rows[0]]
    narrow = all(cell.box.width < 2 * cell.box.height for cell in rows[0] if cell.numbers)
    return len(rows) == 1 and max(counts) == 1 and narrow


def _as_one_number(boxes: list[Cell]) -> list[list[Cell]]:
    """Like a merged cell. A box in the midst of it that gave nothing makes it unsure."""
    filled = [place for place, cell in enumerate(boxes) if cell.numbers]
    rated = [
        Rated(c, min(c.confidence, number.confidence) if isinstance(c, Digit) else c.confidence)
        for cell in boxes
        for number in cell.numbers
        for c in number.characters
    ]
    unread = tuple(box for cell in boxes for box in cell.unread)
    if unread or filled[-1] - filled[0] >= len(filled):
        rated[0] = rated[0]._replace(confidence=0.5 * rated[0].confidence)
    return [[Cell(Box.around(cell.box for cell in boxes), (judge(rated),), unread)]]
