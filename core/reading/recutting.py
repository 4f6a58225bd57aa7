"""Applying the user's corrections to a reading. Each new digit is voted on like any other."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np

from digitree.core.features.ink import Box
from digitree.core.pages.pieces import Piece, join_pieces, part_piece
from digitree.core.reading.characters import Models, read_digit
from digitree.core.reading.corrections import Correction
from digitree.core.reading.results import Character, Digit, Number, Reading

_TRIED_CUTS = 9
_NARROWEST_SHARE = 0.35  # of its height, for each digit that a retyping cuts from one
_SAME_NUMBER = 0.1  # of its height; its box shifts a little with the rest of its line


def corrected(reading: Reading, corrections: Sequence[Correction], models: Models) -> Reading:
    """A correction whose number is no longer there has no effect."""

    def correct(number: Number) -> Number:
        for correction in corrections:
            if np.allclose(correction.box, number.box, 0, _SAME_NUMBER * number.box.height):
                number = _apply(correction, number, models)
        return number

    if not corrections:
        return reading
    return replace(reading, lines=tuple(tuple(map(correct, line)) for line in reading.lines))


def _apply(correction: Correction, number: Number, models: Models) -> Number:
    if correction.kind == "retype":
        return Number(_recut(number, correction.text, models), correction.text, 1.0, typed=True)
    start = correction.place
    stop, count = (start + 1, 2) if correction.kind == "split" else (start + 2, 1)
    characters = number.characters
    if stop <= len(characters):
        digits = _as_digits(characters[start:stop], count, models)
        characters = (*characters[:start], *digits, *characters[stop:])
    confidence = float(np.prod([character.confidence for character in characters]))
    return Number(characters, "".join(character.text for character in characters), confidence)


def _recut(number: Number, text: str, models: Models) -> tuple[Character, ...]:
    """Where `text` has more or fewer digits than were read, ink is parted or joined to fit."""
    old, read = number.characters, "".join(character.text for character in number.characters)
    if len(read) != len(old):  # a label of several letters
        return old
    if len(old) == len(text):
        blocks = [(n, n + 1, n, n + 1) for n in range(len(old)) if read[n] != text[n]]
    else:
        blocks = [
            c[1:] for c in SequenceMatcher(None, read, text, False).get_opcodes() if c[0] != "equal"
        ]
    new, limit = list(old), len(old)
    for start, stop, first, last in reversed(blocks):
        wanted = sum(map(str.isdigit, text[first:last]))
        if wanted < last - first or (not wanted and not read[start:stop].isdigit()):
            continue  # a sign has no neighbours to vote on it
        if start == stop or not wanted:  # the digit beside it holds the ink, or takes it
            beside = [n for n in (start - 1, stop) if 0 <= n < limit and isinstance(old[n], Digit)]
            if not beside:
                continue
            taken = (max if wanted else min)(beside, key=lambda n: old[n].box.width)
            start, stop, wanted = min(start, taken), max(stop, taken + 1), wanted + 1
        box = Box.around(character.box for character in old[start:stop])
        is_cut_well = stop - start == wanted and read[start:stop].isdigit()
        fits = (wanted - 1) * _NARROWEST_SHARE < box.width / (box.height or 1) < 1.2 * wanted
        if fits and not is_cut_well and stop <= limit:
            new[start:stop], limit = _as_digits(old[start:stop], wanted, models), start
    return tuple(new)


def _as_digits(characters: Sequence[Character], count: int, models: Models) -> list[Character]:
    """All their ink, cut into `count` digits wherever those lie nearest to references."""
    rest = join_pieces([Piece(c.ink, c.box, c.stroke_indices) for c in characters])
    pieces = []
    for left in range(count, 1, -1):
        shares = np.linspace(0.5, 1.5, _TRIED_CUTS) / left
        cuts = [cut for share in shares.tolist() for cut in part_piece(rest, share)]
        if not cuts:
            break

        def distance(cut: tuple[Piece, Piece], left: int = left) -> float:
            parts = cut if left == 2 else cut[:1]
            return sum(models.default.predict(part.ink).neighbors[0].distance for part in parts)

        first, rest = min(cuts, key=distance)
        pieces.append(first)
    return [read_digit(piece, models).character for piece in (*pieces, rest)]
