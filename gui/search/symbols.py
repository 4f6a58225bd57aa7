"""The shapes that every figure of a search uses, so that one legend explains them all."""

import math
from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QPolygonF

from digitree.core.replay.steps import NodeState
from digitree.gui import theme
from digitree.gui.search.figure import Figure

Align = Qt.AlignmentFlag

# corners, turn and size
_CLASS_SHAPES = (20, 0, 0.9), (4, 0.5, 1.1), (3, 0, 1.2), (3, 0.5, 1.2), (5, 0, 1.05)


def pen(color: QColor, width: float = 1, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    return QPen(color, width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def searcher_color(name: str) -> QColor:
    colors = theme.colors()
    return {"kdtree": colors.accent, "textbook": colors.warning}.get(name, colors.faint)


def paint_text(
    painter: QPainter,
    anchor: QPointF,
    text: str,
    color: QColor,
    size: int = theme.TEXT_SIZE,
    bold: bool = False,
    align: Align = Align.AlignHCenter,
) -> float:
    """One line, centred on the anchor's height. Returns its width."""
    painter.setFont(theme.font(size, bold))
    painter.setPen(color)
    flags = align | Align.AlignVCenter | Qt.TextFlag.TextDontClip
    painter.drawText(QRectF(anchor.x(), anchor.y(), 0, 0), flags, text)
    return painter.fontMetrics().horizontalAdvance(text)


def paint_label(
    painter: QPainter, anchor: QPointF, text: str, color: QColor, ground: QColor, right: bool
) -> None:
    """A label to the `right` of the anchor, or else its left, that reads where lines cross it."""
    width = QFontMetricsF(theme.font(14)).horizontalAdvance(text)
    backing = QRectF(anchor.x() - (0 if right else width) - 2, anchor.y() - 8, width + 4, 16)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.translucent(ground, 0.85))
    painter.drawRoundedRect(backing, 4, 4)
    paint_text(
        painter, anchor, text, color, 14, align=Align.AlignLeft if right else Align.AlignRight
    )


def paint_node(painter: QPainter, centre: QPointF, radius: float, state: NodeState) -> None:
    """A full dot, a cross or a hollow dot, so that colour is never the only sign."""
    colors = theme.colors()
    if state is NodeState.SKIPPED:
        painter.setPen(pen(colors.muted, max(1.3, radius / 2.8)))
        for arm in (QPointF(0.7, 0.7) * radius, QPointF(0.7, -0.7) * radius):
            painter.drawLine(centre - arm, centre + arm)
        return
    entered = state is NodeState.ENTERED
    painter.setPen(pen(colors.accent if entered else colors.faint, 1.4))
    painter.setBrush(colors.accent if entered else colors.card)
    painter.drawEllipse(centre, radius - 0.7, radius - 0.7)


def paint_class(
    painter: QPainter,
    centre: QPointF,
    radius: float,
    kind: int,
    state: NodeState = NodeState.ENTERED,
) -> None:
    """A class has a colour and a shape. It is hollow until it is entered, and pale if skipped."""
    color = theme.translucent(theme.CLASS_COLORS[kind], 0.45 if state is NodeState.SKIPPED else 1)
    painter.setPen(pen(color, 1.5))
    painter.setBrush(color if state is NodeState.ENTERED else theme.colors().card)
    corners, turn, size = _CLASS_SHAPES[kind % len(_CLASS_SHAPES)]
    angles = (2 * math.pi * (corner + turn) / corners for corner in range(corners))
    painter.drawPolygon(
        QPolygonF([centre + QPointF(math.sin(a), -math.cos(a)) * radius * size for a in angles])
    )


def paint_subtree(
    painter: QPainter,
    apex: QPointF,
    width: float,
    height: float,
    state: NodeState,
    share: float = 0,
) -> None:
    """A triangle. `share` of an entered one's area is filled, from the top."""
    colors = theme.colors()

    def triangle(scale: float) -> QPolygonF:
        corners = (QPointF(side * width / 2, height) * scale for side in (-1, 1))
        return QPolygonF([apex, *(apex + corner for corner in corners)])

    edge, fill = {
        NodeState.WAITING: (colors.faint, colors.card),
        NodeState.ENTERED: (colors.accent, colors.accent_soft),
        NodeState.SKIPPED: (colors.faint, colors.faint),
    }[state]
    painter.setPen(pen(edge, 1.2))
    painter.setBrush(fill)
    painter.drawPolygon(triangle(1))
    if share:
        painter.setBrush(colors.accent)
        painter.drawPolygon(triangle(share**0.5))


def paint_rank(painter: QPainter, centre: QPointF, text: str, radius: float = 9) -> None:
    colors = theme.colors()
    painter.setPen(pen(colors.card, 1.5))
    painter.setBrush(colors.good)
    painter.drawEllipse(centre, radius, radius)
    paint_text(
        painter, centre, text, colors.card, round(radius * (1.3 if len(text) < 2 else 1.1)), True
    )


def paint_ring(painter: QPainter, centre: QPointF, radius: float) -> None:
    """Marks where the search is now."""
    color = theme.colors().warning
    painter.setPen(pen(color, 2.2))
    painter.setBrush(theme.translucent(color, 0.16))
    painter.drawEllipse(centre, radius, radius)


def paint_query(painter: QPainter, centre: QPointF, radius: float = 9) -> None:
    colors = theme.colors()
    painter.setPen(pen(colors.card, 1.5))
    painter.setBrush(colors.danger)
    corners = (0, -1), (1, 0), (0, 1), (-1, 0)
    painter.drawPolygon(QPolygonF([centre + QPointF(*corner) * radius for corner in corners]))


Symbol = Callable[[QPainter, QPointF], object]


class Legend(Figure):
    def __init__(self, entries: dict[str, Symbol]) -> None:
        super().__init__("Legend", 22)
        self.show_entries(entries)

    def show_entries(self, entries: dict[str, Symbol]) -> None:
        self._entries = entries
        self.setAccessibleDescription(", ".join(entries))
        self.update()

    def paint(self, painter: QPainter, area: QRectF) -> None:
        metrics = QFontMetricsF(theme.font())
        needed = sum(metrics.horizontalAdvance(text) + 40 for text in self._entries) - 16
        shrink = min(area.width() / needed, 1)
        painter.scale(shrink, shrink)
        at = QPointF(9, area.center().y() / shrink)
        for text, symbol in self._entries.items():
            symbol(painter, at)
            start = at + QPointF(14, 0)
            width = paint_text(painter, start, text, theme.colors().muted, align=Align.AlignLeft)
            at += QPointF(width + 40, 0)
