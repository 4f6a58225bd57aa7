"""Reads drawings and pictures of numbers."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Self

from numpy.typing import ArrayLike

from digitree.core.data.references import References, builtin_references
from digitree.core.data.store import SampleStore, TaughtSample
from digitree.core.ink.descriptor import Coordinates
from digitree.core.ink.lines import find_bands
from digitree.core.ink.marks import stroke_mark
from digitree.core.ink.paths import as_drawn, as_strokes
from digitree.core.ink.types import Box, Stroke
from digitree.core.matcher import Match, Matcher, taught_references
from digitree.core.passage import Matchers, Passage, identity, read_passage
from digitree.core.reading import Digit, Reading
from digitree.core.settings import Settings

if TYPE_CHECKING:
    from digitree.core.ink.picture import Picture, PictureSource

MAX_STROKES = 5_000

_Passages = dict[Hashable, Passage]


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
        self._last_passages: _Passages = {}
        self._load()

    @classmethod
    def from_settings(cls, settings: Settings, store: SampleStore | None = None) -> Self:
        return cls(**asdict(settings), store=store)

    def read_strokes(self, strokes: Iterable[ArrayLike], pen_width: float = 0) -> Reading:
        """Read strokes of (x, y) points, at any scale, with y pointing down.

        A stroke that moves less than `pen_width` is a dot, as it looks to the one who drew it.
        """
        paths = as_strokes(strokes)
        if len(paths) > MAX_STROKES:
            raise ValueError(f"a drawing may have {MAX_STROKES:,} strokes, not {len(paths):,}")
        self._refresh()
        # While a page is being written, all its lines but one are the same as last time.
        matchers, last, passages = self._matchers, self._last_passages, _Passages()
        known = _matches_of(last)
        for band in find_bands(paths):
            key = (matchers, pen_width, tuple(band), identity(tuple(paths[i] for i in band)))
            passages[key] = last.get(key) or _read_band(paths, band, pen_width, matchers, known)
        return self._finish(passages, matchers)

    def read_image(self, source: "PictureSource") -> Reading:
        """Read a picture file, a Pillow image or an array."""
        from digitree.core.ink.picture import load_picture  # SciPy is slow to import

        picture = load_picture(source)
        reading = self.read_picture(picture)
        digits = [
            replace(digit, box=Box(*(side * picture.scale for side in digit.box)))
            for digit in reading.digits
        ]
        return replace(reading, digits=tuple(digits))

    def read_picture(self, picture: "Picture", erased: Sequence[Box] = ()) -> Reading:
        """Read a loaded picture, but not the `erased` boxes. Boxes are in its preview's pixels."""
        self._refresh()
        matchers, known = self._matchers, _matches_of(self._last_passages)
        passage = read_passage(picture.marks(erased), picture.ink, matchers, known, is_picture=True)
        return self._finish({None: passage}, matchers)

    def teach(self, digit: Digit, label: int) -> TaughtSample:
        """Store this digit's ink as a sample of `label`. It is on disk when this returns."""
        if self.store is None:
            raise ValueError("teaching needs a store: Recognizer(store=SampleStore(folder))")
        return self.store.add(digit.ink, label)

    def references(self) -> References:
        """The built-in references, then the taught ones."""
        self._refresh()
        builtin = builtin_references(self.settings.grid)
        return builtin + self._taught if self._taught else builtin

    def points(self) -> Coordinates:
        """The coordinates of `references()`."""
        return self.references().points(self.settings.features)

    def _load(self) -> None:
        grid, store = self.settings.grid, self.store
        revision = None if store is None else store.revision
        self._taught = None if store is None else taught_references(store, grid)
        chosen = judge = Matcher(self.settings, self._taught)
        if self.settings != Settings(grid):
            judge = Matcher(Settings(grid), self._taught)
        self._matchers, self._revision = Matchers(chosen, judge), revision

    def _refresh(self) -> None:
        if self.store is not None and self.store.revision != self._revision:
            self._load()

    def _finish(self, passages: _Passages, matchers: Matchers) -> Reading:
        self._last_passages = passages
        return Reading(
            "\n".join(passage.text for passage in passages.values()),
            tuple(digit for passage in passages.values() for digit in passage.digits),
            matchers.chosen.node_count,
            matchers.chosen.reference_count,
        )


def _read_band(
    paths: list[Stroke],
    band: list[int],
    pen_width: float,
    matchers: Matchers,
    known: dict[Hashable, Match],
) -> Passage:
    strokes = {index: as_drawn(paths[index], pen_width) for index in band}
    marks = [stroke_mark(index, stroke) for index, stroke in strokes.items()]
    return read_passage(
        marks, lambda mark: tuple(strokes[i] for i in mark.parts), matchers, known, is_picture=False
    )


def _matches_of(passages: _Passages) -> dict[Hashable, Match]:
    matches: dict[Hashable, Match] = {}
    for passage in passages.values():
        matches |= passage.matches
    return matches
