"""One writer's line: characters set side by side, in their proportions, spacing and slant."""

import math
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from digitree.assets.recipe.lines import texts
from digitree.assets.recipe.lines.glyphs import Alphabet, Glyph, Glyphs, as_glyph
from digitree.assets.recipe.lines.signs import ALONG, Signs

Points = NDArray[np.float32]

WORD = ""  # the text of writing that is no number
_ASCENDING, _DESCENDING = "bdfhklt", "gjpqy"


class Placed(NamedTuple):
    """A character in place, or a whole real number or word."""

    text: str
    points: Points
    ends: tuple[int, ...]
    filled: bool = False
    weight: float = 1  # of the pen


@dataclass
class SetLine:
    marks: list[Placed]
    decorations: list[Points]  # circles and underlines, which are neither number nor word


def compose(glyphs: Glyphs, random: Random) -> SetLine:
    """A line in digit heights."""
    writer = Writer(glyphs, random, printed=random.random() < 0.14)
    kind = random.random()
    if kind < 0.06 and not writer.font:
        writer.real_number()
    elif kind < 0.78:
        writer.number(texts.number(random))
    elif kind < 0.86:
        writer.word()
    elif kind < 0.87:
        writer.doodle()
    elif kind < 0.9:
        writer.number(texts.number(random)[:5], plain=True)
        writer.space(0.1, 0.7)
        writer.perhaps_print()
        writer.letters(texts.unit(random))
    else:
        if random.random() < 0.25:
            writer = Writer(glyphs, random, printed=True)
        for _ in range(random.choice((2, 2, 3))):
            if random.random() < 0.35:
                writer.word()
            else:
                writer.number(texts.number(random)[:5])
            writer.space(*((0.2, 0.6) if writer.font else (0.5, 1.8)))
            writer.perhaps_print()
    return writer.finish()


