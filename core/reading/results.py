"""What the recogniser answers, with its evidence."""

from dataclasses import dataclass, field

from digitree.core.features.ink import Box, Ink
from digitree.core.model.results import Label, Prediction


@dataclass(frozen=True, eq=False)
class Digit(Prediction):
    """A prediction, and the ink that it is for."""

    box: Box  # in the coordinates of the strokes or the picture
    stroke_indices: tuple[int, ...]  # empty for a picture
    ink: Ink = field(repr=False)


@dataclass(frozen=True, eq=False)
class Reading:
    text: str
    digits: tuple[Digit, ...]  # in the order of `text`
    classes: tuple[Label, ...]  # the labels that each digit's `votes` are for
    node_count: int
    reference_count: int
