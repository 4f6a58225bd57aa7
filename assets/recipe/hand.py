"""A simulated writer: turns a style into strokes, with the flaws of a pen or a mouse."""

import re
from itertools import pairwise

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from digitree.assets.recipe.styles import DIGITS, OTHER_SIGNS
from digitree.core.features.ink import Stroke
from digitree.core.features.strokes import resample

_MIDDLE = np.array([30, 50])
_T = np.linspace(0, 1, 7)[:-1, None]
_HERMITE = np.hstack(
    [2 * _T**3 - 3 * _T**2 + 1, _T**3 - 2 * _T**2 + _T, 3 * _T**2 - 2 * _T**3, _T**3 - _T**2]
)


def write_digit(label: int, rng: Generator) -> list[Stroke]:
    weights = np.cumsum([weight for weight, _ in DIGITS[label]])
    style = DIGITS[label][int(np.searchsorted(weights, rng.uniform(0, weights[-1])))][1]
    # A leaning or widened 1 turns into a 7 or a sign sooner than other digits lose their identity.
    return write(follow(style, rng), rng, freedom=0.7 if label == 1 else 1.0)


def write_other(rng: Generator, pairs: bool = True) -> list[Stroke]:
    """Something that is not one digit: a letter, a sign, a scribble or two digits."""
    kind = rng.random()
    if kind < 0.6:
        return write(follow(OTHER_SIGNS[rng.integers(len(OTHER_SIGNS))], rng), rng)
    if kind < 0.8 or not pairs:
        return write(_scribble(rng), rng)
    left, right = (write_digit(int(label), rng) for label in rng.integers(10, size=2))
    right = [stroke * rng.uniform(0.8, 1.2) for stroke in right]
    edge = max(stroke[:, 0].max() for stroke in left) - min(stroke[:, 0].min() for stroke in right)
    shift = np.array([edge + rng.uniform(-12, 36), rng.normal(0, 8)])
    if rng.random() < 0.12:
        shift = np.array([rng.normal(0, 12), rng.uniform(110, 150)])
    return left + [stroke + shift for stroke in right]


def _scribble(rng: Generator) -> list[Stroke]:
    count = int(rng.integers(9, 40))
    points = rng.uniform(0, 100, (count, 2))
    kind = rng.random()
    if kind < 0.3:  # to and fro
        points[:, 0] = np.linspace(0, 100, count) + rng.normal(0, 4, count)
        points[:, 1] = 100 * (np.arange(count) % 2) * rng.uniform(0.3, 1) + rng.normal(0, 8, count)
        points = points[:, :: rng.choice([1, -1])]
    elif kind < 0.5:  # a wandering line
        points = np.cumsum(rng.normal(0, 20, (count + 8, 2)), axis=0)
    elif kind < 0.6:  # scattered dashes
        return [point + rng.normal(0, 14, (2, 2)) for point in points[: count // 2]]
    return [spline(points, np.full(len(points), rng.random() < 0.5))]


def follow(style: str, rng: Generator) -> list[Stroke]:
    """One drawing of a style, in the notation that `styles` describes."""

    def choose(match: re.Match[str]) -> str:
        choices = match[1].split("/")
        return choices[rng.integers(len(choices))]

    def number(text: str) -> float:
        low, *high = map(float, re.split("[~>]", text))
        if not high:
            return low
        return low + (high[0] - low) * (together if ">" in text else rng.random())

    together, jitter = rng.random(), rng.uniform(0.5, 3.5)
    strokes = []
    for path in re.sub(r"\{(.*?)\}", choose, style).split("|"):
        words = path.split()
        points = np.array([[number(text) for text in w.rstrip("!").split(",")] for w in words])
        corners = np.array([word.endswith("!") for word in words])
        strokes.append(spline(points + rng.normal(0, jitter, points.shape), corners))
    return strokes


def spline(points: Stroke, corners: NDArray[np.bool_]) -> Stroke:
    """A curve through the points that is smooth but for the corners."""
    path = points[:, 0] + 1j * points[:, 1]
    chords = np.diff(path)
    lengths = np.abs(chords) + 1e-9
    headings = chords[:-1] / lengths[:-1] + chords[1:] / lengths[1:]
    headings /= np.abs(headings) + 1e-9
    leaving, arriving = chords.copy(), chords.copy()
    leaving[1:] = np.where(corners[1:-1], chords[1:], headings * lengths[1:])
    arriving[:-1] = np.where(corners[1:-1], chords[:-1], headings * lengths[:-1])
    curve = (_HERMITE @ np.array([path[:-1], leaving, path[1:], arriving])).T.ravel()
    return np.append(curve, path[-1]).view(np.float64).reshape(-1, 2)


def write(strokes: list[Stroke], rng: Generator, freedom: float = 1.0) -> list[Stroke]:
    """Put one writer's proportions, lean and unsteadiness on a drawing about 100 tall."""
    sloppiness = rng.uniform(0.3, 1.4)
    mouse = rng.random() < 0.3
    strokes = [stroke + rng.normal(0, 2.2 * sloppiness, 2) for stroke in strokes]
    if len(strokes) > 1 and rng.random() < 0.04:  # the pen drags from one stroke to the next
        strokes = [np.concatenate(strokes)]
    strokes = [_finish(resample(stroke, 3), rng, sloppiness) for stroke in strokes]
    points = np.concatenate(strokes) - _MIDDLE

    for _ in range(2):
        waves = np.sin(points @ rng.normal(0, 0.03, (2, 2)) + rng.uniform(0, 7, 2))
        points += waves @ rng.normal(0, 3.6 * sloppiness * freedom, (2, 2))
    points[:, 0] *= np.exp(np.clip(points[:, 1] * rng.normal(0, 0.004 * sloppiness), -0.5, 0.5))
    points[:, 1] += rng.normal(0, 6 * sloppiness) * np.cos(np.clip(points[:, 1] / 32, -1.6, 1.6))
    points[:, 0] *= np.exp(rng.normal(0.06, 0.27 * freedom) - 0.5 * (rng.random() < 0.06))
    points[:, 0] -= points[:, 1] * rng.normal(0.08, 0.19 * freedom)
    turn = rng.normal(0, 0.1 * sloppiness * freedom)
    points = points @ np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])

    ends = np.cumsum([0, *map(len, strokes)])
    strokes = [points[start:end] + _MIDDLE for start, end in pairwise(ends)]
    strokes = [(_mouse if mouse else _pen)(stroke, rng) for stroke in strokes]
    return _mishaps(strokes, rng)


