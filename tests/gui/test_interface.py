"""The window as another program's tests see it: by object names, with qtbot's own teardown."""

import re

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractItemView, QLabel, QWidget

from digitree.gui import MainWindow

LEFT = Qt.MouseButton.LeftButton
CORNERS = {
    "1": [[(0.5, 0), (0.5, 1)]],
    "4": [[(0.3, 0), (0.1, 0.6), (0.8, 0.6)], [(0.6, 0.2), (0.6, 1)]],
    "7": [[(0.1, 0), (0.8, 0), (0.35, 1)]],
}


def opened(qtbot):
    window = MainWindow()
    qtbot.addWidget(window)
    window.show()
    return window


def drag(window, stroke, size, moves=True):
    canvas = window.findChild(QWidget, "canvas")
    points = [QPoint(*point) for point in (np.array(stroke) * size + 30).astype(int).tolist()]
    QTest.mousePress(canvas, LEFT, pos=points[0])
    for point in points[1:] if moves else ():
        QTest.mouseMove(canvas, point)
    QTest.mouseRelease(canvas, LEFT, pos=points[-1])


def wait_for(qtbot, window, text):
    prediction = window.findChild(QLabel, "prediction")
    qtbot.waitUntil(lambda: prediction.text() == text, timeout=120_000)


@pytest.mark.parametrize("size", [30, 120, 350])
def test_digits_of_a_few_points_are_read_at_any_size(qtbot, size):
    window = opened(qtbot)
    for text, strokes in CORNERS.items():
        for stroke in strokes:
            drag(window, stroke, size)
        wait_for(qtbot, window, text)
        model = window.findChild(QAbstractItemView, "neighbors").model()
        assert model.rowCount() == 5
        assert not model.index(4, 0).data(Qt.ItemDataRole.DecorationRole).isNull()
        assert int(re.search(r"\d+", window.findChild(QLabel, "nodes_visited").text())[0]) > 0
        window.findChild(QAction, "clear").trigger()
        assert (window.findChild(QLabel, "prediction").text(), model.rowCount()) == ("", 0)


def test_a_flick_from_inside_a_box_is_a_stroke_even_with_no_move(qtbot):
    window = opened(qtbot)
    first, second = CORNERS["4"]
    drag(window, first, 200)
    qtbot.waitUntil(lambda: window.findChild(QLabel, "prediction").text() != "", timeout=120_000)
    drag(window, second, 200, moves=False)
    assert len(window.workspace.document.strokes) == 2
    wait_for(qtbot, window, "4")


def test_windows_are_independent_and_may_be_closed_twice(qtbot):
    first, second = opened(qtbot), opened(qtbot)
    drag(first, *CORNERS["1"], 200)
    drag(second, *CORNERS["7"], 200)
    wait_for(qtbot, first, "1")
    first.close()
    wait_for(qtbot, second, "7")
