"""Reading another alphabet. The line network knows only digits, so the references cut the ink."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from digitree.core.features import gradients
from digitree.core.features.ink import Box
from digitree.core.model.results import Prediction
from digitree.core.pages.lines import find_lines
from digitree.core.pages.pieces import Piece, part_at_gaps
from digitree.core.reading.characters import Models, read_digit
from digitree.core.reading.numbers import make_numbers
from digitree.core.reading.open_tables import Line

MOST_STROKES = 24  # in one symbol

_GOOD_LIKENESS = 0.5  # a distance between stroke directions, as a share of a point's length
_COST_A_UNIT = 12  # of distance beyond that, where each symbol costs 1
_LONGEST = 1.8  # times its other side; shrunk onto a grid, a long row of symbols is a dash

Remember = Callable[[Hashable, Callable[[], Any]], Any]


class Symbol(NamedTuple):
    piece: Piece
    judged: Prediction
    stretch: float  # how far it is longer than a symbol, along an axis where it could be parted

    @property
    def cost(self) -> float:
        distance = self.judged.neighbors[0].distance / gradients.LENGTH
        return 1 + _COST_A_UNIT * max(distance - _GOOD_LIKENESS, 0) + 2 * self.stretch


def cut_symbols(pieces: Sequence[Piece], models: Models, remember: Remember) -> list[Symbol]:
    """All the ink is labelled. `remember` keeps a result for the next reading."""
    return [symbol for piece in pieces for symbol in _cut(piece, models, remember)]


def symbol_lines(symbols: Sequence[Symbol], models: Models) -> list[Line]:
    boxes = np.array([_squared(symbol.piece.box) for symbol in symbols]).reshape(-1, 4)
    lines = []
    for line in find_lines(boxes):
        ordered = sorted((symbols[n] for n in line), key=lambda symbol: symbol.piece.box.left)
        rated = [read_digit(piece, models, judged) for piece, judged, _ in ordered]
        lines.append(Line(*make_numbers(rated, [])))
    return lines


def _cut(piece: Piece, models: Models, remember: Remember) -> list[Symbol]:
    """As few symbols as possible, each like a reference: 二 stays whole, and 一 二 is parted."""

    def cheapest() -> list[Symbol]:
        cuts = {axis: parts for axis in (1, 0) if len(parts := part_at_gaps(piece, axis)) > 1}
        sides, ways = (piece.box.width, piece.box.height), []
        ratios = (sides[axis] / max(sides[1 - axis], 1e-9 * sides[axis]) for axis in cuts)
        stretch = max(max(ratios, default=0) - _LONGEST, 0)
        if not cuts or len(piece.stroke_indices) <= MOST_STROKES:
            ways.append([Symbol(piece, models.default.predict(piece.ink), stretch)])
            if ways[0][0].cost <= 2:
                return ways[0]
        ways += [cut_symbols(parts, models, remember) for parts in cuts.values()]
        return min(ways, key=lambda symbols: sum(symbol.cost for symbol in symbols))

    inks = piece.ink if isinstance(piece.ink, tuple) else (piece.ink,)
    symbols: list[Symbol] = remember(
        (piece.box, piece.stroke_indices, *(ink.tobytes() for ink in inks)), cheapest
    )
    return symbols


def _squared(box: Box) -> Box:
    """A flat symbol takes as much of its line as any other."""
    missing = max(0.7 * box.width - box.height, 0) / 2
    return box._replace(top=box.top - missing, bottom=box.bottom + missing)
