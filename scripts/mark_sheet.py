"""A generated photo of a filled-in form, for the manual's picture."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from digitree.assets.recipe.hand import follow, write
from digitree.assets.recipe.styles import DIGITS

FONT = Path(__file__).parents[1] / "gui" / "fonts" / "Inter-Regular.otf"
ROWS = (
    ("Plant", "Sown", "Grown", "Height"),
    ("Basil", "240", "187", "12.5"),
    ("Fennel", "96", "73", "31.0"),
    ("Sorrel", "150", "142", "18.4"),
    ("Thyme", "320", "", "6.2"),
    ("Chard", "85", "79", "27.6"),
    ("Parsley", "400", "356", "9.8"),
    ("Radish", "175", "168", "14.3"),
)
LEFT, TOP, WIDTH, HEIGHT = 170, 300, 420, 180
PRINT, PEN = "#2a2a2e", "#22348c"


def write_number(draw, text, x, y, rng):
    for character in text:
        if character == ".":
            draw.circle((x + 6, y + 84), 6, PEN)
            x += 30
            continue
        strokes = write(follow(DIGITS[int(character)][0][1], rng), rng, freedom=0.4)
        points = np.concatenate(strokes)
        scale = rng.uniform(80, 92) / np.ptp(points[:, 1]) * np.array([0.85, 1])
        for stroke in strokes:
            path = (stroke - points.min(axis=0)) * scale + np.array([x, y])
            draw.line(path.ravel().tolist(), PEN, 6, "curve")
        x += np.ptp(points[:, 0]) * scale[0] + rng.uniform(12, 24)


def mark_sheet(seed=9):
    rng, sheet = np.random.default_rng(seed), Image.new("RGB", (2020, 1900), "#fbf8f0")
    draw = ImageDraw.Draw(sheet)
    draw.text((LEFT, 130), "Seedling trial", PRINT, ImageFont.truetype(FONT, 84))
    for row, column in np.ndindex(len(ROWS), len(ROWS[0])):
        text, x, y = ROWS[row][column], LEFT + column * WIDTH, TOP + row * HEIGHT
        draw.rectangle((x - 2, y - 2, x + WIDTH + 2, y + HEIGHT + 2), outline="#55555c", width=4)
        if text.isalpha():
            draw.text((x + 40, y + HEIGHT / 2), text, PRINT, ImageFont.truetype(FONT, 66), "lm")
        else:
            write_number(draw, text, x + rng.uniform(60, 110), y + rng.uniform(35, 55), rng)
    corners = (-190, -70, -60, 2010, 2130, 1960, 2150, -150)
    photo = sheet.transform(
        (2100, 1960), Image.Transform.QUAD, corners, Image.Resampling.BICUBIC, fillcolor="#7a5c42"
    )
    pixels = np.asarray(photo.filter(ImageFilter.GaussianBlur(1.2)))
    light = 1 - np.add.outer(np.linspace(0, 0.1, 1960), np.linspace(0, 0.12, 2100))
    return Image.fromarray((pixels * light[..., None]).astype(np.uint8))
