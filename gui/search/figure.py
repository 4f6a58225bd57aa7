"""The base of the Search tab's drawings, which grow with the window."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget


def zoom(widget: QWidget) -> float:
    """How much to enlarge what a widget paints, so that it reads from the back of a room."""
    size = widget.window().size()
    return min(max(min(size.width() / 1280, size.height() / 720), 1.0), 2.0)


class Figure(QWidget):
    """A widget that paints in units which grow with the window."""

    def __init__(self, name: str, height: int = 0) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._height = height
        policy = QSizePolicy.Policy
        self.setSizePolicy(policy.Expanding, policy.Fixed if height else policy.Expanding)

    def area(self) -> QRectF:
        return QRectF(0, 0, self.width() / zoom(self), self.height() / zoom(self))

    def sizeHint(self) -> QSize:
        return QSize(120, round((self._height or 120) * zoom(self)))

    def resizeEvent(self, _event: object) -> None:
        self.updateGeometry()

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(zoom(self), zoom(self))
            self.paint(painter, self.area())

    def paint(self, painter: QPainter, area: QRectF) -> None:
        raise NotImplementedError
