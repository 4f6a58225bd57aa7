"""The share of points compared, against the number of dimensions."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPolygonF

from digitree.core.replay.dimensions import DIMENSIONS, Measurement
from digitree.core.replay.narration import share_text
from digitree.core.replay.race import Race
from digitree.gui import theme
from digitree.gui.search.figure import Figure, zoom
from digitree.gui.search.symbols import Align, paint_label, paint_text, pen, searcher_color

_SERIES = {
    ("textbook", "random"): "Textbook tree, random points",
    ("kdtree", "random"): "kd-tree, random points",
    ("textbook", "digits"): "Textbook tree, digits’ pixels",
    ("kdtree", "digits"): "kd-tree, digits’ pixels",
}


class DimensionsPlot(Figure):
    def __init__(self) -> None:
        super().__init__("Share of points compared, by number of dimensions")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(560, 300)
        self.measurements: list[Measurement] = []
        self._race: Race | None = None
        self._chosen = DIMENSIONS.index(64)

    def add(self, measurement: Measurement) -> None:
        self.measurements.append(measurement)
        self._choose(self._chosen)

    def mark(self, race: Race | None) -> None:
        self._race = race
        self.update()

    def paint(self, painter: QPainter, area: QRectF) -> None:
        self._paint_axes(painter)
        for series in _SERIES:
            points = [self._place(m.dimensions, m.shares[series]) for m in self.measurements]
            _paint_series(painter, series, points)
        self._paint_key(painter)
        if self._race:
            self._paint_race(painter, self._race)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        frame = self._frame()
        along = (event.position().x() / zoom(self) - frame.left()) / frame.width()
        self._choose(round(along * (len(DIMENSIONS) - 1)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._choose(self._chosen + (1 if event.key() == Qt.Key.Key_Right else -1))
        else:
            event.ignore()

    def _choose(self, index: int) -> None:
        self._chosen = min(max(index, 0), len(DIMENSIONS) - 1)
        shares = ", ".join(f"{name} {self._share_text(series)}" for series, name in _SERIES.items())
        self.setAccessibleDescription(f"In {DIMENSIONS[self._chosen]} dimensions: {shares}")
        self.update()

    def _share_text(self, series: tuple[str, str]) -> str:
        measured = self._chosen < len(self.measurements)
        return share_text(self.measurements[self._chosen].shares[series]) if measured else "…"

    def _frame(self) -> QRectF:
        return self.area().adjusted(52, 84, -26, -50)

    def _place(self, dimensions: float, share: float) -> QPointF:
        frame, first = self._frame(), DIMENSIONS[0]
        along = math.log(dimensions / first, DIMENSIONS[-1] / first)
        return frame.bottomLeft() + QPointF(along * frame.width(), -share * frame.height())

    def _paint_axes(self, painter: QPainter) -> None:
        colors, frame = theme.colors(), self._frame()
        for share in (0, 0.25, 0.5, 0.75, 1):
            start = self._place(DIMENSIONS[0], share)
            painter.setPen(pen(colors.border if share else colors.faint))
            painter.drawLine(start, self._place(DIMENSIONS[-1], share))
            anchor = start - QPointF(12, 0)
            paint_text(painter, anchor, share_text(share), colors.muted, 14, align=Align.AlignRight)
        for index, dimensions in enumerate(DIMENSIONS):
            foot, chosen = self._place(dimensions, 0), index == self._chosen
            if chosen:
                painter.setPen(pen(colors.accent_soft if self.hasFocus() else colors.hover, 16))
                painter.drawLine(foot, self._place(dimensions, 1))
            color = colors.text if chosen else colors.muted
            paint_text(painter, foot + QPointF(0, 19), f"{dimensions:,}", color, 14, chosen)
        line = frame.bottom() + 40
        paint_text(painter, QPointF(frame.center().x(), line), "Dimensions", colors.text, 14, True)
        paint_text(painter, QPointF(frame.left(), line), "playground", colors.muted)
        paint_text(painter, QPointF(frame.right(), line), "32×32", colors.muted)

    def _paint_key(self, painter: QPainter) -> None:
        colors, left = theme.colors(), Align.AlignLeft
        title = f"Points compared in {DIMENSIONS[self._chosen]:,} dimensions"
        paint_text(painter, QPointF(0, 9), title, colors.text, 15, True, left)
        step = min(self.area().width() / 2, 340)
        for place, (series, name) in enumerate(_SERIES.items()):
            at = QPointF(5 + step * (place // 2), 34 + 22 * (place % 2))
            _paint_series(painter, series, [at, at + QPointF(26, 0)])
            share = self._share_text(series)
            paint_text(painter, at + QPointF(82, 0), share, colors.text, 14, True, Align.AlignRight)
            paint_text(painter, at + QPointF(90, 0), name, colors.muted, 14, align=left)

    def _paint_race(self, painter: QPainter, race: Race) -> None:
        for name in race.narrators:
            share = race.laps[name].points_compared / race.model.reference_count
            centre, color = self._place(race.dimensions, share), searcher_color(name)
            star = [
                centre + QPointF(math.sin(turn), -math.cos(turn)) * (5.5 if corner % 2 else 12)
                for corner in range(10)
                for turn in [corner * math.pi / 5]
            ]
            painter.setPen(pen(theme.colors().card, 1.5))
            painter.setBrush(color)
            painter.drawPolygon(QPolygonF(star))
            right = race.dimensions <= DIMENSIONS[-3]
            anchor = centre + QPointF(15 if right else -15, 16 if share > 0.9 else 0)
            text = f"This digit: {share_text(share)}"
            paint_label(painter, anchor, text, color, theme.colors().card, right)


def _paint_series(painter: QPainter, series: tuple[str, str], points: list[QPointF]) -> None:
    """Digits are bold and solid; the textbook tree has squares where ours has dots."""
    name, kind = series
    color, solid = searcher_color(name), kind == "digits"
    painter.setPen(pen(color, 3) if solid else pen(color, 1.6, Qt.PenStyle.DashLine))
    painter.drawPolyline(QPolygonF(points))
    painter.setPen(pen(color, 1.6))
    painter.setBrush(color if solid else theme.colors().card)
    for point in points:
        box = QRectF(point.x() - 3.5, point.y() - 3.5, 7, 7)
        if name == "textbook":
            painter.drawRect(box)
        else:
            painter.drawEllipse(box.adjusted(-0.5, -0.5, 0.5, 0.5))
