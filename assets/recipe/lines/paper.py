"""Ink, paper and camera."""

import math
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

from digitree.assets.recipe.lines.writer import Placed

Plane = NDArray[np.float32]
Shape = tuple[int, ...]

FINE = 3  # ink is drawn this much larger, for smooth edges

_SHIFT = 3  # bits of sub-pixel precision in OpenCV's drawing
_NOISE = np.random.default_rng(0).standard_normal((512, 1024), np.float32)
_Y, _X = np.mgrid[:256, :512].astype(np.float32)


def places(shape: Shape) -> tuple[Plane, Plane]:
    """The x and y of every pixel."""
    return _X[: shape[0], : shape[1]], _Y[: shape[0], : shape[1]]


def draw(owners: NDArray[np.uint8], mark: Placed, owner: int, pen: float) -> None:
    fine = ((mark.points * FINE - 0.5) * 2**_SHIFT).astype(np.int32)
    paths = [
        fine[start:stop] if stop - start > 1 else fine[[start, start]]
        for start, stop in zip((0, *mark.ends), mark.ends, strict=False)
    ]
    if mark.filled:
        cv2.fillPoly(owners, paths, owner, cv2.LINE_8, _SHIFT)
    else:
        width = max(round(pen * mark.weight * FINE - 0.7), 2)
        cv2.polylines(owners, paths, False, owner, width, cv2.LINE_8, _SHIFT)


def noise(shape: Shape, grain: float, random: Random) -> Plane:
    """Smooth noise that changes over about `grain` pixels."""
    rows, columns = (int(side / grain) + 2 for side in shape)
    top, left = random.randrange(512 - rows), random.randrange(1024 - columns)
    patch = _NOISE[top : top + rows, left : left + columns]
    if grain == 1:
        return patch[: shape[0], : shape[1]]
    return np.asarray(cv2.resize(patch, shape[::-1], interpolation=cv2.INTER_CUBIC))


def on_paper(ink: Plane, clutter: Plane, random: Random) -> Plane:
    """The share of light that comes back from ink, printed `clutter`, and the flaws of paper."""
    shape, uniform = ink.shape, random.uniform
    (height, width), (x, y) = shape, places(shape)
    pressure = 1 + noise(shape, uniform(3, 14), random) * uniform(0, 0.24)
    if random.random() < 0.3:  # pencil, or a dry pen
        pressure += noise(shape, uniform(1, 2), random) * uniform(0.05, 0.25)
    if random.random() < 0.25:  # some characters are pressed harder than others
        pressure *= np.exp(0.25 * noise(shape, 16, random)[:1])
    ink = ink * pressure.clip(0.25, 1.25)
    if random.random() < 0.3:
        for _ in range(random.choice((1, 1, 2))):
            clutter += _security_pattern(shape, random) * uniform(0.06, 0.36)
    if random.random() < 0.15:  # writing on the other side, or writing that was rubbed out
        ghost = np.roll(ink[:, ::-1], (random.randint(-12, 12), random.randrange(width)), (0, 1))
        clutter += cv2.GaussianBlur(ghost, (0, 0), uniform(0.7, 2)) * uniform(0.08, 0.28)
    if random.random() < 0.2:  # stains
        clutter += (noise(shape, uniform(3, 14), random) - 1.3).clip(0, 1) * uniform(0.05, 0.3)
    if random.random() < 0.08:  # a highlighter, a tinted cell or a shadow's edge
        angle = random.choice((0, math.pi / 2, uniform(0, math.pi))) + random.gauss(0, 0.04)
        along = (x - uniform(0, width)) * math.cos(angle)
        along += (y - uniform(0, height)) * math.sin(angle)
        clutter += (along * random.choice((-1, 1)) / uniform(1, 8)).clip(0, 1) * uniform(0.1, 0.8)
    if random.random() < 0.15:  # the picture ends, and plain paper is filled in beyond it
        clutter[: random.randint(0, 7)] = clutter[height - random.randint(0, 7) :] = 0
    strength = uniform(0.55, 0.92) if random.random() < 0.55 else uniform(0.12, 0.55)
    light = (1 - strength * ink).clip(0.02) * (1 - strength * clutter.clip(0, 1.1)).clip(0.02)
    light *= 1 + noise(shape, uniform(25, 90), random) * (uniform(0, 0.1) * strength)
    light += noise(shape, random.choice((1, 1, 1.6, 2.4)), random) * (
        random.random() ** 2 * 0.09 * strength
    )
    return np.asarray(light)


