"""The plot of accuracy against k."""

from collections.abc import Sequence
from math import ceil, floor

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from digitree.gui import theme
from digitree.gui.evaluate.texts import percent
from digitree.gui.widgets import label

_TICK_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50)
_Align = Qt.AlignmentFlag


class SweepPlot(QWidget):
    """Marks the k under the pointer, or else the experiment's own; `readout` gives its value."""

    def __init__(self) -> None:
        super().__init__()
        self.accuracies: Sequence[float] = ()
        self._k = 1
        self._marked = 1
        self.readout = label(role="caption")
        self.setAccessibleName("Accuracy against k")
        self.setMinimumSize(240, 90)
        self.setMouseTracking(True)

    def show_sweep(self, accuracies: Sequence[float], k: int) -> None:
        self.accuracies, self._k = accuracies, k
        spoken = (f"k={k}: {percent(share)}" for k, share in enumerate(accuracies, 1))
        self.setAccessibleDescription(", ".join(spoken))
        self._mark(k)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        ks = range(1, len(self.accuracies) + 1)
        self._mark(min(ks, key=lambda k: abs(self._x(k) - event.position().x()), default=1))

    def leaveEvent(self, event: QEvent) -> None:
        self._mark(self._k)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.accuracies:
            return
        colors, area, ticks = theme.colors(), self._area(), self._ticks()

        def y(percentage: float) -> float:
            return area.bottom() - area.height() * (percentage - ticks[0]) / (ticks[-1] - ticks[0])

        points = [QPointF(self._x(k), y(100 * a)) for k, a in enumerate(self.accuracies, 1)]
        with QPainter(self) as painter:
            painter.setFont(theme.font(11))
            for tick in ticks:
                painter.setPen(colors.border)
                painter.drawLine(QPointF(area.left(), y(tick)), QPointF(area.right(), y(tick)))
                painter.setPen(colors.muted)
                beside = QRectF(0, y(tick) - 8, area.left() - 8, 16)
                painter.drawText(beside, _Align.AlignRight | _Align.AlignVCenter, f"{tick:g}%")
            for k in range(1, len(points) + 1, 2 * ceil(len(points) / 20)):
                below = QRectF(self._x(k) - 20, area.bottom() + 3, 40, 15)
                painter.drawText(below, _Align.AlignCenter, str(k))

            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colors.accent, 2))
            painter.drawPolyline(points)
            painter.setBrush(colors.accent)
            for point in points:
                painter.drawEllipse(point, 1.5, 1.5)
            painter.setBrush(colors.card)
            painter.drawEllipse(points[self._marked - 1], 4.5, 4.5)

    def _mark(self, k: int) -> None:
        if self.accuracies:
            self._marked = k
            self.readout.setText(f"{percent(self.accuracies[k - 1])} at k={k}")
            self.update()

    def _area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(44, 8, -8, -18)

    def _x(self, k: int) -> float:
        area = self._area()
        return area.left() + area.width() * (k - 1) / max(len(self.accuracies) - 1, 1)

    def _ticks(self) -> list[float]:
        """A few round percentages that enclose the curve."""
        low, high = 100 * min(self.accuracies), 100 * max(self.accuracies)
        step = next(step for step in _TICK_STEPS if high - low <= 3 * step)
        last = max(ceil(round(high / step, 6)), 1)
        first = min(floor(round(low / step, 6)), last - 1)
        return [step * n for n in range(first, last + 1)]
