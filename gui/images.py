"""Arrays as Qt images."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from digitree.core.features.ink import Bitmap
from digitree.gui import theme

# Coarser grids are drawn as the cells they are.
_SMOOTH_FROM = 20


def ink_image(bitmap: Bitmap) -> QImage:
    """A bitmap (ink high) as ink of the theme's colour on transparency."""
    height, width = bitmap.shape
    image = QImage(bitmap.tobytes(), width, height, width, QImage.Format.Format_Indexed8).copy()
    ink = theme.colors().text.rgb() & 0xFFFFFF
    image.setColorTable(list(range(ink, 1 << 32, 1 << 24)))
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def rgb_image(pixels: NDArray[np.uint8]) -> QImage:
    """Rows of RGB pixels as an image. It shares their memory, and keeps them alive."""
    height, width, _ = pixels.shape
    rows = np.ascontiguousarray(pixels).data
    return QImage(rows, width, height, 3 * width, QImage.Format.Format_RGB888)


def paint_thumbnail(
    painter: QPainter, area: QRectF, bitmap: Bitmap | None, cells: bool = False
) -> None:
    """A rounded tile with the bitmap centred on it; an empty tile for None.

    With `cells`, even a fine grid is drawn unsmoothed.
    """
    colors = theme.colors()
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(colors.border)
    painter.setBrush(colors.well)
    radius = min(8.0, area.width() / 7)
    painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)
    if bitmap is not None:
        height, width = bitmap.shape
        scale = 0.88 * min(area.width() / width, area.height() / height)
        target = QRectF(0, 0, width * scale, height * scale)
        target.moveCenter(area.center())
        painter.setRenderHint(
            QPainter.RenderHint.SmoothPixmapTransform, height >= _SMOOTH_FROM and not cells
        )
        painter.drawImage(target, ink_image(bitmap))
    painter.restore()
