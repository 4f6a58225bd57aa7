"""A signed value for each coordinate, drawn in the form that the coordinates have."""

import math

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from digitree.core.features.axes import Axes
from digitree.gui import theme
from digitree.gui.images import fitted, paint_thumbnail

Signed = NDArray[np.float64]

_SHAPE_GROUPS = {"0–9": (0, 10), "style": (10, 31), "?": (31, 32)}


def signed_color(value: float) -> QColor:
    return theme.colors().accent if value > 0 else theme.colors().warning


def paint_coordinates(painter: QPainter, area: QRectF, axes: Axes, values: Signed) -> None:
    """Blue is above zero, and orange below."""
    paint_thumbnail(painter, area, None)
    values = (values / (np.abs(values).max() or 1)).reshape(axes.shape)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if axes.kind == "cells":
        painter.drawImage(fitted(area, values.shape), _cells(values))
    elif axes.kind == "directions":
        _paint_directions(painter, fitted(area, values.shape[1:]), values)
    else:
        _paint_bars(painter, fitted(area, (1, 1)), values, axes.kind == "shape")
    painter.restore()


def _cells(values: Signed) -> QImage:
    colors = np.array([signed_color(-1).getRgb(), signed_color(1).getRgb()], np.uint8)
    pixels = colors[(values > 0).astype(int)]
    pixels[..., 3] = 255 * np.abs(values) ** 0.7
    height, width = values.shape
    return QImage(pixels.tobytes(), width, height, QImage.Format.Format_RGBA8888).copy()


def _paint_directions(painter: QPainter, area: QRectF, values: Signed) -> None:
    """In each zone, a dash runs along every edge, set off to the side that the edge faces."""
    count, zones, _ = values.shape
    side = area.width() / zones
    painter.setPen(theme.colors().border)
    for line in range(1, zones):
        x, y = area.left() + line * side, area.top() + line * side
        painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))
        painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))
    for direction, row, column in np.argwhere(np.abs(values) > 0.03).tolist():
        value, turn = values.item(direction, row, column), 2 * math.pi * direction / count
        inward = QPointF(math.cos(turn), math.sin(turn)) * side
        middle = area.topLeft() + QPointF(column + 0.5, row + 0.5) * side - 0.2 * inward
        along = QPointF(-inward.y(), inward.x()) * (0.14 + 0.24 * abs(value))
        color = theme.translucent(signed_color(value), 0.3 + 0.7 * abs(value) ** 0.5)
        pen = QPen(color, max(side * (0.04 + 0.09 * abs(value)), 1))
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        painter.setPen(pen)
        painter.drawLine(middle - along, middle + along)


def _paint_bars(painter: QPainter, area: QRectF, values: Signed, is_shape: bool) -> None:
    colors, step = theme.colors(), area.width() / len(values)
    if is_shape:
        area.setBottom(area.bottom() - 12)
        painter.setFont(theme.font(10))
        for name, (first, stop) in _SHAPE_GROUPS.items():
            part = QRectF(
                area.left() + first * step, area.top(), (stop - first) * step, area.height()
            )
            if first != 10:
                painter.fillRect(part, colors.hover)
            painter.setPen(colors.muted)
            flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextDontClip
            painter.drawText(part.translated(0, part.height() + 1), flags, name)
    middle = area.center().y()
    painter.setPen(colors.faint)
    painter.drawLine(QPointF(area.left(), middle), QPointF(area.right(), middle))
    for place, value in enumerate(values.tolist()):
        bar = QRectF(
            area.left() + (place + 0.15) * step, middle, 0.7 * step, -value * area.height() / 2
        )
        painter.fillRect(bar.normalized(), signed_color(value))
