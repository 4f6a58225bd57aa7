"""From a page's reading to its sheet."""

from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageOps

from digitree.core.features.ink import Box
from digitree.core.pages.picture import Picture, load_page
from digitree.core.reading.recognizer import Recognizer
from digitree.core.reading.results import Cell, Reading
from digitree.core.sheets.sheet import Entry, Sheet

_WORDS_SIZE = (480, 48)  # pixels, at most


class ReadPage(NamedTuple):
    picture: Picture
    reading: Reading  # in the upright picture's coordinates


def read_page(
    recognizer: Recognizer,
    path: str,
    page: int,
    turns: int | None = None,
    region: Box | None = None,
) -> ReadPage:
    """With no `turns`, the way up is found."""
    picture = load_page(path, page, turns or 0)
    picture = recognizer.upright(picture) if turns is None else picture
    return ReadPage(picture, read_region(recognizer, picture, region))


def read_region(recognizer: Recognizer, picture: Picture, region: Box | None) -> Reading:
    reading = recognizer.read_picture(picture if region is None else picture.part(region))
    recognizer.forget()
    if region is None:
        return reading
    x, y = round(region.left), round(region.top)
    return reading.mapped(lambda b: Box(b.left + x, b.top + y, b.right + x, b.bottom + y))


def fill_sheet(path: str, page: int, read: ReadPage, region: Box | None = None) -> Sheet:
    """The page's blocks one under another, with a blank row between."""
    picture, blocks = read.picture, read.reading.blocks
    width, rows = max((len(block.rows[0]) for block in blocks), default=1), []
    for block in blocks:
        rows += [[], *([_entry(cell, picture) for cell in row] for row in block.rows)]
    padded = tuple((*row, *[Entry()] * (width - len(row))) for row in rows[1:] or [[]])
    return Sheet(path, page, Path(path).stat().st_size, picture.turns, padded, region)


def _entry(cell: Cell, picture: Picture) -> Entry:
    box = Box.around([number.box for number in cell.numbers] or cell.unread or [cell.box])
    words = _cutting(picture.grey, box) if cell.has_words and not cell.numbers else b""
    return Entry(cell.text, Box(*map(float, box)), "sure" if cell.sure else "unsure", words)


def _cutting(grey: Image.Image, box: Box) -> bytes:
    margin = 0.15 * box.height + 2
    left, top = (min(max(int(box[n] - margin), 0), grey.size[n] - 1) for n in (0, 1))
    right, bottom = (min(int(box[n + 2] + margin) + 1, grey.size[n]) for n in (0, 1))
    cutting, file = grey.crop((left, top, max(right, left + 1), max(bottom, top + 1))), BytesIO()
    cutting.thumbnail(_WORDS_SIZE)
    ImageOps.autocontrast(cutting, (1, 30)).save(file, "PNG")
    return file.getvalue()
