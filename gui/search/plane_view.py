"""The playground's square: points, splitting lines, pruned cells and the shrinking ball."""

import math

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QImage, QKeyEvent, QMouseEvent, QPainter, QPolygonF

from digitree.core.replay.narration import Narrator
from digitree.core.replay.plane import PlaneNode, PlaneRun
from digitree.core.replay.scene import SIDE, Point, Scene, point_text
from digitree.core.replay.steps import Moment, NodeState
from digitree.gui import theme
from digitree.gui.search import symbols
from digitree.gui.search.figure import Figure, zoom
from digitree.gui.search.symbols import Align, pen

_AXIS, _NAMED_AXIS, _MARGIN = 22, 48, 10
_GRIP = 13
_MOST_LABELS = 12
_Key = Qt.Key
_ARROWS: dict[int, tuple[int, int]] = {
    _Key.Key_Left: (-1, 0),
    _Key.Key_Right: (1, 0),
    _Key.Key_Up: (0, 1),
    _Key.Key_Down: (0, -1),
}


class PlaneView(Figure):
    edited = Signal(object)  # a Scene

    def __init__(self) -> None:
        super().__init__("Plane")
        self.setAccessibleDescription(
            "Arrow keys move the query, Enter adds a point there, and Delete removes the nearest."
        )
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(260, 260)
        self.scene = Scene()
        self.kind = 0  # the class of new points
        self.voting = False  # shows the decision regions in place of the tree
        self._shown: tuple[PlaneRun, Narrator, Moment] | None = None
        self._dragging = False
        self._doomed: Point | None = None  # the point that a click would delete

    def show_moment(self, run: PlaneRun, narrator: Narrator, moment: Moment) -> None:
        self._shown = run, narrator, moment
        self.update()

    def clear(self) -> None:
        self._shown = None
        self.update()

    def position_of(self, point: Point) -> QPointF:
        """In the widget's pixels."""
        return self._place(point) * zoom(self)

    def paint(self, painter: QPainter, area: QRectF) -> None:
        colors, square = theme.colors(), self._square()
        painter.setPen(pen(colors.accent if self.hasFocus() else colors.border))
        painter.setBrush(colors.well)
        painter.drawRect(square)
        self._paint_axes(painter)
        if self._shown:
            painter.setClipRect(square)
            if self.voting:
                self._paint_regions(painter, self._shown[0], self._shown[2])
            else:
                self._paint_cells(painter, *self._shown)
            self._paint_ball(painter, self._shown[0].scene, self._shown[2].radius)
            painter.setClipping(False)
            self._paint_points(painter, *self._shown)
        if self._doomed and self._doomed in self.scene.points:
            painter.setPen(pen(colors.danger, 1.8, Qt.PenStyle.DotLine))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(self._place(self._doomed), _GRIP, _GRIP)
        if not self._is_building():
            symbols.paint_query(painter, self._place(self.scene.query), 10)
            if len(self.scene.points) <= _MOST_LABELS:
                self._paint_label(painter, self.scene.query, "query")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        place = self._point_at(event.position())
        if self._is_on_query(event.position()):
            self._dragging = True
        elif point := self._point_under(event.position()):
            self.edited.emit(self.scene.without_point(point))
        elif self._square().contains(event.position() / zoom(self)):
            self.edited.emit(self.scene.with_point(place, self.kind))

    def mouseDoubleClickEvent(self, _event: QMouseEvent) -> None:
        """The second click would undo the first."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._dragging &= bool(event.buttons() & Qt.MouseButton.LeftButton)
        on_query = self._dragging or self._is_on_query(event.position())
        self._doomed = None if on_query else self._point_under(event.position())
        shapes = Qt.CursorShape
        otherwise = shapes.PointingHandCursor if self._doomed else shapes.CrossCursor
        self.setCursor(shapes.SizeAllCursor if on_query else otherwise)
        if self._dragging:
            self.edited.emit(self.scene.with_query(self._point_at(event.position())))
        self.update()

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        self._dragging = False

    def leaveEvent(self, _event: object) -> None:
        self._doomed = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        scene, key = self.scene, event.key()
        if key in _ARROWS:
            step = 0.1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 0.5
            (x, y), (right, up) = scene.query, _ARROWS[key]
            self.edited.emit(scene.with_query((x + step * right, y + step * up)))
        elif key in (_Key.Key_Return, _Key.Key_Enter):
            self.edited.emit(scene.with_point(scene.query, self.kind))
        elif key in (_Key.Key_Delete, _Key.Key_Backspace) and scene.points:
            self.edited.emit(scene.without_point(scene.point_near(scene.query) or scene.query))
        else:
            event.ignore()

    def _paint_axes(self, painter: QPainter) -> None:
        (across, up), color, square = self.scene.axes, theme.colors().muted, self._square()
        for place, value in across.ticks():
            symbols.paint_text(
                painter, self._place((place, 0)) + QPointF(0, 13), f"{value:g}", color, 12
            )
        for place, value in up.ticks():
            beside = self._place((0, place)) - QPointF(5, 0)
            symbols.paint_text(painter, beside, f"{value:g}", color, 12, align=Align.AlignRight)
        if self.scene.axes != Scene.axes:
            below = QPointF(square.center().x(), square.bottom() + 32)
            symbols.paint_text(painter, below, across.name, color, 12, True)
            painter.save()
            painter.translate(square.left() - _NAMED_AXIS + 6, square.center().y())
            painter.rotate(-90)
            symbols.paint_text(painter, QPointF(), up.name, color, 12, True)
            painter.restore()

    def _paint_regions(self, painter: QPainter, run: PlaneRun, moment: Moment) -> None:
        side = len(run.regions)
        image = QImage(
            run.regions.tobytes(), side, side, side, QImage.Format.Format_Indexed8
        ).copy()
        image.setColorTable([theme.translucent(color, 0.2).rgba() for color in theme.CLASS_COLORS])
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(self._square(), image.convertToFormat(QImage.Format.Format_ARGB32))
        for found in moment.nearest:
            painter.setPen(pen(theme.CLASS_COLORS[run.scene.classes[found.index]], 1.8))
            painter.drawLine(
                self._place(run.scene.query), self._place(run.scene.points[found.index])
            )

    def _paint_ball(self, painter: QPainter, scene: Scene, radius: float) -> None:
        if radius < math.inf:
            color = theme.colors().muted if self.voting else theme.colors().good
            painter.setPen(pen(color, 1.2 if self.voting else 2))
            painter.setBrush(theme.translucent(color, 0 if self.voting else 0.13))
            painter.drawPolygon(QPolygonF([*map(self._place, scene.ball(radius))]))

    def _paint_cells(
        self, painter: QPainter, run: PlaneRun, narrator: Narrator, moment: Moment
    ) -> None:
        colors, replay = theme.colors(), narrator.replay
        hatching = QBrush(theme.translucent(colors.faint, 0.7), Qt.BrushStyle.BDiagPattern)
        for node in (replay.skipped_at <= moment.position).nonzero()[0]:
            painter.fillRect(self._cell(run.nodes[node]), theme.translucent(colors.faint, 0.2))
            painter.fillRect(self._cell(run.nodes[node]), hatching)
        if moment.node >= 0:
            painter.fillRect(
                self._cell(run.nodes[moment.node]), theme.translucent(colors.warning, 0.12)
            )

        plain, entered = pen(colors.faint, 1), pen(colors.accent, 1.8)
        for node, part in enumerate(run.nodes):
            is_entered = replay.entered_at[node] <= moment.position
            if replay.outline.sizes[node] > 1 and (is_entered or narrator is run.search):
                now = pen(colors.warning, 3) if node == moment.node and is_entered else None
                painter.setPen(now or (entered if is_entered else plain))
                painter.drawLine(*map(self._place, part.line))

    def _paint_points(
        self, painter: QPainter, run: PlaneRun, narrator: Narrator, moment: Moment
    ) -> None:
        replay, count = narrator.replay, len(run.nodes)
        radius = 6.5 if count <= _MOST_LABELS else 4.8 if count <= 120 else 3.2
        for node, part in enumerate(run.nodes):
            state = NodeState.ENTERED if self.voting else replay.state(node, moment.position)
            kind = run.scene.classes[replay.outline.points[node]]
            symbols.paint_class(painter, self._place(part.point), radius, kind, state)
            if count <= _MOST_LABELS:
                self._paint_label(painter, part.point, point_text(part.point))
        if moment.node >= 0:
            symbols.paint_ring(painter, self._place(run.nodes[moment.node].point), radius + 7)
        for rank, found in reversed(list(enumerate(() if self.voting else moment.nearest, 1))):
            beside = self._place(run.scene.points[found.index]) + QPointF(-1, 1) * (radius + 3)
            symbols.paint_rank(painter, beside, str(rank), 7.5)

    def _paint_label(self, painter: QPainter, point: Point, text: str) -> None:
        """Above and to the right of the point, unless that is off the square."""
        right, above = point[0] < 0.85 * SIDE, point[1] < 0.93 * SIDE
        anchor = self._place(point) + QPointF(9 if right else -9, -15 if above else 15)
        colors = theme.colors()
        symbols.paint_label(painter, anchor, text, colors.text, colors.well, right)

    def _is_building(self) -> bool:
        return self._shown is not None and self._shown[1] is self._shown[0].build

    def _square(self) -> QRectF:
        axis = _AXIS if self.scene.axes == Scene.axes else _NAMED_AXIS
        room = self.area().adjusted(axis, _MARGIN, -_MARGIN, -min(axis, 40))
        square = QRectF(0, 0, *[min(room.width(), room.height())] * 2)
        square.moveCenter(room.center())
        return square

    def _place(self, point: Point) -> QPointF:
        square = self._square()
        return square.bottomLeft() + QPointF(point[0], -point[1]) * (square.width() / SIDE)

    def _cell(self, node: PlaneNode) -> QRectF:
        left, low, right, high = node.cell
        return QRectF(self._place((left, high)), self._place((right, low)))

    def _point_at(self, position: QPointF) -> Point:
        square = self._square()
        offset = (position / zoom(self) - square.bottomLeft()) * (SIDE / square.width())
        return offset.x(), -offset.y()

    def _point_under(self, position: QPointF) -> Point | None:
        return self.scene.point_near(
            self._point_at(position), 0.7 * _GRIP * SIDE / self._square().width()
        )

    def _is_on_query(self, position: QPointF) -> bool:
        gap = QLineF(position / zoom(self), self._place(self.scene.query)).length()
        return gap <= _GRIP and not self._is_building()
