"""What the line network makes of a segment: its characters, their ink, and their rivals."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from digitree.core.features.ink import Box, Floats
from digitree.core.pages.networks import FRAME
from digitree.core.pages.pieces import Piece
from digitree.core.pages.region import View
from digitree.core.pages.segment import Segment, Strip
from digitree.core.reading.beam_search import Hypothesis, beam_search
from digitree.core.reading.grammar import oddness

VIEWS = (View(), View(0.85, 0.85), View(1, 0.8, -0.08))
_DIGIT_BONUS = 0.3
_POINT_ODDS = 1.2  # real points and commas are fainter than generated ones
_CROWDED_FRAMES, _CROWDED_COST = 4, 1.5  # two digits this close are likelier one wide digit
_SETTLED, _AGREED = 0.97, 0.6  # a text this likely, in one view or in two, needs no further one

Prior = Callable[[str], float]
"""Other evidence for a text, in log odds."""


class Guess(NamedTuple):
    """One character, before any neighbours have voted on it."""

    text: str
    piece: Piece
    doubt: float  # the probability of the texts that differ here
    cut_doubt: float  # the part of that in which there are more or fewer characters
    rival: str | None  # what it likeliest is instead; "" for nothing
    chances: Floats  # of each digit


class Transcript(NamedTuple):
    guesses: list[Guess]
    others: list[Piece]


class _Look(NamedTuple):
    strip: Strip
    hypotheses: dict[str, Hypothesis]
    shares: dict[str, float]


def transcribe(segment: Segment, prior: Prior = lambda _: 0) -> Transcript:
    looks: list[_Look] = []
    totals: dict[str, float] = defaultdict(float)
    for view in VIEWS[:1] if segment.is_draft else VIEWS:
        looks.append(_look(segment.strip(view), prior))
        for text, share in looks[-1].shares.items():
            totals[text] += share
        text, total = max(totals.items(), key=lambda item: item[1])
        if total > (_AGREED if looks[1:] else _SETTLED) * len(looks):
            break
    shares = {other: total / len(looks) for other, total in totals.items()}
    look = next((look for look in looks if look.shares.get(text, 0) >= shares[text] / 2), looks[0])
    frames = np.array(look.hypotheses[text].frames, np.intp)
    cut = segment.cut(look.strip, (frames + 1.0) * FRAME)

    rivals: list[dict[str, float]] = [defaultdict(float) for _ in text]
    for other, share in shares.items():
        if other != text:
            for place, replacement in dict(differences(text, other)).items():
                rivals[place][replacement] += share
    guesses = []
    for character, frame, piece, instead in zip(
        text, frames.tolist(), cut.characters, rivals, strict=True
    ):
        doubt = min(sum(instead.values()), 1)
        chances = look.strip.maps.probabilities[frame : frame + 2, :10].sum(axis=0) * 0.05
        chances += [
            instead.get(digit, 0) + (1 - doubt) * (digit == character) for digit in "0123456789"
        ]
        guesses.append(
            Guess(
                character,
                piece or _blank_piece(look.strip, frame),
                doubt if piece else max(doubt, 0.5),
                sum(share for other, share in instead.items() if len(other) != 1),
                max(instead, key=instead.__getitem__, default=None),
                chances / (chances.sum() + 1e-9),
            )
        )
    return Transcript(guesses, cut.others)


def differences(text: str, other: str) -> Iterator[tuple[int, str]]:
    """The places of `text` that `other` changes, each with what stands there instead."""
    if len(text) == len(other) and sum(map(str.__ne__, text, other)) < 3:
        yield from ((n, b) for n, (a, b) in enumerate(zip(text, other, strict=True)) if a != b)
        return
    start = _shared_start(text, other)
    kept = _shared_start(text[start:][::-1], other[start:][::-1])
    stop, last = len(text) - kept, len(other) - kept
    if min(stop, last) - start < 2:
        changes = [(start, stop, start, last)]
    else:
        opcodes = SequenceMatcher(None, text, other, False).get_opcodes()
        changes = [opcode[1:] for opcode in opcodes if opcode[0] != "equal"]
    for start, stop, first, last in changes:
        new = other[first:last]
        if start == stop and text:  # an insertion is blamed on the character before, or the first
            yield (start - 1, text[start - 1] + new) if start else (0, new + text[0])
        elif stop - start == len(new):
            yield from enumerate(new, start)
        else:
            yield from ((place, new * (stop - start == 1)) for place in range(start, stop))


def _shared_start(text: str, other: str) -> int:
    shorter = min(len(text), len(other))
    return next((n for n in range(shorter) if text[n] != other[n]), shorter)


def _look(strip: Strip, prior: Prior) -> _Look:
    # A badly written digit looks like a letter, which is no character at all. So among digits a
    # doubtful character is likelier than the network thinks, and among letters less likely.
    number, word = float(strip.maps.number_ink.sum()), float(strip.maps.word_ink.sum())
    probabilities = strip.maps.probabilities.copy()
    probabilities[:, :10] *= math.exp(_DIGIT_BONUS * (number - word) / (number + word + 1))
    probabilities[:, 10:12] *= _POINT_ODDS
    hypotheses = beam_search(probabilities)
    weights = {
        text: found.probability
        * math.exp(prior(text) - oddness(text) - _CROWDED_COST * _crowded_pairs(text, found.frames))
        for text, found in hypotheses.items()
    }
    total = sum(weights.values())
    return _Look(strip, hypotheses, {text: weight / total for text, weight in weights.items()})


def _crowded_pairs(text: str, frames: tuple[int, ...]) -> int:
    return sum(
        after - before <= _CROWDED_FRAMES and text[place : place + 2].isdigit()
        for place, (before, after) in enumerate(pairwise(frames))
    )


def _blank_piece(strip: Strip, frame: int) -> Piece:
    x = (frame + 1) * FRAME
    corners = strip.mapping.to_page(np.array([(x - 3, 8), (x + 3, 32)], float))
    return Piece(
        np.zeros((1, 1), np.uint8), Box(*corners.min(0).tolist(), *corners.max(0).tolist())
    )
