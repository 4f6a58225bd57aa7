"""Characters to set lines from: real pen strokes, MNIST's centre lines, styles and fonts."""

import gzip
import json
import string
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from skimage.morphology import skeletonize

from digitree.assets.recipe.hand import follow, write, write_digit, write_other
from digitree.assets.recipe.samples import Sources
from digitree.core.features.ink import Stroke
from digitree.core.features.strokes import resample

FONT_FOLDER = Path("/usr/share/fonts")
PRINT_FONTS = (
    *("truetype/dejavu", "truetype/liberation2", "truetype/freefont", "truetype/open-sans"),
    *("truetype/roboto", "truetype/lato", "truetype/crosextra", "truetype/cmu"),
    *("truetype/firacode", "opentype/urw-base35", "opentype/ocr-b", "opentype/comic-neue"),
)
SCRIPT_FONTS = (
    *("truetype/fifthhorseman", "truetype/breip", "opentype/bwht", "truetype/femkeklaver"),
    *("truetype/humor-sans", "truetype/rufscript", "truetype/kristi", "opentype/dancingscript"),
    *("opentype/kaushanscript", "truetype/ecolier-court"),
)
_UNFIT_FONTS = ("D050000L", "StandardSymbols", "OCRBE", "OCRBF")  # symbols, outlines, reverse video
_PRINTED = string.digits + string.ascii_letters + ".,-+×/:()%=$#€£°*&?"
_STYLED_PER_DIGIT = 5_000

