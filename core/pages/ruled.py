"""Ruled tables: where rules cross, and which cells they enclose."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from digitree.core.features.ink import Bitmap, Box
from digitree.core.pages.region import Region
from digitree.core.pages.rules import Rule, Values, levelled, marks_and_edges, ridges, skew, trace

Flags = NDArray[np.bool_]

_SEARCHED_PIXELS = 1_300_000
_OVERSHOOT = 7  # pixels by which a rule may stop short of the one that it meets
_NARROWEST_CELL = 11  # pixels
_WIDEST_BREAK = 12  # pixels
_OPEN_COLUMN = 3  # times the widest closed one; longer rules are the paper's own
_FAINT_INK = 28  # of 255, below the paper
_DRAWN, _FADED = 0.8, 0.6  # of a cell's side: enough to make a rule, and to keep two cells apart


class Span(NamedTuple):
    """A cell, which may be merged from several."""

    row: int
    column: int
    rows: int
    columns: int


@dataclass(frozen=True, eq=False)
class RuledTable:
    nodes: Values  # (rows + 1, columns + 1, 2): where the rules cross, in the picture
    spans: list[Span]
    marks: list[Values | None]  # for each span, the corners around any ink in its middle

    @property
    def shape(self) -> tuple[int, int]:
        return self.nodes.shape[0] - 1, self.nodes.shape[1] - 1

    @property
    def outline(self) -> Values:
        return self.corners(Span(0, 0, *self.shape))

    def corners(self, span: Span) -> Values:
        """Clockwise from the top left."""
        return _corners(self.nodes, span)


def find_tables(grey: Image.Image) -> list[RuledTable]:
    """In a picture with dark ink. Squared paper is a table too, to begin with."""
    enlargement = min(max(_SEARCHED_PIXELS**0.5 / max(grey.size), 1), 1.5)
    scale = min((_SEARCHED_PIXELS / (grey.width * grey.height)) ** 0.5, enlargement)
    size = max(round(grey.width * scale), 2), max(round(grey.height * scale), 2)
    method = cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR
    planes = marks_and_edges(np.asarray(cv2.resize(np.asarray(grey), size, interpolation=method)))
    angle = skew(planes[0])
    (marks, back), (edges, _) = (levelled(plane, angle) for plane in planes)
    level, upright = ridges(edges), ridges(np.asarray(cv2.transpose(edges)))
    drawn = [cv2.dilate(plane, np.ones((5, 3), np.uint8)) for plane in (level, upright)]
    back *= np.divide(grey.size, size)[:, None]

    def placed(points: Values) -> Values:
        return np.asarray(points @ back[:, :2].T + back[:, 2])

    tables = []
    for nodes, spans in _grids(trace(level), trace(upright), drawn):
        inks = (_ink_within(marks, _corners(nodes, span)) for span in spans)
        tables.append(
            RuledTable(placed(nodes), spans, [i if i is None else placed(i) for i in inks])
        )
    return tables


def _corners(nodes: Values, span: Span) -> Values:
    top, left = span.row, span.column
    bottom, right = top + span.rows, left + span.columns
    return nodes[[top, top, bottom, bottom], [left, right, right, left]]


def _ink_within(marks: Bitmap, corners: Values) -> Values | None:
    (left, top), (right, bottom) = np.sort(corners, axis=0)[1:3]
    inset = 4 + 0.06 * min(right - left, bottom - top)
    left, top = max(int(left + inset), 0), max(int(top + inset), 0)
    inked = marks[top : max(int(bottom - inset), 0), left : max(int(right - inset), 0)] > _FAINT_INK
    if inked.sum() < _NARROWEST_CELL:
        return None
    x, y, width, height = cv2.boundingRect(inked.view(np.uint8))
    return Region(Box(left + x, top + y, left + x + width, top + y + height)).corners()


def _grids(
    rows: list[Rule], columns: list[Rule], drawn: list[Bitmap]
) -> Iterator[tuple[Values, list[Span]]]:
    if len(rows) < 2 or len(columns) < 2:
        return
    nodes = _crossings(rows, columns)
    across, down = _runs(rows, nodes[..., 0], drawn[0]), _runs(columns, nodes[..., 1].T, drawn[1])
    row, column = np.nonzero((across >= 0) & (down.T >= 0))
    if not len(row):
        return
    links = np.array([across[row, column], down[column, row] + across.max() + 1])
    while not (firm := (np.bincount(links.ravel())[links] > 1).all(axis=0)).all():
        links, row, column = links[:, firm], row[firm], column[firm]
        if not len(row):
            return
    graph = coo_array((np.ones(len(row)), links), (links.max() + 1,) * 2)
    groups = connected_components(graph, directed=False)[1][links[0]]
    for group in np.flatnonzero(np.bincount(groups) >= 6):
        grid = nodes[np.ix_(*(np.unique(rule[groups == group]) for rule in (row, column)))]
        grid = grid[np.argsort(grid[..., 1].mean(1))][:, np.argsort(grid[..., 0].mean(0))]
        if found := _cells(grid, drawn):
            yield found


def _crossings(rows: list[Rule], columns: list[Rule]) -> Values:
    x = np.tile([c.at(np.array(c.start / 2 + c.stop / 2)) for c in columns], (len(rows), 1))
    for _ in range(3):
        y = np.array([rule.at(along) for rule, along in zip(rows, x, strict=True)])
        x = np.array([rule.at(along) for rule, along in zip(columns, y.T, strict=True)]).T
    return np.dstack([x, y])


def _runs(rules: list[Rule], along: Values, drawn: Bitmap) -> NDArray[np.intp]:
    """For these places on each rule, the number of the unbroken run that is there, or -1."""
    found, count = np.full(along.shape, -1), 0
    for rule, places, numbers in zip(rules, along, found, strict=True):
        x = np.arange(rule.start, rule.stop + 1, 2)
        inked = x[_sample(drawn, np.column_stack([x, rule.at(x)])) > 0]
        for run in np.split(inked, np.flatnonzero(np.diff(inked) > _WIDEST_BREAK) + 1):
            if len(run):
                numbers[(places > run[0] - _OVERSHOOT) & (places < run[-1] + _OVERSHOOT)] = count
                count += 1
    return found


def _sample(plane: Bitmap, points: Values) -> Bitmap:
    x, y = np.moveaxis(points, -1, 0).astype(np.intp)
    inside = (x >= 0) & (y >= 0) & (x < plane.shape[1]) & (y < plane.shape[0])
    return np.asarray(plane[y * inside, x * inside] * inside)


def _transposed(nodes: Values) -> Values:
    return nodes.transpose(1, 0, 2)[..., ::-1]


def _cells(nodes: Values, drawn: list[Bitmap]) -> tuple[Values, list[Span]] | None:
    """Without the lines that turn out to be writing, or the second of a double rule."""
    while True:
        if min(nodes.shape[:2]) < 2:
            return None
        floors, walls = _sides(nodes, drawn[0]), _sides(_transposed(nodes), drawn[1])
        rows, columns = _true_rules(nodes, floors), _true_rules(_transposed(nodes), walls)
        if rows.all() and columns.all():
            break
        nodes = nodes[rows][:, columns]
    # In a cloth's weave or in print, as many lines run through the cells as around them.
    through = _sides((nodes[1:] + nodes[:-1]) / 2, drawn[0])
    if floors.mean() + walls.mean() < 1 + 2 * through.mean():
        return None
    nodes = _transposed(_with_open_ends(_transposed(_with_open_ends(nodes, drawn[0])), drawn[1]))
    spans = _merged(_sides(nodes, drawn[0], _FADED), _sides(_transposed(nodes), drawn[1], _FADED).T)
    return (nodes, spans) if len(spans) > 1 and nodes.shape[1] > 2 else None


def _with_open_ends(nodes: Values, drawn: Bitmap) -> Values:
    """Where the level rules run on past the last upright one, they hold a column with no frame."""
    widths = np.diff(nodes[..., 0], axis=1).mean(axis=0)
    steps = np.arange(4, _OPEN_COLUMN * widths.max(), 4)[:, None, None]
    ends = []
    for edge, inner in ((0, 1), (-1, -2)):
        outwards = nodes[:, edge] - nodes[:, inner]
        places = nodes[:, edge] + steps * outwards / np.linalg.norm(outwards, axis=1)[:, None]
        shares = _sample(drawn, places).mean(axis=1)
        reach = int((shares > 0.55).argmin())
        is_column = 4 * reach > 0.6 * widths.min() + 8 and shares[reach:].mean() < 0.2
        ends.append([places[reach, :, None]] if is_column else [])
    return np.concatenate([*ends[0], nodes, *ends[1]], axis=1)


def _sides(nodes: Values, drawn: Bitmap, least: float = _DRAWN) -> Flags:
    """For each level side of a cell, whether a rule runs along it."""
    shares = np.linspace(0.06, 0.94, 20)[:, None, None, None]
    inked = _sample(drawn, nodes[:, :-1] * (1 - shares) + nodes[:, 1:] * shares)
    return np.asarray(inked.mean(axis=0) >= least)


def _true_rules(nodes: Values, sides: Flags) -> Flags:
    lengths = np.diff(nodes[..., 0], axis=1)
    support = (sides * lengths).sum(axis=1)
    gaps = np.diff(nodes[..., 1], axis=0).mean(axis=1)
    # A tall 1 can reach from one rule to the next, but it does not run on through more cells.
    runs_on = (sides[:, 1:] & sides[:, :-1]).any(axis=1) & (support > 0.12 * support.max())
    pairs = np.pad(gaps[1:] + gaps[:-1], 1)  # nor does it halve a column that is like the others
    runs_on &= np.abs(pairs / np.median(gaps) - 1) > 0.15
    kept = (runs_on | (support > 0.45 * support.max())) & (support > 0)
    is_double = gaps < max(_NARROWEST_CELL, 0.22 * np.median(gaps))
    if kept.all():  # nor do two rules meet
        for n in np.flatnonzero(
            is_double | (np.diff(nodes[..., 1], axis=0).min(axis=1) < 4)
        ).tolist():
            if kept[n]:
                kept[n + (support[n] >= support[n + 1])] = False
    return np.asarray(kept)


def _merged(floors: Flags, walls: Flags) -> list[Span]:
    """The largest rectangles with no rule inside. `floors` and `walls` include the outer ones."""
    rows, columns = len(walls), floors.shape[1]
    taken, spans = np.zeros((rows, columns), bool), []
    for top, left in np.ndindex(rows, columns):
        if taken[top, left]:
            continue
        bottom, right = top + 1, left + 1
        while right < columns and not (walls[top, right] or taken[top, right]):
            right += 1
        while bottom < rows and not (
            floors[bottom, left:right].any() or walls[bottom, left + 1 : right].any()
        ):
            bottom += 1
        taken[top:bottom, left:right] = True
        spans.append(Span(top, left, bottom - top, right - left))
    return spans
