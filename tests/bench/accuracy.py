"""Prints the accuracy tables of docs/recognition.md and writes contact sheets of what is misread.

python tests/bench/accuracy.py [EVAL_FOLDER] [--guard]
"""

import argparse
import csv
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
from drawn_sets import (
    DEFAULT_FOLDER,
    DRAWN_SETS,
    contact_sheet,
    load,
    read,
    same_number,
)
from page_sets import page_scores

from digitree.core import Recognizer
from digitree.core.evaluation import Experiment, evaluate
from digitree.core.features.strokes import as_strokes
from digitree.core.model.methods import METHODS
from digitree.core.model.settings import Settings
from digitree.core.pages.picture import picture_ink

SHEETS = Path(__file__).resolve().parents[2] / "build"
SCANNED = {
    "MNIST test set": ("formats/t10k-images-idx3-ubyte.gz", 0.5),
    "optdigits at 32×32, test writers": ("formats/optdigits-orig.windep", 1.5),
    "USPS test set": ("images/usps.npz", 2.0),
    "CVL digits, on grey paper": ("images/cvl.npz", ""),
}
# The guard's limits on errors, in percent.
DRAWN_LIMIT = 0.8
NUMBER_LIMITS = {"unipen-numbers": 9.5, "logbook": 14.5, "cheques": 15.5}
PAGE_LIMIT = 2
NO_DATA = """
!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!
WARNING: ACCURACY WAS NOT CHECKED. There is no evaluation data in
{folder}
!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!
"""


def read_sets(recognizer, sets):
    return {name: [(s, read(recognizer, s)) for s in samples] for name, samples in sets.items()}


def is_wrong(sample, reading):
    return reading.text.replace(" ", "") != sample["text"]


def is_sure(reading):
    return bool(reading.numbers) and all(number.sure for number in reading.numbers)


def error(results):
    return 100 * np.mean([is_wrong(*result) for result in results])


def mean_error(results):
    return np.mean([error(results[name]) for name in DRAWN_SETS])


def number_error(recognizer, name, samples):
    right = [same_number(name, read(recognizer, s).text, s["text"]) for s in samples]
    return 100 - 100 * np.mean(right)


def row(*cells):
    print("|", " | ".join(f"{c:.2f}%" if isinstance(c, float) else str(c) for c in cells), "|")


def table(*headings):
    print()
    row(*headings)
    print("|---" * len(headings) + "|")


def report(folder):
    sets = {name: load(folder, name) for name in DRAWN_SETS}
    recognizer = Recognizer()
    fine, coarse = read_sets(recognizer, sets), read_sets(Recognizer(grid=8), sets)
    more = read_sets(recognizer, {name: load(folder, name) for name in ("not-digits", "numbers")})
    drawn = [result for results in fine.values() for result in results]
    sure = [result for result in drawn if is_sure(result[1])]
    others = [reading for _, reading in more["not-digits"]]

    table("default settings", "measured", "target, at most")
    row("mean error on the five drawn sets, 32×32", mean_error(fine), 0.8)
    row("the same at 8×8", mean_error(coarse), 2.0)
    row("neatly drawn digits (DigiLeTs)", error(fine["pen-digilets"]), 0.4)
    for name, (path, target) in SCANNED.items():
        row(name, 100 - 100 * evaluate(Experiment(folder / path)).runs[0].accuracy, target)
    row("non-digits that come back as sure", 100 * np.mean(list(map(is_sure, others))), 7.0)
    partly = [any(digit.sure for digit in reading.digits) for reading in others]
    row("non-digits with any sure part", 100 * np.mean(partly), "")
    row("drawn digits flagged as unsure", 100 - 100 * len(sure) / len(drawn), 3.0)
    row("errors among sure answers on drawn digits", error(sure), 0.3)
    row("whole numbers not exactly right", error(more["numbers"]), 5.0)
    with (folder / "photos" / "labels.csv").open(encoding="utf-8") as file:
        photos = {entry["file"]: entry["text"].replace("/", "\n") for entry in csv.DictReader(file)}
    missed = sum(recognizer.read_image(folder / "photos" / f).text != t for f, t in photos.items())
    row(f"photos misread, of {len(photos)}", missed, 1)
    shares = [d.points_compared / r.reference_count for _, r in drawn for d in r.digits]
    row("references compared for a drawn digit", 100 * np.mean(shares), 5.0)

    table("drawn set", "samples", "error at 32×32", "error at 8×8")
    for name in DRAWN_SETS:
        row(name, f"{len(sets[name]):,}", error(fine[name]), error(coarse[name]))
    what_does_the_work(sets)
    calibration({"32×32": fine, "8×8": coarse})

    contact_sheet([(s, r.text) for s, r in drawn if is_wrong(s, r)], SHEETS / "misread-digits.png")
    numbers = [(s, r.text) for s, r in more["numbers"] if is_wrong(s, r)]
    contact_sheet(numbers, SHEETS / "misread-numbers.png", 128, 10)
    print(f"\nContact sheets: {SHEETS}")