_LOOPED_HEAD = (
    "{36~46,26~40 22,42 6,28 16,6 38,0 52,22/44,16 30,36 10,34 10,12 34,0 52,20"
    "/44,44 20,54 0,36 12,8 38,0 56,26}"
)
# Alone, these would pass for letters, signs or other digits. The rest of a line settles them.
_CURSIVE_DIGITS = {
    "0": (
        "40,4 14,14 2,56 18,96 48,84 58,40 40,4 20,10 30,26 56,20 78,6",
        "30,0 6,24 2,70 26,100 54,76 56,26 34,2 14,24 10,60",
    ),
    "1": (
        "-30~0,85~104 14,50 34,0! 36~56,100",
        "-34~-14,84~100 -6,84 18,48 36,0! 34,60 40~50,100",
        "-24,70 4,50 34,0! 28,84 34,100 52,90",
        "0~14,20~40 32,0! 30,96! 4~14,100! 36,94 50~64,98",
        "30,0 24,50 22,92 34,100 46,90",
        "10~20,40~60 16,24 30,0 38,12 28,56 18~26,100",
        "-20~-4,50~70 14,34 30,0 34,20 26,64 20,100",
        "4,30 26,0! 26,80 16,100 0,92",
        "-30~-6,84~104 6,66 30,24 36,2 26,6 18,50 {16,100/16,90 26,100 40,90}",
        "-34~-12,70~96 -4,66 22,26 34,0! 40,54 44~58,100",
    ),
    "2": (
        "24,40 6,30 12,6 36,0 48,24 30,72 8,98 0,86 16,80 40,98 66,92",
        "30,34 10,34 8,12 30,0 46,14 32,60 10,96! 34,90 60~90,84~100",
        "4,16 24,0 36,16 20,70 14,98! 30,84 50,96",
        "4,20 26,2 44,16 36,60 12,96 -2,88 10,70 34,84 50,100 72,80",
        "40,46 14,46 2,26 18,2 46,4 52,30 34,74 14,98 6,90 22,86 44,100 64,90",
        "36,40 14,36 14,10 36,0 48,18 30,64 10,90 20,100 56,92",
        "14,4 36,4 46,40 38,84 16,100 2,84 18,64 44,66 60,84",
        f"{_LOOPED_HEAD} 40,64 4~16,94~100! {{34,90 56~80,90~104/30,100 56~76,88~98}}",
        f"{_LOOPED_HEAD} 40,68 18,98 0,94 10,80 34,90 56~76,90~104",
        f"{_LOOPED_HEAD} 34,60 16,88 28,100 56~76,88~98",
    ),
    "3": (
        "4,8 34,0 40,14 20,34! 42,44 44,76 22,100 -6,94",
        "0,4 44,0! 20,36! 44,52 36,88 8,100 4,86 30,76 66,70",
    ),
    "4": (
        "24~44,0 12,40 0,70! 24,56 44,58 46,78 42,100",
        "30~50,0 0,64! 40,58 48,46! 40,100",
        "26,0 8,44 2,68 16,72 40,52! 38,80 44,100",
        "10,0 2,36 12,50 34,40 46,4! 38,56 32,100",
        "40,0 0,76! 60~80,70 | 44,52 36,104",
        "10~24,0 4,56! 60,52 | 44,30 42,100",
    ),
    "5": (
        "-8~4,56~72 14,100! 22,50 26,6! 60~100,-6~4",
        "-6,74 8,96 22,92 26,50 28,10 44,2 70~96,0",
        "0,84 16,100 34,84 26,44 28,8! 56~90,-4~4",
        "60~80,0 30,6 22,24 34,60 28,92 4,100",
        "24,6 14,40! 36,56 34,86 6,100 | 30~44,4~14 70~100,-6~4",
        "20,0 10,36 30,52 40,76 24,100 2,92 | 16,14 60,6",
    ),
    "6": (
        "10~30,0 4,50 4,92! 20,62 44,58 52,80 34,100 8,96",
        "44,0 14,36 2,80 18,100 42,86 40,62 22,68 26,86 50,84 74,70",
        "40,0 10,40 4,84 22,100 44,88 46,68 30,70",
    ),
    "7": (
        "-4,14 10,0 24,10 50,0! 34,56 26,100! 22,70 6,58! 60~84,46",
        "0,10 34,0 40,20 30,100 | 0~12,56 56~80,48",
        "0,24 8,2! 44,4! 38,100 | 18,54 64,50",
        "10~22,4~14 36,0! 34,100 | -6~8,56 56~76,48",
        "-6,16 6,4 22,12 40,0! 36,100 | 0,60 70,50",
        "14~26,0~8 42,0! 20~34,100 | -4~10,46~58 56~84,42~52",
    ),
    "8": (
        "4,4 14,30 38,60 36,94 14,98 10,70 36,34 60~76,-4~8",
        "0~8,0~10 22,30 34,72 24,100 10,88 18,54 46~60,0~14",
        "44,8 22,0 10,18 34,56 34,90 12,100 6,80 34,42 70,14",
        "14,20 6,60 10,94 34,100 52,78 42,54 20,46 44,32 48,8 28,0 12,22",
        "40,4 16,6 14,28 44,52 52,84 28,100 4,88 12,60 34,44",
    ),
    "9": (
        "{0,100/8,100} 18,50 26,12 44,0 60,14 52,38 28,44 14,34",
        "36,40 12,40 6,18 28,0 52,8 50,30 30,42! 32,20! 20,60 10,100",
        "50,10 28,0 8,16 16,36 44,28 52,10! 34,56 16,100",
        "46,6 24,0 6,18 18,36 46,22! 46,66 30,98 6,100 8,84 40,66 70,56",
        "48,4 22,2 8,18 20,32 44,30 52,56 40,88 10,100 -4,90",
        "44,0 16,6 6,26 24,34 48,14! 44,100",
        "46,24 50,8 30,0 6,14 6,36 30,46 44,60 {34,100/40,84 24,100}",
        "30,40 52,26 50,4 26,2 8,22 14,42 30,52 26,76 20,100",
        "{12,100/20,100} 16,56 12,20 28,0 52,6 54,28 32,42 16,38",
        "40,2 14,8 6,28 22,38 42,30! 50,60 40,92 6~16,100",
    ),
}


