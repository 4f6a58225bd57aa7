"""Retakes the pictures in docs/: .venv/bin/python scripts/screenshot.py"""

import os
import tempfile
from pathlib import Path

import numpy as np
from mark_sheet import mark_sheet
from PySide6.QtCore import QEventLoop, QTimer
from scipy.interpolate import make_interp_spline

from digitree.core.model.methods import METHODS
from digitree.gui import MainWindow
from digitree.gui.app import start_qt

DOCS = Path(__file__).parents[1] / "docs"
# "2027", as the points that each stroke passes through. A "|" is a sharp turn.
STROKES = (
    "88,168 112,124 160,112 186,150 164,222 116,288 84,312 | 84,312 118,296 160,306 200,310",
    "314,114 268,134 242,208 250,284 290,310 332,274 350,194 336,128 296,118",
    "402,162 430,118 474,112 494,156 466,228 424,292 394,310 394,284 428,282 470,306 516,304",
    "560,122 620,118 690,108 | 690,108 660,176 630,250 610,322",
    "592,222 640,214 694,210",
)


def smooth(stroke):
    for run in stroke.split("|"):
        points = np.array([point.split(",") for point in run.split()], float)
        spline = make_interp_spline(np.linspace(0, 1, len(points)), points, k=2)
        yield from ((x + 10, y + 30) for x, y in spline(np.linspace(0, 1, 60)))


def wait(milliseconds):
    """`QTest.qWait` holds the GIL, which would stop the worker."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def save(window, name):
    wait(500)
    while window.workspace.scheduler.busy:
        wait(20)
    wait(300)
    window.grab().save(str(DOCS / f"{name}.png"))


def main():
    os.environ.update(QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR="1.5")
    start_qt()
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    workspace = window.workspace
    for stroke in STROKES:
        first, *rest = smooth(stroke)
        workspace.begin_stroke(*first)
        for point in rest:
            workspace.extend_stroke(*point)
        workspace.end_stroke()
        while workspace.waiting:
            wait(20)
    save(window, "screenshot")
    print(f"The window read {workspace.reading.text}")

    window.commands.tabs[1].trigger()
    workspace.set_settings(METHODS[2].settings)
    save(window, "search-tab")
    window.commands.reset.trigger()

    window.commands.tabs[2].trigger()
    window.evaluate_tab.preset_b.click()
    save(window, "evaluate-tab")

    mark_sheet().save(photo := Path(os.environ["DIGITREE_HOME"], "seedlings.jpg"), quality=90)
    window.open_picture(photo)
    save(window, "pages-tab")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["DIGITREE_HOME"]:
        main()