def what_does_the_work(sets):
    """Taking each sample for one digit gives no network a part in segmenting it."""
    inks = {
        name: [
            tuple(as_strokes(s["strokes"])) if "strokes" in s else picture_ink(s["image"])
            for s in samples
        ]
        for name, samples in sets.items()
    }

    def error_of(label):
        texts = {name: [s["text"] for s in samples] for name, samples in sets.items()}
        return 100 * np.mean(
            [np.mean(np.array([*map(label, inks[n])], str) != texts[n]) for n in sets]
        )

    table(
        "mean error on the five drawn sets", "each sample taken for one digit", "read as a number"
    )
    choices = {method.name: method.settings for method in METHODS}
    choices['`features="gradients"`, else the defaults'] = Settings(features="gradients")
    choices['`features="pixels"`, else the defaults'] = Settings(features="pixels")
    for name, settings in choices.items():
        recognizer = Recognizer.from_settings(settings)
        alone = error_of(lambda ink, model=recognizer.model: model.predict(ink).label)
        row(name, alone, mean_error(read_sets(recognizer, sets)))
    shape = Recognizer().model
    row(
        "the network's highest score",
        error_of(lambda ink: shape.describe([ink])[1][0, :10].argmax()),
        "",
    )


def calibration(grids):
    table("grid", "confidence", "answers", "mean confidence", "right")
    for grid, results in grids.items():
        confidence, right = np.array(
            [
                (reading.digits[0].confidence, not is_wrong(sample, reading))
                for name in DRAWN_SETS
                for sample, reading in results[name]
                if len(reading.text) == 1
            ]
        ).T
        for low, high in pairwise((0, 60, 85, 95, 99, 100)):
            band = (100 * confidence > low) & (100 * confidence <= high)
            means = (f"{values[band].mean():.1%}" for values in (confidence, right))
            row(grid, f"{low}–{high}%", f"{band.sum():,}", *means)


def guard(folder):
    """Without the data it warns, and passes. With only a part of it, it fails."""
    if not folder.is_dir():
        print(NO_DATA.format(folder=folder), file=sys.stderr)
        return
    recognizer, sets = Recognizer(), {name: load(folder, name) for name in DRAWN_SETS}
    sampled = {name: samples[:: len(samples) // 1000 or 1] for name, samples in sets.items()}
    checks = [
        ("a sample of the drawn sets", mean_error(read_sets(recognizer, sampled)), DRAWN_LIMIT)
    ]
    checks += [
        (name, number_error(recognizer, name, load(folder, name)), limit)
        for name, limit in NUMBER_LIMITS.items()
    ]
    gained, total, _ = sum(page_scores(recognizer, folder).values())
    checks.append(("the cells of pages", 100 - 100 * gained / total, PAGE_LIMIT))
    for name, found, limit in checks:
        print(f"Errors on {name}: {found:.2f}% (limit {limit}%){' FAILED' * int(found > limit)}")
    sys.exit(int(any(found > limit for _, found, limit in checks)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--guard", action="store_true", help="only check a sample, for CI")
    arguments = parser.parse_args()
    (guard if arguments.guard else report)(arguments.folder)
