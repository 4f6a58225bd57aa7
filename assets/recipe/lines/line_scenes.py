"""A line on paper, as a camera or a scanner would see it, with the truth about every pixel."""

import math
from itertools import pairwise
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from digitree.assets.recipe.lines.glyphs import Glyphs
from digitree.assets.recipe.lines.paper import (
    FINE,
    Plane,
    draw,
    noise,
    on_paper,
    photograph,
    places,
    surround,
)
from digitree.assets.recipe.lines.writer import WORD, Placed, Points, SetLine, Writer, compose
from digitree.core.pages.contrast import line_contrast
from digitree.core.pages.networks import STRIP_HEIGHT

WIDEST = 320
_CLUTTER = 255  # the owner of ink that belongs to no mark of the line


class LineScene(NamedTuple):
    grey: NDArray[np.uint8]
    image: Plane  # as the line network sees it
    text: str
    spans: list[tuple[float, float]]  # for each character, the columns in which it may be read
    number_ink: Plane
    word_ink: Plane
    offsets: Plane  # from each pixel to its character's middle; NaN where that is not known


def line_scene(glyphs: Glyphs, random: Random) -> LineScene:
    while True:
        drawn = random.random() < 0.27
        line = compose(glyphs, random)
        line, size, width = _fit(line, random, drawn)
        if width <= WIDEST:
            break
    pen = random.uniform(1.5, 2.2) if drawn else size * math.exp(random.gauss(-2.52, 0.32))
    if len(line.marks) <= 2 and random.random() < 0.25:  # a marker, or a paint program's brush
        pen = size * random.uniform(0.1, 0.24)
    elif not drawn and random.random() < 0.08:
        pen = random.uniform(0.7, 1.3)
    owners = np.zeros((STRIP_HEIGHT * FINE, width * FINE), np.uint8)
    for path in line.decorations:
        draw(owners, Placed(WORD, path, (len(path),)), _CLUTTER, pen)
    if random.random() < (0.04 if drawn else 0.14):
        _draw_other_line(owners, glyphs, line, size, pen, random)
    # Without these, the network would read something in every strip that it is shown.
    blank = not (drawn or line.decorations) and width < 130 and random.random() < 0.07
    numbered = [] if blank else list(enumerate(line.marks, 1))
    for owner, mark in numbered:
        draw(owners, mark, owner, pen * random.uniform(0.88, 1.12))
    if not drawn and random.random() < 0.2:  # a nib that is broader one way
        nib = random.choice((np.ones((1, 3)), np.ones((3, 1)), np.eye(3), np.eye(3)[::-1]))
        owners = cv2.dilate(owners, nib.astype(np.uint8))

    def coverage(chosen: list[int]) -> Plane:
        table = np.zeros(256, np.uint8)
        table[chosen] = 255
        small = cv2.resize(
            cv2.LUT(owners, table), (width, STRIP_HEIGHT), interpolation=cv2.INTER_AREA
        )
        return np.asarray(small * np.float32(1 / 255))

    ink = coverage([_CLUTTER, *(owner for owner, _ in numbered)])
    grey, image = (255 - 255 * ink).astype(np.uint8), ink
    if not drawn:
        rules = _rules(width, line, size, random) if random.random() < 0.65 else np.zeros_like(ink)
        light, xs = on_paper(ink, rules, random), np.flatnonzero(ink.any(axis=0))
        writing = slice(max(xs[0] - 5, 0), xs[-1] + 6) if len(xs) else slice(0, width)
        if random.random() < 0.15:
            light *= _sheet_edges(light.shape, writing, random)
        if random.random() < (0.65 if blank else 0.05):
            light = surround(light, ink, random, random.random() < 0.3, 2, specks=False)
        if line.marks[0].filled and random.random() < 0.3:  # small print, in a photo of a page
            light = np.asarray(cv2.GaussianBlur(light, (0, 0), size * random.uniform(0.025, 0.06)))
        grey = photograph(light, size, pen, random)
        image = line_contrast(np.maximum(grey, 1), writing)

    middles, spans = np.full(256, np.nan, np.float32), []
    for owner, mark in numbered:
        left, right = float(mark.points[:, 0].min()), float(mark.points[:, 0].max())
        if len(mark.text) == 1:
            middles[owner] = middle = (left + right) / 2
            spans.append((middle - 3, middle + 3))
        else:
            spans += [(left - 2, right + 2)] * len(mark.text)
    nearby = cv2.dilate(owners, np.ones((FINE, FINE), np.uint8))[1::FINE, 1::FINE]
    return LineScene(
        grey,
        image,
        "".join(mark.text for _, mark in numbered),
        spans,
        coverage([owner for owner, mark in numbered if mark.text]),
        coverage([owner for owner, mark in numbered if not mark.text]),
        middles[nearby] - places(ink.shape)[0] - 0.5,
    )


def _fit(line: SetLine, random: Random, drawn: bool) -> tuple[SetLine, float, int]:
    """The line in pixels, the height of its digits, and the width of its picture."""
    points = np.concatenate([mark.points for mark in line.marks])
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    tall = max(bottom - top, 0.9)
    usual = drawn or random.random() < 0.6
    size = (random.gauss(29, 2.2) if usual else random.uniform(14, 41)) / tall
    if line.decorations and random.random() < 0.6:
        size *= random.uniform(0.6, 0.9)
    spare = STRIP_HEIGHT - (bottom - top) * size
    y = spare / 2 + (random.gauss(0, 1.3) if usual else random.uniform(-0.5, 0.5) * (spare + 2))
    before, after = (
        random.uniform(3, 12) if drawn else random.choice((5, 14, 24, 44)) * random.random()
        for _ in range(2)
    )
    across = size * math.exp(random.gauss(0, 0.07))
    scale = np.array((across, size), np.float32)
    shift = np.array((before - left * across, y - top * size), np.float32)
    placed = SetLine(
        [mark._replace(points=mark.points * scale + shift) for mark in line.marks],
        [path * scale + shift for path in line.decorations],
    )
    return placed, size, max(int((right - left) * across + before + after) + 1, 12)


