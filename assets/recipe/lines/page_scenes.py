"""Parts of pages at any scale, with the lines that the page network should find there."""

import math
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from digitree.assets.recipe.lines.glyphs import Glyphs
from digitree.assets.recipe.lines.paper import (
    FINE,
    Plane,
    draw,
    on_paper,
    photograph,
    places,
    surround,
)
from digitree.assets.recipe.lines.writer import WORD, Placed, Points, SetLine, Writer, compose
from digitree.core.pages.contrast import local_contrast
from digitree.core.pages.networks import CELL, USUAL_HEIGHT

SHAPES = ((48, 64), (64, 160), (160, 160))
_FOUND, _IGNORED = (9, 36), (6, 50)  # heights in pixels; other writing is another level's to find


class PageScene(NamedTuple):
    image: Plane  # local contrast, and 1 within the picture
    truth: Plane  # middle (NaN where either is fine), log height, offset, slope and light ink


class _Sheet:
    """Writing and printed lines, drawn in a frame that is turned by a small angle."""

    def __init__(self, height: int, width: int, angle: float, random: Random) -> None:
        self.height, self.width, self._random = height, width, random
        self.ink, self.rules = np.zeros((2, height * FINE, width * FINE), np.uint8)
        self.bands: list[tuple[list[tuple[float, float]], float, float]] = []
        cos, sin = math.cos(angle), math.sin(angle)
        self.turn = np.array([[cos, sin], [-sin, cos]], np.float32)
        self.centre = np.array([width / 2, height / 2], np.float32)

    def write(self, line: SetLine, left: float, middle: float, scale: Points, pen: float) -> None:
        low, high = _extent(line)
        shift = np.array([left, middle], np.float32) - scale * (low[0], (low[1] + high[1]) / 2)
        decorations = [Placed(WORD, path, (len(path),)) for path in line.decorations]
        for mark in (*line.marks, *decorations):
            draw(
                self.ink, mark._replace(points=self._turned(mark.points * scale + shift)), 255, pen
            )
        columns = [mark.points[:, 0] * scale[0] + shift[0] for mark in line.marks]
        spans = [(float(x.min()), float(x.max())) for x in columns]
        self.bands.append((spans, middle, max(high[1] - low[1], 0.8) * float(scale[1])))

    def rule(self, pen: float, *corners: tuple[float, float]) -> None:
        path = self._turned(np.array(corners, np.float32))
        draw(self.rules, Placed(WORD, path, (len(path),)), 255, pen)

    def frame(self, pen: float, left: float, top: float, right: float, bottom: float) -> None:
        self.rule(pen, (left, top), (right, top), (right, bottom), (left, bottom), (left, top))

    def _turned(self, points: Points) -> Points:
        return (points - self.centre) @ self.turn + self.centre


def page_scene(glyphs: Glyphs, random: Random, shape: tuple[int, int]) -> PageScene:
    if random.random() < (0.75 if shape == SHAPES[-1] else 0.15):
        sheet, size, pen = _page(glyphs, random, shape)
    else:
        sheet, size, pen = (_block if random.random() < 0.2 else _cutting)(glyphs, random, shape)
    ink, rules = (
        cv2.resize(plane, (sheet.width, sheet.height), interpolation=cv2.INTER_AREA)
        / np.float32(255)
        for plane in (sheet.ink, sheet.rules)
    )
    rules *= random.uniform(0.12, 1.1)
    objects = random.choice((0, 0, 1, 2, 4))
    if random.random() < 0.35:  # a screenshot, a scan or a paint program's picture
        light = 1 - 0.02 ** (random.random() ** 2) * np.maximum(ink, rules.clip(0, 1))
        grey = (surround(light, ink, random, True, objects) * random.uniform(150, 255)).astype(
            np.uint8
        )
    else:
        light = surround(on_paper(ink, rules, random), ink, random, False, objects)
        grey = photograph(light, min(max(size, 6), 14), pen, random)
    light_ink = random.random() < 0.25

    image = np.zeros((2, *shape), np.float32)
    top, left = (
        random.randint(0, shape[0] - sheet.height),
        random.randint(0, shape[1] - sheet.width),
    )
    within = image[:, top : top + sheet.height, left : left + sheet.width]
    within[0], within[1] = local_contrast(~grey if light_ink else grey), 1
    return PageScene(image, _truth(sheet, shape, (left, top), light_ink))


