"""The axis that a node splits, as a picture."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from digitree.core.features.axes import Axes
from digitree.gui import theme
from digitree.gui.coordinates import paint_coordinates
from digitree.gui.search.figure import Figure
from digitree.gui.widgets import tooltip

_SIDE = 68
_TIP = (
    "What the node under the pointer, or the one that the search is at, looks at. More of what is "
    "blue sends a digit to the right, and more of what is orange to the left."
)


class AxisView(Figure):
    def __init__(self) -> None:
        super().__init__("The split’s axis", _SIDE)
        self.setToolTip(tooltip(_TIP))
        self.shown: tuple[Axes, NDArray[np.float64], str] | None = None

    def show_axis(self, shown: tuple[Axes, NDArray[np.float64], str] | None) -> None:
        self.shown = shown
        self.setAccessibleDescription(shown[2] if shown else "")
        self.update()

    def paint(self, painter: QPainter, area: QRectF) -> None:
        if self.shown:
            axes, direction, text = self.shown
            paint_coordinates(painter, QRectF(0, 0, _SIDE, _SIDE), axes, direction)
            painter.setFont(theme.font())
            painter.setPen(theme.colors().muted)
            flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(area.adjusted(_SIDE + 12, 0, 0, 0), flags, text)
