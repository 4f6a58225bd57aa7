"""Saving any figure as a PNG or an SVG file."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QAction, QImage, QPaintDevice, QPainter, QRegion
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from digitree.core.saving import replacing
from digitree.gui import theme
from digitree.gui.notices import Banner

_NAME = "save_figure"
_FILTERS = {".png": "PNG picture (*.png)", ".svg": "SVG drawing (*.svg)"}
_PNG_SCALE = 3  # sharp on a slide and in print
_MARGIN = 12


def make_saveable(title: str, *parts: QWidget) -> None:
    """Parts are saved one under another. A right-click on any offers it, as does the File menu."""
    action = QAction("Save as PNG or SVG…", parts[0])
    action.setObjectName(_NAME)
    action.setData(title)
    action.triggered.connect(partial(_ask_and_save, title, parts))
    for part in parts:
        part.addAction(action)
        part.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)


def list_figures(menu: QMenu, window: QWidget) -> None:
    """Fill a menu with the figures that are on show."""
    menu.clear()
    for action in window.findChildren(QAction, _NAME):
        if isinstance(owner := action.parent(), QWidget) and owner.isVisible():
            menu.addAction(f"{action.data()}…").triggered.connect(action.trigger)
    menu.menuAction().setEnabled(not menu.isEmpty())


def _ask_and_save(title: str, parts: Sequence[QWidget]) -> None:
    window, filters = parts[0].window(), ";;".join(_FILTERS.values())
    name, kind = QFileDialog.getSaveFileName(window, f"Save {title}", f"{title}.png", filters)
    if not name:
        return
    path = Path(name)
    is_svg = path.suffix.lower() == ".svg" or (path.suffix.lower() != ".png" and "svg" in kind)
    try:
        with replacing(path) as scratch:
            scratch.write_bytes(figure_file(title, [p for p in parts if not p.isHidden()], is_svg))
    except OSError as error:
        banner = window.findChild(Banner, options=Qt.FindChildOption.FindDirectChildrenOnly)
        (banner or Banner(window, top=12)).say(f"Could not save {path}: {error.strerror}.")


def figure_file(title: str, parts: Sequence[QWidget], is_svg: bool) -> bytes:
    width = max((part.width() for part in parts), default=0) + 2 * _MARGIN
    size = QSize(width, sum(part.height() + _MARGIN for part in parts) + _MARGIN)
    file = QBuffer()
    file.open(QBuffer.OpenModeFlag.WriteOnly)
    if is_svg:
        from PySide6.QtSvg import QSvgGenerator

        drawing = QSvgGenerator()
        drawing.setOutputDevice(file)
        drawing.setTitle(title)
        drawing.setDescription("")
        drawing.setSize(size)
        drawing.setViewBox(QRect(QPoint(), size))
        _paint(drawing, size, parts)
    else:
        image = QImage(size * _PNG_SCALE, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(_PNG_SCALE)
        _paint(image, size, parts)
        image.save(file, "PNG")  # type: ignore[call-overload]
    return bytes(file.data().data())


def _paint(device: QPaintDevice, size: QSize, parts: Sequence[QWidget]) -> None:
    with QPainter(device) as painter:
        painter.fillRect(QRect(QPoint(), size), theme.colors().card)
        top = _MARGIN
        for part in parts:
            painter.save()
            painter.translate(_MARGIN, top)
            part.render(painter, QPoint(), QRegion(), QWidget.RenderFlag.DrawChildren)
            painter.restore()
            top += part.height() + _MARGIN
