"""The tree at one moment of a search, with subtrees folded to fit."""

from collections import defaultdict

from PySide6.QtCore import QEvent, QLineF, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPainterPath
from PySide6.QtWidgets import QToolTip

from digitree.core.replay.diagram import Diagram, lay_out_tree
from digitree.core.replay.narration import Narrator
from digitree.core.replay.steps import Moment, NodeState, Replay
from digitree.gui import theme
from digitree.gui.search import symbols
from digitree.gui.search.figure import Figure, zoom
from digitree.gui.search.symbols import pen
from digitree.gui.widgets import tooltip

_COLUMN = 17
_MARGIN = 14
_FOOT = 30  # room under the lowest nodes for triangles and ranks
_TALLEST_LEVEL = 84
_LABELLED_COLUMN = 58
_COUNTED_WIDTH = 40  # pixels: wider triangles are given their size
_MOST_RANKS = 3  # under one symbol


class TreeView(Figure):
    zoomed = Signal(bool)
    pointed = Signal()

    def __init__(self, labelled: bool = False) -> None:
        """With `labelled`, nodes are named wherever there is room."""
        super().__init__("Tree")
        self.setAccessibleDescription(
            "Left and Right go from node to node, Enter opens a subtree, and Escape goes back."
        )
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumHeight(170)
        self._labelled = labelled
        self._shown: tuple[Narrator, Moment] | None = None
        self._top = 0
        self.pointed_node: int | None = None
        self.diagram = Diagram({}, 1, 0)

    def show_moment(self, narrator: Narrator, moment: Moment) -> None:
        is_new = self._shown is None or narrator is not self._shown[0]
        self._shown = narrator, moment
        if is_new:
            self.zoom_to(0)
        self.update()

    def clear(self) -> None:
        self._shown = None
        self.zoom_to(0)

    def zoom_to(self, node: int) -> None:
        self._top, self.pointed_node = node, None
        self._lay_out()
        self.zoomed.emit(node != 0)

    def position_of(self, node: int) -> QPointF:
        """In the widget's pixels."""
        return self._centre(node) * zoom(self)

    def resizeEvent(self, _event: object) -> None:
        self.pointed_node = None
        self._lay_out()

    def paint(self, painter: QPainter, area: QRectF) -> None:
        if self._shown is None:
            return
        narrator, moment = self._shown
        replay, colors = narrator.replay, theme.colors()
        states = {node: replay.state(node, moment.position) for node in self.diagram.shown}
        current = self.diagram.holder(replay, moment.node)
        way = replay.path(moment.node) if current is not None else []
        ranks = self._ranks(replay, moment)
        column = self._column()
        radius = min(max(column / 5, 3.8), 8)

        for node, symbol in self.diagram.shown.items():
            if symbol.parent >= 0:
                entered = states[node] is NodeState.ENTERED
                color = (
                    colors.warning if node in way else colors.accent if entered else colors.faint
                )
                style = (
                    Qt.PenStyle.DotLine
                    if states[node] is NodeState.SKIPPED
                    else Qt.PenStyle.SolidLine
                )
                width = 3 if node in way else 1.8 if entered else 1.2
                painter.strokePath(self._edge(symbol.parent, node), pen(color, width, style))
        for node, symbol in self.diagram.shown.items():
            centre = self._centre(node)
            if symbol.folded:
                share = replay.compared_below(node, moment.position) / replay.outline.sizes[node]
                width, drop = symbol.width * min(column, 1.5 * _COLUMN) - 4, self._drop(node)
                symbols.paint_subtree(painter, centre, width, drop, states[node], share)
                if symbol.width * column >= _COUNTED_WIDTH and node not in ranks:
                    count = f"{replay.outline.sizes[node]:,}"
                    symbols.paint_text(
                        painter, centre + QPointF(0, drop + 10), count, colors.muted, 12
                    )
            else:
                symbols.paint_node(painter, centre, radius, states[node])
        if self._labelled and column >= _LABELLED_COLUMN:
            self._paint_labels(painter, narrator, radius)
        if current is not None:
            symbols.paint_ring(painter, self._centre(current), radius + 5)
        self._paint_ranks(painter, ranks, radius)
        if self.pointed_node is not None:
            painter.setPen(pen(colors.text, 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(self._centre(self.pointed_node), radius + 5, radius + 5)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._node_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._open(self._node_at(event.position()))

    def leaveEvent(self, _event: QEvent) -> None:
        self._point_at(None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        tabbed = event.reason() in (
            Qt.FocusReason.TabFocusReason,
            Qt.FocusReason.BacktabFocusReason,
        )
        if tabbed and self._shown:
            self._point_at(self._top)

    def focusOutEvent(self, _event: QFocusEvent) -> None:
        self._point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        nodes, key = list(self.diagram.shown), event.key()
        if nodes and key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            at = nodes.index(self._top if self.pointed_node is None else self.pointed_node)
            self._point_at(nodes[(at + (1 if key == Qt.Key.Key_Right else -1)) % len(nodes)])
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open(self.pointed_node)
        elif key == Qt.Key.Key_Escape and self._top:
            self.zoom_to(0)
        else:
            event.ignore()

    def _lay_out(self) -> None:
        self.diagram = Diagram({}, 1, 0)
        if self._shown:
            columns = max(int((self.area().width() - 2 * _MARGIN) / _COLUMN), 2)
            self.diagram = lay_out_tree(self._shown[0].replay, columns, self._top)
        self.update()

    def _column(self) -> float:
        return (self.area().width() - 2 * _MARGIN) / self.diagram.columns

    def _centre(self, node: int) -> QPointF:
        area, symbol, depth = self.area(), self.diagram.shown[node], self.diagram.depth
        room = area.height() - _MARGIN - _FOOT
        level = min(room / max(depth, 1), _TALLEST_LEVEL)
        top = _MARGIN + (room - level * depth) / 2
        return QPointF(
            _MARGIN + symbol.x * (area.width() - 2 * _MARGIN), top + level * symbol.depth
        )

    def _drop(self, node: int) -> float:
        """The height of a folded subtree's triangle."""
        folded = self.diagram.shown[node].folded
        room = self.area().height() - self._centre(node).y() - 2
        return min(8 + 62 * folded**2, room) if folded else 0

    def _edge(self, parent: int, child: int) -> QPainterPath:
        start, end = self._centre(parent), self._centre(child)
        path = QPainterPath(start)
        path.quadTo(QPointF(end.x(), start.y() + 0.15 * (end.y() - start.y())), end)
        return path

    def _ranks(self, replay: Replay, moment: Moment) -> dict[int, list[str]]:
        """The ranks of the nearest so far, under the symbol where each was found."""
        ranks = defaultdict(list)
        for rank, found in enumerate(moment.nearest, 1):
            if (holder := self.diagram.holder(replay, found.node)) is not None:
                ranks[holder].append(str(rank))
        return ranks

    def _paint_labels(self, painter: QPainter, narrator: Narrator, radius: float) -> None:
        outline, colors = narrator.replay.outline, theme.colors()
        for node in self.diagram.shown:
            below = self._centre(node) + QPointF(0, radius + 14)
            symbols.paint_text(
                painter, below, narrator.point_name(outline.points[node]), colors.text, 14
            )
            if outline.children[node, 0] >= 0:
                axis = f"splits {narrator.axis_name(outline.axes[node])}"
                symbols.paint_text(painter, below + QPointF(0, 17), axis, colors.muted, 12)

    def _paint_ranks(self, painter: QPainter, ranks: dict[int, list[str]], radius: float) -> None:
        size = max(radius + 3, 8.5)
        for node, texts in reversed(ranks.items()):
            top = self._centre(node) + QPointF(0, self._drop(node))
            fitting = int((self.area().height() - top.y() - size) / (1.7 * size)) + 1
            if len(texts) > (fitting := max(min(fitting, _MOST_RANKS), 1)):
                texts[fitting - 1 :] = [f"+{len(texts) - fitting + 1}"]
            top.setY(min(top.y(), self.area().height() - size))
            for place, text in reversed(list(enumerate(texts))):
                symbols.paint_rank(painter, top + QPointF(0, 1.7 * size * place), text, size)

    def _node_at(self, position: QPointF) -> int | None:
        position = position / zoom(self)

        def gap(node: int) -> float:
            centre = self._centre(node)
            y = min(max(position.y(), centre.y()), centre.y() + self._drop(node))
            half = (self.diagram.shown[node].width - 1) * _COLUMN / 2
            x = min(max(position.x(), centre.x() - half), centre.x() + half)
            return QLineF(position, QPointF(x, y)).length()

        nearest = min(self.diagram.shown, key=gap, default=None)
        return nearest if nearest is not None and gap(nearest) < _COLUMN else None

    def _opens(self, node: int | None) -> bool:
        return node is not None and self.diagram.shown[node].folded > 0

    def _open(self, node: int | None) -> None:
        if node is not None and self._opens(node):
            self._point_at(None)
            self.zoom_to(node)

    def _point_at(self, node: int | None) -> None:
        if node == self.pointed_node:
            return
        self.pointed_node = node
        self.pointed.emit()
        shapes = Qt.CursorShape
        self.setCursor(shapes.PointingHandCursor if self._opens(node) else shapes.ArrowCursor)
        if node is None or self._shown is None:
            QToolTip.hideText()
        else:
            text = self._shown[0].about(node, self._shown[1].position)
            text += "\nClick, or press Enter, to open it." * self._opens(node)
            corner = self.mapToGlobal(self.position_of(node).toPoint())
            QToolTip.showText(corner, tooltip(text), self, QRect(), 60_000)
        self.update()
