"""The methods' errors side by side."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from digitree.core.evaluation import Report
from digitree.core.model.methods import METHODS
from digitree.gui import theme
from digitree.gui.evaluate.texts import percent

_NAME, _FIGURE = 150, 130  # pixels


class MethodsChart(QWidget):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Errors of each method")
        self.setMinimumHeight(19 * len(METHODS))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.reports: Sequence[Report] = ()
        self._current = 0

    def show_reports(self, reports: Sequence[Report], current: int) -> None:
        """One for each of METHODS."""
        self.reports, self._current = reports, current
        lines = (f"{m.name}: {_figure(r)}" for m, r in zip(METHODS, reports, strict=True))
        self.setAccessibleDescription(", ".join(lines))
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = int(event.position().y() * len(METHODS) / self.height())
        self.chosen.emit(min(max(place, 0), len(METHODS) - 1))

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, height = theme.colors(), self.height() / len(METHODS)
        errors = [1 - report.runs[0].accuracy for report in self.reports]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place, report in enumerate(self.reports):
                line, is_current = (
                    QRectF(0, place * height, self.width(), height),
                    place == self._current,
                )
                length = (line.width() - _NAME - _FIGURE) * errors[place] / (max(errors) or 1)
                bar = QRectF(_NAME, line.center().y() - 5, max(length, 2), 10)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colors.accent if is_current else colors.faint)
                painter.drawRoundedRect(bar, 2, 2)
                painter.setFont(theme.font(bold=is_current))
                painter.setPen(colors.text)
                middle = Qt.AlignmentFlag.AlignVCenter
                painter.drawText(line, middle, f"{place + 1}  {METHODS[place].name}")
                painter.drawText(line.adjusted(bar.right() + 8, 0, 0, 0), middle, _figure(report))


def _figure(report: Report) -> str:
    is_unfair = report.trained_on or 2 * report.duplicates > len(report.labels)
    return percent(1 - report.runs[0].accuracy) + " (unfair)" * bool(is_unfair)