def _extent(line: SetLine) -> tuple[list[float], list[float]]:
    points = np.concatenate([mark.points for mark in line.marks])
    return points.min(axis=0).tolist(), points.max(axis=0).tolist()


def _size(random: Random) -> float:
    kind = random.random()
    low, high = _FOUND if kind < 0.72 else (2.5, 7) if kind < 0.78 else (45, 400)
    return math.exp(random.uniform(math.log(low), math.log(high)))


def _pen(size: float, random: Random, fat: float) -> float:
    share = (
        random.uniform(0.12, 0.3) if random.random() < fat else math.exp(random.gauss(-2.7, 0.5))
    )
    return max(size * min(share, 0.3), 0.6)


def _cutting(glyphs: Glyphs, random: Random, shape: tuple[int, int]) -> tuple[_Sheet, float, float]:
    """One digit or one line, with any margin or none."""
    uniform, lone = random.uniform, random.random() < (0.7 if shape == SHAPES[0] else 0.25)
    writer = Writer(glyphs, random, printed=random.random() < 0.15)
    writer.number(random.choice("011123456789"), plain=True)
    line = writer.finish() if lone else compose(glyphs, random)
    if lone and random.random() < 0.12:  # a bare 1, which is easily taken for a rule
        line = SetLine(
            [Placed("1", np.array([(random.gauss(0, 0.07), 0), (0, 1)], np.float32), (2,))], []
        )
    (left, top), (right, bottom) = _extent(line)
    size = _size(random)
    scale, pen = size / max(bottom - top, 0.8), _pen(size, random, 0.35 if lone else 0.04)
    room = random.choice((0, 0.2, 0.4, 0.7, 1.2, 4)) * size
    margins = [pen / 2 + room * uniform(0.1, 1) for _ in range(4)]
    width = min(max(round((right - left) * scale + margins[0] + margins[1]), 2), shape[1])
    height = min(max(round(size + margins[2] + margins[3]), 4), shape[0])
    sheet = _Sheet(height, width, random.gauss(0, 0.05) * bool(room), random)
    x, y = margins[0], margins[2] + size / 2
    if y + size / 2 > height:
        y = height / 2 + uniform(-0.5, 0.5) * abs(height - size)
    if x + (right - left) * scale > width:
        x = uniform(-0.2, 1) * (width - (right - left) * scale)
    if not room or random.random() < 0.92:
        sheet.write(line, x, y, np.array([scale, scale], np.float32), pen)
    if room and random.random() < 0.5:
        inset = [uniform(-0.3, 0.9) * margin for margin in margins]
        sheet.frame(uniform(0.6, 2), inset[0], inset[2], width - inset[1], height - inset[3])
    if room and random.random() < 0.3:
        _rule_sheet(sheet, size * math.exp(uniform(-1.3, 0.7)), y + size / 2, random)
    return sheet, size, pen


def _page(glyphs: Glyphs, random: Random, shape: tuple[int, int]) -> tuple[_Sheet, float, float]:
    """Rows of writing, on plain or ruled paper, in a table or in boxes."""
    uniform = random.uniform
    angle = random.gauss(0, 0.04) if random.random() < 0.8 else uniform(-0.5, 0.5)
    sheet, size = _Sheet(*shape, angle, random), _size(random)
    pitch = size * (uniform(1, 1.5) if random.random() < 0.4 else uniform(1.5, 3))
    pen, filled = _pen(size, random, 0.03), random.choice((0, 0.3, 0.6, 0.9, 1, 1))
    boxed, first = random.random() < 0.25 and pitch > 1.3 * size, uniform(-pitch, 0)
    lines = [compose(glyphs, random) for _ in range(5)]
    if boxed and random.random() < 0.5:
        lines = [SetLine(line.marks[:1], []) for line in lines if line.marks[0].text.isdigit()]
    start, step = uniform(-size, 0.5 * sheet.width), uniform(1, 4) * pitch
    rows = np.arange(first, sheet.height + pitch, pitch)[:14].tolist()
    for y in rows:
        x = start + uniform(0, size)
        while x < sheet.width and lines:
            line = random.choice(lines)
            (left, top), (right, bottom) = _extent(line)
            scale = size * (uniform(0.8, 1.05) if random.random() < 0.85 else uniform(0.45, 1))
            scale /= max(bottom - top, 0.8)
            length, margin = (right - left) * scale, uniform(0.15, 1) * size
            if random.random() < filled:
                middle = y + random.gauss(0, 0.15) * (pitch - size)
                sheet.write(
                    line, x, middle, np.array([scale, scale], np.float32), pen * uniform(0.7, 1.2)
                )
            if boxed:
                sheet.frame(
                    uniform(0.7, 1.6), x - margin, y - pitch / 2, x + length + margin, y + pitch / 2
                )
            x += length + (2 * margin if boxed else uniform(0.7 * size, step + size))
    if not boxed and random.random() < 0.5:
        _rule_sheet(sheet, pitch / random.choice((1, 1, 2, 3)), first + 0.5 * size, random)
    return sheet, size, pen


