"""Prints the table of real numbers in docs/recognition.md, with PP-OCRv6 run beside Digitree.

pip install -e '.[bench]'; python tests/bench/real_numbers.py [EVAL_FOLDER]
"""

import sys
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from accuracy import SHEETS, is_sure, row, table
from drawn_sets import DEFAULT_FOLDER, NUMBER_SETS, contact_sheet, load, read, same_number
from PIL import Image, ImageDraw
from rapidocr import RapidOCR

from digitree.core import Recognizer
from digitree.core.pages.networks import ALPHABET

RIGHT = {"unipen-numbers": 92.0, "logbook": 88.0, "cheques": 88.0}
WRONG = {"unipen-digits": 1.0, "cvl": 1.5}
_TURN = 50  # samples; the two readers take turns, so that both meet the same machine


def peer_reader(limited):
    """RapidOCR's recogniser alone. It reads best if limited to a number's characters."""
    engine = RapidOCR(params={"Global.log_level": "error"})
    engine(np.full((48, 48, 3), 255, np.uint8), use_det=False, use_cls=False)
    if limited:
        decoder, session = engine.text_rec.postprocess_op, engine.text_rec.session
        columns = [0, *(n for n, text in enumerate(decoder.character) if text in set(ALPHABET))]
        decoder.character = [decoder.character[n] for n in columns]
        session.infer_argmax = lambda batch: session(batch)[..., columns]
    return lambda picture: "".join(engine(picture, use_det=False, use_cls=False).txts or ())


def peer_input(sample):
    """Strokes are drawn for it, 48 pixels high. That is not timed."""
    if "strokes" not in sample:
        return sample["image"]
    points = np.concatenate(sample["strokes"])
    scale = 3 * 40 / max(np.ptp(points[:, 1]), np.ptp(points[:, 0]) / 30, 1e-9)
    image = Image.new("L", (int(np.ptp(points[:, 0]) * scale) + 36, 3 * 48), 255)
    for stroke in sample["strokes"]:
        path = [tuple(point) for point in (stroke - points.min(axis=0)) * scale + (18, 12)]
        ImageDraw.Draw(image).line(path, 0, 8, "curve")
        for end in (path[0], path[-1]):
            ImageDraw.Draw(image).circle(end, 4, 0)
    return np.asarray(image.reduce(3).convert("RGB"))


def milliseconds(ours, peer, samples):
    seconds = np.zeros(2)
    for start in range(0, len(samples), _TURN):
        part = samples[start : start + _TURN]
        for side, (reader, inputs) in enumerate([(ours, part), (peer, [*map(peer_input, part)])]):
            time.sleep(0.1)  # the other's threads stop spinning
            started = time.perf_counter()
            for sample in inputs:
                reader(sample)
            seconds[side] += time.perf_counter() - started
    return 1e3 * seconds / len(samples)


def right(name, samples, texts):
    return np.array([same_number(name, t, s["text"]) for s, t in zip(samples, texts, strict=True)])


def report(folder):
    ours, peer, stock = partial(read, Recognizer()), peer_reader(True), peer_reader(False)
    ours(load(folder, "logbook")[-1])
    table("default settings", "Digitree", "PP-OCRv6", "target")
    numbers, times = [], {}
    for name, target in (RIGHT | WRONG).items():
        samples = load(folder, name)
        readings, texts = list(map(ours, samples)), [peer(peer_input(s)) for s in samples]
        mine, theirs = (right(name, samples, t) for t in ([r.text for r in readings], texts))
        if name in NUMBER_SETS:
            row(f"{name}, exactly right", 100 * mine.mean(), 100 * theirs.mean(), target)
            numbers += zip(mine, readings, strict=True)
            times[name] = milliseconds(ours, stock, samples[::2])
        else:
            row(f"{name}, wrong", 100 * np.mean(~mine), 100 * np.mean(~theirs), target)
        misread = [(s, r.text) for s, r, ok in zip(samples, readings, mine, strict=True) if not ok]
        contact_sheet(misread, SHEETS / f"misread-{name}.png", 160, 8)

    sure = [ok for ok, reading in numbers if is_sure(reading)]
    row("numbers marked sure", 100 * len(sure) / len(numbers), "", "65% or more")
    row("wrong among the sure, wrong labels included", 100 - 100 * np.mean(sure), "", "2% at most")
    words = [any(d.sure for d in ours(word).digits) for word in load(folder, "unipen-words")]
    row("words that yield a sure digit", 100 * np.mean(words), "", "2% at most")
    for name, (mine, theirs) in times.items():
        row(f"time for one of {name}", f"{mine:.1f} ms", f"{theirs:.1f} ms", "half the peer's")
    calibration(numbers)
    print(f"\nContact sheets: {SHEETS}")


def calibration(numbers):
    table("a number's confidence", "answers", "mean confidence", "right")
    ok, confidence = np.array(
        [(ok, np.prod([n.confidence for n in r.numbers])) for ok, r in numbers if r.numbers]
    ).T
    for low, high in pairwise((0, 50, 75, 90, 97, 100)):
        band = (100 * confidence > low) & (100 * confidence <= high)
        row(
            f"{low}–{high}%",
            f"{band.sum():,}",
            *(f"{v[band].mean():.1%}" for v in (confidence, ok)),
        )


if __name__ == "__main__":
    report(Path(sys.argv[1]) if sys.argv[1:] else DEFAULT_FOLDER)
