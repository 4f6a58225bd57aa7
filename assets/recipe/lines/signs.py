"""The shapes of dots, and of the signs that are taken from real writers."""

from random import Random

import numpy as np

from digitree.assets.recipe.lines.glyphs import Glyph, Glyphs, as_glyph
from digitree.core.features.ink import Floats

ALONG = np.linspace(0, 1, 7, dtype=np.float32)[:, None]  # a short stroke, from its start to its end


class Signs:
    def __init__(self, glyphs: Glyphs, random: Random) -> None:
        self._glyphs, self._random = glyphs, random

    def dot(self, level: float) -> Floats:
        gauss, size = self._random.gauss, self._random.choice((0.005, 0.02, 0.04))
        points = [(gauss(0, 1.3 * size), level + gauss(0, size)) for _ in range(3)]
        return np.array(points, np.float32)

    def written(self, sign: str) -> Glyph:
        random = self._random
        glyph = random.choice(self._glyphs.pen[random.choice("xX") if sign == "×" else sign])
        if sign in "$%" and random.random() < 0.5:
            glyph = self._dollar() if sign == "$" else self._percent()
        least, most = {"(": (1.05, 1.7), ")": (1.05, 1.7), "$": (1.1, 1.6), "%": (0.9, 1.3)}.get(
            sign, (0.45, 0.9)
        )
        points = glyph.points * random.uniform(least, most)
        points[:, 1] += random.gauss(0.53, 0.15 if sign == "=" else 0.07) - points[:, 1].max() / 2
        return glyph._replace(points=points)

    def _strokes(self, characters: str, size: tuple[float, float], *place: float) -> list[Floats]:
        glyph = self._random.choice(self._glyphs.pen[self._random.choice(characters)])
        points = glyph.points / (max(glyph.width, 0.3), 1) * size + place
        return np.split(points.astype(np.float32), glyph.ends[:-1])

    def _dollar(self) -> Glyph:
        random, uniform = self._random, self._random.uniform
        width, height = uniform(0.35, 0.75), uniform(0.55, 0.9)
        strokes = self._strokes("Ss", (width, height), 0, (1 - height) * uniform(0.25, 0.75))
        lean = random.gauss(0.05, 0.12)
        for share in random.choice(((0.5,), (0.5,), (0.35, 0.65))):
            x = width * (share + random.gauss(0, 0.08))
            strokes.append(np.hstack([x + lean * (0.5 - ALONG), ALONG]))
        return as_glyph([stroke.astype(float) for stroke in strokes])

    def _percent(self) -> Glyph:
        uniform = self._random.uniform
        slope, side = uniform(0.3, 0.8), uniform(0.2, 0.5)
        strokes = [np.hstack([slope * (1 - ALONG), ALONG])]
        for x, y in ((0.4 * slope - side, 0), (0.7 * slope, 1 - side)):
            ring = side * uniform(0.7, 1), side * uniform(0.8, 1.1)
            strokes += self._strokes("0o", ring, x + uniform(-0.1, 0.1), y + uniform(-0.08, 0.08))
        return as_glyph([stroke.astype(float) for stroke in strokes])
