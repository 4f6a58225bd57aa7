"""A guided collection: each label is asked for a few times, under a writer's name."""

from collections.abc import Sequence

from digitree.core.errors import InputError
from digitree.core.features.ink import Stroke
from digitree.core.features.strokes import as_drawn
from digitree.core.labels import Label, as_label, short_text
from digitree.core.workspace.document import PEN_WIDTH
from digitree.core.workspace.handwriting import Handwriting


class Collection:
    """The labels come in rounds, so that no drawing is a copy of the one before."""

    def __init__(self, handwriting: Handwriting, writer: str, labels: str, rounds: int) -> None:
        """`labels` are parted by spaces."""
        self.writer = short_text(writer, "a writer’s name")
        self.labels = tuple(dict.fromkeys(map(as_label, labels.split())))
        if not (self.writer and self.labels):
            raise InputError(
                "give the labels to ask for" if self.writer else "give the writer’s name"
            )
        self.rounds, self.total = rounds, rounds * len(self.labels)
        self._handwriting = handwriting
        self._inks: list[tuple[Stroke, ...] | None] = []  # None for one that was skipped

    @property
    def place(self) -> int:
        return len(self._inks)

    @property
    def saved(self) -> int:
        return sum(ink is not None for ink in self._inks)

    @property
    def label(self) -> Label | None:
        """The one to draw now; None at the end."""
        return self.labels[self.place % len(self.labels)] if self.place < self.total else None

    def add(self, strokes: Sequence[Stroke]) -> None:
        """Each sample is stored at once, so stopping early loses nothing. No strokes skip it."""
        if (label := self.label) is not None:
            ink = tuple(as_drawn(stroke, PEN_WIDTH) for stroke in strokes) or None
            self._inks.append(ink)
            if ink:
                self._handwriting.teach(ink, label, self.writer)

    def back(self) -> None:
        """Take back the last sample, to draw it again."""
        if self._inks and (ink := self._inks.pop()):
            self._handwriting.forget(ink)
