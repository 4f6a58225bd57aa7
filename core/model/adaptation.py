"""Carrying what was taught over to the writer's later digits, under `shape`.

The network's scores put every clear 7 in one place, so a taught sample is seldom nearer than
thousands of built-in ones. Stroke directions do tell one writer's 7 from another's. So a point's
scores are updated, by Bayes' rule, with how near its directions are to each label's taught samples.
Taught samples move by the same rule, and the search and the vote follow as ever.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from digitree.core.features import gradients
from digitree.core.features.coordinates import (
    MOST_NON_DIGIT,
    NON_DIGIT_FROM,
    NON_DIGIT_SLOPE,
    SCORE_SCALE,
    class_scores,
)
from digitree.core.features.ink import Bitmap, Floats, Ink
from digitree.core.labels import Label, Labels, class_indices, in_order
from digitree.core.store.packing import ink_digest

# Distances between stroke directions, as shares of a point's length.
# A sample this far says nothing. A faint likeness counts only where other digits can compete.
_UNRELATED_ALONE, _UNRELATED_AMONG_ALL = 0.58, 0.8
_ALIKE = 0.55  # most drawings of one label are this near to one of its samples
_SAME = 0.02

_LOG_ODDS_A_UNIT, _TEXT_LOG_ODDS_A_UNIT = 18, 40  # of such distance
_LATEST = 20  # samples of each label take part
_CODE_LENGTH = 10  # as long as a digit's scores


@dataclass(frozen=True, eq=False)
class Adaptation:
    classes: tuple[Label, ...]  # that were taught
    starts: NDArray[np.intp]  # each class's first row of `directions`
    directions: Floats
    codes: Floats  # for each text label, the scores that its ink is given
    digests: Collection[bytes]  # of all the taught ink

    @classmethod
    def of(cls, labels: Labels, directions: Bitmap, digests: Collection[bytes]) -> Self:
        """The latest sample comes first."""
        classes = in_order(labels.tolist())
        places = class_indices(labels, classes)
        rows = [np.flatnonzero(places == place)[:_LATEST] for place in range(len(classes))]
        starts = np.cumsum([0, *map(len, rows[:-1])])
        codes = np.array([_code(label) for label in classes if isinstance(label, str)], np.float32)
        kept = directions[np.concatenate(rows)].astype(np.float32)
        return cls(classes, starts, kept, codes.reshape(-1, 10), digests)

    def distances(self, directions: Bitmap) -> Floats:
        """From each row to each sample. Sums of whole numbers are exact, in any batch."""
        asked, kept = directions.astype(np.float32), self.directions
        squares = (asked * asked).sum(1)[:, None] + (kept * kept).sum(1) - 2 * asked @ kept.T
        distances: Floats = np.sqrt(squares) / gradients.LENGTH
        return distances

    def adapted(self, points: Floats, distances: Floats) -> Floats:
        nearest = np.minimum.reduceat(distances, self.starts, axis=1)
        digits = [label for label in self.classes if isinstance(label, int)]
        unrelated = float(np.interp(len(digits), (1, 10), (_UNRELATED_ALONE, _UNRELATED_AMONG_ALL)))
        evidence = _LOG_ODDS_A_UNIT * np.maximum(unrelated - nearest[:, : len(digits)], 0)
        before = _softmax(points[:, :10] / SCORE_SCALE)
        odds = before.copy()
        odds[:, digits] *= np.exp(evidence)
        as_digit = odds.sum(axis=1, keepdims=True)
        moved = points.copy()
        moved[:, :10] += class_scores(odds / as_digit) - class_scores(before)
        if len(self.codes):
            as_other = np.exp(points[:, -1:] / NON_DIGIT_SLOPE + NON_DIGIT_FROM)
            as_text = as_other * np.exp(
                _TEXT_LOG_ODDS_A_UNIT * (_ALIKE - nearest[:, len(digits) :])
            )
            chances = as_text / (as_digit + as_other + as_text.sum(axis=1, keepdims=True))
            share = chances.sum(axis=1, keepdims=True)
            moved[:, :10] += (chances[:, :, None] * self.codes).sum(1) - share * moved[:, :10]
            moved[:, -1:] += share * (MOST_NON_DIGIT - moved[:, -1:])
        return moved

    def disputes(self, ink: Ink, point: Floats, distances: Floats, label: Label) -> bool:
        """Whether one sample alone, perhaps a slip, overrules the digit that `point` is."""
        seen = point[:10].argmax()
        if label == seen or label not in self.classes or point[-1] > MOST_NON_DIGIT / 3:
            return False
        own = np.split(distances, self.starts[1:])[self.classes.index(label)]
        # Any two upright lines give one grid, so there only the very ink is known to be meant.
        is_meant = ink_digest(ink) in self.digests if seen == 1 else own.min() < _SAME
        return not (is_meant or np.count_nonzero(own < _ALIKE) > 1)


def _softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    chances: Floats = odds / odds.sum(axis=1, keepdims=True)
    return chances


def _code(label: str) -> NDArray[np.float64]:
    code = np.random.default_rng(crc32(label.encode())).standard_normal(10)
    return code * (_CODE_LENGTH / float(np.linalg.norm(code)))
