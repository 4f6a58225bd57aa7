"""Which way up a picture is: the way in which the line network knows most digits."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from digitree.core.pages.networks import FRAME, STRIP_HEIGHT
from digitree.core.pages.picture import Picture
from digitree.core.pages.region import View
from digitree.core.pages.segment import Strip

if TYPE_CHECKING:
    from digitree.core.pages.picture_segment import PictureSegment

# What each digit says for its way up. Turned over, a 0, 1, 6, 8 or 9 is still a digit.
_TELLING = np.array([0.5, 0.5, 1, 1.5, 1.5, 1, 0.7, 1.3, 0.6, 0.7])
_PLAIN = 0.93  # the worth of a 2, 3, 4, 5 or 7 that is read without doubt
_TURN, _DOUBT = 1.5, 0.15  # leads in evidence: enough to turn a picture, and to trust it as it is
_SAMPLE = 24  # segments


class _Evidence(NamedTuple):
    score: float
    digits: str
    best: float  # of one digit
    clarity: float  # the share of the writing that is digits beyond doubt


def upright(picture: Picture) -> Picture:
    """Turned by quarters if need be. A lone shape is taken as it stands."""
    sample = _sample(picture)
    found = _evidence([segment.strip(View()) for segment in sample])
    is_plain = found.best > _PLAIN and found.clarity > 0.75
    if is_plain or (len(found.digits) < 2 and picture.lone_shape()):
        return picture
    over = _evidence([segment.upside_down() for segment in sample])
    scores, sideways = [found.score, -np.inf, over.score, -np.inf], picture
    is_line = any(
        s.region.box.width > 0.5 * picture.size[0] > picture.size[1] * 0.7 for s in sample
    )
    if max(found.clarity, over.clarity) < 0.75 and not is_line:
        sideways = picture.turned(1)
        scores[1], scores[3] = _both_ways(_sample(sideways))

    turns = int(np.argmax(scores))
    if turns and scores[turns] > found.score + _TURN + 0.2 * abs(found.score):
        lead = scores[turns] - scores[turns ^ 2]
        chosen = sideways if turns == 1 else picture.turned(turns)
        return replace(chosen, doubtful=lead < 2 * _TURN)
    # Nobody writes 01 for 10, and 88 is 88 either way.
    is_rival = over.digits != found.digits and len(over.digits) > 1 and over.digits[0] != "0"
    doubtful = is_rival and found.score - over.score < _DOUBT
    return replace(picture, doubtful=doubtful or max(scores[1::2]) > found.score + _TURN / 2)


def _sample(picture: Picture) -> list["PictureSegment"]:
    """Those that the page network is surest of."""
    return sorted(picture.layout.segments, key=lambda segment: -segment.score)[:_SAMPLE]


def _both_ways(sample: list["PictureSegment"]) -> tuple[float, float]:
    as_found = _evidence([segment.strip(View()) for segment in sample])
    return as_found.score, _evidence([segment.upside_down() for segment in sample]).score


def _evidence(strips: list[Strip]) -> _Evidence:
    worths, digits, clear, words = [0.0], "", 0, 0.0
    sizes = np.array([1 / np.linalg.norm(strip.mapping.matrix[:, 1]) for strip in strips] or [1])
    weights = np.sqrt(sizes / np.quantile(sizes, 0.8)).clip(0, 1)  # small print is often misread
    for strip, weight in zip(strips, weights, strict=False):
        chances = strip.maps.probabilities[:-1, :10] + strip.maps.probabilities[1:, :10]
        best = np.pad(chances.max(axis=1), 1)
        peaks = np.flatnonzero(
            (best[1:-1] > 0.3) & (best[1:-1] > best[:-2]) & (best[1:-1] >= best[2:])
        )
        labels, sureness = chances[peaks].argmax(axis=1), best[peaks + 1].clip(0, 1)
        digits += "".join(map(str, labels))
        clear += int((sureness > 0.9).sum())
        number, word = strip.maps.number_ink.sum(axis=0), strip.maps.word_ink.sum(axis=0)
        words += float(word.sum() / (number.sum() + word.sum() + 1))
        # Turned over, parts of a word pass for digits. The letters beside them give them away.
        near = np.abs(np.arange(len(number)) - FRAME * peaks[:, None]) < STRIP_HEIGHT
        purity = (near @ number / (near @ (number + word) + 1)) ** 2
        purity *= sureness.mean() if len(peaks) else 0
        worths += (_TELLING[labels] * sureness**2 * purity * weight).tolist()
    return _Evidence(sum(worths), digits, max(worths), clear / max(len(digits) + words, 1))
