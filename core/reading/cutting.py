"""Cutting apart digits that touch in a picture, where there are no strokes to go by."""

from itertools import combinations, pairwise

import numpy as np

from digitree.core.pictures.marks import DigitCost, Mark, sliced

_COLUMNS_PER_HEIGHT = 20
_MOST_DIGITS = 3


def cut_apart(mark: Mark, digit_cost: DigitCost) -> list[Mark]:
    """Two or three digits if the mark is no digit while each slice is one; else the mark."""
    box = mark.box
    if not 0.75 * box.height < box.width < _MOST_DIGITS * box.height or digit_cost(mark) < 1:
        return [mark]
    count = int(_COLUMNS_PER_HEIGHT * box.width / box.height)
    x, y = mark.trace().T
    columns = np.clip(((x - box.left) / box.width * count).astype(int), 0, count - 1)
    tops, bottoms = np.full(count, box.bottom), np.full(count, box.top)
    np.minimum.at(tops, columns, y)
    np.maximum.at(bottoms, columns, y)
    # Digits touch where the ink is least tall, and most often near an even division.
    heights = np.maximum(bottoms - tops, 0)
    digits = min(max(2, round(box.width / box.height / 0.65)), _MOST_DIGITS)
    places = set()
    for even in range(1, digits):
        for offset in (-6, 0, 6):
            near = np.clip(count * even // digits + offset + np.arange(-3, 3), 3, count - 4)
            places.add(box.left + (near[heights[near].argmin()] + 0.5) / count * box.width)

    best, least = [mark], 0.6
    for cuts in (cuts for n in range(1, digits) for cuts in combinations(sorted(places), n)):
        spans = list(pairwise((box.left, *cuts, box.right)))
        if not all(0.15 < (right - left) / box.height < 1.2 for left, right in spans):
            continue
        slices, worst = [], 0.0
        for span in spans:
            part = sliced(mark, *span)
            if part is None or np.ptp(part.points[:, 1]) < 0.6 * box.height:
                break
            if (worst := max(worst, digit_cost(part))) >= least:
                break
            slices.append(part)
        else:
            best, least = slices, worst
    return best
