"""Rows and columns of writing that has no rules, from how its numbers stand under each other."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from digitree.core.features.ink import Box
from digitree.core.pages.region import rotation
from digitree.core.reading.results import Cell, Number, Table

_BLOCK_GAP = 5  # heights of clear paper that end a table
_PHRASE_GAP = 1.2  # heights; nearer words share a cell
_SPECK = 0.55  # of the usual number's height
_ASIDE = 0.8  # heights by which a number may miss the one above it


class Line(NamedTuple):
    numbers: list[Number]
    unread: list[Box]


class _Item(NamedTuple):
    cell: Cell
    level: Box  # along and across the lines


def open_tables(lines: Sequence[Line], angle: float = 0) -> tuple[Table, ...]:
    """A list is a table of one column, and a lone line is one of one row."""
    speck = _SPECK * median([n.box.height for line in lines for n in line.numbers] or [0])
    rows = [items for line in lines if (items := _items(line, angle, speck))]
    blocks: list[list[list[_Item]]] = []
    for above, row in zip([None, *rows], rows, strict=False):
        if above is None or _clearance(above, row) > _BLOCK_GAP:
            blocks.append([])
        blocks[-1].append(row)
    return tuple(Table(doubt_gaps(_aligned(block, angle))) for block in blocks)


def doubt_gaps(rows: list[list[Cell]]) -> list[list[Cell]]:
    """Below a number, in a column of numbers, unread ink is as likely a bad number as a word."""
    for column, cells in enumerate(zip(*rows, strict=True)):
        numbers = [row for row, cell in enumerate(cells) if cell.numbers]
        words = [row for row, cell in enumerate(cells) if cell.unread and not cell.numbers]
        for row in words if len(numbers) > len(words) else ():
            if row > numbers[0]:
                rows[row][column] = Cell(cells[row].box, (), cells[row].unread, True)
    return rows


def _level(box: Box, angle: float) -> Box:
    x, y = np.array(box.middle) @ rotation(angle)
    return Box(x - box.width / 2, y - box.height / 2, x + box.width / 2, y + box.height / 2)


def _items(line: Line, angle: float, speck: float) -> list[_Item]:
    cells = [Cell(number.box, (number,)) for number in line.numbers]
    cells += [Cell(box, (), (box,)) for box in line.unread]
    height = max((cell.box.height for cell in cells), default=0)
    items: list[_Item] = []
    for cell in sorted(cells, key=lambda cell: _level(cell.box, angle).left):
        if cell.unread and max(cell.box.width, cell.box.height) < max(speck, 0.4 * height):
            continue  # a speck needs no cell
        item = _Item(cell, _level(cell.box, angle))
        are_words = items and cell.unread and items[-1].cell.unread
        if are_words and item.level.left - items[-1].level.right < _PHRASE_GAP * height:
            last = items.pop()
            item = _Item(_shared(last.cell, cell), Box.around([last.level, item.level]))
        items.append(item)
    return items


def _shared(first: Cell, second: Cell) -> Cell:
    box = Box.around([first.box, second.box])
    return Cell(box, first.numbers + second.numbers, first.unread + second.unread)


def _clearance(above: list[_Item], below: list[_Item]) -> float:
    upper, lower = (Box.around(item.level for item in row) for row in (above, below))
    return (lower.top - upper.bottom) / (max(upper.height, lower.height) or 1)


def _aligned(block: list[list[_Item]], angle: float) -> list[list[Cell]]:
    """Numbers make the columns, and words then take what places they can."""
    columns: list[dict[int, _Item]] = []
    order = sorted(range(len(block)), key=lambda row: -sum(len(i.cell.numbers) for i in block[row]))
    for wants_numbers in (True, False):
        for row in order:
            items = [item for item in block[row] if bool(item.cell.numbers) == wants_numbers]
            _place(items, row, columns)
    columns.sort(key=lambda column: median(i.level.left + i.level.right for i in column.values()))
    return [
        [c[row].cell if row in c else _blank(items, _nearest(c, row), angle) for c in columns]
        for row, items in enumerate(block)
    ]


def _place(items: list[_Item], row: int, columns: list[dict[int, _Item]]) -> None:
    """Each goes under or over the nearest item of a column, so that a column may drift."""
    choices = []
    for place, column in enumerate(columns):
        other = _nearest(column, row).level
        for index, (_, box) in enumerate(items if row not in column else ()):
            overlap = min(box.right, other.right) - max(box.left, other.left)
            if overlap > -_ASIDE * box.height:
                choices.append((-overlap, index, place))
    waiting = dict(enumerate(items))
    for _, index, place in sorted(choices):
        if index in waiting and row not in columns[place]:
            columns[place][row] = waiting.pop(index)
    columns += ({row: item} for item in waiting.values())


def _nearest(column: dict[int, _Item], row: int) -> _Item:
    return column.get(row - 1) or column[min(column, key=lambda other: abs(other - row))]


def _blank(row: list[_Item], above: _Item, angle: float) -> Cell:
    beside = min(row, key=lambda item: abs(item.level.left - above.level.left)).level
    return Cell(_level(above.level._replace(top=beside.top, bottom=beside.bottom), -angle))
