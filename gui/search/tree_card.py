"""The tree with its legend, and a running count of what was compared and skipped."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from digitree.core.replay.narration import Narrator
from digitree.core.replay.steps import Moment, NodeState
from digitree.gui import theme
from digitree.gui.figure_files import make_saveable
from digitree.gui.search import symbols
from digitree.gui.search.figure import Figure
from digitree.gui.search.symbols import Align, Legend, Symbol
from digitree.gui.search.tree_view import TreeView
from digitree.gui.widgets import Card, Part, button, row


def _subtree(state: NodeState, share: float = 0) -> Symbol:
    return lambda painter, at: symbols.paint_subtree(
        painter, at - QPointF(0, 8), 13, 15, state, share
    )


def _node(state: NodeState) -> Symbol:
    return lambda painter, at: symbols.paint_node(painter, at, 5, state)


_SYMBOLS: dict[str, Symbol] = {
    "Entered": _node(NodeState.ENTERED),
    "Skipped": _node(NodeState.SKIPPED),
    "Skipped subtree": _subtree(NodeState.SKIPPED),
    "Partly searched": _subtree(NodeState.ENTERED, 0.3),
    "Nearest": lambda painter, at: symbols.paint_rank(painter, at, "1", 8.5),
}


class Tally(Figure):
    """All the points as one bar, in true proportion."""

    def __init__(self) -> None:
        super().__init__("Progress of the search", 22)
        self._counts = 0, 0, 0

    def show_counts(self, compared: int, skipped: int, total: int) -> None:
        self._counts = compared, skipped, total
        self.setAccessibleDescription(f"{compared:,} compared, {skipped:,} skipped, of {total:,}")
        self.update()

    def paint(self, painter: QPainter, area: QRectF) -> None:
        (compared, skipped, total), colors = self._counts, theme.colors()
        if not total:
            return
        middle = area.center().y()
        left, right = QPointF(0, middle), QPointF(area.right(), middle)
        symbols.paint_text(
            painter, left, f"{compared:,} compared", colors.accent, 14, True, Align.AlignLeft
        )
        symbols.paint_text(
            painter, right, f"{skipped:,} skipped", colors.muted, 14, True, Align.AlignRight
        )
        room = 9 * len(f"{total:,}")
        bar = QRectF(room + 84, middle - 5, area.width() - 2 * room - 154, 10)
        outline = QPainterPath()
        outline.addRoundedRect(bar, 5, 5)
        painter.setClipPath(outline)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.fillRect(bar, colors.hover)
        painter.fillRect(bar.adjusted(bar.width() * (1 - skipped / total), 0, 0, 0), colors.faint)
        painter.fillRect(bar.adjusted(0, 0, bar.width() * (compared / total - 1), 0), colors.accent)


class TreeCard(Card):
    def __init__(self, *controls: Part, labelled: bool = False) -> None:
        self.view, self.tally = TreeView(labelled), Tally()
        self.back = button("Whole tree", icon="undo", tip="Leave this subtree (Escape).")
        legend = Legend(_SYMBOLS)
        super().__init__(row(legend, *controls), self.view, self.tally)
        make_saveable("Tree", self.view, self.tally, legend)
        self.back.setParent(self.view)
        self.back.hide()
        self.back.clicked.connect(lambda: self.view.zoom_to(0))
        self.view.zoomed.connect(self.back.setVisible)

    def show_moment(self, narrator: Narrator, moment: Moment, counted: bool = True) -> None:
        self.view.show_moment(narrator, moment)
        self.tally.show_counts(
            moment.compared, moment.skipped, narrator.replay.point_count * counted
        )

    def clear(self) -> None:
        self.view.clear()
        self.tally.show_counts(0, 0, 0)
