"""Times reading and teaching through the API and the command, for docs/benchmarks.md.

python tests/bench/reading.py [EVAL_FOLDER]
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from drawn_sets import DEFAULT_FOLDER, STROKE_SETS, load
from PIL import Image, ImageOps
from sklearn.neighbors import KNeighborsClassifier

from digitree.core import Recognizer, SampleStore
from digitree.core.features.strokes import as_strokes
from digitree.core.model.methods import METHODS
from digitree.core.store.samples import TaughtSample

sys.path.insert(0, str(Path(__file__).parents[1] / "core"))
from pictures import ink_of, photograph, write


def seconds(work, inputs):
    """The mean time of `work` over inputs that all differ, after one call to warm it up."""
    first, *rest = inputs
    work(first)
    started = time.perf_counter()
    for item in rest:
        work(item)
    return (time.perf_counter() - started) / len(rest)


def show(name, taken, note=""):
    decimals = 3 if taken < 1e-4 else 2 if taken < 0.01 else 0
    print(f"| {name} | {taken * 1e3:,.{decimals}f} ms | {note} |")


def page(rows, columns, seed):
    digits = np.random.default_rng(seed).integers(10, size=(rows, columns))
    return write("\n".join("".join(map(str, row)) for row in digits))


def drawings(folder, digits):
    recognizer = Recognizer()
    model, references = recognizer.model, recognizer.model.references()
    show("`read_strokes`, one digit", seconds(recognizer.read_strokes, digits))
    points = [model.predict(tuple(as_strokes(ink))).coordinates[None] for ink in digits[::4]]

    def search_and_vote(point):
        found = model.search(point)
        return model.count_votes(found.indices, model.weights(found.distances))

    ours = seconds(search_and_vote, points)
    for algorithm in ("brute", "kd_tree"):
        peer = KNeighborsClassifier(algorithm=algorithm).fit(references.points, references.labels)
        theirs = seconds(peer.predict, points)
        note = f"{theirs / ours:.0f}× as long"
        show(f"scikit-learn's `predict` with `{algorithm}`, on the same coordinates", theirs, note)
    show("our search and vote alone", ours)
    for name, settings in {
        "8×8": {"grid": 8},
        "k=25": {"k": 25},
        "p=1": {"p": 1},
        "p=∞": {"p": math.inf},
        "the textbook tree": {"search": "textbook"},
        "brute force": {"search": "brute"},
        "`pixels`": {"features": "pixels"},
        "`gradients`": {"features": "gradients"},
        "the Textbook method": vars(METHODS[0].settings),
    }.items():
        show(
            f"`read_strokes`, one digit, with {name}",
            seconds(Recognizer(**settings).read_strokes, digits[::20]),
        )
    numbers = [sample["strokes"] for sample in load(folder, "numbers")[::3]]
    show("`read_strokes`, a whole number", seconds(Recognizer().read_strokes, numbers))
    for rows in (2, 20):
        pages = [[stroke + seed for stroke in page(rows, 40, seed)] for seed in range(3)]
        show(f"`read_strokes`, {rows * 40} digits", seconds(Recognizer().read_strokes, pages))


def pictures(scratch):
    def paper(strokes, scale, pen):
        ink = Image.new("L", (4000, 3000))
        ink.paste(ink_of(strokes, scale, pen), (200, 200))
        return ink

    files = {
        "a small picture": ("small.png", ImageOps.invert(ink_of(write("7"), 1, 6))),
        "a 12-megapixel photo": ("photo.jpg", photograph(paper(page(3, 6, 0), 5, 14), "shadow")),
        "the same on squared paper": (
            "squared.jpg",
            photograph(paper(page(3, 6, 0), 5, 14), "squared", "object"),
        ),
        "the same with 800 digits": ("page.jpg", photograph(paper(page(20, 40, 0), 1, 6))),
    }
    for name, (file, image) in files.items():
        image.save(scratch / file)
        taken = seconds(lambda path: Recognizer().read_image(path), [scratch / file] * 4)
        show(f"`read_image`, {name}", taken, "target 1 s" if file == "photo.jpg" else "")

    environment = os.environ | {"DIGITREE_HOME": str(scratch / "unused")}
    run = partial(subprocess.run, check=True, capture_output=True, env=environment)
    read = [Path(sys.executable).with_name("digitree-cli"), "read"]
    theirs = seconds(run, [[sys.executable, "-c", "import sklearn.neighbors"]] * 6)
    ours = seconds(run, [[*read, scratch / "small.png"]] * 6)
    note = f"{ours / theirs:.2f}× `import sklearn.neighbors`; target 1.5×"
    show("`digitree-cli read`, a small picture", ours, note)
    show("`digitree-cli read`, the photo", seconds(run, [[*read, scratch / "photo.jpg"]] * 3))


def teaching(scratch, digits):
    for count in (0, 10_000):
        store = SampleStore(scratch / str(count))
        inks = (as_strokes(digits[n % len(digits)]) for n in range(count))
        store.restore(
            TaughtSample(n + 1, n % 10, tuple(stroke + n for stroke in ink), 0.0)
            for n, ink in enumerate(inks)
        )
        recognizer = Recognizer(store=store)

        def correct(strokes, recognizer=recognizer):
            recognizer.teach(recognizer.read_strokes(strokes).digits[0], 3)
            recognizer.read_strokes(strokes)

        show(f"read, `teach` and read again, {count:,} taught", seconds(correct, digits[:10]))
    show("`read_strokes`, one digit, 10,000 taught", seconds(recognizer.read_strokes, digits[::5]))


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else DEFAULT_FOLDER
    digits = [sample["strokes"] for name in STROKE_SETS for sample in load(folder, name)[::5]]
    print("| job | mean time | |\n|---|---|---|")
    drawings(folder, digits)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        pictures(Path(scratch))
        teaching(Path(scratch), digits)
