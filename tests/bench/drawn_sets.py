"""The evaluation data, for the benchmarks. It is never part of the product or its tests."""

import csv
import gzip
import json
import re
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

DEFAULT_FOLDER = Path(__file__).resolve().parents[3] / "shared" / "data" / "eval"
STROKE_SETS = ("mouse", "pen-crohme", "pen-digilets", "pen-pendigits")
DRAWN_SETS = (*STROKE_SETS, "paint")
NUMBER_SETS = ("unipen-numbers", "logbook", "cheques")


def same_number(name, first, second):
    """Spaces and a final point do not count, and a comma is a point. Cheques score digits alone."""
    ignored = r"\D" if name == "cheques" else r"\s|\.\s*$"
    return len({re.sub(ignored, "", text.replace(",", ".")) for text in (first, second)}) == 1


def load(folder, name):
    """Samples with their "text", and either "strokes" or an "image"."""
    if (labels := folder / "numbers" / name / "labels.csv").exists():
        with labels.open(encoding="utf-8") as file:
            rows = csv.DictReader(file)
            return [{"image": labels.with_name(row["file"]), "text": row["text"]} for row in rows]
    if (path := folder / "images" / f"{name}.npz").exists():
        with np.load(path) as arrays:
            pairs = zip(arrays["images"], arrays["labels"], strict=True)
            return [{"image": image, "text": str(label)} for image, label in pairs]
    with gzip.open(folder / "strokes" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read(recognizer, sample):
    if "strokes" in sample:
        return recognizer.read_strokes(sample["strokes"])
    return recognizer.read_image(sample["image"])


def contact_sheet(misread, path, side=64, columns=20):
    """Each (sample, text as read) under its true text."""
    rows = max(1, -(-len(misread) // columns))
    sheet = Image.new("L", (columns * side, rows * 78), 255)
    for index, (sample, text) in enumerate(misread):
        left, top = index % columns * side, index // columns * 78
        sheet.paste(_picture(sample, side - 8, 56), (left + 4, top + 16))
        caption = f"{sample['text']} as {text}".replace("\n", "/")
        ImageDraw.Draw(sheet).text((left + 4, top + 3), caption, 0)
    path.parent.mkdir(parents=True, exist_ok=True)
    sheet.save(path)


def _picture(sample, width, height):
    if "image" in sample:
        source = sample["image"]
        image = Image.open(source) if isinstance(source, Path) else Image.fromarray(source)
        return ImageOps.contain(image.convert("L"), (width, height))
    points = np.concatenate(sample["strokes"])
    scale = 3 * min((width - 4, height - 4) / np.maximum(np.ptp(points, axis=0), 1e-9))
    image = Image.new("L", (3 * width, 3 * height), 255)
    for stroke in sample["strokes"]:
        path = [tuple(point) for point in (stroke - points.min(axis=0)) * scale + 6]
        ImageDraw.Draw(image).line([*path, (path[-1][0] + 2, path[-1][1])], 0, 4)
    return image.reduce(3)