class Glyph(NamedTuple):
    """Paths in digit heights. The left edge is at x=0, a digit's top at y=0 and its foot at 1."""

    points: NDArray[np.float32]
    ends: tuple[int, ...]  # where each path stops in `points`
    width: float
    ordered: bool = False  # whether the paths follow the pen


Alphabet = dict[str, list[Glyph]]


@dataclass(frozen=True)
class Glyphs:
    writers: list[Alphabet]  # UNIPEN's writers of all ten digits
    pen: Alphabet  # all of UNIPEN's digits, letters and signs, each 1 tall or 1 wide
    mnist: Alphabet
    styled: Alphabet
    cursive: Alphabet
    pendigits: Alphabet
    script: Alphabet  # the centre lines of fonts that imitate handwriting
    fonts: list[dict[str, Glyph]]  # outlines, to be filled
    numbers: list[tuple[str, Glyph]]
    words: list[tuple[str, Glyph]]
    doodles: list[Glyph]


def load_glyphs(folder: Path) -> Glyphs:
    rng, sources = np.random.default_rng(0), Sources(folder)
    by_writer: dict[str, Alphabet] = defaultdict(lambda: defaultdict(list))
    numbers = []
    for kind in ("digits", "letters", "signs"):
        for text, writer, strokes in _unipen(folder, kind):
            by_writer[writer][text].append(pen_glyph(strokes, by_longer_side=kind == "signs"))
    for text, writer, strokes in _unipen(folder, "numbers"):
        if (glyph := pen_glyph(strokes)).width > 0.3 * len(text):  # else it has several lines
            numbers.append((text, glyph))
            for character, part in _characters(text, strokes):
                by_writer[writer][character].append(pen_glyph(part))
    fonts = [_font(path) for path in _font_files(PRINT_FONTS + SCRIPT_FONTS)]
    return Glyphs(
        writers=[dict(own) for own in by_writer.values() if own.keys() >= set(string.digits)],
        pen=_alphabet((c, g) for own in by_writer.values() for c in own for g in own[c]),
        mnist=_alphabet(
            (str(label), _centre_lines(cv2.resize(image, (84, 84), None, 0, 0, cv2.INTER_CUBIC)))
            for image, label in (sources.mnist(index, rng) for index in range(60_000))
        ),
        styled=_alphabet(
            (str(n % 10), pen_glyph(write_digit(n % 10, rng)))
            for n in range(10 * _STYLED_PER_DIGIT)
        ),
        cursive=_alphabet(
            (digit, pen_glyph(write(follow(style, rng), rng, 0.7)))
            for digit, styles in _CURSIVE_DIGITS.items()
            for style in styles * 300
        ),
        pendigits=_alphabet(
            (str(label), pen_glyph(list(strokes)))
            for strokes, label in (sources.pendigits(index, rng) for index in range(7_494))
        ),
        script=_alphabet(
            (digit, _centre_lines(_printed(font, digit)))
            for font in (ImageFont.truetype(path, 96) for path in _font_files(SCRIPT_FONTS))
            for digit in string.digits
        ),
        fonts=fonts,
        numbers=numbers,
        words=[(text, pen_glyph(strokes)) for text, _, strokes in _unipen(folder, "words")],
        doodles=[pen_glyph(_doodle(rng), by_longer_side=True) for _ in range(3_000)],
    )


def pen_glyph(strokes: Sequence[Stroke], by_longer_side: bool = False) -> Glyph:
    corners = np.concatenate(strokes)
    width, height = np.ptp(corners, axis=0)
    unit = max(height, width if by_longer_side else 0.02 * width, 1e-6)
    return as_glyph([resample((s - corners.min(axis=0)) / unit, 0.05) for s in strokes], True)


def as_glyph(paths: Sequence[Stroke], ordered: bool = False) -> Glyph:
    points = np.concatenate(paths).astype(np.float32)
    points[:, 0] -= points[:, 0].min()
    ends = tuple(np.cumsum([len(path) for path in paths]).tolist())
    return Glyph(points, ends, float(points[:, 0].max()), ordered)


