"""Reads drawings and pictures of numbers."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any, Self, TypeVar

from numpy.typing import ArrayLike

from digitree.core.data.datasets import DataSource
from digitree.core.data.names import BUILTIN, TAUGHT_ONLY
from digitree.core.errors import InputError
from digitree.core.features.ink import Box
from digitree.core.labels import Label
from digitree.core.model.building import build_model
from digitree.core.model.model import Model
from digitree.core.model.settings import Settings
from digitree.core.pages.drawing import Drawing
from digitree.core.pages.picture import Picture, load_page, load_picture
from digitree.core.pages.pieces import Piece
from digitree.core.pages.segment import Segment
from digitree.core.pictures.decoding import PictureSource
from digitree.core.pictures.page_files import count_pages
from digitree.core.reading.characters import (
    Models,
    SegmentReading,
    looks_like_one_digit,
    read_guess,
    read_segment,
    read_taught,
)
from digitree.core.reading.numbers import judge
from digitree.core.reading.open_tables import Line
from digitree.core.reading.orientation import upright
from digitree.core.reading.page import blocks_of, lines_of, read_line, read_page
from digitree.core.reading.results import Digit, Number, Reading, Table
from digitree.core.reading.symbols import MOST_STROKES, cut_symbols, symbol_lines
from digitree.core.store.samples import SampleStore, TaughtSample

T = TypeVar("T")

_HARDLY_WRITING = 0.7  # a score that the page network also gives to cracks and shadows
_SPECK = 0.2  # of the tallest writing's height


class _Memo:
    """What the last reading worked out. While a page is written, nearly all of it holds."""

    def __init__(self, models: Models, last: "_Memo | None") -> None:
        self.models = models
        self._last = last._found if last and last.models is models else {}
        self._found: dict[Hashable, Any] = {}

    def get(self, key: Hashable, work: Callable[[], T]) -> T:
        if key not in self._found:
            self._found[key] = self._last[key] if key in self._last else work()
        value: T = self._found[key]
        return value


class Recognizer:
    """Reads handwritten numbers by the vote of each digit's k nearest references.

    With a `store`, its taught samples are references too, from the moment they are added.
    """

    def __init__(
        self,
        grid: int = 32,
        features: str = "shape",
        k: int = 5,
        p: float = 2,
        store: SampleStore | None = None,
        search: str = "kdtree",
        references: DataSource = BUILTIN,
        vote: str = "distance",
    ) -> None:
        self.settings = Settings(grid, features, k, p, search, references, vote)
        self.store = store
        self._memo: _Memo | None = None
        self._revision: tuple[int, int] | None = None
        if references != TAUGHT_ONLY or store is None:  # a store may yet be filled
            self._load()

    @classmethod
    def from_settings(cls, settings: Settings, store: SampleStore | None = None) -> Self:
        return cls(**vars(settings), store=store)

    @property
    def models(self) -> Models:
        """With the samples that have been taught so far."""
        if self.store is not None and self.store.revision != self._revision:
            self._load()
        return self._models

    @property
    def model(self) -> Model:
        """What labels each digit."""
        return self.models.chosen

    def read_strokes(
        self, strokes: Iterable[ArrayLike], pen_width: float = 0, pen_down: bool = False
    ) -> Reading:
        """Read strokes of (x, y) points, at any scale, with y pointing down.

        A stroke that moves less than `pen_width` is a dot, as it looks to the one who drew it.
        With `pen_down`, the last stroke is unfinished, and gets a quicker, rougher look.
        """
        drawing, memo = Drawing(strokes, pen_width, pen_down), _Memo(self.models, self._memo)
        if memo.models.read_symbols:
            return self._read_symbols(list(filter(None, [drawing.whole()])), memo)
        # A taught symbol, such as 二, may look like several lines.
        whole = drawing.whole(MOST_STROKES) if memo.models.default.has_text_labels else None
        if whole and (symbol := read_taught(whole, memo.models)):
            return self._finish([Line([judge([symbol])], [])], memo)

        is_digit = partial(looks_like_one_digit, models=memo.models)

        def read_group(group: list[int]) -> SegmentReading:
            return memo.get(
                drawing.key(group), lambda: read_segment(drawing.segment(group), memo.models)
            )

        def read_band(band: list[int]) -> list[Line]:
            return [
                read_line([read_group(group) for group in line])
                for line in drawing.lines(band, is_digit)
            ]

        bands = drawing.bands()
        lines = [
            line
            for band in bands
            for line in memo.get(("band", drawing.key(band)), partial(read_band, band))
        ]
        return self._finish([*_without_specks(lines)], memo, drawing.lone_shape)

    def read_image(self, source: PictureSource) -> Reading:
        """Read a picture file, a Pillow image, an array, or a PDF of one page."""
        return self._read_source(load_picture(source))

    def read_pages(self, path: str | PathLike[str]) -> Iterator[Reading]:
        """Read each page of a PDF or TIFF, or the one of a picture. One is in memory at a time."""
        for page in range(count_pages(path)):
            yield self._read_source(load_page(path, page))

    def read_picture(self, picture: Picture, erased: Sequence[Box] = ()) -> Reading:
        """Read a loaded picture as it stands, but not the characters in `erased` boxes."""
        memo = _Memo(self.models, self._memo)
        if memo.models.read_symbols:
            reading = self._read_symbols(picture.pieces(), memo, erased)
            return replace(reading, turns=picture.turns)

        def read(segment: Segment) -> SegmentReading:
            characters, unread = memo.get(segment, partial(read_segment, segment, memo.models))
            kept = [r for r in characters if not _is_erased(r.character.box, erased)]
            if picture.doubtful or segment.score < _HARDLY_WRITING:
                kept = [rated._replace(confidence=0.83 * rated.confidence) for rated in kept]
            return SegmentReading(kept, unread)

        parts = read_page(picture, read)
        reading = self._finish(
            parts, memo, lambda: None if erased else picture.lone_shape(), picture.layout.angle
        )
        return replace(reading, turns=picture.turns)

    def upright(self, picture: Picture) -> Picture:
        """Only digits tell which way is up, so another alphabet is taken as it stands."""
        return picture if self.models.read_symbols else upright(picture)

    def forget(self) -> None:
        """Let go of the last picture, which is kept so that reading it again is quick."""
        self._memo = None

    def teach(self, digit: Digit, label: Label) -> TaughtSample:
        """Store this digit's ink as a sample of `label`. It is on disk when this returns."""
        if self.store is None:
            raise InputError("teaching needs a store: Recognizer(store=SampleStore(folder))")
        return self.store.add(digit.ink, label)

    def _load(self) -> None:
        revision = None if self.store is None else self.store.revision
        chosen, cutting = build_model(self.settings, self.store), Settings()
        if self.settings.references != BUILTIN and isinstance(chosen.indexes[-1].classes[-1], str):
            k = min(cutting.k, chosen.reference_count)
            cutting = Settings(features="gradients", k=k, references=self.settings.references)
        default = chosen if self.settings == cutting else build_model(cutting, self.store)
        self._models, self._revision = Models(chosen, default), revision

    def _read_symbols(
        self, pieces: list[Piece], memo: _Memo, erased: Sequence[Box] = ()
    ) -> Reading:
        symbols = cut_symbols(pieces, memo.models, memo.get)
        kept = [symbol for symbol in symbols if not _is_erased(symbol.piece.box, erased)]
        return self._finish([*symbol_lines(kept, memo.models)], memo)

    def _read_source(self, picture: Picture) -> Reading:
        picture = self.upright(picture)
        reading = self.read_picture(picture)
        self.forget()
        return reading.mapped(picture.to_source) if picture.turns or picture.scale != 1 else reading

    def _finish(
        self,
        parts: list[Line | Table],
        memo: _Memo,
        lone_shape: Callable[[], Piece | None] = lambda: None,
        angle: float = 0,
    ) -> Reading:
        self._memo, model, lines = memo, memo.models.chosen, list(lines_of(parts))
        if not any(line.numbers for line in lines) and (shape := lone_shape()):
            lines = [Line([judge([read_guess(shape, memo.models)])], [])]
            parts = [*lines]
        return Reading(
            tuple(tuple(line.numbers) for line in lines if line.numbers),
            tuple(box for line in lines for box in line.unread),
            model.classes,
            model.node_count,
            model.reference_count,
            partial(blocks_of, parts, angle),
        )


def _is_erased(box: Box, erased: Sequence[Box]) -> bool:
    return any(e.holds_middle_of(box) and box.height > 0.5 * e.height for e in erased)


def _without_specks(lines: list[Line]) -> list[Line]:
    """Alone on its line, a speck is enlarged like any writing, and passes for a 1."""
    if len(lines) < 2:
        return lines
    boxes = [box for line in lines for box in (*line.unread, *(n.box for n in line.numbers))]
    least = _SPECK * max((box.height for box in boxes), default=0)

    def is_speck(number: Number) -> bool:
        return len(number.digits) == 1 and number.box.height < least

    return [
        Line([], [*line.unread, *(n.box for n in line.numbers)])
        if all(map(is_speck, line.numbers))
        else line
        for line in lines
    ]
