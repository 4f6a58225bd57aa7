"""Reads drawings and pictures of numbers."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Self

from numpy.typing import ArrayLike

from digitree.core.confidence import DIGIT_DISTANCE
from digitree.core.data.references import References, builtin_references
from digitree.core.data.store import SampleStore, TaughtSample
from digitree.core.ink.descriptor import Coordinates
from digitree.core.ink.layout import lay_out
from digitree.core.ink.marks import Mark, stroke_mark
from digitree.core.ink.paths import as_strokes
from digitree.core.ink.types import Box, Ink
from digitree.core.matcher import Match, Matcher, taught_references
from digitree.core.reading import Digit, Reading
from digitree.core.settings import Settings

if TYPE_CHECKING:
    from digitree.core.ink.picture import Picture, PictureSource

MAX_STROKES = 5_000

_Matches = dict[tuple[Matcher, Hashable], Match]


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
        self._last_matches: _Matches = {}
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
        marks = [stroke_mark(index, path) for index, path in enumerate(paths) if len(path)]
        for place, mark in enumerate(marks):
            if 0 < mark.size < pen_width:
                (index,) = mark.parts
                paths[index] = paths[index].mean(axis=0, keepdims=True)
                marks[place] = stroke_mark(index, paths[index])
        return self._read(marks, lambda mark: tuple(paths[index] for index in mark.parts), False)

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
        return self._read(picture.marks(erased), picture.ink, True)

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
        matcher = Matcher(self.settings, self._taught)
        # What is one digit, and whether it is a digit at all, is always judged by the default
        # settings. So the text keeps its digits while a student changes k, p or the features.
        judge = (
            matcher if self.settings == Settings(grid) else Matcher(Settings(grid), self._taught)
        )
        self._matchers, self._revision = (matcher, judge), revision

    def _refresh(self) -> None:
        if self.store is not None and self.store.revision != self._revision:
            self._load()

    def _read(self, marks: list[Mark], ink_of: Callable[[Mark], Ink], is_picture: bool) -> Reading:
        self._refresh()
        matcher, judge = self._matchers
        # While a number is being written, all its digits but one are the same as last time.
        known, matches = self._last_matches, _Matches()

        def match(asked: Matcher, ink: Ink) -> Match:
            key = (asked, _identity(ink))
            matches[key] = matches.get(key) or known.get(key) or asked.match(ink)
            return matches[key]

        def misfit(mark: Mark) -> float:
            found = match(judge, ink_of(mark))
            distance = found.neighbors[0].distance / DIGIT_DISTANCE
            return 2 * max(distance - 0.5, 0) + (1 - found.confidence) / 2

        digits, lines = [], []
        for line in lay_out(marks, misfit, may_cut=is_picture):
            text = ""
            for item in line:
                if isinstance(item, str):
                    text += item
                    continue
                ink = ink_of(item)
                fields = vars(match(matcher, ink)).copy()
                is_digit = match(judge, ink).neighbors[0].distance <= DIGIT_DISTANCE
                fields["sure"] &= is_digit and not item.tangled
                indices = () if is_picture else item.parts
                digits.append(Digit(**fields, box=item.box, stroke_indices=indices, ink=ink))
                text += str(digits[-1].label)
            lines.append(text)
        self._last_matches = matches
        return Reading("\n".join(lines), tuple(digits), matcher.node_count, matcher.reference_count)


def _identity(ink: Ink) -> Hashable:
    if isinstance(ink, tuple):
        return tuple(stroke.tobytes() for stroke in ink)
    return ink.shape, ink.tobytes()
