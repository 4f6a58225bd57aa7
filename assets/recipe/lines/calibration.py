"""Fits a character's confidence, by reading fresh generated lines as the product does."""

from collections.abc import Iterator
from random import Random

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from digitree.assets.recipe.lines.glyphs import Glyphs
from digitree.assets.recipe.lines.line_scenes import line_scene
from digitree.assets.recipe.lines.writer import compose
from digitree.core.pages.drawing import Drawing
from digitree.core.pages.picture import load_picture
from digitree.core.pages.segment import Segment
from digitree.core.reading.characters import read_segment
from digitree.core.reading.recognizer import Recognizer
from digitree.core.reading.transcript import differences


def fit_doubt(glyphs: Glyphs, count: int) -> NDArray[np.float64]:
    models, random = Recognizer().models, Random(-1)
    predictors, right = [], []
    for _ in range(count):
        truth, segments = _sample(glyphs, random)
        rated = [r for segment in segments for r in read_segment(segment, models).characters]
        text = "".join(r.character.text for r in rated)
        wrong = dict(differences(text, truth))
        for place, signals in enumerate(r.signals for r in rated):
            if signals:
                predictors.append(signals.predictors())
                right.append(place not in wrong)
    regression = LogisticRegression(C=10, fit_intercept=False, max_iter=1000)
    return np.array(regression.fit(predictors, right).coef_[0])


def _sample(glyphs: Glyphs, random: Random) -> tuple[str, Iterator[Segment]]:
    if random.random() < 0.5:
        scene = line_scene(glyphs, random)
        return scene.text, iter(load_picture(scene.grey).layout.segments)
    line = compose(glyphs, random)
    while any(mark.filled for mark in line.marks):  # print cannot be drawn
        line = compose(glyphs, random)
    drawing = Drawing([s for mark in line.marks for s in np.split(mark.points, mark.ends[:-1])], 0)
    groups = (group for band in drawing.bands() for row in drawing.lines(band) for group in row)
    return "".join(mark.text for mark in line.marks), map(drawing.segment, groups)
