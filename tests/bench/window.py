"""Times the window on a real X server: python tests/bench/window.py [SCENARIO...]

Each scenario runs in a new process, through the `digitree` command's own `main`, with an empty
home. Without a display, it starts Xvfb. Linux only.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

now = time.monotonic  # the same clock in every process
MOVE_MS = 8  # a mouse reports 125 times a second


def report(what, value, unit, target=None):
    verdict = f"  (target {target}{'' if value <= target else ', MISSED'})" if target else ""
    print(f"{what:<62}{value:8.{2 if unit == 's' else 1}f} {unit}{verdict}", flush=True)


def report_memory(what):
    peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    report(what, int(peak) * 1024 / 1e6, "MB", 400)


def example_strokes(digit):
    from digitree.core.features.examples import example_strokes

    return example_strokes(digit)


class Probe:
    """Drives a window from its event loop, and watches how long that loop is ever held up.

    A scenario is a generator. It yields milliseconds to wait, or a condition to wait for.
    """

    def __init__(self, window, scenario):
        from PySide6.QtCore import QEvent, QObject, Qt, QTimer
        from PySide6.QtWidgets import QWidget

        self.window, self.workspace = window, window.workspace
        self.find = partial(window.findChild, QWidget)
        self.canvas = self.find("canvas")
        self.started = float(os.environ["BENCH_STARTED"])
        self.first_paint = None
        self.answer_paints = []  # when each repaint ended, and the last point it had read
        self.longest_stall = 0
        self._tick = None
        self._last_points = WeakKeyDictionary()
        self._watch_reader()
        self._steps, self._until = scenario(self), lambda: self.first_paint
        workspace, painted = self.workspace, self._painted

        class Watcher(QObject):
            def eventFilter(self, watched, event):
                if event.type() == QEvent.Type.Paint:
                    QTimer.singleShot(0, partial(painted, workspace.reading))
                return False

        self._watcher = Watcher()
        self.find("neighbors").viewport().installEventFilter(self._watcher)
        self._timer = QTimer(timerType=Qt.TimerType.PreciseTimer, interval=2)
        self._timer.timeout.connect(self._beat)
        self._timer.start()

    def _watch_reader(self):
        from digitree.core.workspace.reader import Reader

        read, last_points = Reader.read, self._last_points

        def timed_read(reader, request, job):
            answer = read(reader, request, job)
            if request.unfinished is not None:
                last_points[answer.reading] = tuple(request.unfinished[-1])
            return answer

        Reader.read = timed_read

    def _painted(self, reading):
        self.first_paint = self.first_paint or now()
        if reading and reading.text:
            self.answer_paints.append((now(), self._last_points.get(reading)))

    def _beat(self):
        if self.first_paint:
            self.longest_stall = max(self.longest_stall, now() - (self._tick or now()))
            self._tick = now()
        if not self._until():
            return
        wait = next(self._steps, None)
        if wait is None:
            self._timer.stop()
            self.window.close()
        elif callable(wait):
            self._until = wait
        else:
            due = self._tick + (wait - 1) / 1000
            self._until = lambda: now() >= due

    def idle(self):
        return not self.workspace.scheduler.busy

    def mouse(self, kind, x, y):
        from PySide6.QtCore import QPoint, Qt
        from PySide6.QtTest import QTest

        point = QPoint(round(x), round(y))
        if kind == "move":
            QTest.mouseMove(self.canvas, point)
        else:
            event = QTest.mousePress if kind == "press" else QTest.mouseRelease
            event(self.canvas, Qt.MouseButton.LeftButton, pos=point)

    def write(self, digit, left, top, size, moves=None):
        """Draws at a mouse's pace. `moves` collects each point and when it was sent."""
        for stroke in example_strokes(digit):
            points = stroke * size / 100 + (left, top)
            self.mouse("press", *points[0])
            for point in points[1:]:
                sent = now()
                self.mouse("move", *point)
                if moves is not None:
                    moves.append((sent, tuple(point.round())))
                yield MOVE_MS
            self.mouse("release", *points[-1])

    def stall(self, what):
        report(f"longest stall, {what}", self.longest_stall * 1e3, "ms", 50)
        self.longest_stall = 0

    def timed(self, what, action):
        start = now()
        action()
        yield self.idle
        yield 0
        report(what, (now() - start) * 1e3, "ms")


