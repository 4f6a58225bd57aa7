"""The three searchers side by side."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from digitree.core.phrases import counted
from digitree.core.replay.narration import share_text
from digitree.core.replay.race import Lap, Race
from digitree.gui import theme
from digitree.gui.inputs import SEARCHER_NAMES
from digitree.gui.search.figure import Figure
from digitree.gui.search.symbols import Align, paint_text, searcher_color
from digitree.gui.widgets import duration, tooltip

_LANE = 52
_TIP = (
    "Bars show the share of samples compared, and times are for one core. The kd-tree is quicker "
    "than its bar suggests: a rough look at a few axes rules out most of those that it compares."
)


class RaceChart(Figure):
    def __init__(self) -> None:
        super().__init__("The three searchers")
        self.setMinimumHeight(3 * _LANE)
        self.setToolTip(tooltip(_TIP))
        self._race: Race | None = None

    def show_race(self, race: Race | None) -> None:
        self._race = race
        lines = [
            f"{SEARCHER_NAMES[name]}: {_work(lap, race)}, {duration(lap.seconds)}"
            for name, lap in (race.laps if race else {}).items()
            if race
        ]
        self.setAccessibleDescription("\n".join(lines))
        self.update()

    def paint(self, painter: QPainter, area: QRectF) -> None:
        colors, height = theme.colors(), area.height() / len(SEARCHER_NAMES)
        for place, (name, title) in enumerate(SEARCHER_NAMES.items()):
            middle = (place + 0.5) * height
            bar = QRectF(0, middle - 4, area.width(), 10)
            paint_text(
                painter, QPointF(0, middle - 17), title, colors.text, 14, True, Align.AlignLeft
            )
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colors.hover)
            painter.drawRoundedRect(bar, 3, 3)
            if self._race:
                lap = self._race.laps[name]
                bar.setWidth(
                    max(bar.width() * lap.points_compared / self._race.model.reference_count, 3)
                )
                painter.setBrush(searcher_color(name))
                painter.drawRoundedRect(bar, 3, 3)
                corner, foot = QPointF(area.right(), middle - 17), QPointF(0, middle + 18)
                paint_text(
                    painter, corner, duration(lap.seconds), colors.text, 14, True, Align.AlignRight
                )
                paint_text(
                    painter, foot, _work(lap, self._race), colors.muted, align=Align.AlignLeft
                )


def _work(lap: Lap, race: Race) -> str:
    share = share_text(lap.points_compared, race.model.reference_count)
    return f"{lap.points_compared:,} compared ({share}) · {counted(lap.nodes_visited, 'node')}"