def _finish(stroke: Stroke, rng: Generator, sloppiness: float) -> Stroke:
    """Each end may stop short, overshoot or flick into a hook."""
    for _ in range(2):
        stroke = stroke[::-1]
        if len(stroke) < 8:
            continue
        chance, heading = rng.random(), stroke[-1] - stroke[-3]
        if chance < 0.25:
            stroke = stroke[: -int(rng.integers(1, 2 + min(4, len(stroke) // 10)))]
        elif chance < 0.45:
            stroke = np.vstack([stroke, stroke[-1] + heading * rng.uniform(0, 2 * sloppiness)])
        elif chance < 0.57:
            stroke = np.vstack([stroke, stroke[-1] - heading / 2 + rng.normal(0, 5, 2)])
    return resample(stroke, 3)


def _smooth(values: Stroke, reach: int) -> Stroke:
    padded = np.concatenate([values[:1].repeat(reach + 1, 0), values, values[-1:].repeat(reach, 0)])
    sums = np.cumsum(padded, axis=0)
    means: Stroke = (sums[2 * reach + 1 :] - sums[: -2 * reach - 1]) / (2 * reach + 1)
    return means


def _pen(stroke: Stroke, rng: Generator) -> Stroke:
    return _smooth(stroke, int(rng.choice([0, 0, 1, 1, 2, 3])))


def _mouse(stroke: Stroke, rng: Generator) -> Stroke:
    """A mouse trembles, cuts curves into chords and prefers the horizontal and the vertical."""
    stroke = stroke + _smooth(rng.normal(0, rng.uniform(0.5, 5), stroke.shape), 2)
    kept = rng.random(len(stroke)) < rng.uniform(0.3, 1)
    kept[::6] = kept[-1] = True
    stroke = stroke[kept]
    steps = np.diff(stroke, axis=0)
    lesser = np.abs(steps) < 0.6 * np.abs(steps[:, ::-1])
    snapped = np.cumsum(steps * (1 - lesser * rng.random()), axis=0)
    drift = (stroke[-1] - stroke[0] - snapped[-1:]) * np.linspace(0, 1, len(steps))[:, None]
    return np.vstack([stroke[:1], stroke[0] + snapped + drift * 0.5])


def _mishaps(strokes: list[Stroke], rng: Generator) -> list[Stroke]:
    chance, first = rng.random(), strokes[0]
    at = int(rng.integers(len(first)))
    if chance < 0.06:  # the pen skips
        first = resample(first, 3)
        at, skipped = int(rng.integers(len(first))) + 1, int(rng.integers(1, 8))
        parts = [first[:at], first[at + skipped :]] if len(first) > 12 else [first]
        return [part for part in parts if len(part)] + strokes[1:]
    if chance < 0.08:  # a stray touch
        return [*strokes, first[at] + rng.normal(0, 14, 2) + rng.normal(0, 1, (2, 2))]
    if chance < 0.11:  # part of it is gone over again
        return [*strokes, first[at : at + 25] + rng.normal(0, 3, 2)]
    return strokes
