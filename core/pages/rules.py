"""Tracing the long, nearly straight lines of a page: the rules of its tables and of its paper."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from digitree.core.features.ink import Bitmap

Values = NDArray[np.float64]

_WIDEST_RULE = 13  # pixels
_FAINTEST = 9  # of 255, below the paper
_LEAST_STEP = 60  # of 255; more than a highlighter or a soft shadow makes
_SHORTEST_RUN = 21  # pixels
_SAME_RULE = 4.5  # pixels between two pieces of one rule


class Rule(NamedTuple):
    """across = polynomial(along). For a vertical rule, along is y."""

    coefficients: Values
    start: float
    stop: float

    def at(self, along: Values) -> Values:
        """Past its ends it runs on straight."""
        bend, slope, offset = self.coefficients
        inside = np.clip(along, self.start, self.stop)
        place = (bend * inside + slope) * inside + offset
        return np.asarray(place + (2 * bend * inside + slope) * (along - inside))


def marks_and_edges(grey: Bitmap) -> tuple[Bitmap, Bitmap]:
    """How much darker than its paper each pixel is, in light or shade; and the same with the edges
    of dark fills and the light lines on them, which serve as rules. Broad shapes are paper.
    """
    smooth = cv2.GaussianBlur(grey, (3, 3), 0)
    square = np.ones((_WIDEST_RULE,) * 2, np.uint8)
    # White beyond the edges, since a picture is often cropped along a table's frame.
    paper = cv2.morphologyEx(smooth, cv2.MORPH_CLOSE, square, borderValue=(255,))
    light = np.maximum(paper, 60)
    marks = np.asarray(cv2.divide(paper - smooth, light, scale=255), np.uint8)
    fills = cv2.morphologyEx(paper, cv2.MORPH_OPEN, square)  # without light writing
    steps = cv2.divide(
        cv2.morphologyEx(fills, cv2.MORPH_GRADIENT, square[:3, :3]), light, scale=255
    )
    is_dark = fills < 0.45 * np.quantile(fills[::8, ::8], 0.9)
    light_rules = (paper - fills) * is_dark
    edges = np.maximum(steps, light_rules)
    return marks, np.maximum(marks, edges * (edges > _LEAST_STEP))


def skew(marks: Bitmap) -> float:
    """The angle, within 45°, that most long straight marks run along or across."""
    small = cv2.resize(marks, None, None, 0.5, 0.5, cv2.INTER_AREA).astype(np.float32)
    x, y = (cv2.Scharr(small, -1, *axis) for axis in ((1, 0), (0, 1)))
    # Averaged at twice the angle, the two sides of a line agree, and curves and grain cancel.
    cos, sin = (cv2.blur(part, (9, 9))[::3, ::3] for part in (x * x - y * y, 2 * x * y))
    strength = np.hypot(cos, sin)
    weights = np.minimum(strength, np.quantile(strength, 0.95)).ravel()
    return float(np.angle(weights @ np.exp(2j * np.arctan2(sin, cos)).ravel())) / 4


def ridges(marks: Bitmap) -> Bitmap:
    """1 where a mark stands out from what lies above and below it, as a level rule does."""
    along = cv2.blur(marks, (5, 1))
    raised = cv2.morphologyEx(along, cv2.MORPH_TOPHAT, np.ones((_WIDEST_RULE, 1), np.uint8))
    crest = cv2.dilate(along, np.ones((5, 1), np.uint8))
    return np.asarray((raised > _FAINTEST) & (along > crest // 2)).view(np.uint8)


def trace(level: Bitmap) -> list[Rule]:
    """The nearly level rules in `ridges`, each whole across its gaps."""
    run = np.ones((1, _SHORTEST_RUN), np.uint8)
    long = cv2.morphologyEx(cv2.dilate(level, np.ones((2, 1), np.uint8)), cv2.MORPH_OPEN, run)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(long)
    pieces = []
    for label in (np.flatnonzero(stats[1:, cv2.CC_STAT_WIDTH] >= _SHORTEST_RUN + 4) + 1).tolist():
        left, top, width, height, _ = stats[label].tolist()
        own = labels[top : top + height, left : left + width : 2] == label
        counts = own.sum(axis=0)
        if height < 0.35 * width + 8 and np.median(counts) <= _WIDEST_RULE:
            y = np.arange(top, top + height) @ own / counts
            pieces.append(np.column_stack([np.arange(left + 0.5, left + width, 2), y]))
    return _joined(sorted(pieces, key=len, reverse=True))


def _joined(pieces: list[Values]) -> list[Rule]:
    """Each long piece takes in those that continue it, the nearest first."""
    if not pieces:
        return []
    ends = np.array([(p[:4].mean(axis=0), p[-4:].mean(axis=0)) for p in pieces])
    free, rules = np.ones(len(pieces), bool), []
    for index, points in enumerate(pieces):
        if not free[index]:
            continue
        free[index], rule = False, _fitted(points)
        while True:
            x, y = ends[..., 0], ends[..., 1]
            gaps = np.maximum(np.maximum(x[:, 0] - rule.stop, rule.start - x[:, 1]), 0)
            reach = np.maximum(gaps, np.maximum(x[:, 1] - rule.stop, rule.start - x[:, 0]))
            fits = np.abs(rule.at(x) - y).max(axis=1) < _SAME_RULE + 0.02 * reach
            fits &= free & (gaps < _SHORTEST_RUN + 0.3 * (rule.stop - rule.start))
            if not fits.any():
                break
            taken = np.flatnonzero(fits & (gaps <= gaps[fits].min() + 2 * _SHORTEST_RUN))
            free[taken], points = False, np.concatenate([points, *(pieces[n] for n in taken)])
            rule = _fitted(points)
        rules.append(rule)
    return rules


def _fitted(points: Values) -> Rule:
    """Writing that touches a rule counts little. Only a long rule may bend, as paper does."""
    x, y = points.T
    start, stop = float(x.min()), float(x.max())
    powers = np.vander(x / 1000, 3 if stop - start > 250 else 2)
    weights = np.ones(len(x))
    for _ in range(2):
        weighted = powers.T * weights
        found = np.linalg.solve(weighted @ powers, weighted @ y)
        weights = 1 / (1 + (powers @ found - y) ** 2)
    return Rule(np.append([0, 0], found)[-3:] / (1e6, 1e3, 1), start, stop)


def levelled(marks: Bitmap, angle: float) -> tuple[Bitmap, Values]:
    """Turned so that lines at `angle` are level, and the 2×3 matrix that leads back."""
    cos, sin, (height, width) = math.cos(angle), math.sin(angle), marks.shape
    size = round(width * cos + height * abs(sin)), round(height * cos + width * abs(sin))
    turn = np.array([[cos, -sin], [sin, cos]])
    back = np.column_stack([turn, np.divide((width, height), 2) - turn @ size / 2])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(marks, back, size, flags=flags), np.uint8), back