def _block(glyphs: Glyphs, random: Random, shape: tuple[int, int]) -> tuple[_Sheet, float, float]:
    """A few short lines or a table. On a coarse level, they must not pass for one large digit."""
    uniform, size = random.uniform, math.exp(random.uniform(0.2, 2.6))
    pitch, pen, columns = (
        size * uniform(1.15, 2.4),
        size * uniform(0.06, 0.2),
        random.choice((1, 1, 2, 3)),
    )
    rows, step, longest = random.randint(2, 7), size * uniform(3, 6), random.choice((1, 2, 4, 6))
    left, top = (uniform(0, 8) + size * uniform(0.3, 2) for _ in "xy")
    height, width = int(2 * top + rows * pitch), int(2 * left + columns * step)
    sheet = _Sheet(min(height, shape[0]), min(width, shape[1]), random.gauss(0, 0.12), random)
    ruled = random.random() < 0.3
    for row, column in np.ndindex(rows, columns):
        writer = Writer(glyphs, random, printed=False)
        writer.number(str(random.randrange(10**longest)), plain=True)
        x, y = left + column * step, top + (row + 0.5) * pitch
        line, scale = writer.finish(), np.array([size, size], np.float32) / 1.2
        if columns == 1 or (_extent(line)[1][0] - _extent(line)[0][0]) * size < step:
            sheet.write(line, x, y, scale, pen)
        if ruled and columns > 1:
            sheet.frame(0.6, x - size / 3, y - pitch / 2, x + step - size / 3, y + pitch / 2)
    return sheet, size, pen


def _rule_sheet(sheet: _Sheet, step: float, through: float, random: Random) -> None:
    step, pen, reach = max(step, 4), random.uniform(0.5, 1.5), 50
    for y in np.arange(through % step - step * (reach // step), sheet.height + reach, step):
        sheet.rule(pen, (-reach, y), (sheet.width + reach, y))
    if random.random() < 0.6:
        step *= random.choice((1, 1, 1, 3, 8))
        for x in np.arange(random.uniform(0, step) - reach, sheet.width + reach, step):
            sheet.rule(pen, (x, -reach), (x, sheet.height + reach))


def _truth(
    sheet: _Sheet, shape: tuple[int, int], corner: tuple[int, int], light_ink: bool
) -> Plane:
    truth = np.zeros((5, shape[0] // CELL, shape[1] // CELL), np.float32)
    cells = np.stack(places(truth.shape[1:]), -1) * CELL + CELL / 2 - np.array(corner, np.float32)
    x, y = np.moveaxis((cells - sheet.centre) @ sheet.turn.T + sheet.centre, -1, 0)
    inside = (np.abs(cells - sheet.centre) < sheet.centre + 2).all(-1)
    truth[3], truth[4] = sheet.turn[0, 1] / sheet.turn[0, 0], light_ink
    for spans, middle, height in sheet.bands:
        if not _IGNORED[0] < height < _IGNORED[1]:
            continue
        lefts, rights = np.array(spans, np.float32).T
        beyond = np.maximum(lefts - x[..., None], x[..., None] - rights).min(-1) / height
        away = np.abs(y - middle) / max(0.2 * height, 2.1)
        core = (beyond < max(0.25, 2.1 / height)) & (away < 1) & inside
        truth[0][(beyond < 0.55) & (away < 1.3) & (truth[0] != 1)] = np.nan
        is_whole = (np.minimum(cells[..., 1], sheet.height - cells[..., 1]) > 0.25 * height)[core]
        if _FOUND[0] * 0.8 <= height <= _FOUND[1] * 1.1:
            truth[0][core] = np.where(is_whole, 1, np.nan)
        truth[1][core], truth[2][core] = (
            math.log(height / USUAL_HEIGHT),
            (middle - y[core]) / height,
        )
    return truth
