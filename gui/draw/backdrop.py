"""The canvas's background, picture and finished ink, kept as one image."""

from time import perf_counter

from PySide6.QtCore import QObject, QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QBrush, QImage, QPainter, QPen, QPixmap, QTransform

from digitree.core.workspace.document import PEN_WIDTH, Document
from digitree.gui import theme
from digitree.gui.draw.stroke_path import Piece
from digitree.gui.images import rgb_image

CORNER = 8

_SLICE_SECONDS = 0.006
_DOT_SPACING = 24


def ink_pen() -> QPen:
    pen = QPen(theme.colors().text, PEN_WIDTH)
    pen.setCapStyle(Qt.PenCapStyle.RoundCap)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    return pen


class Backdrop(QObject):
    """New ink is added to the image. Any other change repaints it, a few milliseconds at a time
    and out of sight, so that a thousand strokes never hold up the window.
    """

    painted = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.image = QPixmap()
        self._draft = QPixmap()
        self._state: tuple[object, ...] = ()
        self._view = QTransform()
        self._pieces: list[Piece] = []
        self._painted = 0
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._paint_slice)

    def show(
        self, document: Document, pieces: list[Piece], view: QTransform, size: QSize, ratio: float
    ) -> None:
        state = (document.picture, document.erased, view, size, ratio, theme.colors())
        if state != self._state or pieces[: self._painted] != self._pieces[: self._painted]:
            self._state, self._view, self._painted = state, view, 0
            self._draft = QPixmap(size * ratio)
            self._draft.setDevicePixelRatio(ratio)
            self._paint_background(document, QRectF(0, 0, size.width(), size.height()), ratio)
            if self.image.size() != self._draft.size():
                self.image = self._draft
        self._pieces = pieces
        self._paint_slice()

    def _paint_slice(self) -> None:
        deadline = perf_counter() + _SLICE_SECONDS
        with QPainter(self._draft) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            inside = QRectF(QPointF(), self._draft.deviceIndependentSize()).adjusted(1, 1, -1, -1)
            painter.setClipRect(inside)
            painter.setTransform(self._view)
            painter.setPen(ink_pen())
            while self._painted < len(self._pieces) and perf_counter() < deadline:
                painter.drawPath(self._pieces[self._painted].path)
                self._painted += 1
        if self._painted < len(self._pieces):
            self._timer.start()
        else:
            self.image = self._draft
        if self.image is self._draft:
            self.painted.emit()

    def _paint_background(self, document: Document, area: QRectF, ratio: float) -> None:
        colors = theme.colors()
        self._draft.fill(colors.card)
        with QPainter(self._draft) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colors.border)
            painter.setBrush(colors.well)
            painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), CORNER, CORNER)
            if document.picture is None:
                painter.fillRect(area.adjusted(CORNER, CORNER, -CORNER, -CORNER), _dots(ratio))
                return
            image = rgb_image(document.picture.preview)
            target = self._view.mapRect(QRectF(0, 0, *document.picture.size))
            smooth = Qt.TransformationMode.SmoothTransformation
            painter.drawImage(target, image.scaled((target.size() * ratio).toSize(), mode=smooth))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.translucent(colors.well, 0.9))
            for box in document.erased:
                erased = self._view.mapRect(QRectF(box.left, box.top, box.width, box.height))
                painter.drawRoundedRect(erased.adjusted(-2, -2, 2, 2), 4, 4)


def _dots(ratio: float) -> QBrush:
    side = round(_DOT_SPACING * ratio)
    tile = QImage(side, side, QImage.Format.Format_RGB32)
    tile.fill(theme.colors().well)
    with QPainter(tile) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colors().border)
        painter.drawEllipse(QPointF(side - 4, side - 4), 1.2 * ratio, 1.2 * ratio)
    tile.setDevicePixelRatio(ratio)
    return QBrush(tile)
