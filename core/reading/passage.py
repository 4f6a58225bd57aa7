"""Reading a group of marks: segmenting them, and predicting each digit."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

from digitree.core.features.ink import Ink
from digitree.core.features.strokes import is_scribble
from digitree.core.model.confidence import DIGIT_DISTANCE
from digitree.core.model.model import Model
from digitree.core.model.results import Prediction
from digitree.core.pictures.marks import Mark
from digitree.core.reading.results import Digit
from digitree.core.reading.segmentation import segment

_USUAL_DISTANCE = 3.5  # nine digits in ten have a reference this near


class Models(NamedTuple):
    """`segmenting` has the default settings. It decides what is one digit, and what is none.

    So the text keeps its digits while a student changes the k, p or features of `chosen`.
    """

    chosen: Model
    segmenting: Model


class Passage(NamedTuple):
    text: str
    digits: list[Digit]
    predictions: dict[
        Hashable, Prediction
    ]  # of all the ink that was tried, for the next reading to reuse


def read_passage(
    marks: Sequence[Mark],
    ink_of: Callable[[Mark], Ink],
    models: Models,
    known: Mapping[Hashable, Prediction],
    is_picture: bool,
) -> Passage:
    predictions: dict[Hashable, Prediction] = {}

    def predict(model: Model, ink: Ink) -> Prediction:
        key = (model, ink_key(ink))
        predictions[key] = predictions.get(key) or known.get(key) or model.predict(ink)
        return predictions[key]

    def digit_cost(mark: Mark) -> float:
        found = predict(models.segmenting, ink_of(mark))
        return (
            max(found.neighbors[0].distance / _USUAL_DISTANCE - 1, 0) + (1 - found.confidence) / 2
        )

    def read_digit(mark: Mark) -> Digit:
        ink = ink_of(mark)
        fields = vars(predict(models.chosen, ink)).copy()
        nearest = predict(models.segmenting, ink).neighbors[0]
        is_digit = nearest.distance <= DIGIT_DISTANCE and (nearest.taught or not is_scribble(ink))
        fields["sure"] &= is_digit and not mark.touches_neighbor
        return Digit(
            **fields, box=mark.box, stroke_indices=() if is_picture else mark.parts, ink=ink
        )

    lines = [
        [item if isinstance(item, str) else read_digit(item) for item in line]
        for line in segment(marks, digit_cost, may_cut=is_picture)
    ]
    text = "\n".join(
        "".join(item if isinstance(item, str) else str(item.label) for item in line)
        for line in lines
    )
    return Passage(
        text, [item for line in lines for item in line if isinstance(item, Digit)], predictions
    )


def ink_key(ink: Ink) -> Hashable:
    if isinstance(ink, tuple):
        return tuple(stroke.tobytes() for stroke in ink)
    return ink.shape, ink.tobytes()
