"""Times data sets, taught samples and evaluation: python tests/bench/data.py [PART...]

The parts are load, growth, limits, store, evaluate, command and tab. The data is made from the
built-in MNIST grids, once, in the system's temporary folder. pandas is timed if it is installed.
"""

import gzip
import io
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
import tracemalloc
import zipfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image

from digitree.core.data.datasets import DataError, load_data
from digitree.core.evaluation import Experiment, evaluate
from digitree.core.store.samples import SampleStore

ROOT = Path(tempfile.gettempdir(), "digitree-bench-data")
CLI = Path(sysconfig.get_path("scripts"), "digitree-cli")
SMALL, LARGE = 6_000, 60_000
FORMATS = ["a-images-idx3-ubyte.gz", "a.npz", "a.csv", "optdigits", "text.zip", "png.zip", "png"]


def seconds(work, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def make(count):
    """A folder with the same `count` digits at 28×28 in every format."""
    folder = ROOT / str(count)
    if (folder / "done").exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    mnist = load_data("builtin-mnist")
    # Each grid is cropped in six places, as copies would make the search unfairly easy.
    corners = [(2, 2), (0, 2), (4, 2), (2, 0), (2, 4), (0, 0)]
    crops = [mnist.values()[:, y : y + 28, x : x + 28] for y, x in corners]
    images, labels = np.concatenate(crops)[:count], np.tile(mnist.labels, 6)[:count]
    for name, array in (("images-idx3", images), ("labels-idx1", labels)):
        header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
        (folder / f"a-{name}-ubyte.gz").write_bytes(gzip.compress(header + array.tobytes(), 4))
    np.savez_compressed(folder / "a.npz", images=images, labels=labels)
    header = ",".join(["label", *(f"pixel{n}" for n in range(784))])
    table = np.column_stack([labels, images.reshape(count, -1)])
    np.savetxt(folder / "a.csv", table, "%d", ",", header=header, comments="")
    rows = np.pad((images > 127) + np.uint8(48), [(0, 0), (0, 0), (0, 1)], constant_values=10)
    texts = [(label, bitmap.tobytes()) for label, bitmap in zip(labels, rows, strict=True)]
    (folder / "optdigits").write_bytes(b"".join(text + b" %d\n" % label for label, text in texts))
    with (
        zipfile.ZipFile(folder / "text.zip", "w", zipfile.ZIP_DEFLATED) as text_zip,
        zipfile.ZipFile(folder / "png.zip", "w") as png_zip,
    ):
        for n, (label, text) in enumerate(texts):
            text_zip.writestr(f"{label}_{n}.txt", text)
            Image.fromarray(images[n]).save(png := io.BytesIO(), "PNG", compress_level=1)
            png_zip.writestr(f"{label}/{n}.png", png.getvalue())
        png_zip.extractall(folder / "png")
    (folder / "done").touch()
    return folder


def peers(path):
    """The few lines that people write to load each format, with no checks."""

    def text_zip():
        with zipfile.ZipFile(path) as archive:
            return [np.frombuffer(archive.read(name), np.uint8) for name in archive.namelist()]

    def png_zip():
        with zipfile.ZipFile(path) as archive:
            return [np.asarray(Image.open(archive.open(name))) for name in archive.namelist()]

    csv = {"np.loadtxt": lambda: np.loadtxt(path, np.uint8, delimiter=",", skiprows=1)}
    if find_spec("pandas"):
        import pandas

        csv["pandas"] = lambda: pandas.read_csv(path).to_numpy()
    return {
        FORMATS[0]: {"gzip": lambda: gzip.decompress(path.read_bytes())},
        "a.npz": {"np.load": lambda: np.load(path)["images"]},
        "a.csv": csv,
        "text.zip": {"zipfile": text_zip},
        "png.zip": {"Pillow": png_zip},
        "png": {"Pillow": lambda: [np.asarray(Image.open(p)) for p in path.rglob("*.png")]},
    }.get(path.name, {})


def load():
    print(f"{'seconds to load':24}{SMALL:>8,}{LARGE:>8,}  peers at {LARGE:,}")
    for name in FORMATS:
        paths = [make(count) / name for count in (SMALL, LARGE)]
        ours = [seconds(lambda path=path: load_data(path).values()) for path in paths]
        others = [f"{peer} {seconds(work):.2f}" for peer, work in peers(paths[1]).items()]
        print(f"{name:24}{ours[0]:8.2f}{ours[1]:8.2f}  {', '.join(others)}", flush=True)


def growth():
    print(f"{'peak MB while loading':24}{SMALL // 10:>8,}{SMALL:>8,}")
    load_data(make(SMALL // 10) / "png").values()
    for name in FORMATS:
        peaks = []
        for folder in (make(SMALL // 10), make(SMALL)):
            tracemalloc.start()
            load_data(folder / name).values()
            peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
            tracemalloc.stop()
        print(f"{name:24}{peaks[0]:8.1f}{peaks[1]:8.1f}", flush=True)


def limits():
    def sparse(path):
        with path.open("wb") as file:
            file.truncate(1_100_000_000)

    def zeros(file):
        for _ in range(110):
            file.write(bytes(10_000_000))

    def gzip_bomb(path):
        with gzip.open(path, "wb", 1) as file:
            zeros(file)

    def zip_bomb(path):
        with (
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open("7_a.txt", "w") as file,
        ):
            zeros(file)

    def many_files(path):
        with zipfile.ZipFile(path, "w") as archive:
            for n in range(1_000_001):
                archive.writestr(f"7_{n}.txt", b"")

    def arrays(*shape):
        return lambda path: np.savez_compressed(
            path, images=np.zeros(shape, np.uint8), labels=np.zeros(shape[0], np.uint8)
        )

    cases = {
        "1.1 GB file": sparse,
        "1.1 GB in gzip": gzip_bomb,
        "1.1 GB in zip": zip_bomb,
        "1,000,001 files in zip": many_files,
        "1,000,001 rows": lambda path: path.write_bytes(b"0,50,1\n0,60,2\n" * 500_001),
        "1,000,001 bitmaps": lambda path: path.write_bytes(b"0110\n1\n" * 1_000_001),
        "1,000,001 samples.npz": arrays(1_000_001, 25),
        "600 million values.npz": arrays(600, 1000, 1000),
        "11 million lines": lambda path: path.write_bytes(b"1,2\n" + b"\n" * 11_000_000),
        "one long line": lambda path: path.write_bytes(b"1," * 20_000_000),
    }
    print("seconds to refuse")
    ROOT.mkdir(exist_ok=True)
    for name, write in cases.items():
        if not (path := ROOT / name).exists():
            write(path)
        start, outcome = time.perf_counter(), "ACCEPTED"
        try:
            load_data(path)
        except DataError as error:
            outcome = str(error).removeprefix(str(path))
        print(f"{name:24}{time.perf_counter() - start:8.2f}  {outcome}", flush=True)


def store():
    from digitree.core.features.examples import example_strokes
    from digitree.core.model.suspects import suspects
    from digitree.core.reading.recognizer import Recognizer
    from digitree.core.store.samples import TaughtSample

    rng = np.random.default_rng(0)

    def ink(label):
        return tuple(s + rng.normal(0, 1, np.shape(s)) for s in example_strokes(label))

    def timings(folder, count):
        taught = SampleStore(folder / "home")
        taught.restore(TaughtSample(n + 1, n % 10, ink(n % 10), 0.0) for n in range(count))

        def start():
            recognizer = Recognizer(store=SampleStore(folder / "home"))
            return recognizer, recognizer.read_strokes(ink(7)).digits[0]

        yield "first start, no cache", seconds(start)
        yield "later starts", seconds(start, 3)
        recognizer, _ = start()

        def teach():
            recognizer.teach(recognizer.read_strokes(strokes := ink(7)).digits[0], 1)
            assert recognizer.read_strokes(strokes).text == "1"

        yield "open and check", seconds(lambda: SampleStore(folder / "home"), 3)
        yield "revision", seconds(lambda: taught.revision, 100)
        yield "add", seconds(lambda: taught.add(ink(3), 3), 5)
        yield "read, teach, read again", seconds(teach, 5)
        yield "list all", seconds(taught.samples, 2)
        yield "export", seconds(lambda: taught.export(folder / "out"))
        yield "import", seconds(lambda: SampleStore(folder).import_from(folder / "out"))
        yield "find suspects", seconds(lambda: suspects(taught))
        yield "evaluate the export", seconds(lambda: evaluate(Experiment(folder / "out")))

    Recognizer().read_strokes(ink(7))
    print(f"{'ms with taught samples':24}{100:>10}{10_000:>10,}")
    with tempfile.TemporaryDirectory() as folder:
        few, many = (dict(timings(Path(folder, str(n)), n)) for n in (100, 10_000))
    for name in few:
        print(f"{name:24}{1e3 * few[name]:10.3f}{1e3 * many[name]:10.3f}")


def experiments():
    small, large = make(SMALL) / "a.npz", make(LARGE) / "a.npz"
    return {
        "sklearn-digits, raw": Experiment("sklearn-digits", split=0.8, features="raw"),
        "6,000, built-in, shape": Experiment(small),
        "60,000 split, raw": Experiment(large, split=0.8, features="raw"),
        "60,000 split, shape": Experiment(large, split=0.8),
    }


def run_command(*words):
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL)


def evaluation():
    from sklearn.metrics import confusion_matrix
    from sklearn.neighbors import KNeighborsClassifier

    def with_sklearn(experiment):
        data = load_data(experiment.data)
        order = np.random.RandomState(0).permutation(len(data))
        train, test = np.split(order, [int(0.8 * len(data))])
        values = data.values().reshape(len(data), -1).astype(np.float32)
        model = KNeighborsClassifier().fit(values[train], data.labels[train])
        confusion_matrix(data.labels[test], model.predict(values[test]))

    evaluate(Experiment("sklearn-digits", split=0.8))
    print(f"{'seconds to evaluate':24}{'API':>8}  scikit-learn")
    for name, experiment in experiments().items():
        ours = seconds(lambda experiment=experiment: evaluate(experiment))
        raw = experiment.features == "raw"
        peer = f"{seconds(lambda e=experiment: with_sklearn(e)):8.2f}" if raw else ""
        print(f"{name:24}{ours:8.2f}{peer}", flush=True)


def command():
    for name, experiment in experiments().items():
        took = seconds(lambda e=experiment: run_command(CLI, "evaluate", *e.arguments()))
        print(f"{name:24}{took:8.2f}", flush=True)


def tab():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtWidgets import QApplication

    from digitree.core.workspace.jobs import Scheduler
    from digitree.gui.evaluate import EvaluateTab
    from digitree.gui.main_thread import MainThread

    app = QApplication([])
    scheduler = Scheduler(MainThread(app).post)
    view = EvaluateTab(scheduler, ROOT)
    view.resize(1280, 620)
    view.show()

    def wait(start, until=lambda: not view.running):
        began, stall = time.perf_counter(), 0.0
        start()
        while not until():
            stall = max(stall, seconds(lambda: (time.sleep(0.002), app.processEvents())))
        return f"{time.perf_counter() - began:8.2f}{1e3 * stall:8.0f}"

    def idle():
        return not scheduler.busy

    print(f"{'in the Evaluate tab':24}{'seconds':>8}  longest stall, ms")
    print(f"{'preset A, first':24}{wait(view.run_preset_a)}")
    print(f"{'preset A, again':24}{wait(view.run_preset_a)}")
    print(f"{'preset B':24}{wait(view.run_preset_b)}")
    view.form.set_experiment(experiments()["60,000 split, raw"])
    print(f"{'60,000 split, raw':24}{wait(view.run)}")
    wait(view.run, lambda: "Searching" in view.status.text())
    print(f"{'cancelling that':24}{wait(view.cancel, idle)}")
    scheduler.shutdown()
    view.release()


PARTS = {
    "load": load,
    "growth": growth,
    "limits": limits,
    "store": store,
    "evaluate": evaluation,
    "command": command,
    "tab": tab,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
        print()
