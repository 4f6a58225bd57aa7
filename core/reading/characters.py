"""A segment's characters: the neighbours vote on each digit that the line network cut out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from digitree.core.features.coordinates import class_margins, with_context
from digitree.core.features.ink import Bitmap, Box, Floats
from digitree.core.features.strokes import is_scribble
from digitree.core.model.confidence import DIGIT_DISTANCE, SURE_SHARE, SYMBOL_DISTANCE
from digitree.core.model.model import Model
from digitree.core.model.results import Prediction
from digitree.core.pages.pieces import Piece
from digitree.core.pages.segment import Segment
from digitree.core.reading.doubt import Signals, character_confidence
from digitree.core.reading.results import Character, Digit, Sign
from digitree.core.reading.transcript import Guess, Prior, transcribe

CONTEXT_WEIGHT, LONE_CONTEXT_WEIGHT = 0.65, 0.4  # of the line network in a digit's class scores

_PLAUSIBLE_DISTANCE = 4.2
_SAME_INK = 0.01
_USUAL_DISTANCE = 3.5  # nine digits in ten have a reference this near


class Models(NamedTuple):
    """`default` decides what is one digit, what is none, and how sure the cut is.

    So the text keeps its digits while a student changes the settings of `chosen`. It has the
    default settings or, for another alphabet, `gradients` on the chosen references.
    """

    chosen: Model
    default: Model

    @property
    def read_symbols(self) -> bool:
        return self.default.features.name == "gradients"


class Rated(NamedTuple):
    """A character whose number has yet to be judged as a whole."""

    character: Character
    confidence: float  # under the default settings
    signals: Signals | None = None  # what that was computed from


class SegmentReading(NamedTuple):
    characters: list[Rated]
    unread: list[Box]


def read_segment(segment: Segment, models: Models) -> SegmentReading:
    default, whole = models.default, segment.whole()
    if whole and segment.is_draft and _is_plain_stroke(whole, segment):
        return SegmentReading([read_digit(whole, models)], [])
    if whole and (taught_as := read_taught(whole, models)):
        return SegmentReading([taught_as], [])
    if whole and segment.is_one_digit:
        return SegmentReading([read_digit(whole, models)], [])
    alone = default.predict(whole.ink) if whole and whole.is_compact else None
    if whole and alone and whole.is_connected and is_scribble(whole.ink):
        return SegmentReading([], [whole.box])
    guesses, others = transcribe(segment, _one_digit_prior(whole, alone))
    digits = [guess for guess in guesses if guess.text.isdigit()]

    if whole and alone and len(guesses) > len(digits) == 1 and _is_unbroken_digit(whole, alone):
        # The blot where the pen came down can pass for a point.
        guesses = [digits[0]._replace(doubt=max(digits[0].doubt, 0.5))]

    described: Iterator[tuple[Bitmap, Floats]] | None = None
    if whole and alone and len(guesses) == len(digits) == 1 and _nearest(alone) < DIGIT_DISTANCE:
        # The cut can leave out a stroke that looks stray, but that the digit needs.
        guesses, others = [guesses[0]._replace(piece=whole)], []
        digits = guesses
        if not default.adaptation:  # which has moved the point
            described = iter([(alone.grid, alone.coordinates)])
    if digits and not described:
        described = zip(*default.describe([guess.piece.ink for guess in digits]), strict=True)

    # To the line network, a shape that was taught as a digit can look like a letter.
    taught = [read_taught(piece, models) for piece in others]
    unread = [piece.box for piece, known in zip(others, taught, strict=True) if not known]
    characters = [
        _vote(guess, *next(described), crowding, len(guesses) == 1, models)
        if described and guess.text.isdigit()
        else _taught_sign(guess, models) or _sign(guess, crowding)
        for guess, crowding in zip(guesses, _crowding(guesses, unread), strict=True)
    ]
    for known in filter(None, taught):
        place = sum(rated.character.box.left < known.character.box.left for rated in characters)
        characters.insert(place, known)
    return SegmentReading(characters, unread)


def read_taught(piece: Piece, models: Models) -> Rated | None:
    """The ink as one character, if a taught sample is the nearest to all of it."""
    default = models.default
    if not default.has_taught or not (piece.is_compact or default.has_text_labels):
        return None
    judged = default.predict(piece.ink)
    # A point or a minus beside a digit hardly shows in its grid, and must not be lost.
    is_one = piece.is_compact and not piece.has_mark_beside
    if _is_taught(judged) and (
        is_one or isinstance(judged.label, str) or _nearest(judged) < _SAME_INK
    ):
        return read_digit(piece, models, judged)
    return None


def _taught_sign(guess: Guess, models: Models) -> Rated | None:
    """A shape that was taught under a text label, such as ×, may also be one of the signs."""
    known = read_taught(guess.piece, models) if models.default.has_text_labels else None
    return (
        known if known and not known.character.text.isdigit() and guess.text not in ".," else None
    )


def looks_like_one_digit(piece: Piece, models: Models) -> bool:
    return _nearest(models.default.predict(piece.ink)) < _PLAUSIBLE_DISTANCE


def _one_digit_prior(whole: Piece | None, alone: Prediction | None) -> Prior:
    """A small sign hardly shows in a digit's grid, so it may be there too if it stands apart."""
    if not (whole and alone):
        return lambda _: 0
    odds = min(max(1.5 * (4.5 - _nearest(alone)), -2), 4)
    signs = ("",) if whole.is_connected else ("", "-", ".")
    return lambda text: odds * (text[-1:].isdigit() and text[:-1] in signs)


