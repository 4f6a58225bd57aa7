"""Reads drawings and pictures of numbers."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any, NamedTuple, Self, TypeVar

from numpy.typing import ArrayLike

from digitree.core.errors import InputError
from digitree.core.features.ink import Box
from digitree.core.model.model import Model, builtin_model
from digitree.core.model.settings import Settings
from digitree.core.pages.drawing import Drawing
from digitree.core.pages.picture import Picture, load_picture
from digitree.core.pages.pieces import Piece
from digitree.core.pictures.decoding import PictureSource
from digitree.core.reading.characters import Models, SegmentReading, read_guess, read_segment
from digitree.core.reading.numbers import judge, make_numbers
from digitree.core.reading.results import Digit, Number, Reading
from digitree.core.store.samples import SampleStore, TaughtSample

T = TypeVar("T")

_SPECK = 0.2  # of the tallest number's height


class _Line(NamedTuple):
    numbers: list[Number]
    unread: list[Box]


class _Memo:
    """What the last reading worked out. While a page is written, nearly all of it holds."""

    def __init__(self, models: Models, last: "_Memo | None") -> None:
        self.models = models
        self._last = last._found if last and last.models is models else {}
        self._found: dict[Hashable, Any] = {}

    def get(self, key: Hashable, work: Callable[[], T]) -> T:
        value: T = self._last[key] if key in self._last else work()
        self._found[key] = value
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
    ) -> None:
        self.settings = Settings(grid, features, k, p, search)
        self.store = store
        self._memo: _Memo | None = None
        self._load()

    @classmethod
    def from_settings(cls, settings: Settings, store: SampleStore | None = None) -> Self:
        return cls(**asdict(settings), store=store)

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

    def read_strokes(self, strokes: Iterable[ArrayLike], pen_width: float = 0) -> Reading:
        """Read strokes of (x, y) points, at any scale, with y pointing down.

        A stroke that moves less than `pen_width` is a dot, as it looks to the one who drew it.
        """
        drawing, memo = Drawing(strokes, pen_width), _Memo(self.models, self._memo)

        def read_group(group: list[int]) -> SegmentReading:
            return memo.get(
                drawing.key(group), lambda: read_segment(drawing.segment(group), memo.models)
            )

        def read_band(band: list[int]) -> list[_Line]:
            return [_line([read_group(group) for group in line]) for line in drawing.lines(band)]

        bands = drawing.bands()
        lines = [
            line
            for band in bands
            for line in memo.get(("band", drawing.key(band)), partial(read_band, band))
        ]
        return self._finish(_without_specks(lines), memo, drawing.lone_shape)

    def read_image(self, source: PictureSource) -> Reading:
        """Read a picture file, a Pillow image or an array."""
        picture = load_picture(source)
        reading = self.read_picture(picture)
        self._memo = None  # it holds the whole picture
        return reading if picture.scale == 1 else reading.scaled(picture.scale)

    def read_picture(self, picture: Picture, erased: Sequence[Box] = ()) -> Reading:
        """Read a loaded picture, but not the characters in `erased` boxes."""
        memo = _Memo(self.models, self._memo)
        lines = [
            _line([memo.get(s, partial(read_segment, s, memo.models)) for s in line], erased)
            for line in picture.lines
        ]
        return self._finish(lines, memo, lambda: None if erased else picture.lone_shape())

    def teach(self, digit: Digit, label: int) -> TaughtSample:
        """Store this digit's ink as a sample of `label`. It is on disk when this returns."""
        if self.store is None:
            raise InputError("teaching needs a store: Recognizer(store=SampleStore(folder))")
        return self.store.add(digit.ink, label)

    def _load(self) -> None:
        revision = None if self.store is None else self.store.revision
        chosen = builtin_model(self.settings, self.store)
        default = chosen if self.settings == Settings() else builtin_model(Settings(), self.store)
        self._models, self._revision = Models(chosen, default), revision

    def _finish(
        self, lines: list[_Line], memo: _Memo, lone_shape: Callable[[], Piece | None]
    ) -> Reading:
        self._memo, model = memo, memo.models.chosen
        if not any(line.numbers for line in lines) and (shape := lone_shape()):
            lines = [_Line([judge([read_guess(shape, memo.models)])], [])]
        numbers = tuple(tuple(line.numbers) for line in lines if line.numbers)
        unread = tuple(box for line in lines for box in line.unread)
        return Reading(numbers, unread, model.classes, model.node_count, model.reference_count)


def _line(segments: list[SegmentReading], erased: Sequence[Box] = ()) -> _Line:
    characters = [
        r for s in segments for r in s.characters if not _is_erased(r.character.box, erased)
    ]
    unread = [box for segment in segments for box in segment.unread]
    numbers, strays = make_numbers(characters, unread)
    return _Line(numbers, unread + strays)


def _is_erased(box: Box, erased: Sequence[Box]) -> bool:
    x, y = (box.left + box.right) / 2, (box.top + box.bottom) / 2
    return any(
        e.left <= x <= e.right and e.top <= y <= e.bottom and box.height > 0.5 * e.height
        for e in erased
    )


def _without_specks(lines: list[_Line]) -> list[_Line]:
    """Alone on its line, a speck is enlarged like any writing, and passes for a 1."""
    if len(lines) < 2:
        return lines
    least = _SPECK * max(
        (number.box.height for line in lines for number in line.numbers), default=0
    )

    def is_speck(number: Number) -> bool:
        return len(number.digits) == 1 and number.box.height < least

    return [
        _Line([], [*line.unread, *(n.box for n in line.numbers)])
        if all(map(is_speck, line.numbers))
        else line
        for line in lines
    ]
