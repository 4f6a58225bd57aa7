"""A small surface to draw one sample on."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QTabletEvent
from PySide6.QtWidgets import QWidget

from digitree.core.features.ink import Stroke
from digitree.core.workspace.document import Document, PenStroke
from digitree.gui.draw.backdrop import ink_pen
from digitree.gui.draw.canvas import erases
from digitree.gui.draw.stroke_path import StrokePath
from digitree.gui.images import paint_thumbnail


class Pad(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("pad")
        self.setAccessibleName("Draw the sample here")
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumSize(240, 200)
        self._drawing = Document()

    def strokes(self) -> list[Stroke]:
        return [stroke.points for stroke in self._drawing.strokes]

    def clear(self) -> None:
        self._show(Document())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._show(self._drawing.with_stroke(PenStroke(*_place(event.position()))))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton and self._drawing:
            self._drawing.strokes[-1].add(*_place(event.position()))
            self.update()

    def tabletEvent(self, event: QTabletEvent) -> None:
        if erases(event):
            self._show(self._drawing.erased_at(*_place(event.position())))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_thumbnail(painter, area := QRectF(self.rect()), None)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for points in self.strokes():
                path = StrokePath(points, area)
                path.follow(points, finished=True)
                for piece in path.pieces:
                    painter.strokePath(piece.path, ink_pen())

    def _show(self, drawing: Document) -> None:
        self._drawing = drawing
        self.update()
        self.changed.emit()


def _place(point: QPointF) -> tuple[float, float]:
    return point.x(), point.y()
