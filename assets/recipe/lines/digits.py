"""Single characters from the glyphs that lines are set from, for the grid networks to learn."""

from random import Random

import cv2
import numpy as np
from numpy.random import Generator

from digitree.assets.recipe.lines.glyphs import Glyph, Glyphs
from digitree.assets.recipe.lines.paper import FINE, draw
from digitree.assets.recipe.lines.writer import Placed, Writer
from digitree.assets.recipe.samples import NOT_A_DIGIT, in_some_pen
from digitree.core.features.ink import Bitmap, Ink, Stroke

_UNLIKE_DIGITS = "ACEFHKMNRUVWXYacdefhkmnruvwx#&@*%=+"


class GlyphSources:
    """Each method is a `Maker`."""

    def __init__(self, glyphs: Glyphs) -> None:
        self._glyphs = glyphs

    def unipen(self, index: int, rng: Generator) -> tuple[Ink, int]:
        """As written the first time round, and then at other widths and slants."""
        written = self._glyphs.pen[str(index % 10)]
        strokes = _strokes(written[index // 10 % len(written)])
        if index // 10 < len(written):
            return tuple(strokes), index % 10
        warp = [[np.exp(rng.normal(0, 0.18)), rng.normal(0, 0.08)], [rng.normal(0, 0.2), 1]]
        return in_some_pen([stroke @ warp for stroke in strokes], rng), index % 10

    def cursive(self, index: int, rng: Generator) -> tuple[Ink, int]:
        written = self._glyphs.cursive[str(index % 10)]
        return in_some_pen(_strokes(written[rng.integers(len(written))]), rng), index % 10

    def printed(self, index: int, rng: Generator) -> tuple[Ink, int]:
        glyph = self._glyphs.fonts[index // 10 % len(self._glyphs.fonts)][str(index % 10)]
        return _as_cut(Placed("", glyph.points, glyph.ends, filled=True), 28, 1, 0), index % 10

    def from_lines(self, index: int, rng: Generator) -> tuple[Ink, int]:
        """The middle one of three digits, with its slant and its half of any joins."""
        random = Random(int(rng.integers(2**62)))
        writer = Writer(self._glyphs, random, printed=random.random() < 0.08)
        writer.number(f"{random.randrange(10)}{index % 10}{random.randrange(10)}", plain=True)
        mark = writer.finish().marks[1]
        if not mark.filled and random.random() < 0.4:
            return tuple(_strokes(mark)), index % 10
        size, pen = random.uniform(14, 27), random.uniform(1.2, 3.2)
        return _as_cut(mark, size, pen, random.uniform(0, 0.9)), index % 10

    def letters(self, index: int, rng: Generator) -> tuple[Ink, int]:
        written = self._glyphs.pen[_UNLIKE_DIGITS[index % len(_UNLIKE_DIGITS)]]
        return in_some_pen(_strokes(written[rng.integers(len(written))]), rng), NOT_A_DIGIT


def _strokes(shape: Glyph | Placed) -> list[Stroke]:
    return np.split(100 * shape.points.astype(np.float64), shape.ends[:-1])


def _as_cut(mark: Placed, size: float, pen: float, blur: float) -> Bitmap:
    """As small and as soft as the line network cuts a character from a picture."""
    points = (mark.points - mark.points.min(axis=0)) * size + 4
    width, height = (points.max(axis=0) + 5).astype(int).tolist()
    fine = np.zeros((height * FINE, width * FINE), np.uint8)
    draw(fine, mark._replace(points=points), 255, pen)
    small = cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.GaussianBlur(small, (0, 0), blur) if blur > 0.3 else small)
