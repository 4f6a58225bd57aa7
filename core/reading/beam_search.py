"""From the line network's probabilities to the likeliest texts: CTC prefix beam search."""

from typing import NamedTuple

import numpy as np

from digitree.core.features.ink import Floats
from digitree.core.pages.networks import ALPHABET

_BEAMS = 8
_LEAST_SHARE = 5e-3  # of the best text's probability


class Hypothesis(NamedTuple):
    probability: float
    frames: tuple[int, ...]  # where each character is


def beam_search(probabilities: Floats) -> dict[str, Hypothesis]:
    """Each text with the total probability of its alignments, up to a common factor."""
    frames, columns = np.nonzero(probabilities[:, :-1] > _LEAST_SHARE)
    chances, gaps = probabilities[frames, columns].tolist(), probabilities[:, -1].tolist()
    options: dict[int, list[tuple[str, float]]] = {}
    for frame, column, chance in zip(frames.tolist(), columns.tolist(), chances, strict=True):
        options.setdefault(frame, []).append((ALPHABET[column], chance))

    # Each text's probability, and the part of that which ends in its last character, not a blank.
    totals, open_ended = {"": 1.0}, dict[str, float]()
    places: dict[str, tuple[int, ...]] = {"": ()}
    last_frame = -1
    for frame, characters in options.items():
        if frame > last_frame + 1:
            open_ended = {}
        last_frame, gap = frame, gaps[frame]
        grown, inked = {text: total * gap for text, total in totals.items()}, dict[str, float]()
        for text, total in totals.items():
            for character, chance in characters:
                starting = total * chance
                if starting < _LEAST_SHARE:
                    continue
                if text[-1:] == character and text in open_ended:
                    repeated = open_ended[text] * chance
                    grown[text] += repeated
                    inked[text] = inked.get(text, 0) + repeated
                    starting = max(starting - repeated, 0)
                longer = text + character
                if starting >= totals.get(longer, 0):  # most of it starts here
                    places[longer] = *places[text], frame
                grown[longer] = grown.get(longer, 0) + starting
                inked[longer] = inked.get(longer, 0) + starting
        ranked = sorted(grown, key=grown.__getitem__, reverse=True)[:_BEAMS]
        best = grown[ranked[0]]
        totals = {t: grown[t] / best for t in ranked if grown[t] >= _LEAST_SHARE * best}
        open_ended = {text: value / best for text, value in inked.items()}
    return {text: Hypothesis(total, places[text]) for text, total in totals.items()}
