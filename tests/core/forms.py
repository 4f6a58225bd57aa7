"""Makes pages of known layout: tables, lists and boxes."""

import numpy as np
from pictures import write
from PIL import Image, ImageDraw, ImageFont, ImageOps

MARKS = [
    ["Name", "Week", "Mark"],
    ["Maple", "27", "3.5"],
    ["Cedar", "", "48"],
    ["Hazel", "305", "72"],
    ["Rowan", "4", ""],
]
_STRUCK_OUT = [*write("348"), np.array([(-20, 58), (240, 40)])]


def as_read(rows):
    return [["" if text[:1].isalpha() else text for text in row] for row in rows]


def texts(table):
    return [[cell.text for cell in row] for row in table.rows]


def form(rows, ruled=True, cell=(190, 76), size=0.45, margin=70, seed=0):
    """Ink high. Words are printed, "?" is a number that was struck out, and None extends a cell."""
    random, (width, height), fine = np.random.default_rng(seed), cell, 2
    page = len(rows[0]) * width + 2 * margin, len(rows) * height + 2 * margin
    image = Image.new("L", (page[0] * fine, page[1] * fine))
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(64 * size * fine)
    for row, column in np.ndindex(len(rows), len(rows[0])):
        if (text := rows[row][column]) is None:
            continue
        across = 1 + (rows[row][column + 1 : column + 2] == [None])
        corner = np.array([margin + column * width, margin + row * height])
        far = corner + np.array([across * width, height])
        if ruled:
            draw.rectangle([*corner * fine - 1, *far * fine + 1], outline=200, width=3)
        middle = (corner + far) / 2 + random.uniform(-0.05, 0.05, 2) * height
        if text[:1].isalpha():
            draw.text(tuple(middle * fine), text, 255, font, "mm")
        elif text:
            strokes = _STRUCK_OUT if text == "?" else write(text)
            points = np.concatenate(strokes)
            centre = (points.min(axis=0) + points.max(axis=0)) / 2
            for stroke in strokes:
                path = ((stroke - centre) * size + middle) * fine
                draw.line(path.ravel().tolist(), 255, 3 * fine, "curve")
                for end in path[[0, -1]]:
                    draw.circle(tuple(end), 1.5 * fine, 255)
    return image.reduce(fine)


def scan(rows, **layout):
    return ImageOps.invert(form(rows, **layout))


def in_perspective(ink, lean):
    width, height = ink.size
    pad, dx = 0.1 * height, lean * width
    quad = (-dx, -pad, 0, height + pad, width, height + pad / 2, width + dx, -pad / 3)
    return ink.transform(ink.size, Image.Transform.QUAD, quad, Image.Resampling.BICUBIC)


def save_pages(path, *pages):
    first, *rest = (scan(rows) for rows in pages)
    first.save(path, **({"save_all": True, "append_images": rest} if rest else {}), dpi=(200, 200))
    return path
