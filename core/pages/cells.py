"""Sharing a page's writing among the cells of its ruled tables."""

import math
from collections import defaultdict
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from digitree.core.features.strokes import bounding_box
from digitree.core.pages.detection import Detection, Points, strongest
from digitree.core.pages.joining import Line, join_lines
from digitree.core.pages.networks import USUAL_HEIGHT
from digitree.core.pages.region import Region
from digitree.core.pages.ruled import RuledTable, find_tables
from digitree.core.pages.segment import PLAINLY_WRITING

_MAP_SIDE = 1_200  # pixels
_OVERHANG = 0.3  # times the writing's height: how far past its rules a cell is read
_TALLEST = 1.4  # times its cell; taller writing is a mistake of a coarse level
_MOST_SQUARES = 24  # along a side; a larger grid of squares is the paper's own


class FilledTable(NamedTuple):
    rules: RuledTable
    cells: list[list[Line]]  # for each span


def fill_tables(
    grey: Image.Image, candidates: list[Detection], writing: list[Detection]
) -> tuple[list[FilledTable], list[Detection]]:
    """The tables that hold writing, and the candidates that lie outside them."""
    tables = [table for table in find_tables(grey) if _holds(table, writing)]
    if not tables:
        return [], candidates
    tables.sort(key=lambda table: -cv2.contourArea(table.outline.astype(np.float32)))
    cells = [table.corners(span) for table in tables for span in table.spans]
    scale = min(_MAP_SIDE / max(grey.size), 1)
    owners = np.full((int(grey.height * scale) + 1, int(grey.width * scale) + 1), -1, np.int32)
    for index, corners in enumerate(cells):
        cv2.fillConvexPoly(owners, (corners * scale).round().astype(np.int32), index)

    def owner(points: Points) -> NDArray[np.intp]:
        x, y = (points * scale).astype(np.intp).clip(0, np.subtract(owners.shape[::-1], 1)).T
        return np.asarray(owners[y, x], np.intp)

    shares: dict[int, list[Detection]] = defaultdict(list)
    for candidate in candidates:
        parts = candidate.parts(owner)
        for index, part in parts.items():
            if index < 0 and len(parts) > 1:  # it may run on at both sides of the table
                shares[index] += _outside(part)
            else:
                shares[index].append(part)
    marks = [ink for table in tables for ink in table.marks]
    filled = (_cell_lines(grey, cells[n], shares[n], marks[n]) for n in range(len(cells)))
    return [FilledTable(t, [next(filled) for _ in t.spans]) for t in tables], shares[-1]


def _outside(part: Detection) -> list[Detection]:
    def side(points: Points) -> NDArray[np.intp]:
        x = np.sort(points[:, 0])
        return np.searchsorted(x[1:][np.diff(x) > part.region.box.height], points[:, 0], "right")

    return [d for d in part.parts(side).values() if d.region.box.width > 0.5 * d.region.box.height]


def _holds(table: RuledTable, writing: list[Detection]) -> bool:
    """False for squared paper, whose writing pays no heed to the rules."""
    outline, heights, lengths = table.outline.astype(np.float32), [], []
    for detection in writing:
        middle = detection.region.corners().mean(axis=0).tolist()
        if cv2.pointPolygonTest(outline, middle, False) > 0 and detection.score > 0.7:
            heights.append(detection.region.box.height)
            lengths.append(detection.region.box.width / detection.region.box.height)
    if not heights or _has_boxes_beside(table, writing):
        return False
    height = np.quantile(heights, 0.5, weights=lengths, method="inverted_cdf")
    rows, columns = (
        np.linalg.norm(np.diff(table.nodes, axis=n), axis=2).mean(1 - n) for n in (0, 1)
    )
    row, column = np.median(rows), np.median(columns)
    is_squared = all(np.mean(np.abs(sides / row - 1) < 0.25) > 0.8 for sides in (rows, columns))
    if is_squared and min(table.shape) > 2:
        return bool(height < 0.9 * row and max(table.shape) <= _MOST_SQUARES)
    return bool(height < 1.15 * row and height < 1.8 * column)


def _has_boxes_beside(table: RuledTable, writing: list[Detection]) -> bool:
    """Of a row of separate boxes, only some may stand close enough to pass for a table."""
    box = bounding_box(table.outline)
    beside = box.left - 0.6 * box.height, box.right + 0.6 * box.height
    return table.shape[0] == 1 and any(
        other.left < x < other.right and other.top < box.middle[1] < other.bottom
        for other in (bounding_box(detection.region.corners()) for detection in writing)
        for x in beside
        if other.height > 0.5 * box.height
    )


def _cell_lines(
    grey: Image.Image, corners: Points, found: list[Detection], marks: Points | None
) -> list[Line]:
    run, rise = corners[1] - corners[0] + corners[2] - corners[3]
    angle = math.atan2(rise, run)
    height = Region.around(corners, angle).box.height
    found = strongest([d for d in found if d.region.box.height < _TALLEST * height])
    if marks is None:
        found = [detection for detection in found if detection.score > PLAINLY_WRITING]
    elif not found:  # the line network decides whether that is writing
        box = Region.around(marks, angle).box
        missing = max(0.45 * min(height, 4 * box.width) - box.height, 0) / 2
        box = box._replace(top=box.top - missing, bottom=box.bottom + missing)
        found = [Detection(Region(box, angle), 0.5, False, USUAL_HEIGHT)]
    level = [d._replace(region=_along(d.region, angle)) for d in found]
    return join_lines(grey, level, corners, _OVERHANG)


def _along(region: Region, angle: float) -> Region:
    """Short writing shows no slope of its own, so it takes its cell's."""
    box = region.box
    if box.width > 2.5 * box.height:
        return region
    x, y, _, _ = Region.around(region.corners().mean(axis=0)[None], angle).box
    across, down = box.width / 2, box.height / 2
    return Region(type(box)(x - across, y - down, x + across, y + down), angle)
