import numpy as np
import pytest
from PySide6.QtCore import Qt

from digitree.core.model.results import Neighbor
from digitree.gui.neighbors import NeighborStrip


def neighbor(label, source="MNIST"):
    return Neighbor(label, 1.5, 0.2, source, False, False, np.zeros((8, 8), np.uint8), np.zeros(64))


@pytest.fixture
def strip(qtbot):
    made = NeighborStrip()
    qtbot.addWidget(made)
    return made


def test_a_dissenter_is_marked_in_words(strip):
    strip.show_neighbors([neighbor(7), neighbor(1)], answer=7)
    agreeing, dissenting = (strip.model().index(row) for row in range(2))
    assert (agreeing.data(), dissenting.data()) == ("7  1.50", "1 ✗  1.50")
    assert "against the answer" in dissenting.data(Qt.ItemDataRole.AccessibleTextRole)


def test_markup_in_a_source_stays_text(strip):
    strip.show_neighbors([neighbor(7, "<b>a</b>.png")])
    assert "&lt;b&gt;a" in strip.model().index(0).data(Qt.ItemDataRole.ToolTipRole)


@pytest.mark.parametrize("count", [1, 3, 5, 7, 12])
def test_thumbnails_fit_when_there_is_room(strip, count):
    strip.resize(400, 160)
    strip.show()
    strip.show_neighbors([neighbor(7)] * count)
    last = strip.visualRect(strip.model().index(count - 1))
    assert strip.viewport().rect().contains(last)