def _alphabet(glyphs: Iterable[tuple[str, Glyph]]) -> Alphabet:
    alphabet = defaultdict(list)
    for character, glyph in glyphs:
        alphabet[character].append(glyph)
    return dict(alphabet)


def _unipen(folder: Path, kind: str) -> Iterator[tuple[str, str, list[Stroke]]]:
    with gzip.open(folder / f"unipen-{kind}.jsonl.gz", "rt", encoding="utf-8") as lines:
        for sample in map(json.loads, lines):
            strokes = [np.array(stroke, np.float64) for stroke in sample["strokes"] if stroke]
            yield sample["text"], sample["writer"], strokes


def _characters(text: str, strokes: list[Stroke]) -> list[tuple[str, list[Stroke]]]:
    """A number's digits, where clear paper parts it into just as many pieces as it has."""
    strokes = sorted(strokes, key=lambda stroke: stroke[:, 0].min())
    rights = np.maximum.accumulate([stroke[:, 0].max() for stroke in strokes])
    cuts = [n for n in range(1, len(strokes)) if strokes[n][:, 0].min() > rights[n - 1]]
    if len(cuts) != len(text) - 1:
        return []
    parts = [strokes[a:b] for a, b in zip([0, *cuts], [*cuts, len(strokes)], strict=True)]
    sizes = np.array([np.ptp(np.concatenate(part), axis=0) for part in parts])
    digits = [n for n, character in enumerate(text) if character.isdigit()]
    widths, heights = sizes[digits].T
    if not digits or heights.min() < 0.55 * heights.max() or (widths > 1.4 * heights).any():
        return []  # a broken digit and a joined pair have cancelled out
    return [(text[n], parts[n]) for n in digits]


def _doodle(rng: Generator) -> list[Stroke]:
    while True:
        strokes = write_other(rng, pairs=False)
        width, height = np.ptp(np.concatenate(strokes), axis=0)
        if height > 0.5 * width:  # flat ones are signs
            return strokes


def _centre_lines(image: NDArray[np.uint8]) -> Glyph:
    skeleton = skeletonize(image > 0.45 * image.max()).astype(np.uint8)
    contours, _ = cv2.findContours(skeleton, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    paths = []
    for contour in contours:
        ring = contour[:, 0].astype(np.float64)
        smooth = np.mean([np.roll(ring, shift, axis=0) for shift in range(-2, 3)], axis=0)
        paths.append(np.vstack([smooth[::4], smooth[:1]]))
    corners = np.concatenate(paths)
    unit = max(np.ptp(corners[:, 1]), 1)
    return as_glyph([(path - corners.min(axis=0)) / unit for path in paths])


def _font_files(folders: Iterable[str]) -> Iterator[Path]:
    for folder in folders:
        files = sorted((FONT_FOLDER / folder).rglob("*.[ot]tf"))
        if not files:
            raise FileNotFoundError(f"There are no fonts in {FONT_FOLDER / folder}.")
        yield from (file for file in files if not file.name.startswith(_UNFIT_FONTS))


def _printed(font: ImageFont.FreeTypeFont, character: str) -> NDArray[np.uint8]:
    image = Image.new("L", (200, 200))
    ImageDraw.Draw(image).text((40, 140), character, 255, font, "ls")
    return np.asarray(image)


def _font(path: Path) -> dict[str, Glyph]:
    font = ImageFont.truetype(path, 96)
    missing = _printed(font, "\uffff")
    height = 140 - int(np.flatnonzero(_printed(font, "8").any(axis=1))[0])
    glyphs = {}
    for character in _PRINTED:
        image = _printed(font, character)
        if image.max() > 160 and not np.array_equal(image, missing):
            solid = (image > 160).astype(np.uint8)
            contours, _ = cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
            glyphs[character] = as_glyph([(c[:, 0] - (0, 140)) / height + (0, 1) for c in contours])
    return glyphs