def read_guess(piece: Piece, models: Models) -> Rated:
    """Ink in which the line network saw no digit. Only a taught sample can make it sure."""
    judged = models.default.predict(piece.ink)
    rated = read_digit(piece, models, judged)
    if judged.neighbors[0].taught:
        return rated
    return Rated(replace(rated.character, sure=False), min(rated.confidence, 0.5))


def read_digit(piece: Piece, models: Models, judged: Prediction | None = None) -> Rated:
    """Ink that is to be taken for one digit. `judged` is the default model's answer, if known."""
    judged = judged or models.default.predict(piece.ink)
    chosen = judged if models.chosen is models.default else models.chosen.predict(piece.ink)
    return Rated(_digit(piece, chosen, judged), judged.confidence)


def _vote(
    guess: Guess, grid: Bitmap, point: Floats, crowding: float, is_lone: bool, models: Models
) -> Rated:
    default, weight = models.default, LONE_CONTEXT_WEIGHT if is_lone else CONTEXT_WEIGHT
    ink, in_context = guess.piece.ink, with_context(point, guess.chances, weight)
    # Taught samples are stored without their line, and are found the same way.
    if default.has_taught and default.classify(ink, grid, point).neighbors[0].taught:
        in_context = point
    judged = chosen = default.classify(ink, grid, in_context)
    if models.chosen.features != default.features:
        chosen = models.chosen.predict(ink)
    elif models.chosen is not default:
        chosen = models.chosen.classify(ink, grid, in_context)

    seen = judged.label if isinstance(judged.label, int) else int(guess.text)
    signals = Signals(
        line_doubt=guess.doubt,
        crowding=crowding,
        is_digit=True,
        is_lone=is_lone,
        vote_doubt=1 - judged.confidence,
        outvoted=str(judged.label) != guess.text,
        grid_margin=float(class_margins(point[None], np.array([seen]))[0]),
        non_digit_score=float(point[-1]),
    )
    confidence = character_confidence(signals) if judged.calibrated else 1 - guess.cut_doubt
    confidence *= 0.7 if guess.piece.has_loose_mark else 1
    digit = _digit(guess.piece, chosen, judged)
    if chosen is judged and not judged.disputed:
        # Its confidence now takes the line into account, and decides.
        digit = replace(digit, sure=digit.is_digit and max(digit.votes) >= SURE_SHARE)
    if digit.calibrated:
        digit = replace(
            digit, confidence=confidence if chosen is judged else min(confidence, digit.confidence)
        )
    rivals = [
        text for text in (guess.text, guess.rival) if text in set("0123456789") - {digit.text}
    ]
    if digit.runner_up is None and rivals and (signals.outvoted or guess.doubt > 0.005):
        digit = replace(digit, runner_up=int(rivals[0]))
    return Rated(
        replace(digit, may_be_several=digit.may_be_several or guess.cut_doubt > 0.05),
        confidence,
        signals,
    )


def _digit(piece: Piece, chosen: Prediction, judged: Prediction) -> Digit:
    is_symbol = judged.query.axes.kind == "directions"
    is_digit = _nearest(judged) <= (SYMBOL_DISTANCE if is_symbol else DIGIT_DISTANCE) and (
        is_symbol or _is_taught(judged) or not is_scribble(piece.ink)
    )
    is_wide = piece.box.width > piece.box.height and isinstance(judged.label, int) and not is_symbol
    fields: dict[str, Any] = vars(chosen) | {
        "sure": chosen.sure and is_digit and chosen.label == judged.label and not judged.disputed
    }
    return Digit(
        **fields,
        box=piece.box,
        stroke_indices=piece.stroke_indices,
        ink=piece.ink,
        is_digit=is_digit,
        may_be_several=is_wide and _nearest(judged) > _USUAL_DISTANCE,
    )


def _sign(guess: Guess, crowding: float) -> Rated:
    piece, signals = guess.piece, Signals(guess.doubt, crowding)
    confidence, rival = character_confidence(signals), guess.rival if guess.doubt > 0.005 else None
    sign = Sign(guess.text, confidence, True, rival, piece.box, piece.stroke_indices, piece.ink)
    return Rated(sign, confidence, signals)


def _crowding(guesses: Sequence[Guess], unread: Sequence[Box]) -> list[float]:
    """For each character, from 0 to 1: how likely unread ink beside it is a part of its number."""
    crowding = [0.0] * len(guesses)
    height = max((guess.piece.box.height for guess in guesses), default=0)
    for box in unread if height else ():
        gaps = [max(box.left - g.piece.box.right, g.piece.box.left - box.right, 0) for g in guesses]
        reach = height * (1.2 if box.width < 1.1 * height else 0.5)  # a whole word is less likely
        nearest = gaps.index(min(gaps))
        crowding[nearest] = max(crowding[nearest], 1 - gaps[nearest] / reach)
    return crowding


def _is_plain_stroke(whole: Piece, segment: Segment) -> bool:
    """One that may grow into a digit: too tall for a sign, and too narrow or too flat for two."""
    box = whole.box
    may_be_two = 1.3 * box.height < box.width < 3.5 * box.height
    return whole.is_connected and not may_be_two and box.height > 0.5 * segment.region.box.height


def _is_unbroken_digit(whole: Piece, alone: Prediction) -> bool:
    """In a picture, a sign may touch its digit. Hardly anyone draws both in one stroke."""
    reach = DIGIT_DISTANCE if whole.stroke_indices else _PLAUSIBLE_DISTANCE
    return _nearest(alone) < reach and whole.is_connected


def _nearest(prediction: Prediction) -> float:
    return prediction.neighbors[0].distance


def _is_taught(prediction: Prediction) -> bool:
    return prediction.neighbors[0].taught and _nearest(prediction) <= DIGIT_DISTANCE
