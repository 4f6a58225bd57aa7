"""Makes drawings and pictures of known numbers."""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from digitree.core.features.examples import example_strokes

RING = np.array([(np.cos(t), np.sin(t)) for t in np.linspace(0, 2 * np.pi, 30)])

_ESS = [(56, 22), (42, 10), (20, 12), (10, 28), (22, 46), (46, 56), (56, 74), (42, 90), (8, 82)]
_ARCH = [(6, 60), (14, 46), (26, 43), (36, 54), (36, 92)]
_SIGNS = {
    ".": ([[(14, 90), (15, 91)]], 34),
    ",": ([[(16, 86), (15, 98), (8, 108)]], 34),
    "-": ([[(4, 51), (44, 50)]], 54),
    "+": ([[(4, 51), (52, 50)], [(28, 26), (28, 76)]], 64),
    "×": ([[(6, 32), (44, 72)], [(44, 32), (6, 72)]], 58),
    "/": ([[(48, -4), (4, 108)]], 56),
    ":": ([[(14, 34), (15, 35)], [(14, 72), (15, 73)]], 36),
    "=": ([[(4, 40), (52, 39)], [(4, 62), (52, 61)]], 64),
    "(": ([[(28, -6), (13, 18), (7, 50), (13, 82), (28, 106)]], 36),
    ")": ([[(4, -6), (19, 18), (25, 50), (19, 82), (4, 106)]], 40),
    "%": ([[(66, 8), (14, 92)], RING * 12 + (18, 26), RING * 12 + (62, 74)], 84),
    "$": ([_ESS, [(33, -6), (31, 106)]], 70),
    "k": ([[(8, 4), (8, 92)], [(48, 40), (10, 68), (52, 92)]], 60),
    "g": ([RING * (19, 23) + (26, 66), [(46, 42), (46, 112), (36, 128), (10, 124)]], 60),
    "m": ([[(6, 44), (6, 92)], _ARCH, np.add(_ARCH, (30, 0))], 78),
    "a": ([RING * (19, 24) + (25, 68), [(45, 44), (45, 86), (53, 92)]], 60),
    "t": ([[(20, 14), (20, 84), (28, 92), (40, 88)], [(4, 44), (40, 43)]], 48),
    "h": ([[(6, 4), (6, 92)], _ARCH], 50),
    " ": ([], 90),
}


def write(text, step=74):
    """Strokes of the text, with digits about 84 tall."""
    strokes = []
    for row, line in enumerate(text.split("\n")):
        x = 0
        for character in line:
            if character in _SIGNS:
                paths, advance = _SIGNS[character]
            else:
                paths = [path - (14, 0) for path in example_strokes(int(character))]
                advance = step
            strokes += [np.array(path, float) + np.array([x, row * 125]) for path in paths]
            x += advance
    return strokes


def joined(text):
    """The digits in one stroke."""
    return [np.concatenate(write(text, step=62))]


def turned(strokes, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return [stroke @ np.array([[cos, sin], [-sin, cos]]) for stroke in strokes]


def ink_of(strokes, scale=2.0, pen=8, margin=40):
    """The strokes as an L image, ink high."""
    points = np.concatenate(strokes)
    low, size = points.min(axis=0), np.ptp(points, axis=0) * scale + 2 * margin + pen
    fine = 3 if pen > 1 else 1
    image = Image.new("L", tuple(int(side + 1) * fine for side in size))
    draw = ImageDraw.Draw(image)
    for stroke in strokes:
        path = ((stroke - low) * scale + margin + pen / 2) * fine
        draw.line([tuple(point) for point in path], 255, pen * fine)
        for point in path if pen > 1 else []:
            draw.circle(tuple(point), pen * fine / 2, 255)
    return image.reduce(fine)


def photograph(ink, *flaws, darkness=0.75, seed=0):
    """The ink on paper, as a phone sees it."""
    rng = np.random.default_rng(seed)
    ink = np.asarray(ink) / 255
    height, width = ink.shape
    y, x = np.ogrid[:height, :width]
    paper = np.ones(ink.shape)
    tilt = 0.12 if "tilted" in flaws else 0.01
    rule = 0.6 if "dark rules" in flaws else 0.25
    if "ruled" in flaws or "squared" in flaws:
        paper[((y - tilt * x) / (1 + 0.04 * x / width)) % (height / 7.3) < 2] = 1 - rule
    if "squared" in flaws:
        paper[(x + tilt * y) % (height / 7.3) < 2] = 1 - rule
    seen = np.minimum(paper, 1 - darkness * ink)
    if "object" in flaws:
        seen[np.hypot(x - width, y - 0.2 * height) < 0.14 * min(height, width)] = 0.1
        seen[(x < 0.03 * width - 0.02 * y) | (y > 0.93 * height + 0.05 * x)] = 0.15
    if "table" in flaws:
        outside = (np.abs(x - width / 2 + 0.04 * y) > 0.43 * width) | (
            np.abs(y - height / 2 - 0.03 * x) > 0.4 * height
        )
        seen[outside] = 0.22 + 0.04 * np.sin((x + 0 * y) / 3)[outside]
    light = 0.85 - 0.3 * x / width - 0.12 * y / height
    if "shadow" in flaws:
        light = light * (1 - 0.5 * ndimage.gaussian_filter((x + 0.7 * y > 0.6 * width) * 1.0, 4))
    grain = ndimage.gaussian_filter(rng.normal(0, 0.035, ink.shape), 0.9)
    seen = ndimage.gaussian_filter(seen, 0.7) * light * (1 + grain) + rng.normal(
        0, 0.006, ink.shape
    )
    return Image.fromarray(np.clip(seen[:, :, None] * (255, 247, 230), 0, 255).astype(np.uint8))


# Two of these are several strokes that never touch, and one is a part of another.
SYMBOLS = {
    "一": [[(0, 50), (100, 48)]],
    "二": [[(15, 25), (85, 24)], [(0, 75), (100, 74)]],
    "八": [[(40, 10), (30, 60), (5, 90)], [(60, 10), (70, 60), (95, 90)]],
    "π": [[(0, 15), (100, 12)], [(30, 15), (22, 95)], [(68, 14), (70, 85), (90, 92)]],
    "triangle": [[(50, 0), (0, 95), (100, 95), (50, 0)]],
}


def symbol(label, random, left=0, top=0):
    """One of SYMBOLS, a little different each time."""
    return [path + random.normal(0, 2.5, np.shape(path)) + (left, top) for path in SYMBOLS[label]]
