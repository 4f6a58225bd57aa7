"""A picture's tables and lines, in reading order."""

from collections.abc import Callable, Iterator
from itertools import groupby
from statistics import median

from digitree.core.features.ink import Box
from digitree.core.pages.picture import Picture
from digitree.core.pages.segment import PLAINLY_WRITING, Segment
from digitree.core.reading.characters import SegmentReading
from digitree.core.reading.numbers import make_numbers
from digitree.core.reading.open_tables import Line, open_tables
from digitree.core.reading.results import Table
from digitree.core.reading.ruled_tables import outside, read_table

_SPECK = 0.3  # of the usual height; enlarged like writing, a speck passes for a 1


def read_line(segments: list[SegmentReading]) -> Line:
    unread = [box for segment in segments for box in segment.unread]
    numbers, strays = make_numbers([r for s in segments for r in s.characters], unread)
    return Line(numbers, unread + strays)


def read_page(picture: Picture, read: Callable[[Segment], SegmentReading]) -> list[Line | Table]:
    tables = [read_table(table, read) for table in picture.layout.tables]
    tables = [t for t in tables if any(c.numbers or c.unread for row in t.rows for c in row)]
    tables.sort(key=lambda table: table.box.top)
    boxes = [table.box for table in tables]
    outlines = [table.rules.outline for table in picture.layout.tables]
    parts: list[Line | Table] = []
    heights = [s.region.box.height for s in picture.layout.segments if s.score > PLAINLY_WRITING]
    speck = _SPECK * median(heights or [0])

    def read_free(segment: Segment) -> SegmentReading:
        characters, unread = reading = outside(read(segment), outlines)
        if [r.character.text for r in characters] == ["1"] and segment.region.box.height < speck:
            return SegmentReading([], [*unread, characters[0].character.box])
        return reading

    for segments in picture.layout.lines:
        line = read_line(list(map(read_free, segments)))
        if ink := [number.box for number in line.numbers] + line.unread:
            box = Box.around(ink)
            while tables and boxes[-len(tables)].top < box.middle[1]:
                parts.append(tables.pop(0))
            parts.append(line)
    return [*parts, *tables]


def lines_of(parts: list[Line | Table]) -> Iterator[Line]:
    """A table's row is a line."""
    for part in parts:
        if isinstance(part, Line):
            yield part
            continue
        for row in part.rows:
            yield Line([n for c in row for n in c.numbers], [b for c in row for b in c.unread])


def blocks_of(parts: list[Line | Table], angle: float) -> tuple[Table, ...]:
    blocks: list[Table] = []
    for _, run in groupby(parts, type):
        found = list(run)
        blocks += [part for part in found if isinstance(part, Table)]
        blocks += open_tables([part for part in found if isinstance(part, Line)], angle)
    return tuple(blocks)