class Writer:
    def __init__(self, glyphs: Glyphs, random: Random, printed: bool) -> None:
        self._glyphs, self._random, self._signs = glyphs, random, Signs(glyphs, random)
        self.font = random.choice(glyphs.fonts) if printed else None
        self._line = SetLine([], [])
        self._x = 0.0
        self._habits: dict[str, Glyph] = {}
        self._own: Alphabet = random.choice(glyphs.writers)
        self._source = random.choice(("own", "own", "mnist", "styled", "mixed", "mixed", "mixed"))
        self._mess = 0 if printed else random.uniform(0.3, 1.5)
        self._neat = random.random() < 0.08  # upright and steady, as on a form
        self._mess *= 0.15 if self._neat else 1
        self._stretch = math.exp(random.gauss(0, 0.08) if printed else random.gauss(0.04, 0.25))
        self._gap = random.choice((-0.05, 0.02, 0.08, 0.15, 0.22, 0.3, 0.45)) + random.uniform(
            -0.07, 0.07
        )
        if printed:
            self._gap = random.uniform(0.06, 0.25)
        if random.random() < 0.03:
            self._gap = random.uniform(0.5, 1.3)
        self._joins = 0 if printed or self._gap > 0.4 else random.choice((0, 0, 0.05, 0.2, 0.6))
        self._zero = random.uniform(0.5, 0.9) if random.random() < 0.3 else 1
        self._shrink = random.uniform(0.9, 1) if random.random() < 0.25 else 1
        self._last: Glyph | None = None

    def space(self, least: float, most: float) -> None:
        self._x += self._random.uniform(least, most)
        self._last = None

    def perhaps_print(self) -> None:
        """On a form, print and handwriting share a line."""
        if self._random.random() < 0.2:
            self.font = None if self.font else self._random.choice(self._glyphs.fonts)
            self._gap = max(self._gap, 0.08)

    def number(self, text: str, plain: bool = False) -> None:
        first, size = len(self._line.marks), 1.0
        for character in text:
            if self.font:
                self._print(character, character)
            elif character.isdigit():
                self._digit(character, size * (self._zero if character == "0" else 1))
                size = max(size * self._shrink, 0.65)
            else:
                self._sign(character)
        if not plain and len(self._line.marks) > first:
            self._decorate(first)

    def real_number(self) -> None:
        text, glyph = self._random.choice(self._glyphs.numbers)
        size = 1.15 if text.isdigit() else 1.35
        self._place(text, glyph.points * (size * self._stretch, size) - (0, size / 2 - 0.5), glyph)

    def word(self) -> None:
        random = self._random
        text, glyph = random.choice(self._glyphs.words)
        if self.font or random.random() < 0.25 or glyph.width > 8:
            text = random.choice((str.lower, str.capitalize, str.upper))(text[:7])
            self.letters(
                random.choices(("{}", "{}:", "({})", "{}."), (7, 1.5, 1, 1))[0].format(text)
            )
        else:
            size = random.uniform(0.9, 1.5)
            self._place(WORD, glyph.points * size + (0, 1.1 - size * 0.9), glyph)

    def doodle(self) -> None:
        random = self._random
        glyph = random.choice(self._glyphs.doodles)
        if random.random() < 0.5:
            glyph = random.choice(
                self._glyphs.pen[random.choice("ACEFHKMNRUVWYacdefhkmnruvw#&@?*")]
            )
        self._place(WORD, glyph.points, glyph)

    def letters(self, text: str) -> None:
        random, small = self._random, self._random.uniform(0.5, 0.75)
        for letter in text:
            if self.font:
                self._print(letter, WORD)
            elif letter.isalpha() and letter in self._glyphs.pen:
                glyph = random.choice(self._own.get(letter) or self._glyphs.pen[letter])
                top = 0 if letter.isupper() or letter in _ASCENDING else 1 - small
                height = (1.4 if letter in _DESCENDING else 1) - top
                scale = (min(height, 1.1 / max(glyph.width, 0.1)), height)
                self._place(WORD, glyph.points * scale + (0, top), glyph)
                self._x += random.uniform(0.02, 0.2)

    def finish(self) -> SetLine:
        random, line = self._random, self._line
        if not line.marks:
            self._sign("-")
        slant = random.gauss(0.08, 0.17) if random.random() < 0.85 else random.uniform(0.3, 0.95)
        tilt = random.gauss(0, 0.05) / max(1, self._x / 4)
        if self.font or self._neat:
            slant, tilt = random.gauss(0, 0.03), tilt / 2
        shapes = [mark.points for mark in line.marks] + line.decorations
        points = np.concatenate(shapes)
        for frequency, reach in ((1.0, 0.05), (3.0, 0.03), (6.0, 0.014)):
            along, across = (self._matrix(spread) for spread in (frequency, reach * self._mess))
            points += np.sin(points @ along + np.float32(random.uniform(0, 7))) @ across
        points = points @ np.array([[1, tilt], [-slant, 1]], np.float32)
        shapes = np.split(points, np.cumsum([len(shape) for shape in shapes])[:-1])
        marks = [mark._replace(points=p) for mark, p in zip(line.marks, shapes, strict=False)]
        return SetLine(marks, shapes[len(marks) :])

    def _matrix(self, spread: float) -> Points:
        gauss = self._random.gauss
        return np.array([[gauss(0, spread), gauss(0, spread)] for _ in range(2)], np.float32)

    def _place(self, text: str, points: Points, glyph: Glyph, weight: float = 1) -> None:
        points = points.astype(np.float32)
        points[:, 0] += self._x - points[:, 0].min()
        self._line.marks.append(Placed(text, points, glyph.ends, bool(self.font), weight))
        self._x, self._last = float(points[:, 0].max()), None

    def _print(self, character: str, text: str) -> None:
        assert self.font
        if glyph := self.font.get(character):
            room = max(0.5 - glyph.width, 0) / 3 if character.isdigit() else 0
            self._x += room
            self._place(text, glyph.points * (self._stretch, 1), glyph)
            self._x += room + (self._gap if text else min(self._gap, 0.15))

    def _choose_digit(self, digit: str) -> Glyph:
        glyphs, random = self._glyphs, self._random
        if digit not in self._habits or random.random() < 0.4:
            named = {"own": self._own, "mnist": glyphs.mnist, "styled": glyphs.styled}
            mixed = (glyphs.pen, glyphs.mnist, glyphs.styled, glyphs.cursive)
            alphabet = (
                named.get(self._source)
                or random.choices(
                    (*mixed, glyphs.pendigits, glyphs.script), (3, 2.5, 3, 4, 0.7, 0.3)
                )[0]
            )
            self._habits[digit] = random.choice(alphabet[digit])
        return self._habits[digit]

    def _digit(self, digit: str, size: float) -> None:
        random, mess, glyph = self._random, self._mess, self._choose_digit(digit)
        height = size * math.exp(random.gauss(0, 0.09 * mess))
        width = height * self._stretch * math.exp(random.gauss(0, 0.1 * mess))
        if size < 0.9:
            width *= size**-0.4
        width = min(width, 1.5 / max(glyph.width, 0.1))
        lean = random.gauss(0, 0.07 * mess)
        if digit != "1" and glyph.width * width < 0.33 * height:
            width = 0.33 * height / max(glyph.width, 0.1)
        top = (1 - height) * random.uniform(0.3, 1) + random.gauss(0, 0.05 * mess)
        if digit in "479" and random.random() < 0.15:
            top, height = top + 0.08, height * random.uniform(1, 1.3)
        matrix = np.array([[width, random.gauss(0, 0.05 * mess)], [lean, height]], np.float32)
        last, marks = self._last, self._line.marks
        if glyph.ordered and len(glyph.ends) == 1 and random.random() < 0.15:  # it stops short
            count = len(glyph.points) - int(len(glyph.points) * random.uniform(0, 0.13))
            glyph = glyph._replace(points=glyph.points[:count], ends=(count,))
        if last:
            gap = self._gap + random.gauss(0, 0.055 * mess)
            narrowest = min(glyph.width * width, float(np.ptp(marks[-1].points[:, 0])))
            if narrowest < 0.4 and random.random() < 0.9:  # a touching 1 would spoil both digits
                gap = max(gap, random.uniform(0.24, 0.4) - 0.6 * narrowest)
            self._x += max(gap, 0.16 - 0.7 * narrowest, -0.18)
        self._place(digit, glyph.points @ matrix + (0, top), glyph)
        zeros = last is not None and marks[-2].text == digit == "0"
        joins = self._joins * (3 if zeros else 0.15 if digit == "1" else 0.8)
        if last and random.random() < joins:
            self._join(last.ordered and glyph.ordered and not zeros)
        if random.random() < 0.015:  # gone over a second time
            again = marks[-1].points + np.array([random.gauss(0, 0.04) for _ in "xy"], np.float32)
            ends = (*marks[-1].ends, *(end + len(again) for end in marks[-1].ends))
            marks[-1] = Placed(digit, np.concatenate([marks[-1].points, again]), ends)
        self._last = glyph

    def _join(self, in_pen_order: bool) -> None:
        """The pen stays down between the last two digits. Each owns half of the link."""
        marks, random = self._line.marks, self._random
        before, after = marks[-2].points, marks[-1].points
        if in_pen_order:
            start, stop = before[-1], after[0]
        else:
            start = before[(0.4 * before[:, 0] - before[:, 1]).argmax()]
            stop = after[(0.4 * after[:, 0] + after[:, 1]).argmin()]
        bend = (start + stop) / 2 + np.array(
            (random.gauss(0, 0.06), random.uniform(-0.05, 0.25)), np.float32
        )
        link = (1 - ALONG) ** 2 * start + 2 * ALONG * (1 - ALONG) * bend + ALONG**2 * stop
        for index, half in ((-2, link[:4]), (-1, link[3:])):
            mark = marks[index]
            points = np.concatenate([mark.points, half])
            marks[index] = mark._replace(points=points, ends=(*mark.ends, len(points)))

    def _sign(self, sign: str) -> None:
        random, uniform = self._random, self._random.uniform
        weight, room = 1.0, max(self._gap, 0.05) + uniform(-0.05, 0.2)
        if sign == ".":
            level = uniform(0.82, 1.06) if random.random() < 0.85 else uniform(0.5, 0.85)
            glyph, weight = as_glyph([self._signs.dot(level).astype(float)]), uniform(0.5, 1.5)
            room -= uniform(0, 0.08)
        elif sign == ":":
            upper, lower = self._signs.dot(uniform(0.15, 0.45)), self._signs.dot(uniform(0.7, 1))
            if random.random() < 0.35:  # in haste, the dots are short dashes
                drag = np.outer((-1, 0, 1), (random.gauss(0, 0.07), random.gauss(0, 0.05)))
                upper, lower = upper + drag, lower + drag * uniform(0.5, 1.3)
            glyph, weight = (
                as_glyph([np.add(upper, (random.gauss(0, 0.04), 0)), lower]),
                uniform(0.9, 1.5),
            )
            room += 0.06
        elif sign == ",":
            length, top = uniform(0.13, 0.62), uniform(0.6, 1)
            weight = uniform(0.6, 1.1)
            x = length * (uniform(-0.7, 0.05) * ALONG + uniform(0, 0.9) * ALONG * (1 - ALONG))
            glyph, room = as_glyph([np.hstack([x, top + length * ALONG])]), room - uniform(0, 0.22)
        elif sign == "-":
            length = uniform(0.17, 0.6) if random.random() < 0.75 else uniform(0.6, 1.3)
            level = random.gauss(0.55, 0.1) if random.random() < 0.85 else uniform(0.05, 0.95)
            if self._line.marks and length > 0.28 and random.random() < 0.12:
                level = uniform(0.75, 1.05)
            if self._line.marks and random.random() < 0.05:  # it fills the rest of a field
                length = uniform(1.3, 2.6)
            y = level + length * (
                random.gauss(-0.03, 0.1) * ALONG + random.gauss(0, 0.15) * ALONG**2
            )
            glyph = as_glyph([np.hstack([length * ALONG, y])])
        elif sign == "/":
            height = uniform(1.05, 1.8)
            x = height * (
                uniform(0.1, 0.6) * (1 - ALONG) + random.gauss(0, 0.08) * ALONG * (1 - ALONG)
            )
            glyph = as_glyph([np.hstack([x, uniform(0.45, 0.65) + height * (ALONG - 0.5)])])
            room -= uniform(0, 0.2)
        else:
            glyph = self._signs.written(sign)
        self._x += room
        self._place(sign, glyph.points, glyph, weight)
        self._x += room + uniform(-0.05, 0.08) + (uniform(0, 0.6) if random.random() < 0.12 else 0)
        if len(self._line.marks) == 1 and random.random() < 0.4:  # it leads, from near or far
            self._x += random.choice((-room, uniform(0, 1)))

    def _decorate(self, first: int) -> None:
        """Circle, underline or strike out the marks from `first` on."""
        random, line, kind = self._random, self._line, self._random.random()
        if kind > 0.085:
            return
        uniform, points = random.uniform, np.concatenate([m.points for m in line.marks[first:]])
        left, right = float(points[:, 0].min()), float(points[:, 0].max())
        if kind < 0.035 and right - left < 4:
            angles = uniform(0, 7) + np.linspace(0, uniform(5.9, 7.2), 40)
            radii = np.linspace(1, uniform(0.93, 1.1), 40)
            x = (left + right) / 2 + ((right - left) * 0.58 + uniform(0.2, 0.5)) * np.cos(angles)
            y = 0.5 + uniform(0.78, 1.4) * np.sin(angles) * radii
            line.decorations.append(np.column_stack([x, y]).astype(np.float32))
            self._x += 0.6
            return
        x = left - uniform(0, 0.4) + (right - left + uniform(0.3, 0.8)) * ALONG
        if kind < 0.06:
            y = uniform(1.08, 1.35) + random.gauss(0, 0.08) * ALONG
            line.decorations += [np.hstack([x, y + 0.15 * n]) for n in range(random.choice((1, 2)))]
        elif right - left > 0.9:
            line.marks[first:] = [mark._replace(text=WORD) for mark in line.marks[first:]]
            for _ in range(random.choice((1, 1, 2, 3))):
                rise = random.gauss(0, 0.12) if random.random() < 0.6 else uniform(-1, 1)
                stroke = np.hstack([x, uniform(0.38, 0.62) + rise * (ALONG - 0.5)])
                if random.random() < 0.2:
                    count = random.randint(6, 16)
                    zigzag = [uniform(0, 0.35) + 0.65 * (n % 2) for n in range(count)]
                    stroke = np.column_stack([np.linspace(left, right, count), zigzag])
                line.marks.append(Placed(WORD, stroke.astype(np.float32), (len(stroke),)))