def _draw_other_line(
    owners: NDArray[np.uint8],
    glyphs: Glyphs,
    line: SetLine,
    size: float,
    pen: float,
    random: Random,
) -> None:
    """The feet of the line above, or the heads of the line below."""
    writer = Writer(glyphs, random, printed=random.random() < 0.25)
    writer.number(str(random.randrange(10**5)), plain=True)
    levels = np.concatenate([mark.points[:, 1] for mark in line.marks])
    gap = random.uniform(-0.03, 0.35) * size
    if random.random() < 0.5:
        top = min(levels.min() - gap, 0.4 * size) - size
    else:
        top = max(levels.max() + gap, STRIP_HEIGHT - 0.4 * size)
    shift = np.array((random.uniform(-size, 0.7 * owners.shape[1] / FINE), top), np.float32)
    for mark in writer.finish().marks:
        draw(owners, mark._replace(points=mark.points * size + shift), _CLUTTER, pen)


def _sheet_edges(shape: tuple[int, ...], writing: slice, random: Random) -> Plane:
    """The light that is left where a desk or a thick frame lies beyond the writing."""
    x, y = places(shape)
    x, light = x + (y - STRIP_HEIGHT / 2) * random.gauss(0, 0.06), np.ones(shape, np.float32)
    for beyond in (writing.start - x, x - writing.stop):
        if random.random() < 0.6:
            depth = beyond - random.uniform(0, 25)
            cover = depth.clip(0, 1) * (random.choice((3, 6, 12, 99)) - depth).clip(0, 1)
            light *= 1 - random.uniform(0.3, 0.95) * cover
    return light


def _rules(width: int, line: SetLine, size: float, random: Random) -> Plane:
    """Lined or squared paper, a cell's frame, or a form's boxes."""
    uniform = random.uniform
    points: Points = np.concatenate([mark.points for mark in line.marks])
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    rows, columns, kind, dark, closed = [], [], random.random(), uniform(0.12, 1.1), False
    faintest = 0.4  # of the darkest rule
    if kind < 0.26:
        rows = [bottom + uniform(-0.22, 0.3) * size]
        if random.random() < 0.4:
            rows.append(rows[0] - uniform(1.1, 2) * size)
    elif kind < 0.65:
        rows = [min(top + 2, uniform(-4, 7)), max(bottom - 4, STRIP_HEIGHT - uniform(-4, 8))]
        columns = [min(left + 2, uniform(-1, 10)), max(right - 3, width - uniform(-1, 12))]
        rows, columns = ([at for at in ats if random.random() < 0.75] for ats in (rows, columns))
        closed = random.random() < 0.6
        if random.random() < 0.3:  # the frames of the cells around it
            columns += [at + math.copysign(uniform(3, 7), at - width / 2) for at in columns]
    elif kind < 0.88:
        step, dark = uniform(0.27, 1.4) * size, uniform(0.1, random.choice((0.4, 0.6, 1.1)))
        # Through a point of the ink, since bars and stems often follow the squares.
        first_column, first_row = (points[random.randrange(len(points))] % step).tolist()
        rows = np.arange(first_row, STRIP_HEIGHT, step).tolist()
        columns = np.arange(first_column, width, step).tolist()
        faintest = random.choice((0.4, 0.9, 0.9))
    elif kind < 0.94:
        rows, dark = (
            [uniform(0, STRIP_HEIGHT) for _ in range(random.randint(1, 3))],
            uniform(0.1, 0.4),
        )
    else:
        sides = [(m.points[:, 0].min(), m.points[:, 0].max()) for m in line.marks]
        gaps = [(a[1], b[0]) for a, b in pairwise(sides)]
        rows = [top - uniform(1, 6), bottom + uniform(1, 6)]
        columns = [left - uniform(2, 8), right + uniform(2, 8)]
        if all(b - a > 3 for a, b in gaps):
            columns += [float(a + b) / 2 for a, b in gaps]
        closed = True

    tilt = random.gauss(0, random.choice((0.015, 0.015, 0.07)) if width < 120 else 0.015)
    thickness = uniform(0.6, 1.9)
    x, y = places((STRIP_HEIGHT, width))
    x, y = x + (y - STRIP_HEIGHT / 2) * (tilt + random.gauss(0, 0.02)), y - (x - width / 2) * tilt
    ruled = np.zeros((STRIP_HEIGHT, width), np.float32)
    for ats, across, others, along in ((rows, y, columns, x), (columns, x, rows, y)):
        for place in ats:
            rule = (thickness - np.abs(across - place)).clip(0, 1) * uniform(faintest, 1)
            if faintest < 0.5 and random.random() < 0.15:  # it fades out partway
                rule *= (noise(x.shape, 25, random) + 0.6).clip(0, 1)
            if closed and len(others) > 1:
                rule *= (along > min(others) - 1) & (along < max(others) + 1)
            np.maximum(ruled, rule, out=ruled)
    if kind < 0.26 and random.random() < 0.2:  # dotted
        ruled *= np.sin(x * uniform(0.9, 2)) > 0
    return np.asarray(ruled * (dark * (1 + 0.2 * noise(x.shape, 20, random))), np.float32)