def latency(probe, what, digits, place, clear=False):
    """From each mouse move to the end of the first repaint of an answer that includes it."""
    delays = []
    for index, digit in enumerate(digits):
        moves = []
        probe.answer_paints.clear()
        yield from probe.write(digit, *place(index), moves)
        yield probe.idle
        yield 30
        sent_at = {point: sent for sent, point in moves}
        paints = [(t, sent_at.get(point, 0)) for t, point in probe.answer_paints]
        for sent, _ in moves:
            delays += [t - sent for t, newest in paints if t > newest >= sent][:1]
        if clear:
            probe.workspace.clear()
    delays.sort()
    report(f"move to answer, {what}: median of {len(delays)}", delays[len(delays) // 2] * 1e3, "ms")
    report(f"move to answer, {what}: 95%", delays[int(len(delays) * 0.95)] * 1e3, "ms", 16.7)
    probe.stall(what)


def launch(probe, name="launch", target=1.5):
    report(f"{name}: the window", probe.first_paint - probe.started, "s", 0.7)
    yield from probe.write(2, 200, 80, 250)
    yield lambda: probe.answer_paints
    report(f"{name}: the first answer", probe.answer_paints[0][0] - probe.started, "s", target)
    probe.stall(name)


def first_launch(probe):
    yield from launch(probe, "first launch", 10)


def drawing(probe):
    yield probe.idle
    probe.longest_stall = 0
    yield from latency(probe, "one digit", range(10), lambda _: (200, 80, 280), clear=True)
    number = [3, 0, 8, 5, 2, 6, 9, 3]
    yield from latency(probe, "8 digits", number, lambda i: (20 + 90 * i, 150, 110))
    report_memory("peak memory")


def crowd(probe):
    """A thousand small digits, then one more, an undo and a resize."""
    yield probe.idle
    probe.window.resize(1900, 1060)
    yield 200
    probe.longest_stall = 0
    for index in range(1000):
        row, column = divmod(index, 45)
        shape = example_strokes((0, 2, 3, 6)[index % 4])[0][::3]
        first, *rest = shape * 0.27 + (26 * column, 33 * row)
        probe.mouse("press", *first)
        for point in rest:
            probe.mouse("move", *point)
        probe.mouse("release", *rest[-1])
        yield 0
    yield probe.idle
    assert len(probe.workspace.document.strokes) == 1000
    probe.stall("adding 1,000 strokes")
    yield from latency(probe, "1,000 strokes", [3], lambda _: (400, 750, 50))
    yield from probe.timed("undo among 1,000 strokes", probe.workspace.undo)
    probe.window.resize(1280, 720)
    yield 700
    probe.stall("undo and resize with 1,000 strokes")


def settings(probe):
    from digitree.core.model.settings import Settings

    yield from probe.write(2, 200, 80, 250)
    yield probe.idle
    probe.longest_stall = 0
    choices = [{"k": 25}, {"p": 1}, {"p": 3}, {"grid": 8}, {"features": "pixels"}]
    for choice in [*choices, {"search": "textbook"}, {"search": "brute"}]:
        change = partial(probe.window.workspace.set_settings, Settings(**choice))
        yield from probe.timed(f"first answer with {choice}", change)
    probe.stall("rebuilding")


def lesson(probe):
    from PySide6.QtWidgets import QFileDialog

    from digitree.core.model.methods import METHODS

    yield from probe.write(2, 200, 80, 250)
    yield probe.idle
    probe.longest_stall = 0
    window, workspace = probe.window, probe.workspace
    for method in METHODS:
        change = partial(workspace.set_settings, method.settings)
        yield from probe.timed(f"first answer with {method.name}", change)
    yield from probe.timed("opening Compare", window.commands.compare.trigger)
    yield from latency(probe, "with Compare open", [3], lambda _: (450, 80, 250))
    report_memory("peak memory with all methods")
    window.tabs.setCurrentIndex(1)
    page = window.search_tab.playground
    window.search_tab.chooser.set_value(page)
    yield probe.idle
    probe.longest_stall = 0
    QFileDialog.getOpenFileName = lambda *_: (f"{os.environ['DIGITREE_HOME']}/table.csv", "")
    yield from probe.timed("a table of 10,000 rows in the Playground", page.load.click)
    for k in (3, 25):
        yield from probe.timed(f"decision regions for k={k}", partial(page.k.setValue, k))
    probe.stall("the Playground")


def photo(probe):
    yield probe.idle
    probe.longest_stall = 0
    open_photo = partial(probe.window.open_picture, Path(os.environ["DIGITREE_HOME"], "photo.jpg"))
    for attempt in ("first", "second"):
        yield from probe.timed(f"{attempt} 12-megapixel photo", open_photo)
        report_memory(f"peak memory after the {attempt}")
    assert probe.find("prediction").text() == "2027"
    probe.stall("opening a photo")


def page(probe):
    yield probe.idle
    probe.longest_stall = 0
    path = Path(os.environ["DIGITREE_HOME"], "page.png")
    yield from probe.timed("a page of 1,800 digits", partial(probe.window.open_picture, path))
    pages = probe.workspace.pages
    assert sum(len(entry.text.replace(" ", "")) for _, entry in pages.sheet.entries()) > 1780
    for row in range(20):
        pages.select(pages.key, (row, 0))
        yield 30
    yield from probe.timed("correcting one number", partial(pages.retype, [pages.place], "7"))
    probe.stall("with 1,800 digits")


def taught(probe):
    yield from launch(probe, "launch with 10,000 taught")
    yield probe.idle
    yield from probe.timed("teaching one more", partial(probe.workspace.teach, 7))
    yield from probe.timed("opening My handwriting", probe.window.commands.handwriting.trigger)
    scroll = probe.find("samples").verticalScrollBar()
    for step in range(1, 11):
        scroll.setValue(scroll.maximum() * step // 10)
        yield 30
    probe.find("samples").selectAll()
    yield probe.idle
    yield from probe.timed("teaching with it open", partial(probe.workspace.teach, 1))
    probe.stall("My handwriting with 10,000")


def tabs(probe):
    yield from probe.write(2, 200, 80, 250)
    yield probe.idle
    probe.longest_stall = 0
    for index in (1, 2, 0):
        probe.window.tabs.setCurrentIndex(index)
        yield 1000
        probe.stall(f"showing the {probe.window.tabs.tabText(index)} tab")
    probe.window.commands.appearances.actions()[-1].trigger()
    yield 300
    probe.stall("switching to dark")
    report_memory("peak memory with every tab")


SCENARIOS = {
    f.__name__: f
    for f in (launch, drawing, crowd, settings, lesson, photo, page, taught, tabs, first_launch)
}


def prepare(name, home):
    import numpy as np
    from PIL import Image, ImageDraw

    from digitree.core import Recognizer, SampleStore
    from digitree.core.store.samples import TaughtSample

    random, store = np.random.default_rng(0), SampleStore(home)
    if name == "lesson":
        rows = np.column_stack([random.normal(0, 1, (10_000, 4)), random.integers(3, size=10_000)])
        np.savetxt(home / "table.csv", rows, "%g", ",")
    if name == "photo":
        paper = random.normal(0, 4, (3000, 4000)) + np.linspace(170, 230, 4000)
        image = Image.fromarray(paper.astype(np.uint8)).convert("RGB")
        for place, digit in enumerate((2, 0, 2, 7)):
            for stroke in example_strokes(digit):
                points = (stroke * 7 + (700 + 600 * place, 1100)).ravel().tolist()
                ImageDraw.Draw(image).line(points, "navy", 25, "curve")
        image.save(home / "photo.jpg")
    if name == "page":
        image = Image.new("L", (1900, 1900), 255)
        for index in range(1800):
            row, column = divmod(index, 60)
            for stroke in example_strokes(index % 10):
                points = (stroke * 0.36 + (40 + 30 * column, 40 + 60 * row)).ravel().tolist()
                ImageDraw.Draw(image).line(points, 0, 3, "curve")
        image.save(home / "page.png")
    if name == "taught":
        warps = np.eye(2) + random.normal(0, 0.1, (10_000, 2, 2))
        store.restore(
            TaughtSample(i + 1, i % 10, tuple(s @ warp for s in example_strokes(i % 10)), i)
            for i, warp in enumerate(warps)
        )
    Recognizer(store=store).read_strokes(example_strokes(1))  # fills the caches


def play(name):
    from digitree.gui import app

    def watch(window):
        window.probe = Probe(window, SCENARIOS[name])
        window.workspace.failed.add(print)
        sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))

    app.report_faults_to = watch
    app.main([])


def main(names):
    with ExitStack() as stack:
        if not os.environ.get("DISPLAY"):
            command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-noreset"]
            server = stack.enter_context(
                subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
            )
            stack.callback(server.terminate)
            os.environ["DISPLAY"] = f":{server.stdout.readline().strip()}"
        for name in names or SCENARIOS:
            home = stack.enter_context(tempfile.TemporaryDirectory())
            variables = os.environ | {"DIGITREE_HOME": home}
            subprocess.run([sys.executable, __file__, "--prepare", name], env=variables, check=True)
            if name == "first_launch":
                variables["NUMBA_CACHE_DIR"] = home
            variables["BENCH_STARTED"] = str(now())
            subprocess.run([sys.executable, __file__, "--play", name], env=variables, check=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--prepare", name]:
            prepare(name, Path(os.environ["DIGITREE_HOME"]))
        case ["--play", name]:
            play(name)
        case names:
            main(names)
