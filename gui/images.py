"""Arrays as Qt images."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from digitree.core.features.ink import Bitmap
from digitree.gui import theme
from digitree.gui.widgets import tooltip

# Coarser grids are drawn as the cells they are.
_SMOOTH_FROM = 20


def ink_image(bitmap: Bitmap, color: QColor | None = None) -> QImage:
    """A bitmap (ink high) as ink of the theme's colour on transparency."""
    height, width = bitmap.shape
    image = QImage(bitmap.tobytes(), width, height, width, QImage.Format.Format_Indexed8).copy()
    ink = (color or theme.colors().text).rgb() & 0xFFFFFF
    image.setColorTable(list(range(ink, 1 << 32, 1 << 24)))
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def rgb_image(pixels: NDArray[np.uint8]) -> QImage:
    """Rows of RGB pixels as an image. It shares their memory, and keeps them alive."""
    height, width, _ = pixels.shape
    rows = np.ascontiguousarray(pixels).data
    return QImage(rows, width, height, 3 * width, QImage.Format.Format_RGB888)


def paint_thumbnail(
    painter: QPainter,
    area: QRectF,
    bitmap: Bitmap | None,
    cells: bool = False,
    color: QColor | None = None,
) -> None:
    """A rounded tile with the bitmap centred on it; an empty tile for None.

    With `cells`, even a fine grid is drawn unsmoothed. A row that is no picture is written out.
    """
    colors = theme.colors()
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(colors.border)
    painter.setBrush(colors.well)
    radius = min(8.0, area.width() / 7)
    painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)
    if bitmap is not None and bitmap.ndim == 1:
        _paint_values(painter, area, bitmap, color or colors.text)
    elif bitmap is not None:
        smooth = len(bitmap) >= _SMOOTH_FROM and not cells
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
        painter.drawImage(fitted(area, bitmap.shape), ink_image(bitmap, color))
    painter.restore()


def fitted(area: QRectF, shape: tuple[int, ...]) -> QRectF:
    """Where a picture of this height and width goes on a tile."""
    height, width = shape
    scale = 0.88 * min(area.width() / width, area.height() / height)
    target = QRectF(0, 0, width * scale, height * scale)
    target.moveCenter(area.center())
    return target


def values_text(values: NDArray[Any], most: int, separator: str = ", ") -> str:
    shown = [f"{value:.4g}" for value in values[: most - (len(values) > most)].tolist()]
    return separator.join(shown + ["…"] * (len(values) > most))


def _paint_values(painter: QPainter, area: QRectF, values: NDArray[Any], color: QColor) -> None:
    size = min(max(round(area.height() / 6.5), 9), 16)
    painter.setFont(theme.font(size))
    painter.setPen(color)
    lines = int((area.height() - 2) / (1.22 * size))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, values_text(values, lines, "\n"))


class GridView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.grid: Bitmap | None = None
        self.setAccessibleName("The grid as the recogniser saw it")
        self.setToolTip(tooltip("Your ink on the method’s grid. The recogniser sees only this."))

    def show_grid(self, grid: Bitmap | None) -> None:
        self.grid = grid
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_thumbnail(painter, QRectF(self.rect()), self.grid, cells=True)
