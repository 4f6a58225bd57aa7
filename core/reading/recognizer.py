"""Reads drawings and pictures of numbers."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Self

from numpy.typing import ArrayLike

from digitree.core.errors import InputError
from digitree.core.features.ink import Box, Stroke
from digitree.core.features.strokes import as_drawn, as_strokes
from digitree.core.model.model import Model, builtin_model
from digitree.core.model.results import Prediction
from digitree.core.model.settings import Settings
from digitree.core.pages.lines import find_bands
from digitree.core.pictures.marks import stroke_mark
from digitree.core.reading.passage import Models, Passage, ink_key, read_passage
from digitree.core.reading.results import Digit, Reading
from digitree.core.store.samples import SampleStore, TaughtSample

if TYPE_CHECKING:
    from digitree.core.pictures.decoding import PictureSource
    from digitree.core.pictures.picture import Picture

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

    @property
    def model(self) -> Model:
        """What labels each digit, with the samples that have been taught so far."""
        self._refresh()
        return self._models.chosen

    def read_strokes(self, strokes: Iterable[ArrayLike], pen_width: float = 0) -> Reading:
        """Read strokes of (x, y) points, at any scale, with y pointing down.

        A stroke that moves less than `pen_width` is a dot, as it looks to the one who drew it.
        """
        paths = as_strokes(strokes)
        if len(paths) > MAX_STROKES:
            raise InputError(f"a drawing may have {MAX_STROKES:,} strokes, not {len(paths):,}")
        self._refresh()
        # While a page is being written, all its lines but one are the same as last time.
        models, last, passages = self._models, self._last_passages, _Passages()
        known = _predictions_of(last)
        for band in find_bands(paths):
            key = (models, pen_width, tuple(band), ink_key(tuple(paths[i] for i in band)))
            passages[key] = last.get(key) or _read_band(paths, band, pen_width, models, known)
        return self._finish(passages, models)

    def read_image(self, source: "PictureSource") -> Reading:
        """Read a picture file, a Pillow image or an array."""
        from digitree.core.pictures.picture import load_picture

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
        models, known = self._models, _predictions_of(self._last_passages)
        passage = read_passage(picture.marks(erased), picture.ink, models, known, is_picture=True)
        return self._finish({None: passage}, models)

    def teach(self, digit: Digit, label: int) -> TaughtSample:
        """Store this digit's ink as a sample of `label`. It is on disk when this returns."""
        if self.store is None:
            raise InputError("teaching needs a store: Recognizer(store=SampleStore(folder))")
        return self.store.add(digit.ink, label)

    def _load(self) -> None:
        revision = None if self.store is None else self.store.revision
        defaults = Settings(self.settings.grid)
        chosen = builtin_model(self.settings, self.store)
        segmenting = chosen if self.settings == defaults else builtin_model(defaults, self.store)
        self._models, self._revision = Models(chosen, segmenting), revision

    def _refresh(self) -> None:
        if self.store is not None and self.store.revision != self._revision:
            self._load()

    def _finish(self, passages: _Passages, models: Models) -> Reading:
        self._last_passages = passages
        return Reading(
            "\n".join(passage.text for passage in passages.values()),
            tuple(digit for passage in passages.values() for digit in passage.digits),
            models.chosen.classes,
            models.chosen.node_count,
            models.chosen.reference_count,
        )


def _read_band(
    paths: list[Stroke],
    band: list[int],
    pen_width: float,
    models: Models,
    known: dict[Hashable, Prediction],
) -> Passage:
    strokes = {index: as_drawn(paths[index], pen_width) for index in band}
    marks = [stroke_mark(index, stroke) for index, stroke in strokes.items()]
    return read_passage(
        marks, lambda mark: tuple(strokes[i] for i in mark.parts), models, known, is_picture=False
    )


def _predictions_of(passages: _Passages) -> dict[Hashable, Prediction]:
    predictions: dict[Hashable, Prediction] = {}
    for passage in passages.values():
        predictions |= passage.predictions
    return predictions