def _security_pattern(shape: Shape, random: Random) -> Plane:
    uniform, (x, y), width = random.uniform, places(shape), shape[1]
    kind = random.random()
    if kind < 0.2:  # a halftone screen
        pitch = uniform(1, 2.8)
        return np.asarray(
            np.sin(x * pitch) * np.sin(y * pitch) + 0.4 * noise(shape, 1, random)
        ).clip(0, 1)
    if kind < 0.45:
        along = np.hypot(x - uniform(-40, width + 40), y - uniform(-60, 100))
    else:
        angle = random.gauss(math.pi / 2, 0.25) if random.random() < 0.5 else uniform(0, math.pi)
        along = x * math.cos(angle) + y * math.sin(angle)
    along = along + noise(shape, uniform(25, 70), random) * uniform(0, 4)
    pitch = math.exp(uniform(0.8, 2.6))
    return np.asarray(uniform(0.7, 1.1) - np.abs(along % pitch - pitch / 2)).clip(0, 1)


def surround(
    light: Plane, ink: Plane, random: Random, flat: bool, count: int, specks: bool = True
) -> Plane:
    """A desk beyond the sheet, a finger, a pen, specks, or a window's border: clear of the ink."""
    uniform, (x, y), (height, width) = random.uniform, places(light.shape), light.shape
    for _ in range(count):
        kind, angle = uniform(0, 1 if specks else 0.75), random.randrange(4) * math.pi / 2
        angle += 0 if flat else random.gauss(0, 0.15) if kind < 0.4 else uniform(0, 7)
        across, down = x - uniform(0, width), y - uniform(0, height)
        along = across * math.cos(angle) + down * math.sin(angle)
        aside = down * math.cos(angle) - across * math.sin(angle)
        if kind < 0.5:
            depth = along
        elif kind < 0.75:  # round at its tip, and reaching out of the picture
            depth = math.exp(uniform(1, 3.7)) - np.hypot(aside, np.minimum(along, 0))
        else:
            depth = uniform(0.5, 2.2) - np.hypot(aside, along * uniform(0.5, 1))
        cover: NDArray[np.float32] = (depth / (0.7 if flat else uniform(0.7, 3))).clip(0, 1)
        if (cover * ink).max() > 0.2:
            if not flat and kind < 0.5:  # then it is a shadow
                light = light * (1 - uniform(0.1, 0.55) * cover)
            continue
        colour = np.full_like(light, uniform(0.05, 1.15))
        if not flat:
            stripes = noise((height, max(width // 8, 2)), uniform(1.2, 5), random)
            texture = cv2.resize(stripes, (width, height)) * random.random()
            texture += noise(light.shape, uniform(1.2, 12), random) * random.random()
            colour *= 1 + uniform(0, 0.18) * texture
            if kind < 0.5 and random.random() < 0.25:  # slats, or a woven mat
                colour *= 1 + uniform(0.05, 0.3) * np.sin(aside / uniform(0.6, 4))
            if 0.5 < kind < 0.75 and random.random() < 0.6:  # a fingernail, or a pen's button
                radius = float(depth.max()) * uniform(0.45, 0.8)
                inner = radius - np.hypot(aside, along * uniform(0.65, 1))
                colour *= 1 + uniform(-0.1, 0.3) * inner.clip(0, 1)
                colour *= 1 - uniform(0, 0.4) * (1.2 - np.abs(inner)).clip(0, 1)
        light = light + cover * (colour - light)
    return light.clip(0, 1.0 if flat else 1.3)


def photograph(light: Plane, size: float, pen: float, random: Random) -> NDArray[np.uint8]:
    uniform, shape = random.uniform, light.shape[::-1]
    if random.random() < 0.6:
        light = cv2.GaussianBlur(light, (0, 0), uniform(0.3, 0.3 + min(0.04 * size, 0.55 * pen)))
    if random.random() < 0.15:  # a phone's sharpening
        light = light + (light - cv2.GaussianBlur(light, (0, 0), 2)) * uniform(0.3, 1.2)
    grey = (light * uniform(110, 255)).clip(0, 255).astype(np.uint8)
    if random.random() < 0.5:
        scale = min(uniform(11, 28) / size, 1)
        small = [max(round(side * scale), 1) for side in shape]
        grey = cv2.resize(grey, small, interpolation=cv2.INTER_AREA)
    if random.random() < 0.45:
        quality = (cv2.IMWRITE_JPEG_QUALITY, random.randint(45, 95))
        grey = cv2.imdecode(cv2.imencode(".jpg", grey, quality)[1], cv2.IMREAD_GRAYSCALE)
    method = random.choice((cv2.INTER_LINEAR, cv2.INTER_CUBIC))
    return np.asarray(cv2.resize(grey, shape, interpolation=method))
