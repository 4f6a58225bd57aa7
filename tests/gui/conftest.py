import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from digitree.core.features.examples import example_strokes
from digitree.gui import theme, tuning

PATIENCE = 120_000
LEFT = Qt.MouseButton.LeftButton


def pytest_addoption(parser):
    parser.addoption("--monkey-actions", type=int, default=300, help="length of the monkey test")
    parser.addoption("--monkey-seed", type=int, default=0)
    parser.addoption(
        "--installed",
        type=Path,
        default=Path(sys.executable).parent,
        help="the folder of the `digitree` command to test",
    )


@pytest.fixture(autouse=True, scope="session")
def serial_blas():
    tuning.keep_blas_serial()  # as the app does at launch


def job_threads():
    return {thread for thread in threading.enumerate() if thread.name.startswith("job-")}


@pytest.fixture(autouse=True)
def no_leaks(qapp):
    """Fail a test that leaves one of the window's threads running, or a window open."""
    before = job_threads()
    yield
    theme.set_appearance("system")
    qapp.clipboard().clear()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not job_threads() - before
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]


def number_strokes(text, left=40, top=90, size=130):
    """The strokes of a row of digits."""
    return [
        stroke * size / 100 + (left + 0.85 * size * place, top)
        for place, digit in enumerate(text)
        for stroke in example_strokes(int(digit))
    ]


class User:
    """Works a window through real events, and reads it through its widgets."""

    def __init__(self, qtbot):
        from digitree.gui import MainWindow

        self.qtbot = qtbot
        self.window = MainWindow()
        self.window.resize(1280, 720)
        self.window.show()
        self.window.activateWindow()
        qtbot.waitUntil(self.window.isActiveWindow, timeout=PATIENCE)
        self.workspace = self.window.workspace
        self.canvas = self["canvas"]

    def __getitem__(self, name):
        found = self.window.findChild(QWidget, name) or self.window.findChild(QAction, name)
        assert found is not None, name
        return found

    @property
    def text(self):
        return self["prediction"].text()

    @property
    def toast(self):
        return self.window.draw_tab.toast.text()

    @property
    def banner(self):
        return self.window.banner.text()

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def settle(self):
        """Wait for all work to end, and return the answer."""
        self.wait(lambda: not self.workspace.scheduler.busy)
        return self.text

    def stroke(self, points, lift=True):
        first, *rest = (QPoint(round(x), round(y)) for x, y in points)
        QTest.mousePress(self.canvas, LEFT, pos=first)
        for point in rest:
            QTest.mouseMove(self.canvas, point)
        if lift:
            QTest.mouseRelease(self.canvas, LEFT, pos=[first, *rest][-1])

    def write(self, text, **place):
        for points in number_strokes(text, **place):
            self.stroke(points)

    def click(self, name):
        QTest.mouseClick(self[name], LEFT)

    def press(self, keys):
        target = QApplication.focusWidget() or self.window
        if len(keys) == 1:
            QTest.keyClick(target, keys)
        else:
            QTest.keySequence(target, keys)

    def close(self):
        if self.window:
            self.window.close()
            self.window.deleteLater()
            self.window = None
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def launch(qtbot):
    """Opens a window, having closed the one before."""
    users = []

    def start():
        if users:
            users.pop().close()
        users.append(User(qtbot))
        return users[0]

    yield start
    for user in users:
        user.close()


@pytest.fixture
def user(launch):
    started = launch()
    started.settle()
    return started


@pytest.fixture
def strokes_of():
    return number_strokes


@pytest.fixture
def picture_of(tmp_path):
    def save(text, name="number.png"):
        image = Image.new("RGB", (120 + 110 * len(text), 300), "ivory")
        for stroke in number_strokes(text):
            points = np.ravel(stroke).tolist()
            ImageDraw.Draw(image).line(points, "navy", width=8, joint="curve")
        image.save(tmp_path / name)
        return tmp_path / name

    return save


@pytest.fixture
def choose_file(monkeypatch):
    """Sets what the next file dialogs answer."""

    answers = {}
    for name in ("getOpenFileName", "getOpenFileNames", "getSaveFileName", "getExistingDirectory"):
        monkeypatch.setattr(QFileDialog, name, lambda *_, name=name, **__: answers[name])

    def choose(path, save_as=None):
        answers["getOpenFileName"] = str(path), ""
        answers["getOpenFileNames"] = [str(path)] if path else [], ""
        answers["getSaveFileName"] = str(save_as or path), ""
        answers["getExistingDirectory"] = ""

    return choose
